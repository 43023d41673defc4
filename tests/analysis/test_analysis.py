import gc
import weakref

import numpy as np
import pytest

import kinelex as kx

SIMILAR_PAIRS = [
    {"right wave", "right wipe"},
    {"right swipe", "right brush aside"},
    {"right push up", "right raise"},
]


@pytest.fixture(scope="module")
def analysis(motions):
    return kx.analyze(motions)


def build_random_takes(take_count, labels="ab", **metadata):
    poses = np.random.default_rng(0).normal(size=(take_count, 5, 2))
    return [
        kx.Take(pose, list("vwxyz"), label=labels[index % len(labels)], **metadata)
        for index, pose in enumerate(poses)
    ]


def test_worst_conflicts_lists_similar_pairs(analysis):
    pairs = analysis.worst_conflicts(3)[["first", "second"]].to_numpy()
    assert all(set(pair) in SIMILAR_PAIRS for pair in pairs)


def test_ranking_starts_with_distinct_gestures(analysis):
    assert set(analysis.ranking.index[:4]).isdisjoint({*pair for pair in SIMILAR_PAIRS})


@pytest.mark.parametrize("method", ["auto", "weighted-dtw", "forest"])
def test_evaluate_matches_refit_without_subject(motions, method):
    evaluation = kx.evaluate(motions, method)
    recognizer = kx.Recognizer(method).fit(motions[36:])
    assert evaluation.protocol == "people"
    assert evaluation.by_person["accuracy"]["simulated 1"] == pytest.approx(
        recognizer.score(motions[:36])
    )
    assert np.trace(evaluation.confusion) / len(motions) == pytest.approx(evaluation.accuracy)
    assert evaluation.interval[0] < evaluation.accuracy < evaluation.interval[1]


def test_evaluate_scores_random_labels_at_chance(motions):
    labels = np.random.default_rng(0).permutation(["a", "b", "c"] * 48)
    takes = [take.replace(label=label) for take, label in zip(motions, labels, strict=True)]
    for protocol in ("people", "takes", "paper"):
        assert kx.evaluate(takes, protocol=protocol).accuracy < 0.5


def test_evaluate_falls_back_to_take_folds_for_single_subject(motions):
    evaluation = kx.evaluate(motions[:36])
    assert evaluation.protocol == "takes"
    assert "optimistic" in evaluation.folds.caveat


def test_evaluate_rejects_people_protocol_for_single_subject(motions):
    with pytest.raises(kx.KinelexError, match="no gesture by two people"):
        kx.evaluate(motions[:36], protocol="people")


def test_ranking_handles_single_subject_and_single_take_gestures(motions):
    takes = [take for take in motions if take.label not in ("left wave", "left swipe")]
    takes += [take for take in motions if take.label == "left wave"][:3]
    takes += [take for take in motions if take.label == "left swipe"][:1]
    analysis = kx.analyze(takes)
    assert analysis.ranking.loc["left wave", "accuracy"] == 1
    assert "left wave" in analysis.evaluation.folds.caveat
    assert analysis.ranking["tested"].idxmin() == analysis.ranking.index[-1] == "left swipe"
    assert np.isfinite(analysis.ranking.to_numpy(float)).all()


@pytest.mark.parametrize("method", ["auto", "pca", "lsh", "forest"])
def test_analyze_caps_conflict_of_identical_gestures(method):
    takes = [
        kx.Take([[0, 0], [size, size]], ["a", "b"], label=label)
        for label in "xy"
        for size in (1, 2)
    ]
    analysis = kx.analyze(takes, method)
    assert np.isfinite(analysis.ranking.to_numpy(float)).all()
    assert analysis.conflicts.loc["x", "y"] == 1000


def test_barometers_rate_distinct_pair_above_similar_pair(analysis):
    distinct = analysis.barometers(["left wave", "right swipe"])
    similar = analysis.barometers(SIMILAR_PAIRS[2])
    assert (distinct.number, distinct.variation, distinct.accuracy) == (2 / 12, None, 1)
    assert distinct.total == pytest.approx((distinct.number * distinct.separation) ** (1 / 3))
    assert similar.separation < distinct.separation - 0.3


def test_barometers_default_to_all_gestures(analysis):
    assert analysis.barometers().accuracy == analysis.accuracy


def test_candidates_match_barometers_of_each_toggled_vocabulary(analysis):
    vocabulary = {"right wave", "right wipe", "right push up", "left swipe"}
    table = analysis.candidates(vocabulary)
    for gesture, row in table.iterrows():
        expected = analysis.barometers(vocabulary ^ {gesture}).accuracy
        assert row["accuracy"] == pytest.approx(expected)
    assert table.loc["right raise", "collides_with"] == "right push up"
    assert table.query("not chosen").index[-1] == "right raise"


def test_suspects_reports_each_reason(motions):
    takes = [take for take in motions if take.label.startswith("left")]
    assert kx.analyze(takes).suspects.empty
    untracked_frames = takes[13].frames.copy()
    untracked_frames[10:-10] = np.nan
    takes[0] = takes[0].replace(label="left wave")
    takes[13] = takes[13].replace(untracked_frames)
    takes[28] = takes[28].cut(0, len(takes[28].frames) // 4)
    takes[44] = motions[-1].replace(label=takes[44].label)
    suspects = kx.analyze([*takes, takes[5]]).suspects
    assert suspects["reason"].to_dict() == {
        0: "mislabelled",
        13: "tracking lost",
        28: "cut short",
        44: "unlike the rest",
        48: "duplicate",
    }
    assert suspects["suggestion"][0] == "left push up"


@pytest.mark.parametrize(
    ("subject_noise", "take_noise", "expected_unit"), [(0.5, 0.02, "people"), (0, 0.9, "takes")]
)
def test_learning_curves_distinguish_subject_from_take_variance(
    subject_noise, take_noise, expected_unit
):
    rng = np.random.default_rng(0)
    means = rng.normal(size=(10, 8, 2)) * 0.5
    joints = list("abcdefgh")
    takes = [
        kx.Take(pose + rng.normal(0, take_noise, pose.shape), joints, label=label, person=person)
        for person in range(5)
        for label, pose in enumerate(means + rng.normal(0, subject_noise, means.shape))
        for _ in range(8)
    ]
    curves = kx.analyze(takes).learning_curves
    gains = curves.advice[["takes", "people"]].mean()
    assert gains[expected_unit] > 0.02
    assert (gains["takes"] < 0.01) == (expected_unit == "people")
    assert "Record more" in curves.verdict


def test_evaluate_holds_out_duplicates_with_originals():
    takes = build_random_takes(60, source="a.csv") + build_random_takes(60, source="a copy.csv")
    assert kx.evaluate(takes).accuracy < 0.7


def test_evaluate_rejects_dataset_of_only_duplicates():
    with pytest.raises(kx.KinelexError, match="only copies"):
        kx.evaluate(build_random_takes(2) * 2)


@pytest.mark.parametrize("other_name", [None, "ANA"])
def test_evaluate_does_not_count_missing_or_recased_name_as_second_subject(other_name):
    takes = [
        take.replace(person="Ana" if row < 10 else other_name)
        for row, take in enumerate(build_random_takes(20))
    ]
    assert kx.evaluate(takes).protocol == "takes"


def test_accuracy_excludes_simulated_takes_if_real_takes_exist(shapes):
    mislabeled_real_takes = [
        take.replace(origin=None, person="me", label="open")
        for take in shapes[:21]
        if take.label == "fist"
    ]
    analysis = kx.analyze(shapes[21:] + mislabeled_real_takes)
    assert analysis.accuracy == analysis.select(2, keep=["open", "fist"]).accuracy == 0
    assert "real takes alone" in analysis.evaluation.folds.caveat


def test_evaluate_tests_every_take_of_large_interleaved_dataset():
    evaluation = kx.evaluate(build_random_takes(3010, "0123456789"), protocol="paper")
    assert evaluation.by_gesture["tested"].sum() == 3010


@pytest.mark.parametrize("method", ["auto", "pca", "lsh", "forest"])
def test_paper_protocol_leaves_single_take_gesture_untested(method):
    ranking = kx.analyze(build_random_takes(9, "abababab!"), method, protocol="paper").ranking
    assert ranking["tested"].to_dict() == {"a": 4, "b": 4, "!": 0}


def test_analysis_is_freed_without_garbage_collector(motions):
    gc.disable()
    try:
        analysis = kx.analyze(motions)
        assert analysis.select(3).accuracy > 0 < analysis.barometers().total
        features_reference = weakref.ref(
            analysis.evaluation.cross_validation.labeled_features.features
        )
        del analysis
        assert features_reference() is None
    finally:
        gc.enable()
