"""What labelling texture buys, on real eyes with a planted reflection. It fails if a target is missed.

    python benchmarks/labelling.py DATA/lamp-bench [PART ...]

The parts are matching, opening, retraining and suggestions; with none named, all run. The reflection's known place
stands in for a person's labels, so every label there is model-labelled.

    python benchmarks/labelling.py DATA/mmu1-bench lashes

This part plants nothing, and labels by the lashes and glints that people cut out of the set's masks.
"""

import math
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication
from targets import Targets
from truth import plane_of

from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, ROWS, unwrap
from irisstudio.core.synthetic.artefacts import with_mirrored_scene
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import CLASSES
from irisstudio.core.texture.features import CONTRAST
from irisstudio.core.texture.learning import RICH_CONTRAST
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.png import encode_png
from irisstudio.formats.tables import format_table
from irisstudio.project.records import Edit, Entry, EntryChange, PatchChange
from irisstudio.project.settings import ProjectSettings
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.evaluation.sampling import sample_images
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.runtime.threads import single_threaded_libraries
from irisstudio.workflows.runtime.warmup import ensure_compiled
from irisstudio.workflows.training.patches import ReadPatches, patch_quality
from irisstudio.workflows.training.quality.benefit import did_it_help
from irisstudio.workflows.training.quality.benefit_result import REJECTED
from irisstudio.workflows.training.quality.fitting import fit_classifier
from irisstudio.workflows.training.quality.held_out import separation
from irisstudio.workflows.training.quality.suggestions import random_patches, worth_labelling
from irisstudio.workflows.training.quality.training import Fitting, fit_to_patches

IMAGES, IMAGES_AN_EYE = 180, 3
STRENGTH = 14  # grey levels
ROUND, ROUNDS, REPEATS = 10, 6, 8
AWAY_FROM_RIMS = np.arange(ROWS).clip(6, ROWS - 9)  # the rows at each rim repeat one further in
LARGEST_HARM = 0.01  # in AUC
COUNTS = ROUND * np.arange(1, ROUNDS + 1)
MANY_PATCHES, THUMBNAILS_IN_VIEW = 10_000, 12


class Labeller:
    """Labels patches by `_maps`: for each image, where its strip is eyelid, is masked, and is under a reflection."""

    def labelled(self, cutouts):
        """With the classes that a person would give. One that is of two minds is skipped."""
        labels = map(self._label, cutouts)
        pairs = zip(cutouts, labels, strict=True)
        return [replace(each, patch=replace(each.patch, label=label)) for each, label in pairs if label]

    def _label(self, cutout):
        window = gmm.patch_window(cutout.row, cutout.column)
        eyelid, masked, mirrored = (each[window].mean() for each in self._maps[cutout.image.name])
        if masked > 0.25:
            return "eyelid" if eyelid > masked / 2 else "eyelash"
        if mirrored > 0.7:
            return "reflection"
        if masked < 0.05 and mirrored < 0.05:
            return "high" if cutout.cells[CONTRAST].mean() > RICH_CONTRAST else "low"
        return None

    def ask(self, candidates, rounds, rng, *, suggested):
        """The labelled patches after each round. A skipped patch has used its turn."""
        candidates, labelled = [candidates[k] for k in rng.permutation(len(candidates))], []
        for _ in range(rounds):
            asked = worth_labelling(candidates, labelled, ROUND) if suggested else candidates[:ROUND]
            keys = {each.patch.key for each in asked}
            candidates = [each for each in candidates if each.patch.key not in keys]
            labelled = labelled + self.labelled(asked)
            yield labelled


class Planted(Labeller):
    """A copy of part of a set, with a reflection in every so-manyth image, and a labeller who knows where it is."""

    def __init__(self, source: Path, folder: Path, every: int = 1) -> None:
        original, rows = open_dataset(source / "labels.csv"), []
        self.outlines, self._maps = {}, {}
        folder.mkdir()
        for seed, image in enumerate(sample_images(original.images, IMAGES, IMAGES_AN_EYE)):
            if isinstance(eye := original.eye(image), Eye):
                strength = 0 if seed % every else STRENGTH
                spoiled, covered = with_mirrored_scene(eye.grey, eye.segmentation.limbus, seed, strength)
                on_strip = unwrap(covered * np.uint8(strength), eye.segmentation).pixels > STRENGTH / 2
                self._maps[f"{seed}.png"] = ~eye.strip.iris, ~eye.strip.mask, on_strip
                self.outlines[f"{seed}.png"] = eye.segmentation
                (folder / f"{seed}.png").write_bytes(encode_png(spoiled))
                rows.append({"image": f"{seed}.png", "eye": image.eye})
        (folder / "labels.csv").write_text(format_table(["image", "eye"], rows))
        self.dataset = open_dataset(folder / "labels.csv")


class ByPeoplesMasks(Labeller):
    """Part of a set whose masks leave out lashes and glints."""

    def __init__(self, source: Path) -> None:
        whole = open_dataset(source / "labels.csv")
        self.dataset = whole.subset(sample_images(whole.images, IMAGES, IMAGES_AN_EYE))
        self._maps = {}
        for image in self.dataset.images:
            if isinstance(eye := whole.eye(image), Eye):
                cut_out = unwrap(plane_of(source, "masks", image), eye.segmentation).pixels[AWAY_FROM_RIMS] < 128
                self._maps[image.name] = ~eye.strip.iris, cut_out, np.zeros_like(cut_out)


def matching(planted: Planted, targets: Targets) -> None:
    dataset = planted.dataset
    *_, cutouts = planted.ask(random_patches(dataset), 5, np.random.default_rng(0), suggested=True)
    model = fit_to_patches(dataset, ReadPatches(cutouts, {}), "labelled", Fitting(keep_mixture=True), Job())
    benefit = did_it_help(dataset, model, cutouts)
    print(f"After 50 suggestions, of which {len(cutouts)} were labelled. {benefit.sentence}")
    for change in benefit.changes:
        print("  {:46}{:>8}{:>8}{:>20}".format(*change.texts()))
    rejected = benefit.matching.changes[REJECTED]
    targets.at_most("Genuine pairs rejected, %", rejected.after, rejected.before / 2)


def learning_curves(labeller: Labeller) -> tuple[float, np.ndarray, np.ndarray]:
    """The AUC on other eyes with no labels, and after each round of random and of suggested patches."""
    dataset = labeller.dataset
    eyes = sorted({image.eye for image in dataset.images})
    halves = (dataset.subset(image for image in dataset.images if image.eye in eyes[k::2]) for k in (0, 1))
    pools = [random_patches(half) for half in halves]
    curves = {False: [], True: []}
    for repeat in range(REPEATS):
        pool, test = pools[repeat % 2], labeller.labelled(pools[1 - repeat % 2])
        for suggested, found in curves.items():
            rng = np.random.default_rng(repeat)
            offered = [each for each in pool if rng.random() < 0.7]
            rounds = labeller.ask(offered, ROUNDS, rng, suggested=suggested)
            found.append([separation(test, patch_quality(fit_classifier(each), test)) for each in rounds])
    at_random, suggested = (np.mean(found, 0) for found in curves.values())
    tests = [labeller.labelled(pool) for pool in pools]
    untaught = np.mean([separation(test, patch_quality(fit_classifier([]), test)) for test in tests])
    print(f"  no labels {untaught:.3f}\n  patches   {COUNTS}")
    print(f"  random    {at_random.round(3)}\n  suggested {suggested.round(3)}")
    return untaught, at_random, suggested


def suggestions(planted: Planted, targets: Targets) -> None:
    _, at_random, suggested = learning_curves(planted)
    needed = COUNTS[suggested >= at_random[-1]].astype(float).min(initial=np.inf)
    targets.at_most(f"Suggested patches that do as well as {COUNTS[-1]} random ones", needed, COUNTS[-1] / 2)


def lashes(source: Path, targets: Targets) -> None:
    """The shipped model knows lashes already, so the most that labels can do is to keep that."""
    untaught, *taught = learning_curves(ByPeoplesMasks(source))
    targets.at_most("The AUC's largest fall from labelling", untaught - np.min(taught), LARGEST_HARM)


def project_with(planted: Planted, name: str, changes) -> Project:
    project = new_project(planted.dataset.listing.root / name, planted.dataset.listing.root / "labels.csv")
    project.apply(Edit("Label", tuple(changes)))
    return project


def opened(project: Project):
    """A window that shows the project and has nothing more to do."""
    from irisstudio.gui.shell.startup.preload import imports_ahead
    from irisstudio.gui.shell.window import Window

    for load in imports_ahead():  # as the program does behind its first window
        load()
    window = Window()
    window.show_project(project)
    window.resize(1366, 768)
    window.show()
    seconds_until(lambda: window.view.session.idle)
    return window


def seconds_until(condition) -> float:
    """CPU time of every thread."""
    started = time.process_time()
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)
    return time.process_time() - started


def retraining(planted: Planted, targets: Targets) -> None:
    """From pressing T for the first time, with patches on 30 images whose outlines are only proposed."""
    cutouts = planted.labelled(random_patches(planted.dataset))[::4][:200]
    project = project_with(planted, "some.iris", [PatchChange(each.image.name, None, each.patch) for each in cutouts])
    window = opened(project)
    session, texture = window.view.session, window.view.open_workspace("texture")
    seconds_until(lambda: texture.library.complete() and session.idle)
    texture.quality.get_ready()
    print(f"Getting ready, once, in a pause of the labelling: {seconds_until(lambda: session.idle):.1f} CPU seconds")
    seconds_until(lambda: texture.quality.curve.isVisible() and session.idle)
    started = time.process_time()
    texture.quality.train()
    seconds_until(lambda: texture.quality.model.name != "shipped" and texture.library.complete())
    seconds = time.process_time() - started
    targets.at_most(f"Retraining at {len(cutouts)} patches, with the thresholds and the table, CPU seconds", seconds, 1)
    window.close()


def opening(planted: Planted, targets: Targets) -> None:
    """From pressing Ctrl+2 in a project with many patches."""
    rng, changes = np.random.default_rng(0), []
    for name, found in planted.outlines.items():
        changes.append(EntryChange(name, ProjectSettings().layer, None, Entry("accepted", found)))
        for _ in range(math.ceil(MANY_PATCHES / len(planted.outlines))):
            patch = Patch.on_strip(found, rng.uniform(0, ROWS), rng.uniform(0, COLUMNS), str(rng.choice(CLASSES)))
            changes.append(PatchChange(name, None, patch))
    window = opened(project_with(planted, "many.iris", changes))
    started = time.process_time()
    texture = window.view.open_workspace("texture")
    first = texture.gallery.shown[:THUMBNAILS_IN_VIEW]
    is_judged = texture.library.judged
    seconds_until(lambda: texture.panes[0].heatmap.title and all(is_judged(e.image, e.patch.key) for e in first))
    targets.at_most("Texture's map and first thumbnails, CPU seconds", time.process_time() - started, 0.5)
    seconds_until(texture.library.complete)
    print(f"Every patch read in the background: {time.process_time() - started:.1f} CPU seconds")
    window.close()


def main(source: Path, parts: list[str], scratch: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CACHE_HOME"] = str(scratch)
    QApplication([])
    ensure_compiled()
    single_threaded_libraries()
    targets = Targets()
    if "lashes" in parts:
        lashes(source, targets)
    planted = None if parts == ["lashes"] else Planted(source, scratch / "all")
    if "matching" in parts:
        matching(planted, targets)
    if "opening" in parts:
        opening(planted, targets)
    if "retraining" in parts:
        retraining(planted, targets)
    if "suggestions" in parts:
        print("With a reflection in every image")
        suggestions(planted, targets)
        print("With a reflection in every fifth image")
        suggestions(Planted(source, scratch / "some", 5), targets)
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:] or ["matching", "opening", "retraining", "suggestions"], Path(scratch))
