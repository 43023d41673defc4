"""Parses joint names into body parts, in the spellings of trackers, rigs and marker sets.

To support a sensor's spelling, add it to `JOINT_VOCABULARY`. Saved models hold their own topology,
so they are not affected.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
TIP_SEGMENT = 9


class Part(NamedTuple):
    """A body part. `side` is "left", "right" or "". `segment` rises towards a finger's tip."""

    name: str
    side: str = ""
    segment: int = 0


@dataclass(frozen=True, eq=False)
class JointVocabulary:
    """Lookup tables for joint names. Spellings are lower case and separated by spaces."""

    part_spellings: Mapping[str, str]
    finger_spellings: Mapping[str, str]
    side_spellings: Mapping[str, str]
    segment_sequences: tuple[str, ...]
    """Each names a finger's joints from base to tip, as one family of trackers does."""
    tip_spellings: str
    ignored_words: str
    parents: Mapping[str, str]
    """For each part, the next one towards the pelvis."""

    @cached_property
    def parts_by_word(self) -> dict[str, str]:
        return _invert_spellings(self.part_spellings)

    @cached_property
    def fingers_by_word(self) -> dict[str, str]:
        return _invert_spellings(self.finger_spellings)

    @cached_property
    def sides_by_word(self) -> dict[str, str]:
        return _invert_spellings(self.side_spellings)

    @cached_property
    def segments_by_word(self) -> dict[str, int]:
        sequences = map(str.split, self.segment_sequences)
        segments = {word: index for words in sequences for index, word in enumerate(words)}
        return segments | dict.fromkeys(["", *self.tip_spellings.split()], TIP_SEGMENT)


JOINT_VOCABULARY = JointVocabulary(
    part_spellings=frozendict(
        pelvis="pelvis hipcenter hipcentre centerhip midhip hips spinebase root waist sacrum",
        spine="spine spinemid midspine torso spinenavel abdomen",
        chest="chest spinechest thorax sternum strn",
        collar="shouldercenter shouldercentre centershoulder midshoulder spineshoulder",
        neck="neck c7",
        head="head ariel",
        nose="nose",
        eye="eye",
        ear="ear",
        clavicle="clavicle collar",
        shoulder="shoulder upperarm arm sho should fsh",
        elbow="elbow forearm lowerarm elb",
        wrist="wrist wra wre",
        hand="hand fin ihand",
        handtip="handtip tiphand",
        palm="palm palmcenter palmcentre",
        hip="hip thigh upleg upperleg",
        knee="knee shin lowerleg leg kne",
        ankle="ankle ank",
        heel="heel hee hel",
        foot="foot",
        toe="toe toes bigtoe footindex toebase",
        smalltoe="smalltoe",
    ),
    finger_spellings=frozendict(
        thumb="thumb", index="index", middle="middle", ring="ring", pinky="pinky little pinkie"
    ),
    side_spellings=frozendict(left="left l lt", right="right r rt"),
    segment_sequences=(
        "cmc mcp pip ip dip",
        "carpal metacarpal proximal intermediate distal",
        "base first second third",
        "a b c d",
        "0 1 2 3 4 5",
    ),
    tip_spellings="tip end",
    ignored_words="joint finger position pos landmark pose body bone",
    parents=frozendict(
        spine="pelvis",
        chest="spine",
        collar="chest",
        neck="collar",
        head="neck",
        nose="head",
        eye="nose",
        ear="eye",
        clavicle="neck",
        shoulder="clavicle",
        elbow="shoulder",
        wrist="elbow",
        hand="wrist",
        handtip="hand",
        palm="hand",
        hip="pelvis",
        knee="hip",
        ankle="knee",
        heel="ankle",
        foot="ankle",
        toe="foot",
        smalltoe="foot",
    ),
)


def split_words(name: str) -> list[str]:
    """Split `mixamorig:LeftHandIndex1`, `LShoulder` or `left shoulder` into lower-case words."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", name.rpartition(":")[2])
    return [word.casefold() for word in words]


def normalize_rig_names(names: Collection[str]) -> list[str]:
    """Rename the joints that animation rigs name after the bone that starts there.

    Beside an `Arm`, `Shoulder` is the clavicle. Beside an `UpLeg`, `HipJoint` is only a link.
    """
    hip_name = "HipLink" if any("UpLeg" in name for name in names) else "HipJoint"
    return [
        name.replace("Shoulder", "Clavicle")
        if "Shoulder" in name and name.replace("Shoulder", "Arm") in names
        else name.replace("HipJoint", hip_name)
        for name in names
    ]


def parse_joint_name(name: str, vocabulary: JointVocabulary = JOINT_VOCABULARY) -> Part | None:
    """Return the body part that `name` denotes, or None for any other point."""
    sides = vocabulary.sides_by_word
    words = [word for word in split_words(name) if word not in vocabulary.ignored_words.split()]
    side = next((sides[word] for word in words if word in sides), "")
    stem = "".join(word for word in words if word not in sides)
    if part := _parse_stem(stem, vocabulary):
        return part._replace(side=side)
    # In a single letter case, the side runs into the name: `lshoulder`, `HANDRIGHT`.
    for side_word, side in sides.items():
        for candidate in (stem.removeprefix(side_word), stem.removesuffix(side_word)):
            if part := _parse_stem(candidate, vocabulary):
                return part._replace(side=side)
    return None


def _parse_stem(stem: str, vocabulary: JointVocabulary) -> Part | None:
    if stem in vocabulary.parts_by_word:
        return Part(vocabulary.parts_by_word[stem])
    stem = stem.removeprefix("hand").replace("finger", "")
    if stem in ("wrist", "palm"):
        return Part(stem)
    for word, finger in vocabulary.fingers_by_word.items():
        if stem.startswith(word) and stem.removeprefix(word) in vocabulary.segments_by_word:
            return Part(finger, segment=vocabulary.segments_by_word[stem.removeprefix(word)])
    return None


def _invert_spellings(spellings: Mapping[str, str]) -> dict[str, str]:
    return {word: name for name, words in spellings.items() for word in words.split()}
