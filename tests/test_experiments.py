import subprocess
import sys
from pathlib import Path

import irisstudio

EXPERIMENTS = Path(__file__).parents[1] / "experiments"


def experiment(script, *arguments):
    return subprocess.run(
        [sys.executable, EXPERIMENTS / script, *arguments], capture_output=True, text=True, check=False
    )


def test_every_experiment_runs_on_a_small_set(tmp_path):
    irisstudio.write_sample(tmp_path, eyes=4, samples=4, size=(320, 240))
    done = experiment("run_all.py", tmp_path / "labels.csv", "--pairs", "20")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\n| ---") == 11
    assert "| daugman | 24 + 20 | 0.00 |" in done.stdout
    assert "| Marked circles | 0.00 |" in done.stdout


def test_a_set_with_no_impostors_is_refused(sample):
    done = experiment("occlusion.py", sample / "labels.csv", "--images", "2")
    assert done.returncode == 2
    assert done.stderr.startswith("An experiment needs eye labels")
