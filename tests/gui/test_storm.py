import os
import subprocess
import sys
from pathlib import Path

STORM = Path(__file__).parents[2] / "benchmarks/storm.py"
# As in the other tests, only the kernels that are used get compiled.
RUN = """import runpy, sys
from irisstudio.workflows.runtime import warmup
warmup._warm = True
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def test_a_short_storm_over_the_whole_window_finds_no_fault():
    command = [sys.executable, "-c", RUN, STORM, "--steps", "250", "--stalls", "ignore"]
    storm = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})
    assert storm.returncode == 0, storm.stdout + storm.stderr
    assert "250 steps" in storm.stdout
