"""Spotting in real streams, compared with subsequence DTW, and the time and memory of `push`."""

import mmap
from bisect import bisect
from functools import partial
from itertools import compress, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy from dtaidistance.subsequence.dtw import subsequence_alignment

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import measure_seconds
from kinelex.analysis.streams import StreamScore
from kinelex.preprocessing.normalization import normalize_positions
from kinelex.preprocessing.resampling import interpolate_frames
from kinelex.training.background import find_background_spans
from kinelex.training.dataset import Dataset

PEER_MAX_FPS = 30
PEER_TAKES_PER_GESTURE = 5
BACKGROUND_SECONDS = 120
KANA_BY_FILE_NAME = dict(
    zip(
        "a i u e o ka ki ku ke ko sa shi su so ta chi te to na ni nu ne ha hi fu ho ma mi mu me "  # noqa: SIM905
        "ya yu yo ra re ro wa".split(),
        "あいうえおかきくけこさしすそたちてとなにぬねはひふほまみむめやゆよられろわ",
        strict=True,
    )
)
"""The static kana that have a video, by file name."""


class Split(NamedTuple):
    training_takes: list[kx.Take]
    background_takes: list[kx.Take]
    test_streams: list[kx.Take]


def run() -> str:
    return "\n\n".join([measure_accuracy(), measure_kana(), measure_latency(), measure_memory()])


def measure_accuracy() -> str:
    lines = [
        "| streams | trained on | F1 | misses | false triggers | a minute | delay "
        "| DTW's F1 | DTW's errors | errors ÷ DTW's |",
        "|---|---|" + "---:|" * 8,
    ]
    for name, description, splits, subsets in _generate_experiments():
        detections_by_split = [_detect_gestures(split) for split in splits]
        candidates_by_split = [
            [
                _find_peer_candidates(Dataset.from_takes(split.training_takes).takes, stream)
                for stream in split.test_streams
            ]
            for split in splits
        ]
        dataset = Dataset.from_takes(splits[0].training_takes)
        static_gestures = list(compress(dataset.gestures, dataset.is_static))
        for suffix, subset in subsets.items():
            streams = [*split.test_streams for split in splits[subset]]
            detections = [*by_stream for by_stream in detections_by_split[subset]]
            candidates = [*by_stream for by_stream in candidates_by_split[subset]]
            score = StreamScore.from_detections(streams, detections, static_gestures)
            peer_score = _score_at_best_threshold(streams, candidates)
            lines.append(
                f"| {name}{suffix} | {description} | {score.f1:.3f} "
                f"| {score.misses} of {score.events} "
                f"| {score.false_triggers} | {score.false_triggers_per_minute:.2f} "
                f"| {1000 * score.delay:.0f} ms | {peer_score.f1:.3f} "
                f"| {_count_errors(peer_score)} "
                f"| {_count_errors(score) / _count_errors(peer_score):.2f} |"
            )
    return "\n".join(lines)


def _generate_experiments():
    """Yield a name, a description of the training data, the splits, and slices of them to score."""
    all_splits = {"": slice(None)}
    streams = data.load_takes("shrec21_streams")
    train = [stream for index, stream in enumerate(streams) if index % 3 != 2]
    test = streams[2::3]
    yield "shrec21", "72 labelled streams", [Split(train, [], test)], all_splits

    segments = Dataset.from_takes(train).takes
    splits = [
        Split(data.sample_takes(segments, 3, seed), _sample_background(train, seed), test)
        for seed in range(3)
    ]
    yield "shrec21, three draws", "3 takes, 2 min of background", splits, all_splits

    train, test = data.split_by_person(data.load_takes("utkinect_streams"))
    yield "utkinect", "other people's streams", [Split(train, [], test)], all_splits

    strokes = data.load_takes("machete_mouse")
    splits = []
    for stream in sorted(data.load_takes("machete_mouse_streams"), key=lambda take: take.person):
        person_takes = [take for take in strokes if take.person == stream.person]
        splits.append(Split(data.sample_takes(person_takes, 2, 0), [], [stream]))
    held_out_splits = {", the five people not developed on": slice(1, None, 2)}
    yield "machete_mouse", "2 takes", splits, all_splits | held_out_splits


def _sample_background(streams, seed):
    """Return BACKGROUND_SECONDS of frames that are at least 25 frames from any event."""
    spans = [
        (stream, start + 25, end - 25)
        for stream in streams
        for start, end in find_background_spans(stream)
        if end - start > 150
    ]
    segments = []
    remaining_seconds = BACKGROUND_SECONDS
    for index in np.random.default_rng(seed).permutation(len(spans)):
        stream, start, end = spans[index]
        if (end := min(end, start + round(remaining_seconds * stream.fps))) > start:
            segments.append(stream.cut(start, end))
            remaining_seconds -= (end - start) / stream.fps
    return segments


def _detect_gestures(split):
    """Return a list of (time, label) for each test stream."""
    recognizer = kx.Recognizer().fit(split.training_takes, background=split.background_takes)
    spotter = kx.Spotter(recognizer)
    return [
        [(time, match.label) for time, match in spotter.replay(stream)]
        for stream in split.test_streams
    ]


def _extract_peer_series(take):
    """Return normalized positions (for a cursor, unit directions) and their timestamps."""
    times = np.arange(take.times[0], take.times[-1] + 1e-6, 1 / min(take.fps, PEER_MAX_FPS))
    frames = interpolate_frames(times, take.times, take.frames).astype(float)
    if len(take.skeleton) == 1:
        steps = np.diff(frames[:, 0], axis=0)
        is_moving = steps.any(1)
        steps = steps[is_moving]
        return steps / np.linalg.norm(steps, axis=1)[:, None], times[1:][is_moving]
    if take.skeleton.is_hand:  # the hand drifts during a stream, so each frame is centered
        frames -= frames.mean(1, keepdims=True)
    return normalize_positions(frames, take.skeleton).reshape(len(frames), -1).astype(float), times


def _find_peer_candidates(takes, stream):
    """Return subsequence DTW matches as sorted (cost, time, label), after overlap suppression."""
    series, times = _extract_peer_series(stream)
    local_minima = []
    for take in data.sample_takes(takes, PEER_TAKES_PER_GESTURE, 0):
        query = _extract_peer_series(take)[0]
        alignment = subsequence_alignment(query, series, use_c=True)
        costs = alignment.matching_function() * len(query) ** 0.5  # the root mean square
        padded_costs = np.pad(costs, 1, constant_values=np.inf)
        for end in np.flatnonzero((costs < padded_costs[:-2]) & (costs <= padded_costs[2:])):
            local_minima.append((costs[end], max(end - len(query), 0), end, take.label))
    is_covered = np.zeros(len(series), bool)
    candidates = []
    for cost, start, end, label in sorted(local_minima):
        if not is_covered[start : end + 1].any():
            is_covered[start : end + 1] = True
            candidates.append((cost, times[end], label))
    return candidates


def _score_at_best_threshold(streams, candidates_by_stream):
    """Tune the peer's cost threshold for F1 on the test streams, which favors the peer."""

    def score_threshold(threshold):
        detections = [
            [(time, label) for _, time, label in candidates[: bisect(candidates, (threshold,))]]
            for candidates in candidates_by_stream
        ]
        return StreamScore.from_detections(streams, detections)

    costs = sorted(cost for candidates in candidates_by_stream for cost, _, _ in candidates)
    event_count = sum(len(stream.events) for stream in streams)
    thresholds = costs[1 : 3 * event_count : max(1, event_count // 30)]
    return max(map(score_threshold, thresholds), key=lambda score: score.f1)


def _count_errors(score):
    return score.misses + score.false_triggers


def measure_kana() -> str:
    spotter = kx.Spotter(kx.Recognizer().fit(data.load_takes("jfs_syuwada", axis_count=2)))
    video_directory = data.get_data_directory() / "videos" / "jfs"
    clips = data.track_videos([video_directory / f"{name}.mp4" for name in KANA_BY_FILE_NAME])
    results = [
        (expected_label, [match.label for match in spotter.spot(clip)])
        for expected_label, clip in zip(KANA_BY_FILE_NAME.values(), clips, strict=True)
        if isinstance(clip, kx.Take)
    ]
    lines = ["| still kana clips | with a hand | spotted | other events |", "|---|---:|---:|---:|"]
    for name, subset in (
        (f"all {len(KANA_BY_FILE_NAME)}", results),
        ("the half not developed on", results[1::2]),
    ):
        hit_count = sum(expected_label in labels for expected_label, labels in subset)
        other_count = sum(len(labels) for _, labels in subset) - hit_count
        recall = hit_count / len(subset)
        lines.append(f"| {name} | {len(subset)} | {hit_count} ({recall:.0%}) | {other_count} |")
    return "\n".join(lines)


def measure_latency() -> str:
    lines = [
        "| 20 gestures | learning | push: median | 99th percentile |",
        "|---|---:|---:|---:|",
    ]
    hand_streams = data.load_takes("shrec21_streams")
    hand_takes = data.sample_takes(Dataset.from_takes(hand_streams).takes, 6, 0)
    hand_takes += [
        take.replace(take.frames[::-1], label=f"{take.label} reversed") for take in hand_takes[:18]
    ]
    body_streams = data.load_takes("utd_mhad")
    body_labels = sorted({take.label for take in body_streams})[:20]
    body_takes = data.sample_takes(
        [take for take in body_streams if take.label in body_labels], 6, 0
    )
    for name, takes, streams in (
        ("14 hand motions and 6 shapes, 50 fps", hand_takes, hand_streams[:12]),
        ("20 body motions, 30 fps", body_takes, body_streams[::3]),
    ):
        recognizer = kx.Recognizer().fit(takes)
        training_seconds = measure_seconds(partial(kx.Spotter, recognizer))
        spotter = kx.Spotter(recognizer)
        push_seconds = [
            measure_seconds(partial(spotter.push, frame))
            for stream in streams
            for frame in stream.frames
        ]
        median, p99 = 1000 * np.quantile(push_seconds, [0.5, 0.99])
        lines.append(f"| {name} | {training_seconds:.1f} s | {median:.2f} ms | {p99:.2f} ms |")
    return "\n".join(lines)


def measure_memory() -> str:
    stream = data.load_takes("machete_mouse_streams")[0]
    recognizer = kx.Recognizer().fit(data.sample_takes(data.load_takes("machete_mouse"), 2, 0))
    spotter = kx.Spotter(recognizer, fps=900)
    frames = cycle(list(stream.frames.repeat(10, 0)))
    cells = []
    for frame_count in (100_000, 900_000):
        for frame in islice(frames, frame_count):
            spotter.push(frame)
        cells.append(f"{_get_resident_megabytes():.1f} MB")
    return (
        "| cursor frames pushed, at 900 a second | 100,000 | 1,000,000 |\n|---|---:|---:|\n"
        f"| resident memory | {' | '.join(cells)} |"
    )


def _get_resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6
