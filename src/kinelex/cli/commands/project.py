"""`kinelex import`, `kinelex export` and `kinelex clear-history`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from kinelex.cli import options
from kinelex.cli.options import InputOptions, PathRole
from kinelex.cli.output import print_json, print_message
from kinelex.errors import format_count
lazy from kinelex.formats import write
lazy from kinelex.store import Project
lazy from kinelex.store.database import check_creatable
lazy from kinelex.store.layouts import conform_takes


def import_takes(
    path: Annotated[
        Path, Argument(metavar="PROJECT", help="Such as mine.kinelex; created if new.")
    ],
    sources: options.Sources,
    input_options: InputOptions,
    background: options.Background = None,
    as_json: options.Json = False,
) -> None:
    """Add takes to a project and update corrected ones, atomically and without duplicates."""
    # An invalid path is rejected before the sources are read, and a failed import creates no file.
    if path.exists():
        Project.open(path, create=True).close()
    else:
        check_creatable(path)
    background_takes = input_options.read_takes(_deduplicate_sources(background or []))
    takes = input_options.read_training_takes(_deduplicate_sources(sources))
    if not path.exists():
        conform_takes(takes + background_takes, None)
    with Project.open(path, create=True) as project:
        undone_take_count = project.undone_take_count
        result = project.import_takes(
            takes,
            background=background_takes,
            case_sensitive=input_options.case_sensitive,
            disable_superseded=True,
        )
        take_count = len(project.entries())
    added_count = len(result.added_ids)
    updated_count = len(result.updated_ids)
    erased_count = undone_take_count if added_count or updated_count else 0
    if as_json:
        print_json(
            {
                "project": str(path),
                "added": added_count,
                "updated": updated_count,
                "known": result.unchanged_count,
                "erased": erased_count,
                "takes": take_count,
            }
        )
        return
    sentences = [
        f"Added {format_count(added_count, 'take')} to {path}, which now holds {take_count:,}."
    ]
    if updated_count:
        sentences.append(f"Updated {format_count(updated_count, 'take')}.")
    if result.unchanged_count:
        sentences.append(f"It had {result.unchanged_count:,} already.")
    if erased_count:
        sentences.append(f"{format_count(erased_count, 'undone take')} can no longer be redone.")
    print_message(" ".join(sentences))


def clear_history(
    path: Annotated[Path, Argument(metavar="PROJECT", help="Such as mine.kinelex.")],
) -> None:
    """Erase a project's undo history and deleted takes permanently, and compact the file."""
    with Project.open(path) as project:
        erased_count = project.clear_history(expect=None)
    print_message(
        f"Cleared the history of {path}, and erased {format_count(erased_count, 'take')}."
    )


def export_takes(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A project, or any other source."), PathRole.INPUT
    ],
    out: Annotated[
        Path,
        Argument(metavar="OUT", help="A .csv or .parquet file, or a directory for pictures."),
        PathRole.EXPORT_OUTPUT,
    ],
    input_options: InputOptions,
    only: options.Only = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write takes as a table, or as a directory of pictures."""
    takes = input_options.read_takes([source], only)
    write(takes, out, overwrite)
    print_message(f"Wrote {format_count(len(takes), 'take')} to {out}.")


def _deduplicate_sources(sources: list[str]) -> list[str]:
    """Equal takes within one import are all kept, so nothing may be read twice."""
    return list({Path(source).resolve(): source for source in sources}.values())
