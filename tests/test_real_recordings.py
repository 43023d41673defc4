"""Lower bounds on public data sets. The benchmarks report the exact figures."""

import json
import subprocess
import sys

import numpy as np
import pytest

import kinelex as kx
from benchmarks import data

pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize(
    ("name", "min_accuracy"),
    [
        ("motion/utd_mhad", 0.96),
        ("motion/msr_action3d", 0.9),
        ("motion/shrec17", 0.94),
        ("motion/machete_mouse", 0.99),
        ("shapes/jfs_syuwada", 0.88),
    ],
)
def test_analyze_reaches_min_accuracy_on_csv_table(shared, command, tmp_path, name, min_accuracy):
    table_path = tmp_path / "takes.csv"
    converter = [
        sys.executable,
        shared / "tools/to_table.py",
        shared / f"data/{name}.npz",
        table_path,
    ]
    subprocess.run(converter, check=True)
    result = json.loads(command("analyze", table_path, "--json").out)
    assert result["accuracy"] > min_accuracy
    assert all(value is not None for row in result["ranking"] for value in row.values())


def test_worst_conflicts_on_massey_are_identical_asl_shapes():
    analysis = kx.analyze(data.load_takes("massey_asl"), "pca")
    conflicts = analysis.worst_conflicts(3)
    assert set(conflicts["first"] + conflicts["second"]) == {"0o", "2v", "6w"}
    assert analysis.evaluation.paper_accuracy == pytest.approx(0.98, abs=0.015)
    assert analysis.accuracy == pytest.approx(0.77, abs=0.03)
    assert kx.evaluate(data.load_takes("massey_asl")).accuracy > 0.85


def test_weighted_dtw_outperforms_equal_dtw_on_utd_mhad():
    takes = data.load_takes("utd_mhad")
    equal = kx.evaluate(takes, "equal-dtw")
    weighted = kx.evaluate(takes, "weighted-dtw")
    assert weighted.accuracy > equal.accuracy + 0.07
    top_weights = weighted.weights.table.loc["draw_x"].nlargest(3)
    assert set(top_weights.index) == {"hand_right", "wrist_right", "elbow_right"}


def test_suspects_include_swapped_labels():
    takes, is_swapped = data.swap_labels(data.load_takes("utd_mhad"), 0.05, seed=0)
    is_flagged = np.isin(np.arange(len(takes)), kx.analyze(takes).suspects.index)
    assert is_flagged[is_swapped].mean() >= 0.9
    assert is_flagged[~is_swapped].mean() <= 0.03
