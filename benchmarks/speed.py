"""Latency of library calls."""

from functools import partial

import kinelex as kx
from benchmarks import data, peers
from benchmarks.measurement import format_table, measure_min_seconds, measure_seconds
from kinelex.simulate import catalogue


def measure_recognizer() -> list[list[str]]:
    body_takes = data.sample_takes(data.load_takes("msr_action3d"), 10, 0)
    hand_takes = data.load_takes("shrec17")[:2000]
    take = data.load_takes("msr_action3d")[0]
    recognizer = kx.Recognizer().fit(body_takes)
    minirocket = peers.fit_minirocket(body_takes)
    predict_seconds, peer_predict_seconds = measure_min_seconds(
        partial(recognizer.recognize, take),
        # `__wrapped__` bypasses the cache, so that preprocessing is timed for both.
        lambda: minirocket.predict(peers.compute_positions.__wrapped__(take).T[None]),
    )
    fit_seconds, peer_fit_seconds = measure_min_seconds(
        lambda: kx.Recognizer().fit(body_takes),
        lambda: peers.fit_minirocket(body_takes),
        round_count=2,
    )
    [large_fit_seconds] = measure_min_seconds(
        lambda: kx.Recognizer().fit(hand_takes), round_count=1
    )
    return [
        [
            "recognise one take, 20 gestures × 10 takes",
            f"{1000 * predict_seconds:.2f} ms; "
            f"MiniRocket takes {peer_predict_seconds / predict_seconds:.1f}× as long",
        ],
        [
            "train on those",
            f"{fit_seconds:.2f} s; MiniRocket takes {peer_fit_seconds / fit_seconds:.1f}× as long",
        ],
        ["train on 2,000 takes of shrec17", f"{large_fit_seconds:.1f} s"],
    ]


def measure_analysis() -> list[list[str]]:
    takes = catalogue("jfs", people=10, takes=49)
    analysis = kx.analyze(takes)
    analysis.barometers()
    [barometer_seconds] = measure_min_seconds(partial(analysis.barometers, analysis.gestures[:20]))
    # 34 gestures with three labels each give 102 classes.
    large_analysis = kx.analyze(
        [
            take.replace(label=f"{take.label}{index % 3}")
            for index, take in enumerate(takes[::7])
            if take.label in analysis.gestures[:34]
        ]
    )
    selection_seconds = measure_seconds(lambda: large_analysis.select(20).gestures)
    estimate_seconds = measure_seconds(lambda: large_analysis.select(20).accuracy)
    return [
        [
            f"barometers of a new subset, {len(takes):,} simulated takes",
            f"{1000 * barometer_seconds:.1f} ms",
        ],
        [
            f"choose 20 of {len(large_analysis.gestures)}, simulated",
            f"{selection_seconds:.2f} s, and {estimate_seconds:.1f} s for the estimated accuracy",
        ],
    ]


def run() -> str:
    return format_table(["in Python", "time"], measure_recognizer() + measure_analysis())
