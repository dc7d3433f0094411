import numpy as np

import irisstudio
from irisstudio.workflows.evaluation.encoding import encode_dataset
from irisstudio.workflows.runtime import jobs


def test_processes_give_the_same_templates_and_failures_as_threads(own_sample, monkeypatch):
    monkeypatch.setattr(jobs, "ITEMS_A_PROCESS", 1)
    (own_sample / "images/001-L/001-L-02.png").write_bytes(b"not a picture")
    dataset, matcher = irisstudio.open_dataset(own_sample / "images"), irisstudio.make_matcher()
    threads = encode_dataset(dataset, matcher, jobs.Job(workers=2))
    monkeypatch.setattr(jobs, "ThreadPoolExecutor", None)
    processes = encode_dataset(dataset, matcher, jobs.Job(workers=2, may_spawn=True))
    assert list(processes.failures) == ["001-L/001-L-02.png"]
    assert processes.failures == threads.failures
    for name, array in threads.templates.arrays.items():
        assert np.array_equal(processes.templates[name], array)
