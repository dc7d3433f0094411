"""On a real scheduler on this machine, with two worker processes."""

import shutil
import socket
import time
from pathlib import Path

import numpy as np
import pytest
from toy import ToyMatcher, toy_dataset

from irisstudio.core.errors import IrisError
from irisstudio.workflows.configure import make_matcher
from irisstudio.workflows.evaluation import cluster
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.runtime.jobs import Job

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def local_cluster(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path_factory.mktemp("dask"))}
    # Even with no dashboard the scheduler serves HTTP; keep that on this machine, at any free port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options) as made:
        yield made


def test_a_worker_with_other_code_is_refused(local_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "code_version", lambda: "older")
    with pytest.raises(IrisError, match="same version of Iris Studio"):
        evaluate(toy_dataset(8), ToyMatcher(), executor=local_cluster.scheduler_address)


def test_a_matcher_from_a_file_needs_no_copy_on_the_workers(local_cluster, sample, tmp_path):
    file = Path(shutil.copy(Path(__file__).parents[3] / "examples" / "plugin" / "iris_example.py", tmp_path))
    matcher = make_matcher(f"{file}:Ripples", shifts=2)
    file.unlink()
    remote = evaluate(sample / "images" / "001-L", matcher, executor=local_cluster.scheduler_address)
    assert np.isfinite(remote.distance).all()
    np.testing.assert_array_equal(remote.distance, evaluate(sample / "images" / "001-L", matcher).distance)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_worker_killed_in_mid_run_changes_nothing(local_cluster):
    dataset, killed = toy_dataset(1600, [7]), []
    scheduler = local_cluster.scheduler

    def is_idle():
        return not any(worker.processing for worker in scheduler.workers.values())

    def kill_one(stage, done, total):
        if stage.startswith("Comparing") and total / 5 < done < total / 2 and not killed:
            # Between tiles, since Dask can lose a task whose worker dies in the instant that another fetches from it.
            time.sleep(0.2)  # for the last tile to reach the scheduler
            wait_until(is_idle)
            address = max(scheduler.workers, key=lambda each: len(scheduler.workers[each].has_what))
            nanny = next(each for each in local_cluster.workers.values() if each.worker_address == address)
            killed.append(nanny.process.process)
            local_cluster.sync(killed[0].kill)
            wait_until(lambda: address not in scheduler.workers)

    remote = evaluate(dataset, ToyMatcher(), Job(kill_one), executor=local_cluster.scheduler_address)
    local = evaluate(dataset, ToyMatcher())
    assert not killed[0].is_alive()
    np.testing.assert_array_equal(remote.distance, local.distance)
    assert remote.summary() == local.summary()


def test_a_scheduler_that_does_not_answer_gets_a_sentence(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(IrisError, match="No Dask scheduler answers"):
            evaluate(toy_dataset(8), ToyMatcher(), executor=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
