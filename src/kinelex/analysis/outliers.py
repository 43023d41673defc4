"""Detection of duplicate, incomplete, mislabeled and outlying takes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kinelex.arrays import EPSILON, Array, group_indices
from kinelex.methods.calibration import get_true_class_scores, mask_true_class_scores
from kinelex.training.dataset import Dataset

MISLABEL_MARGIN_FRACTION = 0.3  # of the median margin of correctly classified takes
MAX_UNTRACKED_FRACTION = 0.2  # relative to the gesture's upper quartile of tracked positions
MIN_DURATION_FRACTION = 0.3  # of the gesture's median duration
POOR_FIT_MIN_DURATION_FRACTION = 0.6  # applies above POOR_FIT_Z_SCORE
POOR_FIT_Z_SCORE = 2.0
OUTLIER_Z_SCORE = 4.0
MIN_CLASS_SIZE = 4
MAD_TO_STANDARD_DEVIATION = 1.4826  # for a normal distribution


class Finding(NamedTuple):
    row: int
    reason: str
    detail: str
    suggested_label: str | None = None


def find_suspect_takes(dataset: Dataset, scores: Array) -> pd.DataFrame:
    """Return the first finding for each suspect take, indexed by its row in `dataset.takes`.

    `scores` are leave-one-out scores, of shape (take_count, gesture_count).
    """
    z_scores = _compute_deficit_z_scores(
        get_true_class_scores(scores, dataset.labels), dataset.labels
    )
    finding_by_row: dict[int, Finding] = {}
    for finding in (
        *_find_duplicates(dataset),
        *_find_tracking_losses(dataset),
        *_find_truncated_takes(dataset, z_scores),
        *_find_mislabeled_takes(dataset, scores),
        *_find_outliers(dataset, z_scores),
    ):
        finding_by_row.setdefault(finding.row, finding)
    records = [
        (dataset.takes[row].location, dataset.takes[row].label, dataset.takes[row].person, *fields)
        for row, *fields in finding_by_row.values()
    ]
    index = pd.Index(list(finding_by_row), dtype=int, name="take")
    columns = ["where", "gesture", "person", "reason", "detail", "suggestion"]
    return pd.DataFrame(records, index, columns, dtype=object)


def _find_duplicates(dataset: Dataset) -> Iterator[Finding]:
    for row, original_row in enumerate(dataset.duplicate_of.tolist()):
        if original_row != row:
            original = dataset.takes[original_row]
            has_same_label = original.label == dataset.takes[row].label
            suffix = "" if has_same_label else f", which is labelled {original.label}"
            yield Finding(row, "duplicate", f"The same as {original.location}{suffix}.")


def _find_tracking_losses(dataset: Dataset) -> Iterator[Finding]:
    if dataset.layout.kind == "picture":
        return
    tracked_fractions = np.array([take.tracked.mean() for take in dataset.takes])
    for rows in group_indices(dataset.labels):
        untracked_fractions = 1 - tracked_fractions[rows] / np.quantile(
            tracked_fractions[rows], 0.75
        )
        is_suspect = untracked_fractions > MAX_UNTRACKED_FRACTION
        for row, fraction in zip(rows[is_suspect], untracked_fractions[is_suspect], strict=True):
            yield Finding(row, "tracking lost", f"{fraction:.0%} of it was not tracked.")


def _find_truncated_takes(dataset: Dataset, z_scores: Array) -> Iterator[Finding]:
    """A fast performance is valid, so a moderately short take must also score poorly."""
    durations = np.array([take.duration for take in dataset.takes])
    min_fractions = np.where(
        z_scores > POOR_FIT_Z_SCORE, POOR_FIT_MIN_DURATION_FRACTION, MIN_DURATION_FRACTION
    )
    for rows, is_static in zip(group_indices(dataset.labels), dataset.is_static, strict=True):
        if not is_static and len(rows) >= MIN_CLASS_SIZE:
            median_duration = np.median(durations[rows])
            for row in rows[durations[rows] < min_fractions[rows] * median_duration]:
                detail = f"It lasts {durations[row]:.1f} s; most last {median_duration:.1f} s."
                yield Finding(row, "cut short", detail)


def _find_mislabeled_takes(dataset: Dataset, scores: Array) -> Iterator[Finding]:
    """Similar gestures give small negative margins, and a wrong label gives a large one."""
    true_class_scores = get_true_class_scores(scores, dataset.labels)
    other_class_scores = mask_true_class_scores(scores, dataset.labels)
    rows = np.flatnonzero(np.isfinite(true_class_scores) & np.isfinite(other_class_scores.max(1)))
    margins = true_class_scores[rows] - other_class_scores[rows].max(1)
    if (margins > 0).any():
        for row in rows[margins < -MISLABEL_MARGIN_FRACTION * np.median(margins[margins > 0])]:
            prediction = dataset.gestures[other_class_scores[row].argmax()]
            yield Finding(row, "mislabelled", f"It looks like {prediction}.", prediction)


def _find_outliers(dataset: Dataset, z_scores: Array) -> Iterator[Finding]:
    for row in np.flatnonzero(z_scores > OUTLIER_Z_SCORE).tolist():
        detail = f"It is far from the other takes of {dataset.takes[row].label}."
        yield Finding(row, "unlike the rest", detail)


def _compute_deficit_z_scores(true_class_scores: Array, labels: Array) -> Array:
    """Return each take's deficit below its class median, in pooled robust standard deviations."""
    deficits = np.zeros(len(true_class_scores))
    for rows in group_indices(labels):
        if len(rows) >= MIN_CLASS_SIZE and np.isfinite(true_class_scores[rows]).all():
            deficits[rows] = np.median(true_class_scores[rows]) - true_class_scores[rows]
    median_deviation = np.median(np.abs(deficits[deficits != 0])) if deficits.any() else 1
    return np.asarray(deficits / (MAD_TO_STANDARD_DEVIATION * median_deviation + EPSILON))
