"""Selected against random vocabularies, estimated against measured accuracy, and label noise."""

import numpy as np

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import format_table
from kinelex.analysis.experiments import run_selection_study

DATASETS = ("massey_asl", "jfs_syuwada", "utd_mhad", "msr_action3d")


def validate_estimate(takes: list[kx.Take], k: int) -> tuple[float, float]:
    """Return the accuracy that `select` estimates without a person, and that measured on them.

    Both are means over all people.
    """
    accuracies = []
    for person in sorted({take.person for take in takes}):
        selection = kx.analyze([take for take in takes if take.person != person]).select(k)
        selected_takes = [take for take in takes if take.label in selection.gestures]
        train = [take for take in selected_takes if take.person != person]
        test = [take for take in selected_takes if take.person == person]
        accuracies.append((selection.accuracy, kx.Recognizer().fit(train).score(test)))
    return tuple(np.mean(accuracies, 0))


def measure_suspect_rates() -> tuple[float, float]:
    """Return the true and false positive rates of `suspects` with 5% of the labels swapped."""
    rates = []
    for seed in range(5):
        takes, is_swapped = data.swap_labels(data.load_takes("utd_mhad"), 0.05, seed)
        is_flagged = np.isin(np.arange(len(takes)), kx.analyze(takes).suspects.index)
        rates.append((is_flagged[is_swapped].mean(), is_flagged[~is_swapped].mean()))
    return tuple(np.mean(rates, 0))


def run() -> str:
    studies = {name: run_selection_study(data.load_takes(name)) for name in DATASETS}
    study_rows = [
        [f"{name}, {study.attrs['k']}", f"`{method}`", *(f"{rate:.2%}" for rate in error_rates)]
        for name, study in studies.items()
        for method, *error_rates in study.itertuples()
    ]
    mean_error_rates = np.mean([study.loc["auto"] for study in studies.values()], 0)
    study_rows.append(["**mean**", "`auto`", *(f"**{rate:.2%}**" for rate in mean_error_rates)])
    estimate_rows = []
    estimate_errors = []
    for name, study in studies.items():
        estimated, measured = validate_estimate(data.load_takes(name), study.attrs["k"])
        estimate_rows.append([name, f"{estimated:.1%}", f"{measured:.1%}"])
        estimate_errors.append(abs(estimated - measured))
    true_positive_rate, false_positive_rate = measure_suspect_rates()
    return (
        format_table(["set, k", "method", "random", "paper's top k", "chosen"], study_rows)
        + format_table(["set", "estimated", "measured"], estimate_rows)
        + f"The estimate is off by {100 * np.mean(estimate_errors):.1f} points on average.\n\n"
        f"With 5% of utd_mhad's labels swapped (five draws), {true_positive_rate:.1%} of those are "
        f"flagged as suspect, and {false_positive_rate:.1%} of the correctly labelled takes."
    )
