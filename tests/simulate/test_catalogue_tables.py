import numpy as np
import pytest

import kinelex as kx
from kinelex.simulate import catalogue, shape_groups

HEADER = "shape,index,middle,ring,little,spread,thumb,points,palm"
FOX_ROW = "きつね,straight,pinched,pinched,straight,loose,touches middle,up,forward"
GUN_ROW = "gun,straight,closed,closed,closed,together,out,left,back"
VALID_TABLE = f"{HEADER}\n{FOX_ROW}\n{GUN_ROW}\n"


@pytest.fixture
def write_table(tmp_path):
    def write_table(text, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return tmp_path / "mine.csv"

    return write_table


def extract_labels_and_frames(takes):
    return [(take.label, take.frames.tobytes()) for take in takes]


def test_code_page_requires_explicit_encoding(write_table):
    path = write_table(VALID_TABLE, "cp932")
    with pytest.raises(kx.KinelexError, match=r"line 2 .*with encoding, such as"):
        shape_groups(path)
    assert list(shape_groups(path, encoding="cp932")) == ["きつね", "gun"]
    assert catalogue(path, encoding="cp932")[0].label == "きつね"


def test_read_accepts_custom_shape_table(write_table):
    path = write_table(VALID_TABLE)
    assert shape_groups(path) == {"きつね": "up", "gun": "sideways"}
    assert extract_labels_and_frames(kx.read(f"catalogue:{path}")) == extract_labels_and_frames(
        catalogue(path)
    )
    assert {take.kind for take in kx.read(f"catalogue:{path}:pictures")} == {"picture"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VALID_TABLE.replace("\n", "\r\n"), "utf-8-sig"),
        (VALID_TABLE.replace("\n", "\r"), "utf-8"),
        (VALID_TABLE.replace(",", ";"), "utf-8"),
        ("My shapes; first try\n\n" + VALID_TABLE, "utf-8"),
        (VALID_TABLE.replace(",", "\t"), "utf-16"),
        (
            VALID_TABLE.replace(",", " , ").replace("shape", "Shape").replace("out", '"OUT"'),
            "utf-8",
        ),
        (f"\n{HEADER},notes\n{FOX_ROW},a fox\n,,,,\n\n{GUN_ROW},,,", "utf-8"),
        (VALID_TABLE.replace("closed", "\uff43losed."), "utf-8"),
        (VALID_TABLE.replace("pinched", "55 40 20"), "utf-8"),
    ],
)
def test_formatting_variants_parse_identically(write_table, text, encoding):
    expected = extract_labels_and_frames(catalogue(write_table(VALID_TABLE)))
    assert (
        extract_labels_and_frames(kx.read(f"catalogue:{write_table(text, encoding)}")) == expected
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "straight",
            "strait",
            "shape 'gun': .*index finger curl 'strait'. Did you mean 'straight'",
        ),
        ("straight", "10 170 0", "shape 'gun': The index finger cannot bend"),
        ("straight", "10 nan 0", "shape 'gun': The index finger cannot bend"),
        ("straight", "45", "shape 'gun': The index finger cannot bend"),
        ("together", "", "shape 'gun': Fill in spread"),
        ("out", "touches thumb", "shape 'gun': There is no thumb position"),
        ("back", "right", "shape 'gun': .*cannot have its palm 'right'"),
        ("left", "left right", "shape 'gun': .*cancel out"),
        (",left,back", "", "shape 'gun': Fill in points, palm"),
        ("gun", "きつね", "unique, non-empty name"),
        ("gun", "", "unique, non-empty name"),
        ("back", "back,up", "more cells"),
        ("gun", '"gun', "Fill in index"),
    ],
)
def test_invalid_row_error_names_line_and_shape(write_table, old, new, message):
    path = write_table(VALID_TABLE.replace(GUN_ROW, GUN_ROW.replace(old, new)))
    for read in (catalogue, lambda path: kx.read(f"catalogue:{path}")):
        with pytest.raises(kx.KinelexError, match=rf"mine\.csv: line 3\b.*{message}"):
            read(path)


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("", "utf-8", "header must name"),
        (VALID_TABLE.replace("spread", "sprd"), "utf-8", "once: spread"),
        (HEADER, "utf-8", "no shapes"),
        pytest.param(VALID_TABLE * 1000, "utf-8", "at most 100,000", id="huge"),
    ],
)
def test_catalogue_rejects_invalid_table(write_table, text, encoding, message):
    with pytest.raises(kx.KinelexError, match=message):
        catalogue(write_table(text, encoding))


@pytest.mark.parametrize("curl", ["-25 -5 -10", "95 115 85"])
@pytest.mark.parametrize("thumb", ["stretched", "over little", "under little", "touches index"])
def test_landmarks_are_finite_at_joint_limits(write_table, curl, thumb):
    row = f"odd,{curl},{curl},{curl},{curl},wide,{thumb},forward,down"
    assert np.isfinite([take.frames for take in catalogue(write_table(f"{HEADER}\n{row}"))]).all()
