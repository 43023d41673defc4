"""A NumPy mask means "not tracked", as NaN does."""

import numpy as np
import pytest

import kinelex as kx


def build_masked_frames(frames):
    """Mask the y of one joint in three frames, over a sentinel of 1e6 that must not be read."""
    masked_frames = np.ma.array(frames, copy=True)
    masked_frames[2:5, 1, 1] = 1e6
    masked_frames[2:5, 1, 1] = np.ma.masked
    return masked_frames


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
@pytest.mark.parametrize(
    "build_take",
    [
        lambda frames: kx.Take(frames, ["a", "b"]),
        lambda frames: kx.Take(list(frames), ["a", "b"]),
        lambda frames: kx.Take([list(frame) for frame in frames], ["a", "b"]),
        lambda frames: kx.Take(np.ones((8, 2, 3)), ["a", "b"]).replace(frames),
        lambda frames: kx.Take.from_signals(frames[..., 1]),
        lambda frames: kx.read(frames)[0],
        lambda frames: kx.read(frames[None])[0],
    ],
)
def test_masked_joint_is_untracked(build_take, dtype):
    take = build_take(build_masked_frames(np.ones((8, 2, 3), dtype)))
    assert np.argwhere(~take.tracked).tolist() == [[2, 1], [3, 1], [4, 1]]
    assert np.isnan(take.frames[2:5, 1]).all()


def test_read_marks_masked_cells_of_2d_array_untracked():
    [take] = kx.read(build_masked_frames(np.ones((8, 2, 3))).reshape(8, 6))
    assert np.argwhere(~take.tracked).tolist() == [[2, 4], [3, 4], [4, 4]]


@pytest.fixture(scope="module")
def recognizer(motions):
    return kx.Recognizer().fit(motions[:12])


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("value", [np.nan, np.inf, np.ma.masked])
def test_recognize_tolerates_one_missing_coordinate(recognizer, motions, axis, value):
    frames = np.ma.array(motions[0].frames, copy=True)
    frames[5, 3, axis] = value
    assert recognizer.recognize(motions[0].replace(frames)).label == motions[0].label


def test_push_treats_mask_as_nan(recognizer, motions):
    frames = build_masked_frames(np.pad(motions[0].frames, ((20, 30), (0, 0), (0, 0)), "edge"))
    frames.data[22:45, 1] = 1e6
    frames.mask[22:45, 1] = True

    def collect_matches(values):
        spotter = kx.Spotter(recognizer)
        return [match for frame in values for match in spotter.push(frame)]

    expected = collect_matches(frames.filled(np.nan))
    assert [match.label for match in expected] == [motions[0].label]
    assert collect_matches(frames) == expected


@pytest.mark.parametrize(
    "call_dtw",
    [
        lambda series: kx.dtw([np.ones((8, 3))], [series[:, 1]]),
        lambda series: kx.dtw(series[None, :, 1]),
        lambda series: kx.dtw([list(series[:, 1])]),
        lambda series: kx.nearest_dtw([series[:, 1]], [np.ones((8, 3))]),
        lambda series: kx.dtw_path(series[:, 1], np.ones((8, 3))),
        lambda series: kx.joint_weighted_dtw([series], [np.ones((8, 2, 3))], [1, 1]),
    ],
)
def test_dtw_rejects_masked_values(call_dtw):
    with pytest.raises(kx.KinelexError, match="a masked value"):
        call_dtw(build_masked_frames(np.ones((8, 2, 3))))


def test_dtw_accepts_empty_mask():
    assert kx.dtw([np.ma.array([0.0, 3.0])], [np.ma.array([0, 0], mask=False)]).item() == 3


def test_from_picture_treats_masked_pixels_as_background():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 30), np.uint8)
    is_hand = np.tri(40, 30, dtype=bool)
    np.testing.assert_equal(
        kx.Take.from_picture(np.ma.array(pixels, mask=~is_hand)).picture,
        kx.Take.from_picture(pixels, is_hand).picture,
    )
