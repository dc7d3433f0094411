"""A workflow as the API offers it. `irisstudio/__init__.py` passes each of its functions through `for_users`."""

import functools
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from irisstudio.workflows.api.arguments import WrongArgument, bound, checked_argument

if TYPE_CHECKING:
    from irisstudio.workflows.runtime.jobs import Job

JOB_OPTIONS = [
    inspect.Parameter("jobs", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=int | None),
    inspect.Parameter("progress", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=bool | Callable | None),
]
JOB_HELP = """\
    jobs
        How many cores to use; all unless given.
    progress
        Whether to show a progress bar; unless given, a notebook or a terminal shows one. Or a function, which is
        called with the stage's title, the number done and the total.
    job
        A `Job`, by which another thread can cancel the work.
"""


def for_users(workflow: Callable[..., Any]) -> Callable[..., Any]:
    """The workflow with its arguments checked. One that takes a `job` also takes `jobs` and `progress`."""
    signature = inspect.signature(workflow)
    takes_job = "job" in signature.parameters
    if takes_job:
        parameters = sorted([*signature.parameters.values(), *JOB_OPTIONS], key=lambda each: each.kind)
        signature = signature.replace(parameters=parameters)

    @functools.wraps(workflow)
    def call(*positional: Any, **named: Any) -> Any:
        given = bound(workflow.__name__, signature, positional, named)
        for name, value in given.arguments.items():
            given.arguments[name] = checked_argument(workflow.__name__, signature.parameters[name], value)
        if not takes_job:
            return workflow(*given.args, **given.kwargs)
        return _call_with_job(workflow, given)

    call.__module__ = "irisstudio"  # where pickle must look for it
    vars(call)["__signature__"] = signature
    if takes_job and call.__doc__:
        call.__doc__ = re.sub(r"(?m)^    job\n(?:        .*\n)+", JOB_HELP, _as_written(call.__doc__))
    return call


def _as_written(docstring: str) -> str:
    """The docstring with its indentation, which Python takes off from 3.13 on."""
    return re.sub(r"\n(?=.)", "\n    ", inspect.cleandoc(docstring)) + "\n"


def _call_with_job(workflow: Callable[..., Any], given: inspect.BoundArguments) -> Any:
    from irisstudio.workflows.runtime.jobs import Job
    from irisstudio.workflows.runtime.progress import progress_bar

    cores = given.arguments.pop("jobs", None)
    progress = given.arguments.pop("progress", None)
    own_job = given.arguments.get("job")
    job = _with_cores(own_job or Job(), cores)
    if progress is None:
        progress = own_job is None and _is_watched()
    with progress_bar() as bar:
        if progress:
            job = replace(job, on_progress=progress if callable(progress) else bar)
        given.arguments["job"] = job
        return workflow(*given.args, **given.kwargs)


def _with_cores(job: "Job", cores: int | None) -> "Job":
    """-1 is all of them, as in scikit-learn."""
    if cores is None or cores == -1:
        return job
    if cores < 1:
        raise WrongArgument(f"jobs must be 1 or more, not {cores}.")
    return replace(job, workers=int(cores))


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
