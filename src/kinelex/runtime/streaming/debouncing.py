"""Suppresses matches before the wake gesture and during a cooldown."""

import math
from dataclasses import dataclass, replace

from kinelex.data import Match


@dataclass
class Debouncer:
    cooldown_seconds: float
    wake_gesture: str | None
    awake_seconds: float
    _cooldown_end_time: float = -math.inf
    _awake_end_time: float = -math.inf

    def is_awake(self, time: float) -> bool:
        return self.wake_gesture is None or time <= self._awake_end_time

    def filter_match(self, match: Match, time: float) -> Match:
        """Return `match`, or a rejected copy with the reason."""
        if match.label is None:
            return match
        if match.label != self.wake_gesture and not self.is_awake(match.start or 0.0):
            return replace(
                match, label=None, reason=f"Asleep: {self.wake_gesture} must come first."
            )
        if time < self._cooldown_end_time:
            return replace(match, label=None, reason="Too soon after the last gesture.")
        self._cooldown_end_time = time + self.cooldown_seconds
        self._awake_end_time = time + self.awake_seconds
        return match

    def reset(self) -> None:
        self._cooldown_end_time = -math.inf
        self._awake_end_time = -math.inf
