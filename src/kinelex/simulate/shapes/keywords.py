"""The keywords of a shape table, and their values for a right hand.

Positions are in the palm's frame, in palm lengths from the wrist: x toward the thumb, y toward the
knuckles, z out of the palm. Angles are in degrees.
"""

from typing import NamedTuple

type Triple = tuple[float, float, float]

FINGERS = ("index", "middle", "ring", "little")

# The flexion of a finger's MCP, PIP and DIP joints.
FLEXIONS: frozendict[str, Triple] = frozendict(
    straight=(2, 3, 2),
    relaxed=(12, 15, 8),
    leaning=(58, 15, 5),
    flat=(75, 8, 5),
    curved=(15, 45, 25),
    pinched=(55, 40, 20),
    round=(30, 60, 35),
    hooked=(5, 60, 55),
    clawed=(12, 105, 60),
    draped=(45, 95, 25),
    folded=(68, 88, 25),
    closed=(68, 105, 45),
)
MIN_FLEXION_DEGREES: Triple = (-25, -5, -10)
MAX_FLEXION_DEGREES: Triple = (95, 115, 85)

# The angle of each of FINGERS toward the thumb.
ABDUCTIONS = frozendict(
    together=(-4, -1, 1, 4),
    loose=(3, 0, -3, -9),
    apart=(10, -4, -14, -28),
    wide=(17, 0, -16, -36),
    crossed=(-19, 10, 0, -4),
)

# The signer's directions, in the axes of a camera that faces the signer: x right, y down, z away.
DIRECTIONS: frozendict[str, Triple] = frozendict(
    up=(0, -1, 0),
    down=(0, 1, 0),
    left=(1, 0, 0),
    right=(-1, 0, 0),
    forward=(0, 0, -1),
    back=(0, 0, 1),
)
GROUPS = ("up", "sideways", "down")


class ThumbTarget(NamedTuple):
    """The target of the thumb's tip: `offset` from the mean position of `anchor_joints`."""

    anchor_joints: tuple[int, ...]
    offset: Triple
    max_extension: float = 1.0  # as a fraction of the thumb's length; a pressing thumb is flexed


def _build_finger_targets(finger: str, mcp: int) -> dict[str, ThumbTarget]:
    pip, dip, tip = range(mcp + 1, mcp + 4)
    return {
        f"touches {finger}": ThumbTarget((tip,), (0.03, -0.07, 0.05), 0.97),
        f"over {finger}": ThumbTarget((pip, dip), (-0.04, 0, 0.14), 0.92),
        f"against {finger}": ThumbTarget((mcp, pip, pip), (0.1, 0, 0.15)),
        f"under {finger}": ThumbTarget((mcp, pip, pip), (-0.11, 0.08, 0.04)),
    }


THUMB_TARGETS = frozendict(
    stretched=ThumbTarget((0,), (1.6, 0.75, 0.1)),
    out=ThumbTarget((0,), (1.35, 1.15, 0.15)),
    relaxed=ThumbTarget((0,), (0.75, 1.15, 0.2)),
    beside=ThumbTarget((5,), (0.17, 0.25, 0.2)),
    opposed=ThumbTarget((0,), (0.3, 1.0, 0.72)),
    across=ThumbTarget((0,), (-0.02, 0.82, 0.27)),
) | {**_build_finger_targets(finger, 5 + 4 * index) for index, finger in enumerate(FINGERS)}
