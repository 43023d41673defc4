"""Columns that describe a take are not channels."""

import numpy as np
import pandas as pd
import pytest

import kinelex as kx
from kinelex.formats import inspect_source, write
from kinelex.store import Project

PHASE = np.linspace(0, 2 * np.pi, 20)


def build_take_table(index, **columns):
    """One take of a simulated accelerometer, whose frequency is the gesture."""
    frequency = 1 + index % 2
    channels = {"ax": np.sin(frequency * PHASE + index / 50), "ay": np.cos(PHASE), "az": 9.8}
    details = {"take": index, "gesture": f"g{frequency}", "time": PHASE / 6}
    return pd.DataFrame(details | columns | channels)


def read_expecting_dropped(source, names):
    with pytest.warns(kx.KinelexWarning, match=f"the channels {names}: Each is constant"):
        return kx.read(source)


def test_read_drops_and_reports_constant_columns():
    table = pd.concat(
        build_take_table(index, age=30 + index, code=index % 2, battery=98) for index in range(4)
    )
    takes = read_expecting_dropped(table, "age, code, battery")
    assert {take.skeleton.joints for take in takes} == {("ax", "ay", "az")}
    assert "age, code, battery" in inspect_source(table)["skipped"][0]["file"]
    assert len(kx.read(table, keep_constants=True)[0].skeleton) == 6


@pytest.mark.parametrize("names", [["thumb"], ["button"], ["flex1", "flex2"], ["Mx", "My", "Mz"]])
def test_read_keeps_constant_sensor_channels(names):
    [take] = kx.read(build_take_table(0, **dict.fromkeys(names, 1)))
    assert take.skeleton.joints == (*names, "ax", "ay", "az")


@pytest.mark.parametrize("names", [["class_0", "class_1"], ["code1", "code2"], ["finger_count"]])
def test_read_drops_constant_siblings_and_sensor_properties(names):
    read_expecting_dropped(build_take_table(0, **dict.fromkeys(names, 1)), ", ".join(names))


def test_read_keeps_constant_sibling_of_varying_channel():
    assert len(kx.read(build_take_table(0, v1=PHASE, v2=0))[0].skeleton) == 5


def test_read_detects_constants_across_directory(tmp_path):
    build_take_table(0, age=31, light=1.0).to_csv(tmp_path / "0.csv", index=False)
    build_take_table(1, age=44, light=PHASE).to_csv(tmp_path / "1.csv", index=False)
    takes = read_expecting_dropped(tmp_path, "age")
    assert {take.skeleton.joints for take in takes} == {("light", "ax", "ay", "az")}


def test_read_drops_gesture_code_in_stream():
    code = np.repeat([0, 1, 0, 2], 5)
    table = build_take_table(0, code=code).assign(gesture=np.array(["", "up", "down"])[code])
    [stream] = read_expecting_dropped(table, "code")
    assert (len(stream.events), len(stream.skeleton)) == (2, 3)


def test_read_drops_code_and_age_in_pose_list():
    rows = [
        {"gesture": f"g{code}", "person": age, "code": code, "age": age, "light": code + age / 99}
        for code in range(3)
        for age in (20, 30)
    ]
    assert read_expecting_dropped(pd.DataFrame(rows), "code, age")[0].skeleton.joints == ("light",)


def test_model_and_project_restore_channel_constant_in_new_takes(tmp_path):
    takes = kx.read(pd.concat(build_take_table(index, light=PHASE / 1000) for index in range(6)))
    [new_take] = read_expecting_dropped(build_take_table(7, light=0.0), "light")
    recognizer = kx.Recognizer().fit(takes)
    assert recognizer.predict([new_take, new_take.cut(0, 19)]).tolist() == ["g2", "g2"]
    assert len(kx.Recognizer().fit([*takes, new_take]).model.layout.skeleton) == 4
    with Project.open(tmp_path / "a.kinelex", create=True) as project:
        project.add(takes)
        [take_id] = project.add([new_take])
        assert project.take(take_id).skeleton == takes[0].skeleton


def test_fit_accepts_background_varying_in_dropped_channel():
    table = pd.concat(build_take_table(index, battery=98) for index in range(4))
    takes = read_expecting_dropped(table, "battery")
    background = kx.read(build_take_table(9, battery=98 - PHASE))
    recognizer = kx.Recognizer().fit(takes, background=background)
    assert recognizer.model.layout.skeleton.joints == ("ax", "ay", "az")


def test_write_keeps_dropped_column(tmp_path):
    write(read_expecting_dropped(build_take_table(0, age=31), "age"), tmp_path / "a.csv")
    assert set(pd.read_csv(tmp_path / "a.csv")["age"]) == {31}
    read_expecting_dropped(tmp_path / "a.csv", "age")


def test_write_keeps_constant_channel(tmp_path):
    write(kx.read(build_take_table(0, light=1), keep_constants=True), tmp_path / "a.csv")
    assert kx.read(tmp_path / "a.csv")[0].skeleton.joints == ("light", "ax", "ay", "az")
