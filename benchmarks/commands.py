"""Wall-clock time of each command, on utd_mhad and on ten noisy copies of it."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import format_table, measure_seconds
from kinelex.formats import write

COMMAND_LINES = (
    "inspect takes.csv",
    "analyze takes.csv",
    "analyze takes.csv --report report.html",
    "analyze takes.csv --method weighted-dtw --joints arms",
    "barometers takes.csv",
    "select takes.csv -k 10",
    "train takes.csv -o model.kxm",
    "recognize model.kxm takes.csv",
    "spot model.kxm stream.csv",
    "import my.kinelex takes.csv",
    "export my.kinelex out.csv --overwrite",
)


def time_python(directory: Path, *arguments: str, run_count: int = 3, **environment: str) -> str:
    run_process = partial(
        subprocess.run,
        [sys.executable, *arguments],
        check=True,
        capture_output=True,
        cwd=directory,
        env=os.environ | environment,
    )
    return f"{min(measure_seconds(run_process) for _ in range(run_count)):.2f} s"


def time_command(directory: Path, line: str, run_count: int = 3, **environment: str) -> str:
    # A second import would skip every take as a duplicate.
    run_count = 1 if line.startswith("import") else run_count
    return time_python(
        directory, "-m", "kinelex", *line.split(), run_count=run_count, **environment
    )


def time_commands(directory: Path, scale_factor: int) -> list[str]:
    rng = np.random.default_rng(0)
    takes = data.load_takes("utd_mhad")
    if scale_factor > 1:
        takes = [
            take.replace(take.frames + rng.normal(0, 0.01, take.frames.shape), name=str(index))
            for index, take in enumerate(takes * scale_factor)
        ]
    stream_frames = np.concatenate([take.frames for take in takes[::8][: 100 * scale_factor]])
    directory.mkdir()
    write(takes, directory / "takes.csv")
    write([kx.Take(stream_frames, takes[0].skeleton)], directory / "stream.csv")
    return [
        time_command(directory, line, run_count=2 if scale_factor == 1 else 1)
        for line in COMMAND_LINES
    ]


def time_startup(directory: Path) -> list[list[str]]:
    write(data.load_takes("shrec17"), directory / "shrec17.csv")
    write(data.load_takes("utd_mhad")[:1], directory / "one.csv")
    lines = ["--help", "recognize model.kxm one.csv", "analyze shrec17.csv"]
    dtw_program = "import kinelex; kinelex.dtw([[0, 1]], [[1, 2]])"
    cold_cache_options = {"run_count": 1, "NUMBA_CACHE_DIR": str(directory / "empty")}
    return [
        ["`import kinelex`", time_python(directory, "-c", "import kinelex")],
        *([f"`kinelex {line}`", time_command(directory, line)] for line in lines),
        ["`kinelex demo`, first run", time_command(directory, "demo", **cold_cache_options)],
        [
            "`kx.dtw`, first call ever",
            time_python(directory, "-c", dtw_program, **cold_cache_options),
        ],
    ]


def run() -> str:
    with tempfile.TemporaryDirectory() as directory:
        base_directory = Path(directory, "base")
        large_directory = Path(directory, "large")
        rows = zip(
            (f"`kinelex {line}`" for line in COMMAND_LINES),
            time_commands(base_directory, 1),
            time_commands(large_directory, 10),
            strict=True,
        )
        startup_rows = time_startup(base_directory)
    command_table = format_table(["command", "usual", "ten times"], rows)
    return command_table + format_table(["starting up", "time"], startup_rows)
