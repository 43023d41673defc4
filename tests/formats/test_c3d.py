import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import ReadOptions, load_source
from tests.formats.c3d_writer import BLOCK_SIZE, DEC, INTEL, MIPS, build_c3d, split_words

LONG_COUNT = 100_000


def create_positions(frame_count=3, point_count=2):
    values = np.arange(frame_count * point_count * 3) % 9973 - 100.5
    return values.reshape(frame_count, point_count, 3)


def create_trial_range(first_frame, frame_count):
    return {
        "TRIAL:ACTUAL_START_FIELD": split_words(first_frame),
        "TRIAL:ACTUAL_END_FIELD": split_words(first_frame + frame_count - 1),
    }


@pytest.fixture
def read_take(write_file):
    def read_take(content):
        [take] = kx.read(write_file("a.c3d", content))
        return take

    return read_take


@pytest.mark.parametrize("scale", [-0.1, 0.5])
@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
def test_read_decodes_positions_and_invalid_points(read_take, processor, scale):
    positions = create_positions()
    residuals = [[0, 0x7F05], [-1, 3], [0, 0]]
    take = read_take(
        build_c3d(
            positions, residuals=residuals, scale=scale, processor=processor, analog_shape=(4, 3)
        )
    )
    positions[1, 0] = np.nan
    np.testing.assert_array_equal(take.frames, positions)
    assert (take.fps, take.skeleton.find_pair("shoulder")) == (100, (0, 1))


def test_read_strips_labels_and_continues_past_255(read_take):
    labels = [f"marker{index}" for index in range(600)]
    take = read_take(build_c3d(create_positions(2, 600), labels))
    assert list(take.skeleton.joints) == labels


LONG_PARAMETERS = {
    "float": {"POINT:FRAMES": float(LONG_COUNT)},
    "long_frames": {"POINT:LONG_FRAMES": float(LONG_COUNT)},
    "long_frames_as_words": {"POINT:LONG_FRAMES": split_words(LONG_COUNT)},
    "trial": create_trial_range(1, LONG_COUNT),
    "trial_with_high_start_word": create_trial_range(200_000, LONG_COUNT),
    "stale_long_frames": {"POINT:LONG_FRAMES": 70_000.0} | create_trial_range(1, LONG_COUNT),
    "wrapped_with_trial": {"POINT:FRAMES": LONG_COUNT % 65536} | create_trial_range(1, LONG_COUNT),
    "wrapped": {"POINT:FRAMES": LONG_COUNT % 65536},
}


@pytest.mark.parametrize("name", LONG_PARAMETERS)
def test_read_returns_all_frames_of_long_file(read_take, name):
    positions = create_positions(LONG_COUNT)
    content = build_c3d(
        positions, first_frame=9, analog_shape=(1, 5), parameters=LONG_PARAMETERS[name]
    )
    np.testing.assert_array_equal(read_take(content).frames, positions)


@pytest.mark.parametrize("name", LONG_PARAMETERS)
def test_read_rejects_truncated_long_file(read_take, name):
    content = build_c3d(create_positions(LONG_COUNT), parameters=LONG_PARAMETERS[name])
    cause = "holds about 90,000" if name == "wrapped" else "too short for its 100,000 frames"
    with pytest.raises(kx.KinelexError, match=cause):
        read_take(content[: -10_000 * 32])


def test_read_rejects_long_file_without_frame_count(read_take):
    with pytest.raises(kx.KinelexError, match="declares 65,535 frames but holds about 100,000"):
        read_take(build_c3d(create_positions(LONG_COUNT)))


@pytest.mark.parametrize("frame_count", [1, 32_768, 65_535])
def test_read_accepts_every_16_bit_frame_count(read_take, frame_count):
    assert len(read_take(build_c3d(create_positions(frame_count))).frames) == frame_count


@pytest.mark.parametrize(
    ("first_frame", "parameters"),
    [
        (0, {}),
        (995, {}),
        (995, {"POINT:FRAMES": None}),
        (995, create_trial_range(1, 5000)),
        (65_500, {}),
        (70_000, create_trial_range(70_000, 50)),
    ],
)
def test_read_ignores_first_frame_number(read_take, first_frame, parameters):
    positions = create_positions(50)
    take = read_take(build_c3d(positions, first_frame=first_frame, parameters=parameters))
    np.testing.assert_array_equal(take.frames, positions)
    assert take.times[0] == 0


def test_read_rejects_truncated_file(read_take):
    with pytest.raises(kx.KinelexError, match="too short for its 3 frames"):
        read_take(build_c3d(create_positions()).rstrip(b"\0")[:-40])


def test_read_warns_about_data_past_declared_frame_count(read_take):
    with pytest.warns(kx.KinelexWarning, match="after frame 3: The data continues"):
        take = read_take(build_c3d(create_positions()) + b"\1" * BLOCK_SIZE)
    assert len(take.frames) == 3


def test_read_ignores_padding_and_rotation_data(read_take):
    content = build_c3d(
        create_positions(), parameters={"ROTATION:USED": 1, "ROTATION:DATA_START": 6}
    )
    assert len(read_take(content.ljust(5 * BLOCK_SIZE, b"\0") + b"\1" * BLOCK_SIZE).frames) == 3


@pytest.mark.parametrize("name", ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"])
def test_load_drops_model_outputs_with_note(write_file, name):
    positions = create_positions(3, 3)
    content = build_c3d(
        positions, ["LSHO", "LKnee", "RSHO"], parameters={f"POINT:{name}": ["LKnee"]}
    )
    result = load_source(write_file("a.c3d", content), ReadOptions())
    np.testing.assert_array_equal(result.takes[0].frames, positions[:, [0, 2]])
    assert result.notes == {"Model outputs are not markers, and are not read: LKnee."}
    assert result.units == {"mm"}


@pytest.mark.parametrize(
    ("rate", "analog_shape", "parameters"),
    [
        (100.0, (1, 0), {"ANALOG:RATE": 0.0}),
        (100.0, (0, 0), {"ANALOG:RATE": 1000.0}),
        (59.94, (10, 2), {}),
        (100.0, (10, 2), {"ANALOG:USED": None, "ANALOG:RATE": None}),
        (100.0, (10, 3), {"ANALOG:OFFSET": (0, 0)}),
    ],
)
def test_read_ignores_analog_parameters(read_take, rate, analog_shape, parameters):
    positions = create_positions()
    take = read_take(
        build_c3d(positions, rate=rate, analog_shape=analog_shape, parameters=parameters)
    )
    np.testing.assert_array_equal(take.frames, positions)
    assert take.fps == pytest.approx(rate)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"POINT:USED": 3}, "POINT:USED is 3, but the header declares 2"),
        ({"POINT:SCALE": 1.0}, "scale is 1, and -1 in the header"),
        ({"POINT:FRAMES": float("nan")}, "frame count is nan"),
        ({"POINT:FRAMES": 1e9}, "too short for its 1,000,000,000 frames"),
        ({"POINT:LABELS": ["LSHO"]}, "names 1 of 2 points"),
        ({"POINT:LABELS": bytes([255, 5, 0, 255, 255, 255, 255])}, "names 0 of 2 points"),
        ({"POINT:ANGLES": ["LSHO", "RSHO"]}, "no markers"),
    ],
)
def test_read_names_invalid_parameter(read_take, parameters, cause):
    with pytest.raises(kx.KinelexError, match=cause):
        read_take(build_c3d(create_positions(), parameters=parameters))


def test_read_rejects_corrupt_parameter_section(shared, read_take):
    content = bytearray((shared / "formats/c3d/FP_Type1.c3d").read_bytes())
    for offset, value in {920: 133, 1246: 240, 1944: 200}.items():
        content[offset] = value
    with pytest.raises(kx.KinelexError, match="not a valid C3D"):
        read_take(bytes(content))


def test_read_names_missing_extra(write_file, read_without_package):
    error_line = read_without_package(write_file("a.c3d", build_c3d(create_positions())), "c3d")
    assert error_line.startswith("kinelex.errors.KinelexError: ")
    assert 'pip install ".[formats]"' in error_line
