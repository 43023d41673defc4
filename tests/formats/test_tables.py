import io

import numpy as np
import pandas as pd
import pytest

import kinelex as kx
from kinelex.formats import inspect_source
from tests.formats.samples import JSONL, LONG_TABLE, TABLE

HEADER, _, BODY = TABLE.partition("\n")


def summarize_takes(takes):
    return [
        (
            take.label,
            take.person,
            take.name,
            take.skeleton.joints,
            take.times.round(5).tolist(),
            take.frames.tolist(),
        )
        for take in takes
    ]


def test_read_parses_native_table(read_csv):
    wave, push = read_csv(TABLE)
    assert (wave.label, wave.person, wave.name, wave.fps) == ("wave", "ana", "1", 10)
    assert wave.skeleton.joints == ("wrist", "elbow")
    assert push.frames[1].tolist() == [[4.25, 5.25], [6.25, 7.25]]
    assert push.location.endswith("table.csv, take 2")


CSV_VARIANTS = {
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "tabs": TABLE.replace(",", "\t"),
    "spaces": TABLE.replace(",", "  "),
    "byte-order mark": TABLE.encode("utf-8-sig"),
    "UTF-16": TABLE.encode("utf-16"),
    "CRLF": TABLE.replace("\n", "\r\n"),
    "CR": TABLE.replace("\n", "\r"),
    "title": "Pilot study, 2024\nrate,10\n\n" + TABLE,
    "empty rows": TABLE.replace("\n", "\n\n,,,,,,,\n"),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "comma and space": TABLE.replace(",", ", "),
    "stray spaces": TABLE.replace(",", " , "),
    "capitals": HEADER.upper() + "\n" + BODY,
    "other names": "Trial,Class,Subject ID,Time (s),Wrist.X,Wrist.Y,x_elbow,y_elbow\n" + BODY,
    "milliseconds": TABLE.replace(",0.1,", ",100,"),
    "dates": TABLE.replace(",0,", ",2024-03-01 10:00:00,").replace(
        ",0.1,", ",2024-03-01 10:00:00.1,"
    ),
    "minutes": TABLE.replace(",0,", ",00:00.0,").replace(",0.1,", ",00:00.1,"),
    "joined files": TABLE.replace("2,push,bo,0,", HEADER + "\n2,push,bo,0,"),
    "units": HEADER + "\n,,,s,m,m,m,m\n" + BODY,
    "units in brackets": HEADER
    + "\n[-],[-],[-],[ms],[px],[px],,\n"
    + BODY.replace(",0.1,", ",100,"),
    "joined files with units": "".join(
        f"{HEADER}\n#,,,sec,mm,mm,mm,mm\n{row}\n" for row in BODY.split()
    ),
    "ids on first row only": TABLE.replace("1,wave,ana,0.1", ",,,0.1").replace(
        "2,push,bo,0.1", ",,,0.1"
    ),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_read_gives_same_takes_for_all_csv_variants(read_csv, variant):
    assert summarize_takes(read_csv(CSV_VARIANTS[variant])) == summarize_takes(read_csv(TABLE))


@pytest.mark.parametrize("label", ["01", "NA", "None", "nan", "1.0", "あ", "TRUE", "Lôsä-Viçvétâ"])
def test_read_keeps_labels_verbatim(read_csv, label):
    assert read_csv(TABLE.replace("wave", label).replace("push", "2"))[0].label == label


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("5.25", "oops"), r"table.csv: line 5, column 'wrist_y': 'oops' is not a n"),
        (TABLE.replace("5.25", "5,25"), "line 5 has more cells"),
        (TABLE.replace("bo,0.1", "bo,"), "line 5 has no time"),
        (TABLE.replace("elbow_y", "elbow_x"), "Two columns"),
        ("x;y\n1,234;2,345\n", "Set decimal to"),
        ("t,x,y\n0,1,1\n.1,1,1\n.2,1,1\n.3,1,1\n.15,1,1\n", "decreases at line 6.*take_column"),
        (LONG_TABLE + "1,wrist,9,9\n", "line 6 repeats a joint within one frame"),
        ("1,2,3,4,5\n6,7,8,9,10\n", "no header"),
        ("x,y\nleft,up\n1,2\n", "line 2, column 'x'"),
        ("t,v1,v2\n0,1,(2.5)\n0.1,2,3.5-\n", "line 2, column 'v2'"),
        (HEADER, "no numeric columns"),
        ("", "empty"),
    ],
)
def test_read_reports_cause_of_invalid_table(read_csv, text, message):
    with pytest.raises(kx.KinelexError, match=message):
        read_csv(text)


def test_read_applies_declared_units(write_file):
    path = write_file("a.csv", "time,x,y,roll\nms,mm,mm,rad\n0,1,2,3.14159\n0.5,3,4,0\n")
    [take] = kx.read(path)
    assert (take.duration, round(take.angles[0])) == (0.0005, 180)
    assert inspect_source(path)["skeletons"][0]["units"] == "mm"


def test_options_override_inference(read_csv):
    text = "move;who;go;clock;x;y\nup;ana;7;0;1,234;2\nup;ana;7;2;1;2\n"
    names = {"gesture_column": "Move", "person_column": "who", "take_column": "go"}
    [take] = read_csv(text, **names, time_column="clock", time_unit="s", decimal=".")
    assert (take.label, take.person, take.name, take.duration) == ("up", "ana", "7", 2)
    assert take.frames[0, 0, 0] == 1234
    with pytest.raises(kx.KinelexError, match=r"gesture_column 'mvoe'\. Did you mean 'move'"):
        read_csv(text, gesture_column="mvoe")


def summarize_groups(read_csv, rows, header="take,gesture,time"):
    takes = read_csv(f"{header},x,y\n" + "".join(f"{row},1,2\n" for row in rows.split()))
    return [(take.label, len(take.frames), *map(tuple, take.events)) for take in takes]


def test_read_groups_rows_into_takes(read_csv):
    assert summarize_groups(read_csv, "1,a,0 1,a,.1 1,b,0 1,b,.1 1,,0") == [
        ("a", 2),
        ("b", 2),
        (None, 1),
    ]
    assert summarize_groups(read_csv, "1,,0 1,a,.1 1,a,.2 1,,.3") == [(None, 4, ("a", 1, 3))]
    assert summarize_groups(read_csv, "1,a,0 1,,.1 1,,.2 2,b,0") == [("a", 3), ("b", 1)]
    assert summarize_groups(read_csv, "1,a,0 1,b,.1 1,b,.2 1,a,.3") == [
        ("a", 1),
        ("b", 2),
        ("a", 1),
    ]
    assert summarize_groups(read_csv, "a,0 a,1 a,2 a,0 a,1", "gesture,frame") == [
        ("a", 3),
        ("a", 2),
    ]
    assert summarize_groups(read_csv, "1,a,.2 1,a,.1 1,a,0") == [("a", 3)]
    assert summarize_groups(read_csv, "L,0 R,0 L,1 R,1", "hand,frame") == [(None, 2), (None, 2)]


def test_read_treats_untimed_rows_as_poses_unless_fps_is_set(read_csv):
    text = "label,hand,roll,a_x,a_y,b_x,b_y\n" + "fist,Left,10,1,2,3,4\n" * 3
    takes = read_csv(text.replace("a_", "thumb_"))
    assert [(len(take.frames), take.hand, take.angles[0]) for take in takes] == [
        (1, "left", 10)
    ] * 3
    assert [len(take.frames) for take in read_csv(text, fps=10)] == [3]


def test_read_keeps_quoted_lines_and_line_numbers_across_blocks(read_csv):
    rows = "".join(
        f'{index // 1000},"{"long " * 8}\nlabel",{index}.5,2\n' for index in range(150_000)
    )
    takes = read_csv("take,gesture,x,y\n" + rows)
    assert np.array_equal(
        [take.frames[:, 0, 0] for take in takes], np.arange(0.5, 150_000).reshape(-1, 1000)
    )
    with pytest.raises(kx.KinelexError, match="line 150002, column 'y'"):
        read_csv("take,gesture,x,y\n" + rows.replace("\nlabel", "") + "1,a,1,oops")


def test_read_skips_untracked_take_with_warning(read_csv):
    with pytest.warns(kx.KinelexWarning, match="take 3: No joint is tracked"):
        assert len(read_csv(TABLE + "3,wave,bo,0,,,NaN,NaN\n")) == 2


def test_read_applies_visibility_and_tracking_state(read_csv):
    header = "HeadX,HeadY,HeadState,hip_x,hip_y,hip_visibility,toe_x,toe_y,toe_v\n"
    [take] = read_csv(header + "1,2,NotTracked,3,4,0.9,5,6,0\n1,2,Inferred,3,4,0.1,5,6,0\n")
    assert take.tracked.tolist() == [[False, True, True], [True, False, True]]


def test_read_treats_sensor_columns_as_signals(read_csv):
    [take] = read_csv("label,ax,ay,az,roll\nshake,1,2,3,4\nshake,5,6,7,8\n")
    assert (take.kind, take.skeleton.joints) == ("signals", ("ax", "ay", "az", "roll"))
    assert read_csv("Roll,pressure\nleft,1\nleft,2\n")[0].skeleton.joints == ("pressure",)


@pytest.mark.parametrize("pattern", ["{axis}{index}", "{axis}_{index}", "landmark_{index}_{axis}"])
def test_read_names_21_numbered_points_as_hand(read_csv, pattern):
    names = [pattern.format(axis=axis, index=index) for axis in "xy" for index in range(21)]
    [take] = read_csv(",".join(names) + "\n" + ",".join(f"{index}.5" for index in range(42)))
    assert take.frames[0, take.skeleton.index("index_tip")].tolist() == [8.5, 29.5]


def test_read_infers_known_headers(read_csv):
    poses = read_csv("".join(f"{label}{',0.5' * 63}\n" for label in (0, 1, 2)))
    assert [(take.label, take.skeleton.is_hand) for take in poses] == [
        (label, True) for label in "012"
    ]
    assert read_csv(f"{'0.5,' * 42}fist\n")[0].label == "fist"
    [body] = read_csv("".join(f"{tick},{'1,2,3,2,' * 24}1,2,3,0,\n" for tick in (400000, 800000)))
    assert (body.fps, body.skeleton.joints[0], body.tracked.sum()) == (25, "spine_base", 48)


def test_read_pivots_long_table_and_drops_faces(read_csv):
    assert read_csv(LONG_TABLE)[0].frames.tolist() == [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    rows = [
        f"0,{part},{index},{index},1\n"
        for part in ("face", "left_hand")
        for index in reversed(range(21))
    ]
    text = "frame,type,landmark_index,x,y\n" + "".join(rows)
    [take] = read_csv(text)
    assert take.frames[0, take.skeleton.index("left_thumb_tip"), 0] == 4
    assert (len(take.skeleton), len(read_csv(text, faces=True)[0].skeleton)) == (21, 42)


def test_excel_parquet_json_and_pandas_match_csv(read_csv, tmp_path):
    dataframe = pd.read_csv(io.StringIO(TABLE))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        pd.DataFrame({"notes": ["none"]}).to_excel(workbook, sheet_name="Notes", index=False)
        dataframe.set_index(["take", "gesture", "person", "time"]).to_excel(workbook, startrow=2)
    dataframe.set_index("take").to_parquet(tmp_path / "a.parquet")
    dataframe.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    dataframe.to_json(tmp_path / "a.json", orient="records")
    for source in (dataframe, *tmp_path.glob("a.*")):
        assert summarize_takes(kx.read(source)) == summarize_takes(read_csv(TABLE))


def test_read_requires_sheet_for_two_recording_sheets(tmp_path):
    dataframe = pd.read_csv(io.StringIO(TABLE))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        dataframe.to_excel(workbook, sheet_name="one")
        dataframe[2:].to_excel(workbook, sheet_name="two")
    with pytest.raises(kx.KinelexError, match="Select one with sheet"):
        kx.read(tmp_path / "a.xlsx")
    assert [take.label for take in kx.read(tmp_path / "a.xlsx", sheet="two")] == ["push"]


def test_read_flattens_nested_json(write_file):
    [take] = kx.read(write_file("a.jsonl", JSONL))
    np.testing.assert_equal(take.frames, [[[1, 2], [3, 4]], [[5, 6], [np.nan, np.nan]]])


def test_read_accepts_arrays(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((2, 5, 21, 3)))
    takes = kx.read([np.ones((5, 2)), np.ones((5, 6)), np.ones((5, 63)), tmp_path / "a.npy"], fps=9)
    assert [take.frames.shape[1:] for take in takes] == [(1, 2), (6, 1), *[(21, 3)] * 3]
    assert {take.fps for take in takes} == {9}
