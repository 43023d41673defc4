from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kinelex as kx
from kinelex.analysis.experiments import run_selection_study
from kinelex.analysis.subset_search import (
    EXCLUDED,
    UNGROUPED,
    SelectionConstraints,
    find_best_subsets,
)
from tests.analysis.test_analysis import SIMILAR_PAIRS


@pytest.fixture(scope="module")
def analysis(motions):
    return kx.analyze(motions)


@given(st.integers(0, 10**6), st.integers(3, 8), st.booleans())
def test_find_best_subsets_matches_brute_force(seed, k, is_constrained):
    costs = np.random.default_rng(seed).random((12, 12)) ** 4
    costs += costs.T
    constraints = SelectionConstraints((), np.full(12, UNGROUPED))
    if is_constrained:
        groups = np.array([0, 0, 0, 1, 1, EXCLUDED] + [UNGROUPED] * 6)
        constraints = SelectionConstraints((11,), groups)

    def is_feasible(subset):
        member_counts = [len({*subset} & group) for group in ({0, 1, 2}, {3, 4}, {11}, {5})]
        return not is_constrained or member_counts == [1, 1, 1, 0]

    feasible_subsets = filter(is_feasible, combinations(range(12), k))
    expected = min(
        feasible_subsets, key=lambda subset: np.triu(costs[np.ix_(subset, subset)]).sum()
    )
    subsets = find_best_subsets(costs, k, constraints, 4)
    assert subsets[0] == list(expected)
    assert all(is_feasible(subset) and len(subset) == k for subset in subsets)
    assert len({tuple(subset) for subset in subsets}) == 4


def test_select_keeps_one_gesture_of_each_similar_pair(analysis):
    selection = analysis.select(9)
    assert [len(pair & set(selection.gestures)) for pair in SIMILAR_PAIRS] == [1, 1, 1]
    assert 0.8 < selection.interval[0] < selection.accuracy
    assert selection.caveat is None
    assert selection.curve[9] > selection.curve[12] == pytest.approx(analysis.accuracy)


@pytest.fixture(scope="module")
def constrained_vocabulary(analysis):
    one_of = {"up": SIMILAR_PAIRS[2]}
    return set(analysis.select(4, keep=SIMILAR_PAIRS[0], avoid="left wave", one_of=one_of).gestures)


def test_select_respects_keep(constrained_vocabulary):
    assert SIMILAR_PAIRS[0] < constrained_vocabulary


def test_select_respects_avoid(constrained_vocabulary):
    assert "left wave" not in constrained_vocabulary


def test_select_respects_one_of(constrained_vocabulary):
    assert len(SIMILAR_PAIRS[2] & constrained_vocabulary) == 1


def test_select_treats_flat_one_of_as_single_group(analysis):
    alternatives = ["left wave", "left swipe"]
    assert len(set(alternatives) & set(analysis.select(3, one_of=alternatives))) == 1


def test_select_respects_preferences(analysis):
    for gesture in SIMILAR_PAIRS[1]:
        assert gesture in analysis.select(9, liking={gesture: 1}).gestures


def test_select_returns_largest_vocabulary_reaching_target(analysis):
    selection = analysis.select(target=0.995)
    assert selection.accuracy >= 0.995 > analysis.select(selection.k + 1).accuracy


def test_selection_accuracy_is_unbiased_on_random_labels():
    rng = np.random.default_rng(0)
    takes = [
        kx.Take(rng.normal(size=(5, 2)), list("abcde"), label=gesture, person=person)
        for person in range(8)
        for gesture in list(range(40)) * 2
    ]
    analysis = kx.analyze(takes)
    selection = analysis.select(2)
    assert selection.accuracy < 0.7 < analysis.barometers(selection.gestures).accuracy


@pytest.mark.parametrize("subject_count", [1, 2])
def test_selection_caveat_reports_bias_below_three_subjects(motions, subject_count):
    selection = kx.analyze(motions[: 36 * subject_count]).select(6)
    assert "is optimistic" in selection.caveat
    assert selection.accuracy > 0.9


def test_select_accepts_two_takes_per_gesture(motions):
    selection = kx.analyze(motions[:36:3] + motions[1:36:3]).select(4)
    assert selection.accuracy > 0.7


@pytest.mark.parametrize(
    ("arguments", "message", "parameter"),
    [
        ({"k": 13}, "only 12 gestures", "k"),
        ({"k": 1}, "at least 2, not 1", "k"),
        ({"k": 2, "keep": [*SIMILAR_PAIRS[0], "left wave"]}, "need 3", "k"),
        ({"k": 3, "keep": ["left wave"], "avoid": ["left wave"]}, "both kept and avoided", "avoid"),
        (
            {"k": 3, "keep": SIMILAR_PAIRS[0], "one_of": [SIMILAR_PAIRS[0]]},
            "only one can be kept",
            "keep",
        ),
        (
            {"k": 3, "avoid": SIMILAR_PAIRS[0], "one_of": [SIMILAR_PAIRS[0]]},
            "None of the alternatives",
            "one_of",
        ),
        ({"k": 3, "liking": {"left wave": 5}}, "from 0 to 1", "liking"),
        ({"k": 3, "ranges": "limited"}, "angles are unknown", None),
        ({"target": 1, "keep": SIMILAR_PAIRS[2]}, "No vocabulary reaches", "target"),
        ({}, "either k", None),
    ],
)
def test_select_rejects_infeasible_arguments(analysis, arguments, message, parameter):
    with pytest.raises(kx.KinelexError, match=message) as raised:
        analysis.select(**arguments)
    assert raised.value.parameter == parameter


def test_select_suggests_name_for_misspelled_gesture(analysis):
    with pytest.raises(kx.KinelexError, match="Did you mean 'left wave'"):
        analysis.select(3, keep=["left wvae"])


def test_selection_study_finds_lower_error_than_random(motions):
    error_rates = run_selection_study(motions, 8, ["dtw", "auto"], draw_count=20)
    assert (error_rates["chosen"] < error_rates["random"] / 3).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"draw_count": 0}, "draw_count must"), ({"methods": "forrest"}, "Did you mean 'forest'")],
)
def test_selection_study_rejects_invalid_arguments(shapes, arguments, message):
    with pytest.raises(kx.KinelexError, match=message):
        run_selection_study(shapes, **arguments)
