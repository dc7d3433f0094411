"""Training the segmenter in another process, because PyTorch and the sampling would starve the window of the GIL."""

import multiprocessing
import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import project_dataset
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.keeping import keep_model
from irisstudio.workflows.training.segmenter import Recipe, train_segmenter


def fine_tune(project: Project, layer: str, recipe: Recipe, job: Job) -> Model:
    """Train on a layer and store the model in the project, which then uses it unless it scored worse."""
    context = multiprocessing.get_context("spawn")
    inbox, outbox = context.Pipe(duplex=False)
    process = context.Process(target=_train, args=(project.path, layer, recipe, job.workers, outbox), daemon=True)
    process.start()
    outbox.close()
    try:
        model = replace(_follow(inbox, job), name=project.unused_model_name("segmenter"))
    finally:
        process.terminate()
        process.join()
        inbox.close()
    keep_model(project, model)
    return model


def _follow(inbox: Any, job: Job) -> Model:
    """Pass on progress until the model or an error arrives."""
    message: Any = ("Starting the training", 0, 0)
    while isinstance(message, tuple):
        job.report(*message)
        try:
            message = inbox.recv() if inbox.poll(0.2) else message
        except (EOFError, OSError):
            raise IrisError("The training stopped before its end; the computer may be short of memory.") from None
    if isinstance(message, IrisError):
        raise message
    return Model.from_bytes(message)


def _train(path: Path, layer: str, recipe: Recipe, cores: int, outbox: Any) -> None:
    """In the other process: train, and send the progress and then the model or an error to `outbox`."""
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        with closing(Project(path)) as project:
            dataset = replace(project_dataset(project), layers=(layer,))
            job = Job(lambda *progress: outbox.send(progress), cores)
            outbox.send(train_segmenter(dataset, recipe=recipe, job=job).to_bytes())
    except IrisError as error:
        outbox.send(IrisError(str(error)))
