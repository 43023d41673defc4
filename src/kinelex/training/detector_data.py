"""The training set of the stream detectors: a dataset in ticks, of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.data import Skeleton, Take
from kinelex.methods.base import MethodContext
from kinelex.preprocessing.resampling import find_motion_span
from kinelex.preprocessing.stream_resampling import DEFAULT_TICK_RATE_HZ, resample_to_ticks
from kinelex.training.augmentation import MotionSegment, count_performances
from kinelex.training.background import find_background_spans
from kinelex.training.dataset import Dataset
from kinelex.training.rest_pose import estimate_rest_pose, impute_missing_joints
from kinelex.training.splits import split_by_person_or_take

MIN_TAKES_PER_GESTURE = 5  # however large the vocabulary
FOLD_COUNT = 3
MAX_BACKGROUND_CLIPS = 120
BACKGROUND_CLIP_SECONDS = 8.0
EVENT_CONTEXT_SECONDS = 1.5  # kept on either side of a labelled event
EVENT_MARGIN_SECONDS = 0.5  # beside an event, and possibly still part of it

type _StreamSpan = tuple[Take, int, int]


@dataclass(frozen=True)
class DetectorTrainingSet:
    """Clips are `[tick, joint, axis]`, with the joints of `context`."""

    context: MethodContext
    """The method's, without the joints that no take tracks."""
    is_joint_trained: Array
    rest_pose: Array
    motions: list[MotionSegment]
    shape_clips: list[Array]
    background_clips: list[Array]
    background_hands: list[str | None]

    @classmethod
    def from_dataset(cls, dataset: Dataset, context: MethodContext) -> Self:
        is_trained = np.asarray(np.any([take.tracked.any(0) for take in dataset.takes], 0))
        joint_indices = tuple(index for index in context.joint_indices if is_trained[index])
        context = replace(context, joint_indices=joint_indices or context.joint_indices)
        rest_pose = estimate_rest_pose(dataset, context.layout.dims)

        def convert_to_ticks(take: Take) -> Array:
            ticks = resample_to_ticks(impute_missing_joints(take, rest_pose), DEFAULT_TICK_RATE_HZ)
            return ticks.take(context.joint_indices, 1)[..., : context.layout.dims]

        context_spans = dict(_find_event_contexts(dataset))
        motions = []
        shape_clips: list[Array] = []
        max_take_count = max(count_performances(len(dataset.gestures)), MIN_TAKES_PER_GESTURE)
        for gesture_index, rows in enumerate(group_indices(dataset.labels)):
            rows = subsample_evenly(rows, max_take_count)
            takes = [dataset.takes[row] for row in rows]
            if dataset.is_static[gesture_index]:
                shape_clips += map(convert_to_ticks, takes)
                continue
            motion_index = dataset.is_static[:gesture_index].count(False)
            folds = split_by_person_or_take(dataset.person_indices[rows], FOLD_COUNT)
            for take, fold in zip(takes, folds, strict=True):
                ticks = convert_to_ticks(take)
                start, end = find_motion_span(ticks)
                offset = 0
                if span := context_spans.get(_get_span_key(take, 0, len(take.frames))):
                    clip = span[0].cut(*span[1:])
                    ticks = convert_to_ticks(clip)
                    offset = round(
                        (_get_start_time(take) - _get_start_time(clip)) * DEFAULT_TICK_RATE_HZ
                    )
                end = min(offset + end, len(ticks))
                start = min(offset + start, end - 1)
                motions.append(MotionSegment(ticks, start, end, motion_index, fold, take.hand))
        spans = list(_find_background_clips(dataset))
        spans = [
            spans[row] for row in subsample_evenly(np.arange(len(spans)), MAX_BACKGROUND_CLIPS)
        ]
        clips = [convert_to_ticks(stream.cut(start, end)) for stream, start, end in spans]
        hands = [stream.hand for stream, _, _ in spans]
        return cls(context, is_trained, rest_pose, motions, shape_clips, clips, hands)

    @property
    def skeleton(self) -> Skeleton:
        return self.context.layout.skeleton.select_joints(self.context.joint_indices)


def _get_span_key(take: Take, start: int, end: int) -> tuple[float, int, bytes]:
    """Identify a segmented take within its stream."""
    return float(take.times[start]), end - start, take.frames[(start + end) // 2].tobytes()


def _get_start_time(take: Take) -> float:
    return float(take.times[take.tracked.any(1).argmax()])


def _find_event_contexts(dataset: Dataset) -> Iterator[tuple[object, _StreamSpan]]:
    """Yield each event's key, and its span widened into the background on either side."""
    for stream in dataset.streams:
        width = round(EVENT_CONTEXT_SECONDS * stream.fps)
        ends_by_start = dict(find_background_spans(stream))
        starts_by_end = {end: start for start, end in ends_by_start.items()}
        for _, start, end in stream.events:
            context_start = max(starts_by_end.get(start, start), start - width)
            context_end = min(ends_by_start.get(end, end), end + width)
            yield _get_span_key(stream, start, end), (stream, context_start, context_end)


def _find_background_clips(dataset: Dataset) -> Iterator[_StreamSpan]:
    for stream in dataset.streams:
        frame_count = max(1, round(BACKGROUND_CLIP_SECONDS * stream.fps))
        for span_start, span_end in find_background_spans(stream, EVENT_MARGIN_SECONDS):
            for start in range(span_start, span_end, frame_count):
                end = min(start + frame_count, span_end)
                if stream.tracked[start:end].any():
                    yield stream, start, end
