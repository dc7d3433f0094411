"""A Dask cluster as the executor for tiles. Workers get the matcher and templates, never a file or an image."""

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from irisstudio.core.errors import IrisError, require_extra
from irisstudio.workflows.evaluation.tiles import Pool
from irisstudio.workflows.runtime.cache import code_version
from irisstudio.workflows.runtime.threads import single_threaded_libraries

SECONDS_TO_ANSWER = 15


def _same(value: Any) -> Any:
    return value


def _prepare_worker() -> str:
    single_threaded_libraries()
    return code_version()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """A pool on the Dask scheduler at this address. Raises `IrisError` if it is absent, or stops."""
    require_extra("cluster", "distributed")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.utils import silence_logging_cmgr

    try:
        client = Client(address, timeout=SECONDS_TO_ANSWER, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise IrisError(f"No Dask scheduler answers at {address}.") from error

    def share(value: Any) -> Any:
        # As a task rather than scattered data, so that the scheduler can make it again if its worker dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(_same, value, pure=False)

    with silence_logging_cmgr(logging.CRITICAL), client:  # it logs a lost connection as pages of tracebacks
        threads = _check_workers(client, address)
        try:
            yield Pool(client.get_executor(pure=False), threads, share)
        except (KilledWorker, CancelledError, ClosedClientError) as error:
            raise IrisError(f"The cluster at {address} stopped before the work was done.") from error


def _check_workers(client: Any, address: str) -> int:
    """How many threads the workers have; they must run the same code, or the results could differ."""
    try:
        client.wait_for_workers(1, timeout=SECONDS_TO_ANSWER)
    except TimeoutError:
        raise IrisError(f"The Dask scheduler at {address} has no workers.") from None
    versions = client.run(_prepare_worker, on_error="return").values()
    if any(version != code_version() for version in versions):
        raise IrisError(f"Every worker of {address} needs the same version of Iris Studio as this machine.")
    return int(sum(client.nthreads().values()))
