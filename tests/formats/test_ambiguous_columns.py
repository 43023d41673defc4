"""Columns and files whose meaning is ambiguous."""

import json

import pytest

import kinelex as kx

ROWS = [
    (gesture, take, index) for gesture in ("wave", "tap") for take in (1, 2) for index in range(10)
]


@pytest.fixture
def read_generated(tmp_path):
    def read_rows(header, build_row, **options):
        lines = [header, *(",".join(map(str, build_row(*row))) for row in ROWS)]
        (tmp_path / "a.csv").write_text("\n".join(lines))
        return kx.read(tmp_path / "a.csv", **options)

    return read_rows


def test_read_keeps_index_finger_channel(read_generated):
    takes = read_generated(
        "gesture,take,thumb,index", lambda gesture, trial, index: (gesture, trial, 0.5, 500 + index)
    )
    assert takes[0].skeleton.joints == ("thumb", "index")


@pytest.mark.parametrize("metadata_name", ["gesture_no", "elapsed_time_ms", "index", "frame"])
def test_read_excludes_metadata_columns_from_channels(read_generated, metadata_name):
    takes = read_generated(
        f"gesture,take,time,{metadata_name},ax",
        lambda gesture, trial, index: (gesture, trial, index / 30, index, 0.5),
    )
    assert takes[0].skeleton.joints == ("ax",)


@pytest.mark.parametrize(
    ("name", "is_explicit"), [("stamp", True), ("sensor_time", True), ("elapsed_time_ms", False)]
)
def test_time_column_initial_is_not_parsed_as_unit(read_generated, name, is_explicit):
    options = {"time_column": name} if is_explicit else {}
    takes = read_generated(
        f"gesture,take,{name},x,y",
        lambda gesture, trial, index: (gesture, trial, 33 * index, index, trial),
        **options,
    )
    assert takes[0].duration == pytest.approx(0.297)


@pytest.mark.parametrize(
    ("header", "build_row"),
    [
        (
            "gesture,timestamp,x,y",
            lambda gesture, trial, index: (
                gesture,
                100 * (gesture == "tap") + 20 * trial + index / 30,
                index,
                trial,
            ),
        ),
        ("gesture,trial,rep,x,y", lambda gesture, trial, index: (gesture, 1, trial, index, trial)),
        ("gesture,run,ax,ay", lambda gesture, trial, index: (gesture, trial, index, trial)),
        ("gesture,take,x,y,v", lambda gesture, trial, index: (gesture, trial, index, trial, 0.1)),
        (
            "gesture,take,x,y,state",
            lambda gesture, trial, index: (gesture, trial, index, trial, "move"),
        ),
    ],
)
def test_read_splits_four_complete_takes(read_generated, header, build_row):
    assert [take.tracked.any(1).sum() for take in read_generated(header, build_row)] == [10] * 4


def test_read_rejects_single_label_above_two_takes(read_generated):
    with pytest.raises(kx.KinelexError, match="line 12 has no gesture"):
        read_generated(
            "gesture,take,x,y",
            lambda gesture, trial, index: (
                gesture * (trial == 1 and index == 0),
                trial,
                index,
                trial,
            ),
        )


def test_read_expands_json_strokes(tmp_path):
    strokes = [
        {"label": "up", "points": [{"x": 1, "y": index} for index in range(count)]}
        for count in (10, 12)
    ]
    (tmp_path / "a.json").write_text(json.dumps(strokes))
    assert [take.frames.shape for take in kx.read(tmp_path / "a.json")] == [(10, 1, 2), (12, 1, 2)]


def test_metadata_tables_do_not_change_labels(tmp_path):
    (tmp_path / "wave").mkdir()
    (tmp_path / "wave/1.csv").write_text("x,y\n1,2\n3,4\n")
    (tmp_path / "files.csv").write_text("file,gesture,person\n1.csv,,p1\n")
    (tmp_path / "people.csv").write_text("name,age,height\np1,30,170\n")
    with pytest.warns(kx.KinelexWarning, match="people.csv"):
        [take] = kx.read(tmp_path)
    assert (take.label, take.person) == ("wave", "p1")


def test_read_forward_fills_pose_labels(read_generated):
    takes = read_generated(
        "gesture,a_x,a_y,b_x,b_y",
        lambda gesture, trial, index: (gesture * (trial == 1 and index == 0), index, trial, 1, 2),
    )
    assert [take.label for take in takes] == [gesture for gesture, _, _ in ROWS]


def test_read_treats_unnamed_axes_with_gyroscope_as_signals(read_generated):
    takes = read_generated(
        "gesture,take,x,y,z,gx,gy,gz",
        lambda gesture, trial, index: (gesture, trial, *range(index, index + 6)),
    )
    assert (takes[0].kind, len(takes[0].skeleton)) == ("signals", 6)


def test_label_typo_does_not_split_take(read_generated):
    takes = read_generated(
        "gesture,take,x,y",
        lambda gesture, trial, index: (
            gesture if index else f"{gesture.upper()}.",
            gesture + str(trial),
            index,
            trial,
        ),
    )
    assert [take.label for take in takes] == ["wave", "wave", "tap", "tap"]


def test_read_keeps_letter_labels_case_sensitive(read_generated):
    takes = read_generated(
        "gesture,take,frame,x,y",
        lambda gesture, trial, index: ("aA"[gesture == "tap"], trial, index, index, trial),
    )
    assert sorted(take.label for take in takes) == ["A", "A", "a", "a"]


@pytest.mark.parametrize(
    "typo", ["Wave,ana,wrist", "wave,ANA,wrist", "wave,ana,Wrist", "wave\0,ana,wrist"]
)
def test_read_normalizes_typos_in_long_table(read_csv, typo):
    rows = (
        f"1,{frame},wave,ana,{joint},{frame},2\n"
        for frame in range(4)
        for joint in ("wrist", "elbow")
    )
    text = "take,frame,gesture,person,joint,x,y\n" + "".join(rows)
    [take] = read_csv(text.replace("wave,ana,wrist", typo, 1))
    assert (take.label, take.person, take.frames.shape) == ("wave", "ana", (4, 2, 2))


def test_read_keeps_rare_gesture_differing_only_in_case(read_csv):
    labels = [label for name in ["C"] * 10 + ["c"] for label in [""] * 5 + [name] * 20]
    rows = (f"1,{frame},{label},{frame},2\n" for frame, label in enumerate(labels))
    [stream] = read_csv("take,frame,gesture,x,y\n" + "".join(rows))
    assert [event.label for event in stream.events] == ["C"] * 10 + ["c"]


def test_read_applies_declared_units_and_rejects_mixed_units(read_csv):
    [take] = read_csv("time (min),roll (rad/s),x,y\n0,1,1,2\n0.5,1,2,3\n")
    assert (take.duration, take.angles[0]) == (30, 1)
    with pytest.raises(kx.KinelexError, match="are in m, mm"):
        read_csv("wrist_x (m),wrist_y (m),elbow_x (mm),elbow_y (mm)\n1,2,3,4\n")
