"""Parts of results that several commands print, as text and as JSON."""

from itertools import groupby
from typing import Any

from kinelex.cli.output import format_percent, print_heading, print_message, print_table
from kinelex.errors import format_count
lazy from kinelex.analysis import Evaluation
lazy from kinelex.runtime.joint_weights import JointWeights
lazy from kinelex.training.dataset import Dataset

TOP_JOINT_COUNT = 4


def serialize_dataset(dataset: Dataset) -> dict[str, Any]:
    return {
        "takes": len(dataset.takes),
        "simulated_takes": dataset.simulated_count,
        "gestures": dataset.gestures,
        "people": dataset.people,
    }


def print_dataset_summary(dataset: Dataset) -> None:
    shape_count = sum(dataset.is_static)
    counts_by_kind = {"held shape": shape_count, "motion": len(dataset.is_static) - shape_count}
    kinds = [format_count(count, kind) for kind, count in counts_by_kind.items() if count]
    summary = f"{format_count(len(dataset.takes), 'take')} of {' and '.join(kinds)}"
    if any(take.person for take in dataset.takes):
        summary += f" by {format_count(len(dataset.people), 'person', 'people')}"
    print_message(f"{summary} ({dataset.layout}).")
    if background_count := sum(not stream.events for stream in dataset.streams):
        print_message(
            f"With no gesture, and so used as background: {format_count(background_count, 'take')}."
        )
    for _, group in groupby(sorted(dataset.gestures, key=str.casefold), str.casefold):
        if len(spellings := list(group)) > 1:
            print_message(f"{' and '.join(spellings)} count as different gestures.", "yellow")
    if simulated_count := dataset.simulated_count:
        prefix = (
            "These" if simulated_count == len(dataset.takes) else f"{simulated_count:,} of these"
        )
        print_message(f"{prefix} takes are simulated. Real people will differ.", "yellow")


def serialize_accuracy(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "method": evaluation.method,
        "protocol": evaluation.protocol,
        "accuracy": evaluation.accuracy,
        "interval": evaluation.interval,
        "caveat": evaluation.folds.caveat,
    }


def print_accuracy(
    accuracy: float, interval: tuple[float, float], description: str, caveat: str | None
) -> None:
    print_message(
        f"{format_percent(accuracy)} right {description} (likely {format_interval(interval)}).",
        "bold",
    )
    if caveat:
        print_message(caveat, "yellow")


def format_interval(interval: tuple[float, float]) -> str:
    low, high = interval
    return f"{low:.0%} to {high:.0%}"


def serialize_weights(weights: JointWeights | None) -> dict[str, Any] | None:
    if weights is None:
        return None
    curve = [] if weights.curve is None else weights.curve.items()
    return {
        "by_gesture": weights.table.to_dict("index"),
        "beta": weights.beta,
        "curve": [{"beta": beta, "R": ratio} for beta, ratio in curve],
        "clamp": weights.clamp,
    }


def print_weights(method: str, weights: JointWeights | None) -> None:
    if weights is None or method == "equal-dtw":
        return
    print_heading(f"The joints that {method} weights most")
    rows = []
    for gesture, joint_weights in weights.table.iterrows():
        top_weights = joint_weights.nlargest(TOP_JOINT_COUNT).items()
        rows.append((gesture, ", ".join(f"{joint} {weight:.0%}" for joint, weight in top_weights)))
    print_table(["gesture", "joints"], [("all", rows[0][1])] if method == "global-dtw" else rows)
    if weights.curve is not None:
        ratios = ", ".join(
            f"{beta:.2g}: {ratio:.2f}" for beta, ratio in weights.curve.dropna().items()
        )
        print_message(
            f"β = {weights.beta:.2g}. Cost between gestures over cost within, by β: {ratios}.",
            "dim",
        )
