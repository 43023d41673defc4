"""The public spotter, where a frame becomes an event: `push` returns one match for each gesture."""

import math
from collections.abc import Sequence
from copy import copy
from numbers import Real

from numpy.typing import ArrayLike

from kinelex.arrays import Array
from kinelex.data import Match, Skeleton, Take
from kinelex.data.details import normalize_name
from kinelex.errors import KinelexError, create_unknown_name_error, format_option
from kinelex.recognizer import Recognizer
from kinelex.runtime.calibration import compute_margin_offset
from kinelex.runtime.streaming.debouncing import Debouncer
from kinelex.runtime.streaming.frame_adapter import FrameAdapter
from kinelex.runtime.streaming.session import Detection, StreamSession
from kinelex.runtime.streaming.subject_tracker import SubjectTracker


class Spotter:
    """Finds a recogniser's gestures in a stream that is pushed frame by frame.

    No gesture fires within `cooldown` seconds of the last. With `wake`, the others count only
    within `awake_for` seconds of that gesture or of one that counted. Frames without a time have
    the rate `fps`, by default that of training. `skeleton` names the frames' joints where they are
    not the model's, and `mirrored` undoes a camera's mirror image.
    """

    held: str | None
    """The shape that fired and is still held."""
    released: Match | None
    """The shape that the last push released."""
    rejected: Match | None
    """The latest movement or pose that fired nothing, with the reason."""
    _session: StreamSession | None
    _subject: SubjectTracker | None
    _time: float | None

    def __init__(
        self,
        recognizer: Recognizer,
        *,
        cooldown: float = 0.0,
        wake: str | None = None,
        awake_for: float = 5.0,
        fps: float | None = None,
        skeleton: Skeleton | Sequence[str] | None = None,
        mirrored: bool = False,
    ) -> None:
        if not isinstance(recognizer, Recognizer):
            raise KinelexError(
                "A spotter needs a Recognizer. Read a model with Recognizer.load.",
                parameter="recognizer",
            )
        self.recognizer = recognizer
        self._model = recognizer.model
        if wake is not None and normalize_name(wake) not in self._model.gestures:
            raise create_unknown_name_error("gesture", wake, self._model.gestures, parameter="wake")
        self._debouncer = Debouncer(
            _validate_non_negative("cooldown", cooldown),
            normalize_name(wake),
            _validate_non_negative("awake_for", awake_for),
        )
        if fps is not None and not 0 < _validate_non_negative("fps", fps) < math.inf:
            raise KinelexError(f"fps must be a positive number, not {fps!r}.", parameter="fps")
        if (parameters := recognizer.prepare_spotter()) is None:
            raise KinelexError(
                "A model of pictures cannot spot, as it cannot find a hand in a scene. "
                f"Train it with {format_option('track', 'hand')}."
            )
        self._parameters = parameters
        self._is_mirrored = mirrored
        self._adapter = FrameAdapter(self._model.layout, skeleton, mirrored)
        self.fps = float(fps or parameters.fps)
        self._warm_up()
        self.reset()

    def push(
        self, frame: ArrayLike | None, time: float | None = None, hand: str | None = None
    ) -> list[Match]:
        """Return the gestures that `frame` completes.

        It is `[joints, dims]`, `[people, joints, dims]`, or None when nothing is tracked. `time`
        is in seconds, and `hand` is "left" or "right" where the tracker reports it.
        """
        people = self._adapter.convert_frame(frame)
        hand = self._adapter.convert_hand(hand)
        margin_offset = compute_margin_offset(self.recognizer.sensitivity)
        if time is None:
            time = 0.0 if self._time is None else self._time + 1 / self.fps
        elif not isinstance(time, Real) or not abs(time) < 1e12:
            raise KinelexError(
                f"A frame's time must be a number of seconds, not {time!r}.", parameter="time"
            )
        time = float(time)
        matches = []
        self.released = None
        max_gap = max(self.max_gap_seconds, 1.5 / self.fps)
        if self._time is not None and time <= self._time:
            if time > self._time - max_gap:  # a duplicate or reordered frame
                return []
            matches = self.flush()  # the sender's clock has restarted
            self._debouncer.reset()
        self._time = time
        if self._subject and time - self._subject.last_seen_time > max_gap:
            matches = self.flush()
        if len(people) and not self._subject:
            self._subject = self._create_subject_tracker(people, time)
        if not self._subject or not self._subject.update_subject(people, time):
            return matches
        pose = self._subject.frame
        self._session = self._session or StreamSession(self._model, self._parameters, pose, time)
        detections = self._session.push_frame(pose, time, hand, margin_offset)
        return matches + self._filter_detections(detections)

    def flush(self) -> list[Match]:
        """End the stream: fire a motion that was just performed, and release a held shape."""
        self.released = None
        detections = []
        if self._session:
            detections = self._session.flush(compute_margin_offset(self.recognizer.sensitivity))
        self._session = None
        self._subject = None
        return self._filter_detections(detections)

    def reset(self) -> None:
        """Discard the state of the stream."""
        self._session = None
        self._subject = None
        self._time = None
        self.held = None
        self.released = None
        self.rejected = None
        self._debouncer.reset()

    def spot(self, take: Take) -> list[Match]:
        """Return every gesture in a whole recording, as pushing it into a new spotter would."""
        return [match for _, match in self.replay(take)]

    def replay(self, take: Take) -> list[tuple[float, Match]]:
        """Return the matches of `spot`, each with the time at which it fired."""
        if not isinstance(take, Take):
            raise KinelexError(f"Expected one take, not {type(take).__name__}.", parameter="take")
        [take] = self._model.conform_takes([take])
        spotter = copy(self)
        spotter._adapter = FrameAdapter(self._model.layout, None, self._is_mirrored)
        spotter._debouncer = copy(self._debouncer)
        spotter.fps = take.fps
        spotter.reset()
        events = [
            (time, match)
            for frame, time in zip(take.frames, take.times.tolist(), strict=True)
            for match in spotter.push(frame, time, take.hand)
        ]
        return events + [(float(take.times[-1]), match) for match in spotter.flush()]

    @property
    def max_gap_seconds(self) -> float:
        """The longest time without frames that is bridged, at ordinary frame rates."""
        return self._parameters.config.subject.max_gap_seconds

    @property
    def awake(self) -> bool:
        return self._debouncer.is_awake(self._time or 0.0)

    @property
    def position(self) -> tuple[float, ...] | None:
        """The hand's position, in the frames' own coordinates."""
        if not self._subject or self._subject.last_seen_time != self._time:
            return None
        return self._adapter.compute_hand_position(self._subject.frame)

    @property
    def progress(self) -> dict[str, float]:
        """The fraction of each motion that has been performed."""
        zeros = dict.fromkeys(self._model.dynamic_gestures, 0.0)
        return zeros | (self._session.compute_progress() if self._session else {})

    @property
    def confidences(self) -> dict[str, float]:
        """For each gesture, from 0 to 1, how much the latest frames resemble it."""
        zeros = dict.fromkeys(self._model.gestures, 0.0)
        return zeros | (self._session.compute_confidences() if self._session else {})

    def _create_subject_tracker(self, people: Array, time: float) -> SubjectTracker:
        parameters = self._parameters
        skeleton = self._model.layout.skeleton
        return SubjectTracker(
            people, time, skeleton, parameters.rest_pose, parameters.config.subject
        )

    def _filter_detections(self, detections: list[Detection]) -> list[Match]:
        matches = []
        for kind, match in detections:
            if kind == "release":
                self.released = match if self.held else self.released
                self.held = None
                continue
            match = self._debouncer.filter_match(match, self._time or 0.0)
            if match.label is None:
                self.rejected = match
            else:
                matches.append(match)
                self.held = match.label if kind == "shape" else self.held
        return matches

    def _warm_up(self) -> None:
        """Load the compiled kernels now, so that the first live frame does not wait for them."""
        people = self._model.class_prototypes[0, :1].astype(float)
        try:
            frame = self._create_subject_tracker(people, 0.0).frame
            session = StreamSession(self._model, self._parameters, frame, 0.0)
            session.push_frame(frame, 0.0, None, 0.0)
            session.push_frame(frame, self.max_gap_seconds, None, 0.0)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise KinelexError(
                "The model's stream detectors are damaged. Train it again."
            ) from error


def _validate_non_negative(parameter: str, value: float) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise KinelexError(
            f"{parameter} must be a number, 0 or more, not {value!r}.", parameter=parameter
        )
    return float(value)
