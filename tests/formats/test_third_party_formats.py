"""Third-party formats: minimal synthetic files, then real ones."""

import subprocess
import sys

import numpy as np
import pytest

import kinelex as kx
from tests.formats import samples


def test_read_converts_bvh_angles_to_positions(write_file):
    [take] = kx.read(write_file("a.bvh", samples.BVH))
    shoulder = take.frames[:, take.skeleton.index("left_shoulder")]
    np.testing.assert_allclose(shoulder, [[6, 12, 3], [1, 17, 3]], atol=1e-5)
    assert take.fps == 50


def test_read_masks_zero_confidence_pose_points(write_file):
    [take] = kx.read(write_file("a.pose", samples.build_pose_sample()))
    np.testing.assert_equal(take.frames, [[[1, 2], [3, 4]], [[5, 6], [np.nan, np.nan]]])


def test_read_follows_one_openpose_person(write_file, tmp_path):
    for frame, x_positions in enumerate([(10, 500), (), (501, 11)]):
        write_file(
            f"wave/clip/v_{frame:012}_keypoints.json", samples.build_openpose_sample(*x_positions)
        )
    [take] = kx.read(tmp_path)
    np.testing.assert_equal(take.frames[:, 0, 0], [10, np.nan, 11])
    assert (take.label, take.person, take.tracked[0].sum()) == ("wave", None, 24)


def test_read_selects_moving_ntu_body(write_file):
    [take] = kx.read(
        write_file("S001C002P003R001A023.skeleton", samples.build_ntu_sample([9, 9], [1, 2]))
    )
    assert (take.label, take.person, take.frames[:, 0, 0].tolist()) == ("A023", "P003", [1, 2])


def test_read_parses_grt_series_and_samples(write_file):
    [take] = kx.read(write_file("a.grt", samples.GRT))
    assert (take.label, take.frames.tolist()) == ("7", [[[1, 2]], [[3, 4]]])
    text = "GRT_LABELLED_CLASSIFICATION_DATA_FILE_V1.0\nNumDimensions: 3\nTotalNumExamples: 1\n"
    [sample] = kx.read(write_file("b.grt", text + "Data:\n4 1 2 3\n"))
    assert (sample.label, sample.frames.ravel().tolist()) == ("4", [1, 2, 3])


def test_read_parses_uea_cases(write_file):
    first, second = kx.read(write_file("a.ts", samples.UEA))
    np.testing.assert_equal(first.frames[..., 0], [[1, 4], [2, 5], [np.nan, 6]])
    assert (first.kind, second.label, len(second.frames)) == ("signals", "b", 2)


def test_read_names_missing_extra(write_file, read_without_package):
    error_line = read_without_package(write_file("a.bvh", samples.BVH), "pybvh")
    assert error_line.startswith("kinelex.errors.KinelexError: ")
    assert 'pip install ".[formats]"' in error_line


# Take count, first take's frame count, joint count, declared fps, and first joint position.
REAL_SAMPLES = {
    "bvh/cmu_01_01_first480.bvh": (1, 480, 31, 120, [9.3722, 17.8693, -17.3198]),
    "bvh/mixamo_style.bvh": (1, 69, 55, 30, [-0.2399, 98.2948, -0.5224]),
    "bvh/mocapbank.bvh": (1, 455, 19, 30, [-44.0003, 93.5663, 229.0256]),
    "c3d/M1_02_v2_gest1_sample0.c3d": (1, 388, 83, 120, [-16.8964, -758.1806, 1867.0787]),
    "c3d/FP_Type1.c3d": (1, 634, 22, 100, [-0.021574, 0.983684, -0.048283]),
    "pose/openpose_v0.0.pose": (1, 93, 137, 24, [158.3290, 70.6147]),
    "pose/mediapipe_v0.1.pose": (1, 170, 178, 24, [879.7185, 651.0957, 624.6860]),
    "pose/example_v0.2.pose": (1, 97, 576, 25, [162.8269, 63.4927, -0.9140]),
    "openpose": (1, 3, 137, None, [627.385, 245.392]),
    "ntu/S001C001P001R001A001.skeleton": (1, 103, 25, None, [0.2181153, 0.1725972, 3.785547]),
    "kinect_v2_csv/Ges01_wavehand.csv": (1, 154, 25, 30, [0.0111604, -0.367822, 2.69467]),
    "kinect_v2_csv/Ges04_comehere.csv": (1, 172, 25, 30, [-0.0491691, -0.34826, 2.72472]),
    "mediapipe_csv/keypoint.csv": (300, 1, 21, None, [0, 0]),
    "mediapipe_csv/keypoint_all_classes.csv": (160, 1, 21, None, [0, 0]),
    "asl_parquet/100015657_first30.parquet": (1, 30, 543, None, [0.437886, 0.437599, -0.051134]),
    "asl_parquet/output.parquet": (1, 33, 543, None, [0.497388, 0.593505, -0.040735]),
    "grt/DTWTrainingData.grt": (45, 344, 1, None, [592, 263]),
    "grt/HMMTrainingData.grt": (101, 261, 1, None, [454, 311]),
    "uea_ts/NATOPS_12_cases.ts": (12, 51, 8, None, [-0.372758, -1.821679, -0.846321]),
}


@pytest.mark.parametrize("name", REAL_SAMPLES)
def test_read_matches_real_samples(shared, name):
    *counts, fps, first_position = REAL_SAMPLES[name]
    takes = kx.read(shared / "formats" / name, faces=True)
    assert [len(takes), *takes[0].frames.shape[:2]] == counts
    assert takes[0].frames[0, 0] == pytest.approx(first_position, abs=1e-4)
    assert fps is None or takes[0].fps == pytest.approx(fps, rel=0.03)


def test_read_keeps_real_gaps_and_class_names(shared):
    [take] = kx.read(shared / "formats/asl_parquet/output.parquet", faces=True)
    assert (~take.tracked).sum() == 8202
    poses = kx.read(shared / "formats/mediapipe_csv/keypoint_all_classes.csv")
    assert [pose.label for pose in poses[::40]] == ["Open", "Close", "Pointer", "OK"]


def test_read_rejects_face_only_file(write_file):
    path = write_file("a_keypoints.json", '{"people": [{"face_keypoints_2d": [1, 2, 1, 3, 4, 1]}]}')
    with pytest.raises(kx.KinelexError, match="faces=True"):
        kx.read(path)


def test_read_imports_only_required_reader(write_file):
    script = (
        "import sys, kinelex; kinelex.read(sys.argv[1]); "
        "print([name for name in sys.modules if '.formats.readers.' in name or name == 'pandas'])"
    )
    command = [sys.executable, "-c", script, write_file("a.grt", samples.GRT)]
    assert subprocess.check_output(command, text=True).strip() == "['kinelex.formats.readers.grt']"
