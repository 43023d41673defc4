"""Tracks photos and videos in parallel, and caches the results by file content."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy import joblib

from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.errors import KinelexError
from kinelex.files import PathLike
from kinelex.progress import report_progress
from kinelex.vision.cache import compute_file_digest, load_cached_arrays, save_cached_arrays
from kinelex.vision.detector import is_resting_hand
from kinelex.vision.model_assets import fetch_model, get_model_digest
from kinelex.vision.targets import SKELETONS, format_tracker_origin
from kinelex.vision.tracker import Tracker
from kinelex.vision.video import VIDEO_SUFFIXES, frames_of, read_photo

CACHE_VERSION = 1  # increment when tracking results change, to invalidate cached ones
PHOTOS_PER_JOB = 16  # creating a tracker costs as much as tracking a few photos

# `frames`, `times` and `hands`, each with one row per image. The keys are stored in the cache.
type TrackedArrays = dict[str, Array]


class _JobSettings(NamedTuple):
    track: str
    is_mirrored: bool
    model_path: Path  # resolved by the caller, because a reused worker has a stale environment


def track_files(
    paths: Iterable[PathLike], track: str = "hand", mirrored: bool = False
) -> list[Take | str]:
    """Return an unlabelled take for each photo or video, or an error message that names the file.

    All cores are used, unless `joblib.parallel_config` sets another backend or worker count.
    """
    results = track_files_with_errors(paths, track, mirrored)
    return [str(result) if isinstance(result, KinelexError) else result for result in results]


def track_files_with_errors(
    paths: Iterable[PathLike], track: str = "hand", mirrored: bool = False
) -> list[Take | KinelexError]:
    """Like `track_files`, but return each failure as an error with `path` and `reason`."""
    input_paths = [Path(path) for path in paths]
    origin = format_tracker_origin(track)
    key_prefix = f"{CACHE_VERSION} {origin} {mirrored} {get_model_digest(track)}"
    results: dict[Path, TrackedArrays | KinelexError] = {}
    uncached_keys: dict[Path, str] = {}
    for path in input_paths:
        try:
            key = f"{key_prefix} {_is_video(path)} {compute_file_digest(path)}"
        except OSError as error:
            results[path] = KinelexError(f"The file cannot be read: {error.strerror}.")
            continue
        if cached_arrays := load_cached_arrays(key):
            results[path] = cached_arrays
        else:
            uncached_keys[path] = key
    if uncached_keys:
        settings = _JobSettings(track, mirrored, fetch_model(track))
        new_results = _track_in_parallel(list(uncached_keys), settings)
        for path, result in report_progress(new_results, "Tracking", len(uncached_keys)):
            results[path] = result
            if not isinstance(result, KinelexError):
                save_cached_arrays(uncached_keys[path], result)
    return [_build_take(path, results[path], track, origin) for path in input_paths]


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def _track_in_parallel(
    paths: list[Path], settings: _JobSettings
) -> Iterator[tuple[Path, TrackedArrays | KinelexError]]:
    video_jobs = [(path,) for path in paths if _is_video(path)]
    photo_paths = [path for path in paths if not _is_video(path)]
    jobs = [*video_jobs, *batched(photo_paths, PHOTOS_PER_JOB, strict=False)]
    worker_count = joblib.parallel.get_active_backend()[1] or min(len(jobs), joblib.cpu_count())
    results_by_job = joblib.Parallel(worker_count, return_as="generator", batch_size=1)(
        joblib.delayed(_run_job)([path.absolute() for path in job], settings) for job in jobs
    )
    for job, results in zip(jobs, results_by_job, strict=True):
        yield from zip(job, results, strict=True)


def _run_job(paths: Sequence[Path], settings: _JobSettings) -> list[TrackedArrays | KinelexError]:
    """Track one video or several photos. A worker on another machine fetches its own model."""
    model_path = settings.model_path if settings.model_path.exists() else None
    with Tracker(
        settings.track, settings.is_mirrored, is_video=_is_video(paths[0]), model_path=model_path
    ) as tracker:
        return [_track_file(path, tracker) for path in paths]


def _track_file(path: Path, tracker: Tracker) -> TrackedArrays | KinelexError:
    frames = []
    times = []
    hands = []
    try:
        for rgb, time in frames_of(path) if _is_video(path) else [(read_photo(path), 0.0)]:
            frame, hand = tracker.track(rgb, time)
            frames.append(frame)
            times.append(time)
            hands.append(hand or "")
    except KinelexError as error:
        return error
    return {"frames": np.array(frames), "times": np.array(times), "hands": np.array(hands)}


def _build_take(
    path: Path, result: TrackedArrays | KinelexError, track: str, origin: str
) -> Take | KinelexError:
    if isinstance(result, KinelexError):
        return KinelexError(result.reason, path=path)  # the worker's error has an absolute path
    frames = result["frames"]
    if np.isnan(frames).all():
        target = "person" if track == "body" else "hand"
        return KinelexError(
            f"The file shows no {target} that the tracker can find. "
            "Record it closer, in good light.",
            path=path,
        )
    hand = None
    if track == "hand":
        frames, hand = _select_active_hand(frames, result["hands"])
    return Take(
        frames, SKELETONS[track], times=result["times"], hand=hand, source=str(path), origin=origin
    )


def _select_active_hand(frames: Array, hands: Array) -> tuple[Array, str]:
    """Return the side that is raised most often, with NaN in frames of the other hand at rest.

    The tracker follows a resting hand while no other is visible.
    """
    is_tracked = hands != ""
    is_resting = is_resting_hand(frames)
    is_raised = is_tracked & ~is_resting
    hand = str(Counter(hands[is_raised if is_raised.any() else is_tracked]).most_common(1)[0][0])
    return np.where((is_resting & (hands != hand))[:, None, None], np.nan, frames), hand
