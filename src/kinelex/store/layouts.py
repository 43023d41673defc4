"""The layout that all takes of a project share."""

from collections.abc import Sequence
from sqlite3 import Connection

from kinelex.data import Layout, Take
from kinelex.errors import KinelexError, format_list, format_option
from kinelex.preprocessing.retargeting import conform_take, map_joints
from kinelex.store import records


def get_layout(connection: Connection) -> Layout | None:
    row = connection.execute(
        "SELECT layouts.layout FROM takes JOIN layouts ON layouts.id = takes.layout "
        "WHERE NOT deleted ORDER BY takes.id DESC LIMIT 1"
    ).fetchone()
    return records.decode_layout(row[0]) if row else None


def insert_layout(connection: Connection, layout: Layout) -> int:
    """Return the id of `layout`, inserting it if it is new."""
    parameters = [records.encode_layout(layout)]
    connection.execute("INSERT OR IGNORE INTO layouts (layout) VALUES (?)", parameters)
    row = connection.execute("SELECT id FROM layouts WHERE layout = ?", parameters).fetchone()
    return int(row[0])


def conform_takes(takes: Sequence[Take], layout: Layout | None) -> list[Take]:
    """Convert `takes` to `layout` or, if that is None, to the layout of the first take."""
    owner = "the project" if layout else takes[0].location
    layout = layout or Layout.from_take(takes[0])
    return [_conform_take(take, layout, owner) for take in takes]


def _conform_take(take: Take, layout: Layout, owner: str) -> Take:
    """Joints may differ in order or spelling, but no joint or axis may be dropped."""
    conformed = conform_take(take, layout, owner)
    if len(layout.skeleton) < len(take.skeleton) or layout.dims < take.frames.shape[2]:
        extra_joints = map_joints(layout.skeleton, take.skeleton).missing_joints
        detail = f" and lacks {format_list(extra_joints, 3)}" if extra_joints else ""
        option = format_option("keep_constants", True)
        hint = f", all files together or with {option}" if take.kind == "signals" else ""
        raise KinelexError(
            f"{take.location} has {Layout.from_take(take)}, but {owner} has {layout}{detail}. "
            f"Import it into another project{hint}."
        )
    return conformed
