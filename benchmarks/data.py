"""The real recordings, from the directory in KINELEX_DATA."""

import os
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import kinelex as kx
lazy from kinelex.vision import track_files
lazy from tests.tracker_models import build_models


def get_data_directory() -> Path:
    if not os.environ.get("KINELEX_DATA"):
        raise SystemExit(
            "Set KINELEX_DATA to the directory of real recordings (docs/benchmarks.md)."
        )
    return Path(os.environ["KINELEX_DATA"]) / "data"


@cache
def load_arrays(name: str) -> dict[str, np.ndarray]:
    return dict(np.load(next(get_data_directory().glob(f"*/{name}.npz"))))


@cache
def load_takes(name: str, label_key: str = "labels", axis_count: int = 3) -> list[kx.Take]:
    """Load the takes, streams or pictures of a data set, keeping the first `axis_count` axes."""
    if (archive_path := get_data_directory() / "shapes" / f"{name}.tar").exists():
        with tempfile.TemporaryDirectory() as directory, tarfile.open(archive_path) as archive:
            archive.extractall(directory, filter="data")
            return kx.read(directory)
    arrays = load_arrays(name)
    skeleton = kx.Skeleton(arrays["joint_names"])
    return [
        kx.Take(
            frames[..., :axis_count],
            skeleton,
            label=arrays[label_key][index] if label_key in arrays else None,
            person=arrays["people"][index],
            fps=float(arrays.get("fps", 30)),
            events=_get_events(arrays, index),
            name=str(index + 1),
        )
        for index, frames in enumerate(np.split(arrays["frames"], arrays["offsets"][1:-1]))
    ]


def track_videos(paths: list[Path]) -> list:
    """Return a take or an error for each video. KINELEX_MODELS defaults to the test models."""
    if "KINELEX_MODELS" not in os.environ:
        os.environ["KINELEX_MODELS"] = str(build_models())
    return track_files(paths)


def split_by_person(takes: list[kx.Take]) -> tuple[list[kx.Take], list[kx.Take]]:
    """Split into training and test takes. The first, third, fifth... person is for training."""
    training_people = set(sorted({take.person for take in takes})[::2])
    return (
        [take for take in takes if take.person in training_people],
        [take for take in takes if take.person not in training_people],
    )


def sample_takes(takes: list[kx.Take], count_per_gesture: int, seed: int) -> list[kx.Take]:
    """Sample takes of each gesture without replacement."""
    rng = np.random.default_rng(seed)
    labels = np.array([take.label for take in takes])
    indices = [
        *rng.permutation(np.flatnonzero(labels == label))[:count_per_gesture]
        for label in np.unique(labels)
    ]
    return [takes[index] for index in indices]


def swap_labels(
    takes: list[kx.Take], fraction: float, seed: int
) -> tuple[list[kx.Take], np.ndarray]:
    """Give `fraction` of the takes another gesture's label. Return all takes and their mask."""
    rng = np.random.default_rng(seed)
    labels = {take.label for take in takes}
    swap_mask = rng.permutation(len(takes)) < fraction * len(takes)
    noisy_takes = [
        take.replace(label=rng.choice(sorted(labels - {take.label}))) if is_swapped else take
        for take, is_swapped in zip(takes, swap_mask, strict=True)
    ]
    return noisy_takes, swap_mask


def _get_events(arrays: dict[str, np.ndarray], stream_index: int) -> list[tuple[str, int, int]]:
    if "event_stream" not in arrays:
        return []
    is_in_stream = arrays["event_stream"] == stream_index
    columns = (arrays[f"event_{key}"][is_in_stream] for key in ("label", "start", "end"))
    return list(zip(*columns, strict=True))
