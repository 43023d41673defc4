"""Evaluates the catalogue on real subjects who were held out when its tables were written."""

import pytest

import kinelex as kx
from benchmarks import data
from benchmarks.catalogue import compute_transfer_accuracy, count_shared_conflicts, simulate_digits
from kinelex.simulate import catalogue

pytestmark = pytest.mark.usefixtures("shared")


def load_held_out_takes(name, dims=3):
    return data.split_by_person(data.load_takes(name, axis_count=dims))[1]


def test_catalogue_alone_recognizes_real_kana_in_2d():
    assert (
        compute_transfer_accuracy(catalogue("jfs"), load_held_out_takes("jfs_syuwada", dims=2))
        >= 0.7
    )


def test_catalogue_alone_recognizes_real_digits():
    assert (
        compute_transfer_accuracy(simulate_digits(), load_held_out_takes("ankara_digits_landmarks"))
        >= 0.9
    )


def test_catalogue_predicts_worst_real_conflicts():
    assert (
        count_shared_conflicts(catalogue("asl"), load_held_out_takes("massey_asl_landmarks")) >= 6
    )


def test_adding_real_takes_improves_accuracy():
    simulated_takes = catalogue("asl")
    static_takes = [
        take for take in data.load_takes("massey_asl_landmarks") if take.label not in ("j", "z")
    ]
    training_takes, test_takes = data.split_by_person(static_takes)
    recognizer = kx.Recognizer().fit(simulated_takes + data.sample_takes(training_takes, 3, seed=0))
    assert recognizer.score(test_takes) > compute_transfer_accuracy(simulated_takes, test_takes)
