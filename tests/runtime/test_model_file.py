"""The model file defines the model, and a damaged one is refused."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit

import kinelex as kx
from kinelex.preprocessing.retargeting import map_joints
from kinelex.runtime.model_file import archive
from tests.compatibility.cases import (
    CASES,
    build_stream,
    build_take,
    compute_results,
    train_recognizer,
)
from tests.runtime.model_editing import edit_header, read_header

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def recognizers():
    return {name: train_recognizer(case) for name, case in CASES.items()}


@pytest.fixture(scope="module")
def model_paths(recognizers, tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    for name, recognizer in recognizers.items():
        recognizer.save(directory / f"{name}.kxm")
    return {name: directory / f"{name}.kxm" for name in CASES}


def run_python(program, *arguments):
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True, cwd=ROOT)


@pytest.mark.parametrize("name", CASES)
def test_loaded_model_gives_identical_results(recognizers, model_paths, name, tmp_path):
    loaded = kx.Recognizer.load(model_paths[name])
    assert compute_results(loaded, CASES[name]) == compute_results(recognizers[name], CASES[name])
    loaded.save(tmp_path / "again.kxm")
    assert (tmp_path / "again.kxm").read_bytes() == model_paths[name].read_bytes()


def test_load_restores_parameters(tmp_path, motions):
    parameters = {"sensitivity": 0.7, "joints": ("arms",), "clamp": (0.1, 2.0), "beta": 3.0}
    recognizer = kx.Recognizer("weighted-dtw", **parameters).fit(motions[:6], [1, 1, 1, 2, 2, 2])
    recognizer.save(tmp_path / "a.kxm")
    loaded = kx.Recognizer.load(tmp_path / "a.kxm")
    assert loaded.get_params().items() >= parameters.items()
    assert loaded.classes_.tolist() == [1, 2]
    assert loaded.weights_.table.equals(recognizer.weights_.table)


def test_inference_needs_no_training_module_or_random_generator(model_paths, recognizers):
    program = """
import json, sys
import numpy as np
import kinelex as kx
from tests.compatibility.cases import CASES, compute_results
np.random.default_rng = None
results = [compute_results(kx.Recognizer.load(path), CASES["mixed"]) for path in sys.argv[1:]]
print(json.dumps([results[0], list(sys.modules)]))
"""
    format_1_path = ROOT / "tests/compatibility/models/version_1_mixed.kxm"
    results, modules = json.loads(run_python(program, model_paths["mixed"], format_1_path))
    assert results == compute_results(recognizers["mixed"], CASES["mixed"])
    prefixes = ("kinelex.training", "kinelex.methods", "kinelex.analysis", "sklearn", "pandas")
    assert [name for name in modules if name.startswith(prefixes)] == []


@pytest.mark.parametrize("name", ["body", "weighted_dtw"])
def test_new_joint_alias_does_not_change_saved_models(model_paths, name):
    program = """
import json, sys
import kinelex as kx
from kinelex.data.joint_names import JOINT_VOCABULARY
from tests.compatibility.cases import CASES, compute_results
name, part, *paths = sys.argv[1:]
if part:
    JOINT_VOCABULARY.parts_by_word["skull"] = part
results = [compute_results(kx.Recognizer.load(path), CASES[name]) for path in paths]
print(json.dumps([kx.Skeleton(CASES[name].rest_pose).bones, results]))
"""
    paths = (model_paths[name], ROOT / f"tests/compatibility/models/version_1_{name}.kxm")
    bones, results = json.loads(run_python(program, name, "", *paths))
    for part in ("neck", "pelvis"):
        new_bones, new_results = json.loads(run_python(program, name, part, *paths))
        assert new_bones != bones
        assert new_results == results


def test_joints_are_matched_by_stored_part(model_paths, tmp_path):
    def rename_wrist(header):
        header["model"]["layout"]["skeleton"]["joints"][0] = "spelling_of_another_release"

    edited_path = edit_header(model_paths["hand"], tmp_path / "a.kxm", rename_wrist)
    take = build_take(CASES["hand"], 0, 1)
    expected_match = kx.Recognizer.load(model_paths["hand"]).recognize(take)
    assert kx.Recognizer.load(edited_path).recognize(take) == expected_match


def test_rig_clavicle_is_not_matched_to_shoulder():
    rig = kx.Skeleton(["LeftShoulder", "LeftArm", "LeftForeArm"])
    source = kx.Skeleton(["elbow_left", "shoulder_left", "clavicle_left"])
    assert map_joints(source, rig) == ([2, 1, 0], [])


def test_save_keeps_earlier_model_if_new_one_cannot_be_loaded(recognizers, tmp_path):
    path = tmp_path / "a.kxm"
    recognizers["hand"].save(path)
    earlier_bytes = path.read_bytes()
    takes = [build_take(CASES["hand"], gesture, 0) for gesture in (0, 1)]
    with pytest.raises(kx.KinelexError, match="cannot be saved: classes cannot be inf"):
        kx.Recognizer().fit(takes, [1, np.inf]).save(path)
    assert path.read_bytes() == earlier_bytes


def test_inference_reads_settings_from_the_file(model_paths, tmp_path):
    def raise_confidence_midpoint(header):
        header["spotter"]["motions"]["config"]["peaks"]["confidence_midpoint"] += 1

    edited_path = edit_header(model_paths["cursor"], tmp_path / "a.kxm", raise_confidence_midpoint)
    stream = build_stream(CASES["cursor"])
    logits, edited_logits = (
        logit([match.confidence for match in kx.Spotter(kx.Recognizer.load(path)).spot(stream)])
        for path in (model_paths["cursor"], edited_path)
    )
    np.testing.assert_allclose(logits - edited_logits, [5, 5], atol=1e-3)


def list_keys(value):
    if isinstance(value, dict):
        return {*value, *(key for child in value.values() for key in list_keys(child))}
    return {*list_keys(child) for child in value} if isinstance(value, list) else set()


def test_format_page_names_every_key_and_array(model_paths):
    page = (ROOT / "docs/model-format.md").read_text()
    documented_names = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", page))))
    for path in model_paths.values():
        assert list_keys(read_header(path) | {"arrays": {}}) - documented_names == set()


@pytest.mark.parametrize(
    ("edit", "expected_message"),
    [
        (lambda header: header.update(version=99), "format 99.*Upgrade kinelex"),
        (lambda header: header.update(format="other"), "another program"),
        (lambda header: header["model"]["gestures"].pop(), "disagree on the number of gestures"),
        (lambda header: header["arrays"]["model/class_prototypes"].update(shape=[10**12]), "match"),
        (lambda header: header["arrays"]["model/class_prototypes"].update(type="O"), "match"),
        (
            lambda header: header["model"]["classifier"].update(type="os.system"),
            "classifier cannot",
        ),
        (lambda header: header["spotter"]["config"].update(tick_rate_hz=0), "tick_rate_hz cannot"),
        (
            lambda header: header["spotter"]["config"].pop("tick_rate_hz"),
            "config lacks tick_rate_hz",
        ),
        (lambda header: header["spotter"].update(fps=1e-300), "fps cannot"),
        (
            lambda header: header["spotter"].update(is_joint_trained="spotter/rest_pose"),
            "number of joints",
        ),
        (
            lambda header: header["spotter"]["shapes"].update(is_final_pose="spotter/rest_pose"),
            "number of joints or gestures",
        ),
        (lambda header: header["spotter"].update(shapes=None), "detectors do not match"),
    ],
)
def test_load_refuses_invalid_header(model_paths, tmp_path, edit, expected_message):
    path = edit_header(model_paths["hand"], tmp_path / "bad.kxm", edit)
    with pytest.raises(kx.KinelexError, match=expected_message) as raised:
        kx.Recognizer.load(path)
    assert raised.value.path == str(path)


def test_load_refuses_oversized_file(model_paths, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with pytest.raises(kx.KinelexError, match="may hold"):
        kx.Recognizer.load(model_paths["hand"])


@pytest.mark.parametrize("version", [1, 2])
def test_damaged_model_is_refused_by_name_or_gives_valid_results(model_paths, tmp_path, version):
    format_1_path = ROOT / "tests/compatibility/models/version_1_mixed.kxm"
    path = format_1_path if version == 1 else model_paths["mixed"]
    command = [sys.executable, "-m", "tests.runtime.fuzz_models", path, tmp_path]
    refused_count, usable_count = map(int, subprocess.check_output(command, cwd=ROOT).split())
    assert refused_count > 300
    assert usable_count > 0


def test_save_replaces_only_models(model_paths, tmp_path):
    recognizer = kx.Recognizer.load(model_paths["hand"])
    notes_path = tmp_path / "notes.txt"
    notes_path.write_text("mine")
    with pytest.raises(kx.KinelexError, match="exists"):
        recognizer.save(notes_path)
    for _ in range(2):
        recognizer.save(tmp_path / "again.kxm")
    assert notes_path.read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 2


def test_model_of_two_strokes_is_small(tmp_path):
    steps = np.arange(10.0)
    takes = [
        kx.Take(np.c_[sign * steps, curvature * steps**2], ["cursor"], label=str(sign))
        for sign in (1, -1)
        for curvature in (0.1, 0.11)
    ]
    kx.Recognizer().fit(takes).save(tmp_path / "a.kxm")
    assert (tmp_path / "a.kxm").stat().st_size < 200_000
