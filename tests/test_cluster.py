"""A real Dask scheduler with two worker processes, on loopback."""

import json
import os
import signal

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import write
from kinelex.parallel import on_cluster
from kinelex.progress import use_progress_callback

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

CLUSTER_OPTIONS = {
    "n_workers": 2,
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
}


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(**CLUSTER_OPTIONS) as local_cluster:
        yield local_cluster


def test_evaluate_on_cluster_matches_local_result(cluster, command, motions, tmp_path):
    write(motions, tmp_path / "takes.csv")
    arguments = ["evaluate", tmp_path / "takes.csv", "--method", "weighted-dtw,auto", "--json"]
    local_result = command(*arguments).out
    with distributed.Client(cluster) as client, distributed.get_task_stream(client) as stream:
        remote_result = command(*arguments, "--scheduler", cluster.scheduler_address).out
    assert json.loads(remote_result) == json.loads(local_result)
    assert stream.data, "no task ran on the workers"


def test_read_videos_on_cluster_matches_local_result(shared, tracker_models, monkeypatch, tmp_path):
    video_paths = [shared / "data/videos/jfs" / name for name in ("a.mp4", "i.mp4")]
    monkeypatch.setenv("KINELEX_CACHE", str(tmp_path / "local"))
    local_result = kx.read(video_paths)
    monkeypatch.setenv("KINELEX_CACHE", str(tmp_path / "remote"))
    with (
        distributed.LocalCluster(**CLUSTER_OPTIONS) as new_cluster,
        on_cluster(new_cluster.scheduler_address),
    ):
        remote_result = kx.read(video_paths)
    for local_take, remote_take in zip(local_result, remote_result, strict=True):
        np.testing.assert_array_equal(local_take.frames, remote_take.frames)


def test_evaluate_recovers_from_killed_worker(cluster, motions):
    takes = [take.replace(person=index // 12) for index, take in enumerate(motions)]
    with distributed.Client(cluster) as client:
        pids_to_kill = [min(client.run(os.getpid).values())]

    def kill_worker(task, completed_count, total_count):
        if task == "Cross-validating" and completed_count == 2:
            os.kill(pids_to_kill.pop(), signal.SIGKILL)

    with on_cluster(cluster.scheduler_address), use_progress_callback(kill_worker):
        remote_result = kx.evaluate(takes, "weighted-dtw")
    assert not pids_to_kill
    np.testing.assert_array_equal(
        remote_result.cross_validation.scores,
        kx.evaluate(takes, "weighted-dtw").cross_validation.scores,
    )
