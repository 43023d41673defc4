"""Named joints and their topology."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from kinelex.data.joint_names import (
    FINGERS,
    JOINT_VOCABULARY,
    JointVocabulary,
    Part,
    parse_joint_name,
    split_words,
)
from kinelex.data.topology import Topology, index_parts, infer_topology
from kinelex.errors import KinelexError, create_unknown_name_error, format_list


@dataclass(frozen=True, init=False)
class Skeleton:
    """The tracked points of a take, in order.

    Unless `topology` is given, it is inferred from the names. A name that denotes no body part,
    such as `cursor` or `marker_3`, is a plain point.
    """

    joints: tuple[str, ...]
    topology: Topology = field(repr=False, hash=False)

    def __init__(self, joints: Iterable[str], topology: Topology | None = None) -> None:
        if isinstance(joints, str) or not isinstance(joints, Iterable):
            raise KinelexError(f"A skeleton needs a list of joint names, not {joints!r}.")
        names = tuple(str(joint).strip() for joint in joints)
        if not names or not all(names):
            raise KinelexError("A skeleton needs at least one joint, and a name for each.")
        if duplicates := [name for name, count in Counter(names).items() if count > 1]:
            raise KinelexError(
                f"A skeleton names {format_list(duplicates)} twice. Give each joint one name."
            )
        topology = topology or infer_topology(names)
        indices = [*pair for pair in topology.bones + topology.symmetries]
        if len(topology.parts) != len(names) or max(indices, default=0) >= len(names):
            raise KinelexError(f"topology does not describe the skeleton's {len(names)} joints.")
        object.__setattr__(self, "joints", names)
        object.__setattr__(self, "topology", topology)

    @staticmethod
    def from_names(joints: Skeleton | Iterable[str]) -> Skeleton:
        """Return a skeleton that is shared by all takes with the same list of names."""
        if isinstance(joints, list | tuple):
            return _get_shared_skeleton(tuple(map(str, joints)))
        return joints if isinstance(joints, Skeleton) else Skeleton(joints)

    def __len__(self) -> int:
        return len(self.joints)

    @property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """(parent, child) joint indices."""
        return self.topology.bones

    @property
    def symmetries(self) -> tuple[tuple[int, int], ...]:
        """(left, right) joint indices."""
        return self.topology.symmetries

    @cached_property
    def parts(self) -> dict[Part, int]:
        """The joint index of each body part."""
        return index_parts(self.topology.parts)

    @cached_property
    def arms(self) -> tuple[int, ...]:
        """The indices of elbows, wrists and hands: the six joints of Celebi et al. (2013)."""
        names = ("elbow", "wrist", "hand")
        return tuple(index for part, index in self.parts.items() if part.name in names)

    @cached_property
    def is_hand(self) -> bool:
        """Whether these are the joints of one or two hands, with no torso."""
        fingers = {part.name for part in self.parts if part.name in FINGERS}
        return len(fingers) >= 2 and bool(self.bones) and self.find_pair("shoulder") is None

    def find_pair(self, part_name: str) -> tuple[int, int] | None:
        """Return the indices of the left and right `part_name`, if both exist."""
        left = self.parts.get(Part(part_name, "left"))
        right = self.parts.get(Part(part_name, "right"))
        return None if left is None or right is None else (left, right)

    def find_joint(self, name: str, vocabulary: JointVocabulary = JOINT_VOCABULARY) -> int | None:
        """Return the index of `name` in any spelling: `RightWrist` finds `wrist_right`."""
        return self.match_joint(name, parse_joint_name(name, vocabulary))

    def match_joint(self, name: str, part: Part | None) -> int | None:
        """Return the index of the joint with the words of `name`, or else that of `part`."""
        if name in self.joints:
            return self.joints.index(name)
        if (key := "".join(split_words(name))) in self._indices_by_key:
            return self._indices_by_key[key]
        return self.parts.get(part) if part else None

    def index(self, name: str) -> int:
        """Return the index of `name` in any spelling, or raise `KinelexError`."""
        if (index := self.find_joint(name)) is None:
            raise create_unknown_name_error("joint", name, self.joints)
        return index

    def resolve_joints(
        self, names: tuple[str, ...] | None, vocabulary: JointVocabulary = JOINT_VOCABULARY
    ) -> tuple[int, ...]:
        """Return the indices for the `joints` parameter: all for None, and `arms` for ("arms",)."""
        if names is None:
            return tuple(range(len(self)))
        if names == ("arms",) and self.find_joint("arms", vocabulary) is None:
            return self.arms
        indices = set()
        for name in names:
            if (index := self.find_joint(name, vocabulary)) is None:
                raise create_unknown_name_error("joint", name, self.joints, parameter="joints")
            indices.add(index)
        return tuple(sorted(indices))

    def select_joints(self, indices: Iterable[int]) -> Skeleton:
        """Return a skeleton of the joints at `indices`. A subset's topology is inferred."""
        names = tuple(self.joints[index] for index in indices)
        return self if names == self.joints else Skeleton(names)

    @cached_property
    def _indices_by_key(self) -> dict[str, int]:
        return {"".join(split_words(name)): index for index, name in enumerate(self.joints)}


_get_shared_skeleton = lru_cache(16)(Skeleton)
