"""The event schema, and the conversion of a spotter's matches and state to events."""

from typing import Any

from kinelex.data import Match
lazy from kinelex.spotter import Spotter

SCHEMA_VERSION = 1  # increment when a field is removed or changes meaning, not when one is added
_DECIMAL_COUNT = 4

type Event = dict[str, Any]


def build_hello_event(spotter: Spotter) -> Event:
    model = spotter.recognizer.model
    return {
        "version": SCHEMA_VERSION,
        "type": "hello",
        "gestures": list(model.gestures),
        "shapes": model.static_gestures,
    }


class EventBuilder:
    """Builds the events of one stream. Each held shape gets a `release` before the next shape."""

    def __init__(
        self,
        spotter: Spotter,
        take_name: str | None,
        *,
        include_states: bool,
        include_rejections: bool,
    ) -> None:
        self._spotter = spotter
        self._take_name = take_name
        self._include_states = include_states
        self._include_rejections = include_rejections
        self._shape_labels = set(build_hello_event(spotter)["shapes"])
        self._held_match: Match | None = None
        self._last_rejection: Match | None = None
        self._time = 0.0

    def build_events(self, matches: list[Match], time: float) -> list[Event]:
        """Return the events of the `Spotter.push` or `Spotter.flush` that returned `matches`."""
        self._time = time
        spotter = self._spotter
        events = []
        released_match = spotter.released
        if self._held_match and released_match and released_match.label == self._held_match.label:
            events += self.release_shape(released_match)
        for match in matches:
            if is_shape := match.label in self._shape_labels:
                events += self.release_shape()
                self._held_match = match
            events.append(self._build_match_event("gesture", match, held=is_shape))
        if spotter.held is None:
            events += self.release_shape()
        rejection = spotter.rejected if self._include_rejections else None
        if rejection and rejection is not self._last_rejection:
            self._last_rejection = rejection
            events.append(
                self._build_match_event(
                    "rejection", rejection, nearest=rejection.nearest, reason=rejection.reason
                )
            )
        if self._include_states:
            events.append(self._build_state_event())
        return events

    def release_shape(self, match: Match | None = None) -> list[Event]:
        """Return the `release` of the held shape, if any. Without `match`, the shape ends now."""
        held_match = self._held_match
        self._held_match = None
        if held_match is None:
            return []
        if match:
            return [self._build_match_event("release", match)]
        return [self._build_match_event("release", held_match, end=self._rounded_time)]

    @property
    def _rounded_time(self) -> float:
        return round(self._time, _DECIMAL_COUNT)

    def _build_match_event(self, event_type: str, match: Match, **fields: Any) -> Event:
        numbers = {
            "confidence": match.confidence,
            "start": self._time if match.start is None else match.start,
            "end": self._time if match.end is None else match.end,
        }
        return self._build_event(event_type, label=match.label, **_round_values(numbers) | fields)

    def _build_state_event(self) -> Event:
        spotter = self._spotter
        return self._build_event(
            "state",
            held=spotter.held,
            awake=spotter.awake,
            progress=_round_values(spotter.progress),
            confidences=_round_values(spotter.confidences),
        )

    def _build_event(self, event_type: str, **fields: Any) -> Event:
        position = self._spotter.position
        return {
            "version": SCHEMA_VERSION,
            "type": event_type,
            **fields,
            "time": self._rounded_time,
            "position": [float(f"{value:.6g}") for value in position] if position else None,
            "take": self._take_name,
        }


def _round_values(numbers: dict[str, float]) -> dict[str, float]:
    return {name: round(float(number), _DECIMAL_COUNT) for name, number in numbers.items()}
