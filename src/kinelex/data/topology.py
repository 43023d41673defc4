"""A skeleton's body parts, bones and symmetries, and their inference from joint names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kinelex.bounds import Index
from kinelex.data.joint_names import (
    FINGERS,
    JOINT_VOCABULARY,
    JointVocabulary,
    Part,
    normalize_rig_names,
    parse_joint_name,
)


@dataclass(frozen=True)
class Topology:
    parts: tuple[Part | None, ...]
    """For each joint, its body part, or None for a plain point."""
    bones: tuple[tuple[Index, Index], ...]
    """(parent, child) joint indices. The parent is nearer the pelvis or wrist."""
    symmetries: tuple[tuple[Index, Index], ...]
    """(left, right) joint indices."""


@lru_cache(64)
def infer_topology(
    joint_names: tuple[str, ...], vocabulary: JointVocabulary = JOINT_VOCABULARY
) -> Topology:
    parts = tuple(parse_joint_name(name, vocabulary) for name in normalize_rig_names(joint_names))
    indices = index_parts(parts)
    bones = []
    symmetries = []
    for part, index in indices.items():
        ancestors = _list_ancestors(part, indices, vocabulary.parents)
        if parent := next((ancestor for ancestor in ancestors if ancestor in indices), None):
            bones.append((indices[parent], index))
        if part.side == "left" and (right_part := part._replace(side="right")) in indices:
            symmetries.append((index, indices[right_part]))
    return Topology(parts, tuple(bones), tuple(symmetries))


def index_parts(parts: Sequence[Part | None]) -> dict[Part, int]:
    """Return the index of the first joint of each part."""
    indices: dict[Part, int] = {}
    for index, part in enumerate(parts):
        if part:
            indices.setdefault(part, index)
    return indices


def _list_ancestors(
    part: Part, present_parts: Collection[Part], parents: Mapping[str, str]
) -> Iterator[Part]:
    """Yield the possible parents of `part`, nearest first."""
    name = part.name
    if name in FINGERS:
        yield from (part._replace(segment=segment) for segment in reversed(range(part.segment)))
        has_wrist = Part("wrist", part.side) in present_parts
        name = "wrist" if name == "thumb" and has_wrist else "palm"
        yield Part(name, part.side)
    while name in parents:
        # Where a tracker has both, the arms attach to the collar and not to the neck.
        name = "collar" if name == "clavicle" and Part("collar") in present_parts else parents[name]
        yield from (Part(name, part.side), Part(name))
    # Without a spine, as in MediaPipe's body, the shoulders connect the limbs.
    if part.name == "hip":
        yield Part("shoulder", part.side)
    if part == Part("shoulder", "right"):
        yield Part("shoulder", "left")
