"""Kill the program at random moments of editing, and check that the project keeps every edit shown as saved.

    python benchmarks/kills.py [--kills 200]

Each victim is forked from this process, and edits synthetic eyes through the window's own session and status line.
It announces each state before making it, and each time that the status line reads "Saved". After the kill the project
must hold exactly the last state shown as saved, or a later one.
"""

import argparse
import hashlib
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from contextlib import closing
from dataclasses import astuple, is_dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.core.texture.patches import Patch
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.messages.save_status import SaveStatus
from irisstudio.project.records import Edit, Entry, EntryChange, ImageChange, PatchChange, target
from irisstudio.project.store import Project
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.sample import write_sample

LONGEST_LIFE = 0.3  # seconds of editing


def contents(project):
    """Everything that an edit can change, by `target`."""
    images, layer = project.images(), project.own_layer
    held = {("image", image.name): image for image in images}
    held |= {("entry", image.name, layer): project.entry(image.name, layer) for image in images}
    return held | {("patch", name, patch.key): patch for name, own in project.patches().items() for patch in own}


def fingerprint(held):
    digest = hashlib.sha256()
    for key in sorted(key for key, value in held.items() if value):
        with np.printoptions(threshold=sys.maxsize):
            digest.update(repr(astuple(held[key]) if is_dataclass(held[key]) else held[key]).encode())
    return digest.hexdigest()[:16]


def random_edit(session, held, chance):
    """A stroke on one image or on several, a patch, or an eye label."""
    name, kind = chance.choice(session.navigation.order), chance.random()
    if kind < 0.15:
        patch = Patch(chance.uniform(0, 160), chance.uniform(0, 120))
        return Edit("Patch", (PatchChange(name, None, patch),))
    if kind < 0.3:
        image = held["image", name]
        return Edit("Label", (ImageChange(name, image, replace(image, eye=str(chance.random()))),))
    changes = []
    for each in [name] if kind < 0.8 else session.navigation.order:
        marks = Raster.of(np.random.default_rng(chance.getrandbits(32)).integers(0, 4, (60, 80)), 40, 30)
        rings = (Ellipse.circle(80 + chance.random(), 60, radius) for radius in (15, 40))
        entry = Entry("edited", Segmentation(*rings, occlusion=marks))
        changes.append(EntryChange(each, session.model.layer, held["entry", each, session.model.layer], entry))
    return Edit("Stroke", tuple(changes))


def edit_until_killed(path, seed, pipe):
    application, chance, project = QApplication([]), random.Random(seed), Project(path)
    session, held = Session(project, application), contents(project)
    status = SaveStatus(session, lambda: None, is_scratch=False)
    os.write(pipe, f"{fingerprint(held)}\nsaved\n".encode())
    while True:
        step = chance.random()
        if step < 0.2 and session.history.done:
            edit, act = session.history.done[-1].inverse(), session.history.undo
        elif step < 0.3 and session.history.undone:
            edit, act = session.history.undone[-1], session.history.redo
        else:
            edit, act = random_edit(session, held, chance), None
        held |= {target(change): change.after for change in edit.changes}
        os.write(pipe, f"{fingerprint(held)}\n".encode())
        act() if act else session.model.commit(edit)
        for _ in range(chance.choice([0, 2, 1000, 1000])):
            time.sleep(0.001)
            application.processEvents()
            if status.text.text() == "Saved":
                os.write(pipe, b"saved\n")
                break


def kill_once(path, seed):
    """The states from the last one shown as saved onwards, and how many times "Saved" was shown."""
    reading, writing = os.pipe()
    if not (victim := os.fork()):
        try:
            edit_until_killed(path, seed, writing)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        first = pipe.readline()
        time.sleep(random.Random(seed).uniform(0, LONGEST_LIFE))
        os.kill(victim, signal.SIGKILL)
        if not os.WIFSIGNALED(os.waitpid(victim, 0)[1]):
            sys.exit("The program stopped before it was killed.")
        *earlier, unsaved = (first + pipe.read()).split("saved\n")
    return [earlier[-1].split()[-1], *unsaved.split()], len(earlier) - 1


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    lost = shown = interrupted = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "work.iris")
        with closing(new_project(path, write_sample(folder, eyes=2, samples=2, size=(160, 120)))) as project:
            project.configure(blind=True)  # no proposals, so that the time goes to editing
        for seed in range(kills):
            allowed, saves = kill_once(path, seed)
            interrupted += Path(f"{path}-journal").exists()
            with closing(Project(path)) as project:
                lost += fingerprint(contents(project)) not in allowed
            shown += saves
    print(
        f'{kills} kills, {interrupted} of them inside a transaction; "Saved" shown {shown} times; {lost} lost an edit.'
    )
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
