"""Rows of several bodies or sensors within one take."""

import numpy as np
import pandas as pd
import pytest

import kinelex as kx
from kinelex.formats import write

TIMES = np.arange(120) / 50


def build_series(offset, columns="xy", times=TIMES, **keys):
    values = {name: offset + np.sin(times + index) for index, name in enumerate(columns)}
    return pd.DataFrame({"take": 1, "gesture": "wave", "time": times, **keys, **values})


def interleave_tables(*tables):
    return pd.concat(tables).sort_values("time", kind="stable").to_csv(index=False)


@pytest.mark.parametrize("name", ["body_id", "TrackingId", "who", "type"])
@pytest.mark.parametrize("delay", [0, 0.001])
@pytest.mark.parametrize("keys", [(0, 1), ("a", "b", "c"), (72057594037928001, 72057594037928002)])
def test_read_rejects_interleaved_bodies_and_names_column(read_csv, name, delay, keys):
    bodies = [
        build_series(index, times=TIMES + index * delay, **{name: key})
        for index, key in enumerate(keys)
    ]
    with pytest.raises(kx.KinelexError, match=f"line .* '{name}'.*person_column='{name}'"):
        read_csv(interleave_tables(*bodies))
    takes = read_csv(interleave_tables(*bodies), person_column=name)
    assert [(take.person, len(take.frames)) for take in takes] == [(str(key), 120) for key in keys]


def test_read_detects_second_body_that_enters_late(read_csv):
    text = interleave_tables(build_series(0, body=5), build_series(2, times=TIMES[110:], body=9))
    with pytest.raises(kx.KinelexError, match="'body'"):
        read_csv(text)


@pytest.mark.parametrize("delay", [0, 0.001])
def test_read_rejects_interleaved_bodies_without_key(read_csv, delay):
    with pytest.raises(kx.KinelexError, match="the rows alternate"):
        read_csv(interleave_tables(build_series(0), build_series(2, times=TIMES + delay)))


def test_read_names_body_column_of_long_table(read_csv):
    series = [
        build_series(index, joint=joint, body=index)
        for index in (0, 1)
        for joint in ("wrist", "elbow")
    ]
    with pytest.raises(kx.KinelexError, match="person_column='body'"):
        read_csv(interleave_tables(*series))


def test_read_splits_hands_with_offset_timestamps(read_csv):
    text = interleave_tables(
        build_series(0, hand="L"), build_series(2, times=TIMES + 0.001, hand="R")
    )
    assert [(take.hand, len(take.frames)) for take in read_csv(text)] == [
        ("left", 120),
        ("right", 120),
    ]


@pytest.mark.parametrize(
    ("columns", "expected_names"),
    [
        (["v1", "v2"], ("acc_v1", "acc_v2", "gyro_v1", "gyro_v2")),
        ("xy", ("acc_x", "acc_y", "gyro_x", "gyro_y")),
    ],
)
@pytest.mark.parametrize("gyro_times", [TIMES + 0.001, TIMES[::4]])
def test_read_merges_sensor_rows(read_csv, columns, expected_names, gyro_times):
    gyro = build_series(0, columns, gyro_times, sensor="gyro")
    [take] = read_csv(interleave_tables(gyro, build_series(9, columns, sensor="acc")))
    assert (take.kind, take.skeleton.joints, len(take.frames)) == ("signals", expected_names, 120)
    expected = np.sin(TIMES[:, None] + [0, 1, 0, 1]) + np.array([9, 9, 0, 0])
    np.testing.assert_allclose(take.frames[:-3, :, 0], expected[:-3], atol=0.002)


def test_read_drops_metadata_of_merged_sensors(read_csv):
    text = interleave_tables(
        *(build_series(index, ["v1", "v2"], sensor=f"s{index}", age=30) for index in (1, 2))
    )
    with pytest.warns(kx.KinelexWarning, match="the channels age: "):
        assert read_csv(text)[0].skeleton.joints == ("s1_v1", "s1_v2", "s2_v1", "s2_v2")


@pytest.mark.parametrize("keys", [("wrist", "forearm"), (1, 2)])
def test_read_rejects_similar_sensors_with_periodic_key(read_csv, keys):
    series = (
        build_series(index / 99, ["v1", "v2"], TIMES + index / 1000, unit=keys[index])
        for index in (0, 1)
    )
    with pytest.raises(kx.KinelexError, match="sensor_column='unit'"):
        read_csv(interleave_tables(*series))


def test_read_merges_sensor_types_under_any_column_name(read_csv):
    slow_series = build_series(40, times=TIMES[::20] + 0.003, source="mag")
    assert read_csv(interleave_tables(build_series(0, source="acc"), slow_series))[
        0
    ].frames.shape == (120, 4, 1)


def test_merged_sensor_is_untracked_outside_its_rows(read_csv):
    early_series = build_series(0, ["v"], TIMES[:80], sensor="a")
    [take] = read_csv(
        interleave_tables(early_series, build_series(0, ["v"], TIMES[40:], sensor="b"))
    )
    assert take.tracked.sum(0).tolist() == [80, 41]
    np.testing.assert_allclose(take.frames[40:, 0], take.frames[40:, 1])


def test_read_does_not_merge_per_take_devices(read_csv):
    takes = pd.concat(build_series(0, device=name) for name in ("iphone", "iphone", "pixel"))
    assert len(read_csv(takes.drop(columns="take").to_csv(index=False))) == 3


@pytest.mark.parametrize(
    "keys",
    [{"pen": np.tile(np.repeat(["up", "down"], 6), 10)}, {"sample_index": np.arange(120) % 4}],
)
def test_read_keeps_packets_with_shared_timestamp_in_one_series(read_csv, keys):
    series = build_series(0, **keys).assign(time=TIMES[::4].repeat(4))
    assert len(read_csv(series.to_csv(index=False))[0].frames) == 120


def test_toggling_channel_round_trips(read_csv, tmp_path):
    assert (
        len(
            read_csv(interleave_tables(build_series(0, ["v1"], led=np.arange(120) % 2)))[0].skeleton
        )
        == 2
    )
    values = np.c_[np.random.default_rng(0).normal(size=120), np.arange(120) % 2]
    write([kx.Take.from_signals(values, ["noise", "led"])], tmp_path / "a.csv")
    assert kx.read(tmp_path / "a.csv")[0].skeleton.joints == ("noise", "led")


def test_read_converts_tracked_devices_to_joints(read_csv):
    text = interleave_tables(build_series(0, device="head"), build_series(1, device="left_hand"))
    [take] = read_csv(text)
    assert (take.kind, take.skeleton.joints) == ("points", ("head", "left_hand"))


@pytest.mark.parametrize("name", ["sensor", "src"])
def test_read_rejects_numeric_sensor_key_among_channels(read_csv, name):
    text = interleave_tables(
        *(build_series(9 * index, ["v1", "v2"], **{name: index}) for index in (1, 2))
    )
    with pytest.raises(kx.KinelexError, match=f"sensor_column='{name}'"):
        read_csv(text)
    assert read_csv(text, sensor_column=name)[0].frames.shape == (120, 4, 1)


def test_read_requires_sensor_column_for_sensor_blocks(read_csv):
    blocks = pd.concat(build_series(0, ["v1", "v2"], sensor=name) for name in ("acc", "gyro"))
    with pytest.raises(kx.KinelexError, match=r"line 122.*sensor_column='sensor'"):
        read_csv(blocks.to_csv(index=False))
    assert read_csv(blocks.to_csv(index=False), sensor_column="sensor")[0].frames.shape == (
        120,
        4,
        1,
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"quality": np.random.default_rng(0).choice(["good", "poor"], 120)},
        {"phase": np.tile(np.repeat(["up", "down"], 10), 6)},
        {"parity": np.arange(120) % 2},
        {"tracking_id": np.repeat([5, 9], 60)},
        {"device": "phone"},
    ],
)
def test_read_ignores_other_varying_columns(read_csv, keys):
    assert read_csv(interleave_tables(build_series(0, **keys)))[0].frames.shape == (120, 1, 2)


def test_read_accepts_coarse_timestamps(read_csv):
    series = build_series(0, quality=np.tile(["good", "poor"], 60))
    [take] = read_csv(series.assign(time=TIMES.round(1)).to_csv(index=False))
    assert len(take.frames) == 120
