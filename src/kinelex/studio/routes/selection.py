"""Endpoints for vocabulary selection and gesture comparison. A `row` indexes the dataset."""

from pydantic import BaseModel

from kinelex.analysis.selection import Selection
from kinelex.arrays import EPSILON, subsample_evenly
from kinelex.data.take import cut_gestures
from kinelex.errors import KinelexError
from kinelex.report.clips import JsonObject, build_preview_clip
from kinelex.report.snapshot import serialize_selection, serialize_table
from kinelex.studio.workspace import AnalysisContext, AngleRanges, Workspace
from kinelex.training.dataset import Dataset

MAX_CONFUSED_TAKE_COUNT = 12


class SelectionRequest(BaseModel):
    k: int
    pinned: list[str]
    banned: list[str]
    ranges: AngleRanges


def list_examples(workspace: Workspace) -> list[JsonObject]:
    """Return one take of each gesture, without waiting for the analysis."""
    takes = reversed(workspace.get_takes().values())
    takes_by_label = {segment.label: segment for take in takes for segment in cut_gestures(take)}
    dataset = Dataset.from_takes(takes_by_label.values())
    return [
        {
            "name": dataset.gestures[class_index],
            "clip": build_preview_clip(
                dataset.takes[row], is_static=dataset.is_static[class_index]
            ),
        }
        for class_index, row in enumerate(dataset.labels.argsort())
    ]


def get_overview(workspace: Workspace) -> JsonObject:
    return workspace.get_analysis_context().overview


def get_barometers(workspace: Workspace, gestures: list[str], ranges: AngleRanges) -> JsonObject:
    """A dragged slider can give `ranges` with no takes, so errors are returned as `reason`."""
    analysis = workspace.get_analysis_context().analysis
    try:
        return {"barometers": analysis.barometers(gestures, ranges)}
    except KinelexError as error:
        return {"reason": str(error)}


def list_conflicts(
    workspace: Workspace, gestures: list[str], ranges: AngleRanges
) -> list[JsonObject]:
    analysis = workspace.get_analysis_context().analysis
    return serialize_table(analysis.candidates(gestures, ranges).reset_index())


def suggest_vocabulary(workspace: Workspace, constraints: SelectionRequest) -> list[str]:
    return _select_vocabulary(workspace, constraints).gestures


def estimate_accuracy(workspace: Workspace, constraints: SelectionRequest) -> JsonObject:
    """Run the nested cross-validation, which is much slower than `suggest_vocabulary`."""
    return serialize_selection(_select_vocabulary(workspace, constraints))


def compare_gestures(
    workspace: Workspace, first: str, second: str, row: int | None = None
) -> JsonObject:
    """Return the nearest pair of takes, or the take at `row` and its nearest take of `second`."""
    context = workspace.get_analysis_context()
    if row is not None and not 0 <= row < len(context.take_ids):
        raise KinelexError("That take is gone. Pick the pair again.")
    pair = context.comparison.find_closest_pair(first, second, row)
    takes = [_serialize_row(context, index, is_static=pair.path is None) for index in pair[:2]]
    if pair.joint_highlights is not None:
        for take, joint_weights in zip(takes, pair.joint_highlights, strict=True):
            take["emphasis"] = (joint_weights / (joint_weights.max() + EPSILON)).round(3).tolist()
    return {"sides": takes, "path": None if pair.path is None else pair.path.tolist()}


def list_confusions(workspace: Workspace, first: str, second: str) -> JsonObject:
    """Return the count and a sample of the takes of `first` that were classified as `second`."""
    context = workspace.get_analysis_context()
    rows = context.comparison.find_confusion_rows(first, second)
    dataset = context.analysis.dataset
    is_static = dataset.is_static[dataset.get_gesture_index(first)]
    takes = [
        _serialize_row(context, int(row), is_static=is_static)
        for row in subsample_evenly(rows, MAX_CONFUSED_TAKE_COUNT)
    ]
    return {"count": len(rows), "takes": takes}


def _select_vocabulary(workspace: Workspace, request: SelectionRequest) -> Selection:
    return workspace.get_analysis_context().analysis.select(
        request.k, keep=request.pinned, avoid=request.banned, ranges=request.ranges
    )


def _serialize_row(context: AnalysisContext, row: int, *, is_static: bool) -> JsonObject:
    take = context.analysis.dataset.takes[row]
    return {
        "row": row,
        "id": context.take_ids[row],
        "label": take.label,
        "person": take.person,
        "clip": build_preview_clip(take, is_static=is_static),
    }


CALLS = (
    list_examples,
    get_overview,
    get_barometers,
    list_conflicts,
    suggest_vocabulary,
    estimate_accuracy,
    compare_gestures,
    list_confusions,
)
