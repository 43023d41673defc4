"""Converts a capture from the camera or the drawing pad to takes, and saves them."""

import base64
from datetime import datetime
from statistics import mode
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from kinelex.arrays import subsample_evenly
from kinelex.data import Layout, Skeleton, Take
from kinelex.data.details import Details
from kinelex.data.picture import PICTURE_SIZE
from kinelex.errors import KinelexError
from kinelex.preprocessing.retargeting import conform_take
from kinelex.preprocessing.segmentation import cut_repetitions
from kinelex.report.clips import JsonObject, build_preview_clip
from kinelex.studio.inputs import InputType, get_tracking_target, list_compatible_inputs
from kinelex.studio.routes.takes import Name
from kinelex.studio.workspace import Workspace
from kinelex.vision.targets import SKELETONS, format_tracker_origin

type Base64Picture = Annotated[
    str, Field(pattern=r"^[0-9A-Za-z+/]+==$", max_length=2 * PICTURE_SIZE**2)
]

POINTER_SKELETON = Skeleton(["pointer"])
MAX_FRAME_COUNT = 20_000


class CapturedFrame(BaseModel):
    time: float
    frame: list[list[float | None]]
    hand: str | None = None
    picture: Base64Picture | None = None


class Capture(BaseModel):
    input: InputType
    samples: Annotated[list[CapturedFrame], Field(min_length=1, max_length=MAX_FRAME_COUNT)]

    def build_take(self, layout: Layout | None) -> Take:
        """Return one take in `layout`, which may use other joint names or have no depth axis."""
        if self.input not in list_compatible_inputs(layout):
            raise KinelexError(f"This project holds {layout}. Start another for this input.")
        frames = [sample.frame for sample in self.samples]
        timestamps = np.array([sample.time for sample in self.samples])
        # Cross-validation keeps the takes of one source in the same fold.
        source = f"Recording of {datetime.now():%Y-%m-%d %H:%M:%S}"
        details = Details(times=timestamps - timestamps[0], source=source)
        if self.input == "pointer":
            take = Take(frames, layout.skeleton if layout else POINTER_SKELETON, **details)  # type: ignore[arg-type]
            if not np.ptp(take.frames, axis=0).any():
                raise KinelexError("That was a dot. Hold the button down and draw a stroke.")
            return take
        target = get_tracking_target(self.input)
        hands = [sample.hand for sample in self.samples if sample.hand]
        details |= {"origin": format_tracker_origin(target), "hand": mode(hands) if hands else None}
        take = Take(frames, SKELETONS[target], **details)  # type: ignore[arg-type]
        return (
            conform_take(take, layout, "the project")
            if layout and layout.kind == "points"
            else take
        )


def save_capture(
    workspace: Workspace,
    capture: Capture,
    label: Name | None,
    person: Name | None,
    cut: Literal["whole", "poses", "repetitions"] = "whole",
    count: Annotated[int, Field(ge=1, le=50)] = 1,
) -> JsonObject:
    """Segment `capture` into about `count` takes. A `label` of None saves it as background."""
    project = workspace.project
    recording = capture.build_take(project.layout).replace(label=label, person=person)
    if capture.input == "pictures":
        takes = _decode_pictures(capture, recording, count)
    elif cut == "poses":
        frame_indices = subsample_evenly(np.flatnonzero(recording.tracked.any(1)), count)
        takes = [recording.cut(index, index + 1) for index in frame_indices]
    elif cut == "repetitions":
        takes = _segment_repetitions(recording, count)
    else:
        takes = [recording]
    take_ids = project.add(takes)
    return {"takes": [{"id": id, "clip": build_preview_clip(project.take(id))} for id in take_ids]}


def _segment_repetitions(recording: Take, expected_count: int) -> list[Take]:
    """Fall back to the detected count, so that a miscount does not discard the recording."""
    try:
        return cut_repetitions(recording, expected_count, still=False)
    except KinelexError:
        return cut_repetitions(recording, still=False)


def _decode_pictures(capture: Capture, recording: Take, max_count: int) -> list[Take]:
    details = Details(
        label=recording.label, person=recording.person, hand=recording.hand, source=recording.source
    )
    pictures = np.array([sample.picture for sample in capture.samples if sample.picture], object)
    try:
        pixel_arrays = [
            np.frombuffer(base64.b64decode(picture), np.uint8).reshape(PICTURE_SIZE, PICTURE_SIZE)
            for picture in subsample_evenly(pictures, max_count)
        ]
        return [Take.from_finished_picture(pixels, **details) for pixels in pixel_arrays]
    except ValueError:
        raise KinelexError("A picture arrived damaged. Record the takes again.") from None


CALLS = (save_capture,)
