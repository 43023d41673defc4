"""The contract that every method meets, and the additional behavior of `auto`."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score

import kinelex as kx
from kinelex.methods import nearest_neighbor, ridge_solver
from kinelex.methods.base import CrossValidator
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.training.dataset import Dataset
from kinelex.training.model import create_method

GENERIC_METHODS = ["auto", "lsh", "forest"]
DTW_METHODS = ["dtw", "equal-dtw", "global-dtw", "weighted-dtw", "lda-dtw"]
CASES = [("motions", method) for method in GENERIC_METHODS + DTW_METHODS]
CASES += [(kind, method) for kind in ("shapes", "pictures") for method in [*GENERIC_METHODS, "pca"]]


def split_by_subject(takes):
    """Return the training takes, and the takes of one held-out subject."""
    train_takes = [take for take in takes if take.person != "simulated 1"]
    test_takes = [take for take in takes if take.person == "simulated 1"]
    return train_takes, test_takes


def select_left_arm_takes(takes):
    return [take for take in takes if take.label.startswith("left")]


@pytest.mark.parametrize(("kind", "method"), CASES)
def test_method_fits_and_round_trips_through_model_file(kind, method, request, tmp_path):
    train_takes, test_takes = split_by_subject(request.getfixturevalue(kind))
    recognizer = kx.Recognizer(method).fit(train_takes)
    assert recognizer.score(test_takes) > 0.5
    np.testing.assert_allclose(recognizer.predict_proba(test_takes).sum(1), 1)
    recognizer.save(tmp_path / "model.kxm")
    loaded_recognizer = kx.Recognizer.load(tmp_path / "model.kxm")
    assert loaded_recognizer.recognize_all(test_takes) == recognizer.recognize_all(test_takes)
    assert loaded_recognizer.predict([]).shape == (0,)


@pytest.mark.parametrize(("kind", "method"), CASES)
def test_method_fits_single_take_per_gesture(kind, method, request):
    takes = list({take.label: take for take in request.getfixturevalue(kind)}.values())
    recognizer = kx.Recognizer(method).fit(takes)
    assert recognizer.score(takes) == 1
    assert recognizer.recognize(takes[0]).label == takes[0].label


@pytest.mark.parametrize("method", GENERIC_METHODS + DTW_METHODS)
def test_analyze_stays_finite_with_untracked_joints(motions, method):
    rng = np.random.default_rng(0)
    takes = []
    for take in select_left_arm_takes(motions):
        frames = take.frames.copy()
        frames[rng.random(frames.shape[:2]) < 0.2] = np.nan
        frames[[0, 7, 8]] = 0
        frames[:, take.skeleton.index("foot_left")] = np.nan
        takes.append(take.replace(kx.Take(frames, take.skeleton).frames))
    analysis = kx.analyze(takes, method)
    assert np.isfinite(analysis.ranking.to_numpy(float)).all()
    assert analysis.accuracy > 0.85


def test_recognize_rejects_unknown_gesture_with_reason(motions):
    train_takes, test_takes = split_by_subject(motions)
    recognizer = kx.Recognizer().fit(select_left_arm_takes(train_takes))
    known_takes = select_left_arm_takes(test_takes)
    matches = recognizer.recognize_all(known_takes)
    assert [match.label for match in matches] == [take.label for take in known_takes]
    match = recognizer.recognize(next(take for take in test_takes if take.label == "right wave"))
    assert match.label is None
    assert match.margin < 0
    assert match.nearest in match.reason
    assert any(joint.startswith(("hand", "wrist")) for joint in match.joints)


def test_sensitivity_changes_threshold_after_fit(motions):
    recognizer = kx.Recognizer().fit(motions[:12:3])
    accepted_counts = []
    for sensitivity in (0, 0.5, 1):
        recognizer.sensitivity = sensitivity
        accepted_counts.append(
            sum(match.label is not None for match in recognizer.recognize_all(motions))
        )
    assert accepted_counts[0] <= accepted_counts[1] <= accepted_counts[2]
    assert accepted_counts[0] < accepted_counts[2]


def test_recognize_rejects_out_of_range_sensitivity(motions):
    recognizer = kx.Recognizer().fit(motions[:12:3])
    recognizer.sensitivity = 7
    with pytest.raises(kx.KinelexError, match="from 0 to 1"):
        recognizer.recognize(motions[0])


@pytest.mark.parametrize("take_count", [1, 9])
def test_fit_separates_single_gesture_from_background(motions, take_count):
    train_takes, test_takes = split_by_subject(select_left_arm_takes(motions))
    waves = [take for take in train_takes if take.label == "left wave"][:take_count]
    background = [take for take in train_takes if take.label != "left wave"]
    matches = kx.Recognizer().fit(waves, background=background).recognize_all(test_takes)
    assert [match.label for match in matches] == [
        take.label if take.label == "left wave" else None for take in test_takes
    ]


def test_single_cursor_stroke_rejects_other_strokes():
    phases = np.linspace(0, 2 * np.pi, 40)

    def build_stroke(x, y):
        return kx.Take(np.stack([x, y], 1), ["cursor"], label="circle")

    recognizer = kx.Recognizer().fit([build_stroke(np.cos(phases), np.sin(phases))])
    ellipse = build_stroke(9 * np.cos(phases), 8 * np.sin(phases))
    assert recognizer.recognize(ellipse).label == "circle"
    assert recognizer.recognize(build_stroke(phases, np.sin(3 * phases))).label is None
    assert recognizer.recognize(build_stroke(phases, 0 * phases)).label is None


@pytest.fixture
def takes_and_targets(motions):
    """Takes, and integer targets that are not consecutive class indices."""
    takes = select_left_arm_takes(motions)
    return takes, np.unique([take.label for take in takes], return_inverse=True)[1] * 5


def test_clone_preserves_parameters():
    assert clone(kx.Recognizer("dtw", joints=["head"])).joints == ["head"]


def test_cross_val_score_accepts_recognizer(takes_and_targets):
    takes, y = takes_and_targets
    subjects = [take.person for take in takes]
    assert cross_val_score(kx.Recognizer(), takes, y, groups=subjects, cv=GroupKFold(2)).min() == 1
    assert cross_val_score(kx.Recognizer(), takes, y, cv=2, scoring="neg_log_loss").min() > -0.1
    assert cross_val_score(kx.Recognizer(), takes, cv=2).min() == 1


def test_grid_search_tunes_joints(takes_and_targets):
    takes, y = takes_and_targets
    search = GridSearchCV(kx.Recognizer("dtw"), {"joints": [["head"], "arms"]}, cv=2).fit(takes, y)
    assert search.best_params_ == {"joints": "arms"}
    assert search.predict(takes).tolist() == y.tolist()


def test_fit_infers_static_gestures_unless_overridden(motions):
    rng = np.random.default_rng(0)
    takes = select_left_arm_takes(motions)
    for take in takes[::12] + takes[1::12]:
        pose_frames = take.frames[len(take.frames) // 2] + rng.normal(0, 0.004, take.frames.shape)
        takes.append(take.replace(pose_frames, label="arm up"))
    recognizer = kx.Recognizer().fit(takes)
    assert recognizer.model.is_static == (True, False, False, False, False)
    assert recognizer.score(takes) == 1
    assert not any(kx.Recognizer(still={"arm up": False}).fit(takes).model.is_static)


def test_recognizer_rejects_invalid_use(motions, shapes):
    for call, message in [
        (lambda: kx.Recognizer().predict(motions), "Call fit"),
        (lambda: kx.Recognizer("waited-dtw").fit(motions), "Did you mean 'weighted-dtw'"),
        (lambda: kx.Recognizer("pca").fit(motions), "pca is for still shapes"),
        (lambda: kx.Recognizer("dtw").fit(shapes), "dtw is for motions"),
        (lambda: kx.Recognizer().fit(motions, ["a"]), "y has 1"),
        (lambda: kx.Recognizer().fit("takes.csv"), "kx.read"),
        (lambda: kx.Recognizer().fit(shapes).recognize(motions[0]), "but the model has"),
    ]:
        with pytest.raises(kx.KinelexError, match=message):
            call()


@pytest.mark.parametrize(("max_exact_count", "tolerance"), [(3000, 0.01), (50, 0.1)])
def test_closed_form_cross_validation_matches_refitting(
    motions, max_exact_count, tolerance, monkeypatch
):
    monkeypatch.setattr(ridge_solver, "MAX_EXACT_TAKES", max_exact_count)
    dataset = Dataset.from_takes(motions)
    method = create_method(dataset)
    labeled_features = LabeledFeatures(
        method.extractor.extract_features(motions), dataset.labels, 12
    )
    vectors = labeled_features.features.astype(float)
    is_test = dataset.person_indices == 2
    kernel_values = np.exp(
        -0.3 * np.array([((vectors[~is_test] - vector) ** 2).sum(1) for vector in vectors])
    )
    inverse = np.linalg.inv(kernel_values[~is_test] + 0.01 * np.eye((~is_test).sum()))
    deviation = np.sqrt(1.01 - (kernel_values[is_test] @ inverse * kernel_values[is_test]).sum(1))
    expected = (
        kernel_values[is_test] @ inverse @ np.eye(12)[dataset.labels[~is_test]] / deviation[:, None]
    )
    classifier = method.trainer.fit(labeled_features.select_rows(~is_test))
    refit_scores = classifier.compute_scores(labeled_features.features[is_test])
    np.testing.assert_allclose(refit_scores, expected, atol=0.01)
    validator = method.trainer.create_cross_validator(labeled_features)
    np.testing.assert_allclose(
        validator.score_folds(dataset.person_indices)[is_test], refit_scores, atol=tolerance
    )
    rows = np.flatnonzero(dataset.person_indices != 1)
    subset_validator = validator.select_rows(rows)
    reference_validator = CrossValidator(method.trainer, labeled_features.select_rows(rows))
    folds = dataset.person_indices[rows]
    np.testing.assert_allclose(
        subset_validator.score_folds(folds), reference_validator.score_folds(folds), atol=tolerance
    )
    train_rows = np.flatnonzero(~is_test & (dataset.labels % 3 == 0))
    test_rows = np.flatnonzero(is_test)
    expected_predictions = CrossValidator(method.trainer, labeled_features).predict_fold(
        train_rows, test_rows
    )
    assert validator.predict_fold(train_rows, test_rows).tolist() == expected_predictions.tolist()


@pytest.mark.parametrize("max_exact_count", [3000, 50])
def test_subset_cross_validation_ignores_excluded_takes(motions, max_exact_count, monkeypatch):
    monkeypatch.setattr(ridge_solver, "MAX_EXACT_TAKES", max_exact_count)
    monkeypatch.setattr(ridge_solver, "ANCHOR_COUNT", 100)
    dataset = Dataset.from_takes(motions)
    method = create_method(dataset)
    rows = np.flatnonzero(dataset.person_indices != 1)
    vectors = method.extractor.extract_features(motions)
    shuffled_vectors = np.where(dataset.person_indices[:, None] == 1, vectors[::-1], vectors)
    original_scores, shuffled_scores = (
        method.trainer.create_cross_validator(LabeledFeatures(features, dataset.labels, 12))
        .select_rows(rows)
        .score_folds(dataset.person_indices[rows])
        for features in (vectors, shuffled_vectors)
    )
    np.testing.assert_allclose(original_scores, shuffled_scores, atol=0.01)


def test_nystroem_model_is_accurate_with_few_anchors(shapes, monkeypatch):
    monkeypatch.setattr(ridge_solver, "MAX_EXACT_TAKES", 50)
    monkeypatch.setattr(ridge_solver, "ANCHOR_COUNT", 30)
    train_takes, test_takes = split_by_subject(shapes)
    recognizer = kx.Recognizer().fit(train_takes)
    assert len(recognizer.model.classifier.anchors.vectors) < 45
    pairs = zip(recognizer.recognize_all(test_takes), test_takes, strict=True)
    assert np.mean([match.label == take.label for match, take in pairs]) > 0.85


def test_subsampled_threshold_is_close_to_full_threshold(shapes, monkeypatch):
    full_calibration = kx.Recognizer("pca").fit(shapes[:300]).model.calibration
    monkeypatch.setattr(nearest_neighbor, "MAX_CALIBRATION_TAKES", len(shapes[:300]) // 2)
    sampled_calibration = kx.Recognizer("pca").fit(shapes[:300]).model.calibration
    assert sampled_calibration.threshold == pytest.approx(
        full_calibration.threshold, abs=0.2 * full_calibration.margin_scale
    )


@pytest.mark.parametrize("level", [1e-6, 101_325, 123_456])
def test_recognize_is_unaffected_by_constant_channel(level):
    rng = np.random.default_rng(0)
    takes = [
        kx.Take.from_signals([[*rng.normal(channel_means, 0.03), level]], label=str(label))
        for label, channel_means in enumerate(np.eye(5))
        for _ in range(4)
    ]
    matches = kx.Recognizer().fit(takes[::2]).recognize_all(takes[1::2])
    assert [match.label for match in matches] == [take.label for take in takes[1::2]]


@pytest.mark.parametrize(
    ("call", "expected_parameter"),
    [
        (lambda takes: kx.Recognizer(joints=["zzz"]).fit(takes), "joints"),
        (lambda takes: kx.Recognizer(joints=[1, 2]).fit(takes), "joints"),
        (lambda takes: kx.Recognizer().fit(takes).recognize(takes), "take"),
        (lambda takes: kx.analyze(takes).select(2, keep=["zzz"]), "keep"),
        (lambda takes: kx.analyze(takes).select(2, avoid=["zzz"]), "avoid"),
        (lambda takes: kx.analyze(takes).recognizer(["zzz"]), "gestures"),
    ],
)
def test_error_names_parameter(motions, call, expected_parameter):
    with pytest.raises(kx.KinelexError) as raised:
        call(motions[:18])
    assert raised.value.parameter == expected_parameter
