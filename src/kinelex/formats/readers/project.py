"""The enabled takes of a project file, with their trims and labels applied."""

from pathlib import Path

from kinelex.data.take import collect_labels
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult
from kinelex.store import Project


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    with Project.open(path) as project:
        takes = list(project.takes().values())
        entries = project.entries()
    if not takes:
        raise NoRecordingsError("It has no enabled takes. Import, record or enable some.")
    result = ReadResult(takes, fixed_labels=collect_labels(takes))
    if disabled_count := sum(not entry.enabled for entry in entries):
        result.notes.add(f"Disabled in the project: {disabled_count:,} of {len(entries):,} takes.")
    return result
