import struct
import subprocess
import sys
import zlib
from pathlib import Path

import openpyxl
import pytest

import kinelex as kx
from tests.formats import samples

BILLION = "1000000000"


def build_png_header(side_pixels):
    chunks = (b"IHDR" + struct.pack(">2I5B", side_pixels, side_pixels, 8, 0, 0, 0, 0), b"IDAT")
    encoded_chunks = (
        struct.pack(f">I{len(chunk)}sI", len(chunk) - 4, chunk, zlib.crc32(chunk))
        for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(encoded_chunks)


OVERSIZED_FILES = {
    "a.bvh": samples.BVH.replace("Frames: 2", f"Frames: {BILLION}"),
    "a.skeleton": BILLION + "\n0\n",
    "a.grt": samples.GRT.replace("Length: 2", f"Length: {BILLION}"),
    "a.csv": "x,y" + ",a" * 20_000,
    "a.jsonl": '{"a":' * 30 + "1" + "}" * 30,
    "a.png": build_png_header(9000),
}


@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_read_rejects_declared_size_over_limit(write_file, name):
    with pytest.raises(kx.KinelexError, match=r"exceed the limit|over 80,000,000 pixels"):
        kx.read(write_file(name, OVERSIZED_FILES[name]))


def test_read_rejects_sheet_extent_over_limit(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(kx.KinelexError, match="exceed the limit"):
        kx.read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", ["c3d", "xlsx", "parquet", "npy", "pose", "bvh", "jpg"])
def test_read_rejects_content_of_wrong_format_with_path(write_file, suffix):
    with pytest.raises(kx.KinelexError, match=rf"a\.{suffix}: "):
        kx.read(write_file(f"a.{suffix}", samples.TABLE))


def test_fuzzed_files_raise_only_kinelex_errors():
    command = [sys.executable, "-m", "tests.formats.fuzz", "40"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
