import os
import subprocess
import sys

import numpy as np
import pytest
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

import kinelex as kx
from tests import reference

seeds = st.integers(0, 10**6)
bands = st.none() | st.integers(0, 6)


def sample_series(rng, count, *frame_shape, length_limit=20):
    return [rng.normal(size=(rng.integers(1, length_limit), *frame_shape)) for _ in range(count)]


def test_dtw_matches_worked_example():
    # 0-0, 0-1, 3-3 and 3-2 leave two differences of 1.
    assert kx.dtw([[0, 3]], [[0, 1, 3, 2]])[0, 0] == pytest.approx(2**0.5)
    assert kx.dtw_path([0, 3], [0, 1, 3, 2]).path.tolist() == [[0, 0], [0, 1], [1, 2], [1, 3]]


def test_joint_weighted_dtw_uses_template_weights():
    origin = np.zeros((1, 2, 2))
    displaced = np.array([[[3, 4], [0, 1]]])
    costs = kx.joint_weighted_dtw([origin, displaced], [origin, displaced], [[1, 0], [0.25, 0.75]])
    np.testing.assert_allclose(costs, [[0, 0.25 * 5 + 0.75], [5, 0]])


@given(seeds, st.integers(1, 35), st.integers(1, 12), bands)
def test_dtw_matches_reference(seed, count, width, band):
    rng = np.random.default_rng(seed)
    queries = sample_series(rng, 2, width)
    templates = sample_series(rng, count, width)
    expected = [[reference.dtw(q, t, band) for t in templates] for q in queries]
    np.testing.assert_allclose(kx.dtw(queries, templates, band=band), expected, 1e-5)
    np.testing.assert_allclose(kx.dtw(templates, queries, band=band).T, expected, 1e-5)


@given(seeds, st.integers(1, 19), st.integers(1, 4), bands)
def test_joint_weighted_dtw_matches_reference(seed, count, joint_count, band):
    rng = np.random.default_rng(seed)
    query, *templates = sample_series(rng, count + 1, joint_count, 3)
    weights = rng.random((count, joint_count))
    expected = [
        reference.joint_weighted_dtw(query, t, w, band)
        for t, w in zip(templates, weights, strict=True)
    ]
    costs = kx.joint_weighted_dtw([query], templates, weights, band=band)
    np.testing.assert_allclose(costs[0], expected, 1e-5)


@pytest.mark.parametrize("frame_count", [1, 30])
def test_dtw_keeps_precision_for_nearly_identical_series(frame_count):
    rng = np.random.default_rng(0)
    # Integers, which float32 represents exactly, so that any error is the kernel's.
    bases = rng.integers(-(10**6), 10**6, (3, frame_count, 18))
    amplitudes = np.geomspace(1, 10**6, 20).astype(int)
    takes = [
        base + rng.integers(-amplitude, amplitude + 1, base.shape)
        for base in bases
        for amplitude in amplitudes
    ]
    expected = dtw_ndim.distance_matrix_fast(np.array(takes, float), parallel=False)
    np.testing.assert_allclose(kx.dtw(takes), expected, 1e-5)
    np.testing.assert_allclose(kx.dtw(takes, list(takes)), expected, 1e-5)
    nearest_indices, min_costs = kx.nearest_dtw(takes, takes[::-1])
    assert nearest_indices.tolist() == list(range(len(takes)))[::-1]
    assert not min_costs.any()


@given(seeds, st.sampled_from([2, 5]), bands)
def test_nearest_dtw_matches_exhaustive_search(seed, joint_count, band):
    rng = np.random.default_rng(seed)
    walks = [steps.cumsum(0) for steps in sample_series(rng, 70, joint_count, 2, length_limit=40)]
    flattened = [walk.reshape(len(walk), -1) for walk in walks]
    weights = rng.random((62, joint_count))
    for (nearest_indices, min_costs), costs in (
        (
            kx.nearest_dtw(flattened[:9], flattened[8:], band=band),
            kx.dtw(flattened[:9], flattened[8:], band=band),
        ),
        (
            kx.nearest_dtw(walks[:9], walks[8:], weights, band=band),
            kx.joint_weighted_dtw(walks[:9], walks[8:], weights, band=band),
        ),
    ):
        assert nearest_indices.tolist() == costs.argmin(1).tolist()
        np.testing.assert_allclose(min_costs, costs.min(1), 1e-6)


@given(seeds, bands)
def test_dtw_path_is_contiguous_and_matches_its_cost(seed, band):
    query, template = sample_series(np.random.default_rng(seed), 2, 3, length_limit=30)
    path, cost = kx.dtw_path(query, template, band=band)
    assert path[0].tolist() == [0, 0]
    assert path[-1].tolist() == [len(query) - 1, len(template) - 1]
    assert {tuple(step) for step in np.diff(path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}
    assert np.linalg.norm(query[path[:, 0]] - template[path[:, 1]]) == pytest.approx(cost, 1e-5)
    assert cost == pytest.approx(reference.dtw(query, template, band), 1e-5)


@pytest.mark.parametrize("band", [None, 4])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e6, 1), (0, 1e-25), (0, 1e25)])
def test_multithreaded_dtw_matches_dtaidistance(band, offset, scale):
    takes = [
        offset + scale * noise
        for noise in sample_series(np.random.default_rng(0), 70, 18, length_limit=90)
    ]
    expected = dtw_ndim.distance_matrix_fast(takes, window=band and band + 1, parallel=False)
    np.testing.assert_allclose(kx.dtw(takes, band=band), expected, 1e-5)
    np.testing.assert_allclose(kx.dtw(takes[:40], takes, band=band), expected[:40], 1e-5)


@pytest.mark.parametrize("outlier_value", [9999, 1e9, 1e24])
@pytest.mark.parametrize("outlier_index", [0, 6, 20])
def test_dtw_keeps_precision_with_outlying_series(outlier_value, outlier_index):
    takes = list(np.random.default_rng(0).normal(size=(40, 20, 9)))
    takes.insert(outlier_index, np.full((20, 9), outlier_value))
    expected = [reference.dtw(takes[1], take) for take in takes]
    np.testing.assert_allclose(kx.dtw(takes)[1], expected, 1e-5)


@given(seeds, st.sampled_from([1, 5]), bands)
def test_dtw_keeps_precision_for_small_distances_far_from_origin(seed, joint_count, band):
    rng = np.random.default_rng(seed)
    centers = rng.uniform(-90, 90, (2, joint_count, 2))
    tracks = [
        centers[index % 2] + 1e-4 * noise
        for index, noise in enumerate(sample_series(rng, 20, joint_count, 2))
    ]
    tracks += [tracks[0] + 1e-8, tracks[0].copy()]
    flattened = [track.reshape(len(track), -1) for track in tracks]
    weights = rng.random((22, joint_count))
    expected = [[reference.dtw(q, t, band) for t in flattened] for q in flattened[:2]]
    np.testing.assert_allclose(kx.dtw(flattened, band=band)[:2], expected, 1e-4)
    np.testing.assert_allclose(kx.dtw(flattened, flattened[:2], band=band).T, expected, 1e-4)
    nearest_indices, _ = kx.nearest_dtw(flattened[:2], flattened[2:], band=band)
    assert nearest_indices.tolist() == np.argmin(np.array(expected)[:, 2:], 1).tolist()
    assert kx.dtw_path(flattened[0], flattened[20], band=band).cost == pytest.approx(
        expected[0][20], 1e-4
    )
    pairs = zip(tracks, weights, strict=True)
    expected = [reference.joint_weighted_dtw(tracks[1], t, w, band) for t, w in pairs]
    costs = kx.joint_weighted_dtw(tracks[:2], tracks, weights, band=band)
    np.testing.assert_allclose(costs[1], expected, 1e-4)


def test_dtw_keeps_precision_when_outlier_is_batch_median():
    assert kx.dtw([[0, 1, 3], [1e8] * 3], [[0, 3]])[0, 0] == pytest.approx(1)
    assert kx.nearest_dtw([[0, 1, 3], [1e9] * 9], [[5, 9], [0, 1, 3]])[0][0] == 1


def test_kernel_is_correct_and_cached_on_generic_cpu(tmp_path):
    program = (
        "import numpy as np, kinelex as kx; from tests import reference\n"
        "s = [np.random.default_rng(n).normal(size=(n, 2, 4)) for n in range(1, 20)]\n"
        "flat = [x.reshape(len(x), -1) for x in s]\n"
        "assert np.allclose(kx.dtw(flat[-1:], flat), [reference.dtw(flat[-1], t) for t in flat])\n"
        "w = np.array([0.3, 0.7])\n"
        "expected = [reference.joint_weighted_dtw(s[9], t, w, 2) for t in s]\n"
        "assert np.allclose(kx.joint_weighted_dtw(s[9:10], s, w, band=2), expected)\n"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    first_run, second_run = (
        subprocess.run(
            [sys.executable, "-c", program], env=environment, check=True, capture_output=True
        )
        for _ in range(2)
    )
    assert b"Compiling" in first_run.stderr
    assert second_run.stderr == b"", "the kernel is cached on disk"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kx.dtw([[1]], [[1], [1, np.nan], [2]]), "Template 1 contains NaN"),
        (lambda: kx.joint_weighted_dtw([[1]], [[1]], None), "joint_weights must be an array"),
        (lambda: kx.dtw([[1, 3.4e38]], [[1]]), "near the float32 limit"),
        (
            lambda: kx.dtw([np.ones((3, 2))], [np.ones((3, 4))]),
            "Only the first dimension may differ",
        ),
        (lambda: kx.dtw([[]], [[1]]), "not empty"),
        (lambda: kx.dtw([[1]], [[1], ["one"]]), "Template 1 must be a numeric array"),
        (lambda: kx.dtw([1, 2], [[1]]), "Query 0 is a scalar"),
        (lambda: kx.nearest_dtw([[1]], []), "no templates"),
        (lambda: kx.dtw([[1]], [[1]], band=-1), "band"),
        (
            lambda: kx.joint_weighted_dtw(np.ones((1, 2, 3, 3)), np.ones((1, 2, 3, 3)), [1, 1]),
            "3 j",
        ),
        (lambda: kx.dtw_path(np.ones(30_000), np.ones(30_000)), "Resample"),
    ],
)
def test_dtw_rejects_invalid_input(call, message):
    with pytest.raises(kx.KinelexError, match=message):
        call()
