import os
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import irisstudio
from irisstudio.workflows.evaluation.encoding import encode_dataset
from irisstudio.workflows.runtime import threads
from irisstudio.workflows.runtime.jobs import Job


def test_processes_give_the_same_templates_failures_and_distances_as_threads(own_sample, tmp_path, in_processes):
    project = irisstudio.new_project(tmp_path / "p.iris", own_sample / "images")
    (own_sample / "images/002-L/002-L-02.png").write_bytes(b"not a picture")
    matcher = irisstudio.make_matcher()
    here = encode_dataset(irisstudio.open_dataset(own_sample / "images"), matcher, Job(workers=1))
    there = encode_dataset(irisstudio.open_dataset(project), matcher, Job(workers=2))
    assert "_each_of" in in_processes
    assert list(there.failures) == ["002-L/002-L-02.png"]
    for name, array in here.templates.arrays.items():
        assert np.array_equal(there.templates[name], array)
    distance = irisstudio.evaluate(project, matcher, Job(workers=2)).distance
    assert "compare_tile" in in_processes
    np.testing.assert_array_equal(
        distance, irisstudio.evaluate(own_sample / "images", matcher, Job(workers=1)).distance
    )
    project.close()


@pytest.mark.parametrize("format", ["coco", "usit"])
def test_an_export_in_processes_has_the_same_files_and_notes(format, sample, tmp_path, in_processes):
    project = irisstudio.new_project(tmp_path / "p.iris", sample / "images")
    irisstudio.import_annotations(project, sample / "masks", "masks", "truth")
    here, there = (
        irisstudio.export_annotations(project, tmp_path / str(workers), format, "truth", job=Job(workers=workers))
        for workers in (1, 2)
    )
    project.close()
    assert "_each_of" in in_processes
    assert here.notes == there.notes
    ours, theirs = ([path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))] for name in "12")
    assert ours == theirs != []


def test_what_a_process_prints_or_raises_leaves_the_earlier_results_whole(in_processes):
    def halved(number):
        print("noise")
        if number == 9:
            raise irisstudio.IrisError("Nine is odd.")
        return number // 2, os.getpid()

    found = []
    with pytest.raises(irisstudio.IrisError, match="Nine is odd"):
        found.extend(Job(workers=2).map("Halving", halved, range(12), picklable=True))
    assert [half for half, _ in found] == [number // 2 for number in range(9)]
    assert len({process for _, process in found}) == 2


def test_a_function_that_cannot_be_sent_stays_in_threads(in_processes):
    lock = threading.Lock()
    found = Job(workers=2).map("Looking", lambda _: (lock.locked(), os.getpid()), range(9), picklable=True)
    assert set(found) == {(False, os.getpid())}


def test_a_process_that_dies_gets_a_sentence(in_processes):
    ours = os.getpid()
    with pytest.raises(irisstudio.IrisError, match="A worker process stopped"):
        list(Job(workers=2).map("Dying", lambda _: os.getpid() == ours or os._exit(1), range(12), picklable=True))


def test_a_process_runs_neither_the_users_script_nor_files_in_the_current_folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "cloudpickle.py").write_text("raise SystemExit('imported from the current folder')")
    script = tmp_path / "unguarded.py"
    script.write_text(
        "from irisstudio.workflows.runtime.process import Process\nprint('ran')\nprint(Process().run(abs, -3))"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path / "data", capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("ran\n3\n", "")


def library_threads():
    """OpenCV's and BLAS's. OpenMP's limit belongs to each thread, so a worker's says nothing of the caller's."""
    return cv2.getNumThreads(), {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_a_batch_leaves_the_libraries_threads_as_it_found_them(sample, monkeypatch):
    monkeypatch.setattr(threads, "_holders", 0)  # a window in an earlier test holds them for good
    cv2.setNumThreads(3)
    with threadpool_limits(2):
        before = library_threads()
        assert list(Job(workers=2).map("Asking", lambda _: library_threads(), [0])) == [(1, {1})]
        with pytest.raises(ZeroDivisionError):
            list(Job().map("Failing", lambda number: 1 / number, [0]))
        irisstudio.evaluate(sample / "images" / "001-L", "daugman")
        assert library_threads() == before != (1, {1})
    cv2.setNumThreads(1)
