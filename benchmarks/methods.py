"""The papers' methods and the default, by leave-one-subject-out cross-validation."""

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import format_table

MOTION_DATASETS = ("utd_mhad", "msr_action3d")
MOTION_METHODS = ("dtw", "equal-dtw", "global-dtw", "weighted-dtw", "lda-dtw", "auto")
PICTURE_METHODS = ("pca", "lsh", "forest", "auto")


def compare_motion_methods() -> str:
    rows = []
    for name in MOTION_DATASETS:
        takes = data.load_takes(name)
        for joints in (None, "arms"):
            accuracies = (
                kx.evaluate(takes, method, joints=joints).accuracy for method in MOTION_METHODS
            )
            rows.append([name, joints or "all", *map("{:.1%}".format, accuracies)])
    for name in MOTION_DATASETS:
        train, test = data.split_by_person(data.load_takes(name))
        accuracies = (kx.Recognizer(method).fit(train).score(test) for method in MOTION_METHODS)
        rows.append([f"{name}, half the people", "all", *map("{:.1%}".format, accuracies)])
    return format_table(["set", "joints", *(f"`{method}`" for method in MOTION_METHODS)], rows)


def compare_picture_methods() -> str:
    rows = []
    for method in PICTURE_METHODS:
        analysis = kx.analyze(data.load_takes("massey_asl"), method)
        conflicts = analysis.worst_conflicts(3)
        rows.append(
            [
                f"`{method}`",
                f"{analysis.accuracy:.1%}",
                f"{analysis.evaluation.paper_accuracy:.1%}",
                ", ".join(conflicts["first"] + "/" + conflicts["second"]),
            ]
        )
    return format_table(
        ["Massey pictures", "new person", "paper's protocol", "worst conflicts"], rows
    )


def run() -> str:
    return compare_motion_methods() + compare_picture_methods()
