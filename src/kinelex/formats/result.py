"""What readers return and raise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from kinelex.arrays import Array
from kinelex.data import Skeleton, Take
from kinelex.data.details import DEFAULT_FPS, Details
from kinelex.errors import KinelexError, emit_warning, format_list, format_option

SYSTEM_FILE_REASON = "It is a hidden or system file."

_MAX_WARNING_COUNT = 5
_MAX_CAUSE_LENGTH = 160


class NoRecordingsError(KinelexError):
    """A file has no recordings. In a directory it is skipped; as a source, it is an error."""


class SkippedInput(NamedTuple):
    """The field names are keys in the output of `inspect`."""

    file: str
    reason: str


@dataclass
class ReadResult:
    """The takes of a source, with diagnostics.

    `units` are the length units that the files declare, and `notes` describe assumptions and
    unused data. `errors` has an entry for each source that yielded no take. `optional_channels`
    are dropped if they are constant in the whole source. `fixed_labels` keep their spelling.
    """

    takes: list[Take] = field(default_factory=list)
    formats: set[str] = field(default_factory=set)
    skipped: list[SkippedInput] = field(default_factory=list)
    units: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    errors: list[KinelexError] = field(default_factory=list)
    optional_channels: set[str] = field(default_factory=set)
    fixed_labels: set[str] = field(default_factory=set)

    @classmethod
    def from_skipped_file(cls, path: Path, reason: str) -> Self:
        return cls(skipped=[SkippedInput(str(path), reason)])

    def add_take(
        self, frames: Array, skeleton: Skeleton | Sequence[str], **details: Unpack[Details]
    ) -> Take | None:
        """Append and return a take, or record it as skipped if it is invalid.

        `frames` has shape (frame_count, joint_count, axis_count). One axis means signals.
        """
        if len(frames) > 1 and details.get("times") is None and details.get("fps") is None:
            self.notes.add(
                f"There are no timestamps, so {DEFAULT_FPS:g} frames per second are assumed "
                f"(override with {format_option('fps')})."
            )
        skeleton = Skeleton.from_names(skeleton)
        try:
            if frames.shape[2] == 1:
                take = Take.from_signals(frames[..., 0], skeleton, **details)
            else:
                take = Take(frames, skeleton, **details)
        except KinelexError as error:
            location = f"{details.get('source')}, take {details.get('name')}"
            self.skipped.append(SkippedInput(location, error.reason))
            return None
        self.takes.append(take)
        return take

    def add_spelling_notes(self, replacements: dict[str, str]) -> None:
        for old_label, new_label in replacements.items():
            self.notes.add(
                f"The gesture {old_label!r} was read as {new_label!r} "
                f"(override with {format_option('case_sensitive', True)})."
            )

    def extend(self, other: ReadResult) -> None:
        self.takes += other.takes
        self.skipped += other.skipped
        self.formats |= other.formats
        self.units |= other.units
        self.notes |= other.notes
        self.errors += other.errors
        self.optional_channels |= other.optional_channels
        self.fixed_labels |= other.fixed_labels

    def emit_skip_warnings(self) -> None:
        """Emit one warning per reason in `skipped`, except for system files."""
        names_by_reason = defaultdict(list)
        for name, reason in self.skipped:
            if reason != SYSTEM_FILE_REASON:
                names_by_reason[reason].append(name)
        groups = list(names_by_reason.items())
        for reason, names in groups[:_MAX_WARNING_COUNT]:
            emit_warning(f"Skipped {format_list(names, 3)}: {reason}")
        if remaining_count := sum(len(names) for _, names in groups[_MAX_WARNING_COUNT:]):
            emit_warning(f"Skipped {remaining_count} more. `kinelex inspect` lists the reasons.")


@contextmanager
def wrap_parser_errors(format_name: str) -> Iterator[None]:
    """Convert any exception of a third-party parser, or of its lazy import, to `KinelexError`."""
    try:
        yield
    except KinelexError:
        raise
    except ImportError:
        raise KinelexError(
            f'{format_name} files require optional dependencies. Run: pip install ".[formats]"'
        ) from None
    except Exception as error:
        raise create_invalid_file_error(format_name, str(error) or type(error).__name__) from None


def create_invalid_file_error(format_name: str, cause: str) -> KinelexError:
    cause = " ".join(cause.split())[:_MAX_CAUSE_LENGTH].rstrip(".")
    return KinelexError(f"It is not a valid {format_name} file: {cause}. Export it again.")
