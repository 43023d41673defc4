"""Time and peak memory of reading a large table, compared with `pandas.read_csv`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TABLE_MEGABYTES = 300
ROUND_COUNT = 3
# joint_count, axis_count, frame_count
TABLE_SHAPES = frozendict(
    {"20 joints, 60 frames a take": (20, 3, 60), "1 cursor, 350 frames a take": (1, 2, 350)}
)

# Each reader runs in a separate process, which isolates its peak memory.
_MEASUREMENT_PROGRAM = """
import json, resource, sys, time
import pandas, kinelex
read = kinelex.read if sys.argv[1] == "kinelex" else pandas.read_csv
start_time = time.perf_counter()
result = read(sys.argv[2])
seconds = time.perf_counter() - start_time
takes = result if read is kinelex.read else []
array_bytes = sum(take.frames.nbytes + take.times.nbytes for take in takes)
peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak_bytes *= 1 if sys.platform == "darwin" else 1024
print(json.dumps([seconds, peak_bytes / 1e6, array_bytes / 1e6]))
"""


def write_table(path: Path, joint_count: int, axis_count: int, frame_count: int) -> None:
    """Write random values with six significant digits, in kinelex's table format."""
    rng = np.random.default_rng(0)
    columns = [
        f"joint{joint}_{axis}" for joint in range(joint_count) for axis in "xyz"[:axis_count]
    ]
    row_blocks = [
        [
            f"{frame_index / 30:.4f}," + ",".join(f"{value:.6g}" for value in values)
            for frame_index, values in enumerate(rng.normal(size=(frame_count, len(columns))))
        ]
        for _ in range(100)
    ]
    with path.open("w") as file:
        byte_count = file.write(",".join(["take,gesture,person,time", *columns]) + "\n")
        take_id = 0
        while byte_count < TABLE_MEGABYTES * 1e6:
            take_id += 1
            row_prefix = f"{take_id},gesture{take_id % 20},p{take_id % 11},"
            byte_count += file.write(
                "".join(f"{row_prefix}{row}\n" for row in row_blocks[take_id % 100])
            )


def measure_reader(reader: str, path: Path) -> list[float]:
    command = [sys.executable, "-c", _MEASUREMENT_PROGRAM, reader, str(path)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def run() -> str:
    lines = [
        f"| {TABLE_MEGABYTES} MB table | `kx.read` | `pandas.read_csv` "
        "| ratio | arrays | peak memory |",
        "|---|---|---|---|---|---|",
    ]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for name, shape in TABLE_SHAPES.items():
            write_table(path, *shape)
            rounds = [
                (measure_reader("kinelex", path), measure_reader("pandas", path))
                for _ in range(ROUND_COUNT)
            ]
            kinelex_results, pandas_results = zip(*rounds, strict=True)
            seconds, peak_megabytes, array_megabytes = min(kinelex_results)
            pandas_seconds = min(pandas_results)[0]
            lines.append(
                f"| {name} | {seconds:.1f} s | {pandas_seconds:.1f} s "
                f"| {seconds / pandas_seconds:.2f}× "
                f"| {array_megabytes:.0f} MB | {peak_megabytes:.0f} MB |"
            )
    return "\n".join(lines)
