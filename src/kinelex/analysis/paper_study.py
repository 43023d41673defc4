"""The three cases of Shimada et al. (2012), on simulated pictures of the 41 static kana."""

import pandas as pd

from kinelex.analysis.analysis import analyze
from kinelex.errors import KinelexError
from kinelex.features.wrist_angles import LIMITED_RANGES, PAPER_RANGES
from kinelex.simulate import catalogue, shape_groups

VOCABULARY_SIZE = 20
# The means of the paper's Tables 1 and 2, which are from real pictures of 37 shapes.
PAPER_RESULTS = frozendict(
    paper_shapes=(37, 20, 20),
    paper_accuracy=(0.45, 0.59, 0.75),
    paper_class_score=(3.45, 3.36, 2.22),
)


def run_paper_study(
    *, picture_count: int = 20_000, subject_count: int = 4, seed: int = 0
) -> pd.DataFrame:
    """Return one row per case, with the simulated results and the paper's.

    Case 1 has about `picture_count` pictures of all shapes at all wrist angles. Case 2 keeps the 20
    shapes in `attrs["chosen"]`. Case 3 renders those 20 again within the limited angles.
    Accuracy is leave-one-out with `pca`, as in the paper.
    """
    shape_count = len(shape_groups("jfs"))
    if subject_count < 1 or picture_count < 2 * shape_count * subject_count:
        raise KinelexError(
            f"The study needs at least one person and {2 * shape_count} pictures per person, "
            f"not {picture_count} pictures for {subject_count}.",
            parameter="subject_count" if subject_count < 1 else "picture_count",
        )
    take_count = round(picture_count / (shape_count * subject_count))
    full_range_takes, limited_range_takes = (
        catalogue(
            "jfs", pictures=True, people=subject_count, takes=take_count, ranges=ranges, seed=seed
        )
        for ranges in (PAPER_RANGES, LIMITED_RANGES)
    )
    full_analysis = analyze(full_range_takes, method="pca", protocol="paper")
    vocabulary = list(full_analysis.select(VOCABULARY_SIZE).gestures)
    subsets = [
        [take for take in takes if take.label in vocabulary]
        for takes in (full_range_takes, limited_range_takes)
    ]
    cases = [full_analysis, *(analyze(takes, method="pca", protocol="paper") for takes in subsets)]
    columns = {
        "rotations": ("all", "all", "limited"),
        "shapes": [len(case.ranking) for case in cases],
        "pictures": [len(takes) for takes in (full_range_takes, *subsets)],
        "simulated_accuracy": [case.ranking["accuracy"].mean() for case in cases],
        "simulated_class_score": [case.ranking["class_score"].mean() for case in cases],
        **PAPER_RESULTS,
    }
    results = pd.DataFrame(columns, index=pd.Index([1, 2, 3], name="case"))
    results.attrs["chosen"] = vocabulary
    return results
