"""Text is Unicode, or in the encoding that the `encoding` option names."""

import pytest

import kinelex as kx
from tests.formats.samples import BVH, JSONL, TABLE, UEA

STROKE = "time,x,y\n0,1,2\n0.1,3,4\n"


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [
        (["drücken", "zurück"], "cp1252"),
        *(([word, "push"], "cp1252") for word in ("arrêt", "Noël", "più", "Åsa", "µs", "m/s²")),
        (["挥手", "向左"], "gb18030"),
        (["señal", "adiós"], "mac_roman"),
        (["привет", "пока"], "cp1251"),
        (["あい", "押す"], "cp932"),
        (["左", "右"], "gbk"),
        (["주먹", "손흔들기"], "cp949"),
        (["machnięcie", "Łukasz"], "cp1250"),
    ],
)
def test_read_requires_encoding_for_code_page(read_csv, labels, encoding):
    text = TABLE.replace("wave", labels[0]).replace("push", labels[1]).encode(encoding)
    with pytest.raises(kx.KinelexError, match=r"line 2 .*save as CSV UTF-8.*with encoding"):
        read_csv(text)
    assert [take.label for take in read_csv(text, encoding=encoding)] == labels


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("label", ["é", "あい", "👋", "Ü👋x👍", "🏟6", "🎗🎃J"])
def test_read_accepts_unicode_with_byte_order_mark(read_csv, label, encoding):
    text = ("\ufeff" + TABLE.replace("wave", label)).encode(encoding)
    assert (
        read_csv(text)[0].label
        == read_csv(text, encoding="UTF8" if "8" in encoding else "utf16")[0].label
        == label
    )


def test_read_reports_undecodable_line_in_large_file(read_csv):
    text = "gesture,x,y\n" + "wave,1.5,2.5\n" * 500_000 + "zurück,1,2\n"
    with pytest.raises(kx.KinelexError, match="line 500002 is not valid UTF-8"):
        read_csv(text.encode("cp1252"))


def test_read_rejects_wrong_encoding(read_csv):
    with pytest.raises(kx.KinelexError, match="line 2 is not valid ASCII"):
        read_csv(TABLE.replace("wave", "é"), encoding="ascii")


def test_byte_order_mark_overrides_encoding_option(write_file, tmp_path):
    write_file("a.csv", TABLE.replace("wave", "zurück").encode("cp1252"))
    write_file("b.csv", TABLE.replace("wave", "zurück").encode("utf-8-sig"))
    assert {take.label for take in kx.read(tmp_path, encoding="cp1252")} == {"zurück", "push"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("more.csv", TABLE.replace("wave", "é")),
        ("more.txt", TABLE.replace("wave", "é")),
        ("more.jsonl", JSONL.replace("wrist", "é")),
        ("more.ts", UEA.replace(":a", ":é")),
        ("people.csv", "file,person\n1.csv,José\n"),
    ],
)
def test_read_rejects_undecodable_recording_in_directory(write_file, tmp_path, name, text):
    write_file("wave/1.csv", STROKE)
    write_file(name, text.encode("cp1252"))
    with pytest.raises(kx.KinelexError, match=rf"{name}: line \d is not valid"):
        kx.read(tmp_path)


@pytest.mark.parametrize("name", ["notes.txt", "notes.csv"])
def test_read_skips_undecodable_notes_in_directory(write_file, tmp_path, name):
    write_file("wave/1.csv", STROKE)
    write_file(name, "Aufgenommen im Büro".encode("cp1252"))
    with pytest.warns(kx.KinelexWarning, match=name):
        assert len(kx.read(tmp_path)) == 1


def test_read_decodes_bvh_names_with_encoding_option(write_file):
    path = write_file("a.bvh", BVH.replace("Hips", "腰").encode("cp932"))
    with pytest.raises(kx.KinelexError, match=r"line 2 .*with encoding"):
        kx.read(path)
    assert kx.read(path, encoding="cp932")[0].skeleton.joints[0] == "腰"


def test_read_decodes_uea_labels_with_encoding_option(write_file):
    path = write_file("a.ts", UEA.replace(":a", ":左").replace(":b", ":右").encode("gbk"))
    assert [take.label for take in kx.read(path, encoding="gbk")] == ["左", "右"]
