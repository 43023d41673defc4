"""The hand tracker on videos, with and without its cache."""

import os
import tempfile
import time

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import format_table, measure_seconds


def run() -> str:
    data.track_videos([])  # builds the models
    paths = sorted((data.get_data_directory() / "videos" / "jfs").glob("*.mp4"))
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ["KINELEX_CACHE"] = cache_directory
        start_time = time.perf_counter()
        takes = [take for take in data.track_videos(paths) if isinstance(take, kx.Take)]
        uncached_seconds = time.perf_counter() - start_time
        cached_seconds = measure_seconds(lambda: data.track_videos(paths))
    frame_count = sum(len(take.frames) for take in takes)
    row = [
        f"{len(paths)} kana clips, {frame_count:,} frames",
        f"{uncached_seconds:.0f} s",
        f"{cached_seconds:.2f} s",
        len(takes),
        sum(take.hand == "right" for take in takes),
    ]
    return format_table(["input", "time", "from the cache", "hand found", "named right"], [row])
