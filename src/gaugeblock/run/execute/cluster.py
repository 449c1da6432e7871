"""Running batches on Dask distributed, over a file system that the workers share."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import Any

from gaugeblock.errors import GaugeblockError, describe, import_extra
from gaugeblock.run.execute.one import Verdict, lost, run_batch
from gaugeblock.run.plan import AnyJob
from gaugeblock.settings import amount_from
from gaugeblock.version import __version__

_CONNECT_SECONDS = 3
_POLL_SECONDS = 0.1
_WORKERLESS_SECONDS = amount_from("GAUGEBLOCK_WORKER_WAIT", 60)
# The working folder belongs to the whole process, and HDF5 is not safe across threads.
_ONE_BATCH_AT_A_TIME = threading.Lock()


def run_on_cluster(batches: list[list[AnyJob]], address: str) -> Iterator[tuple[AnyJob, Verdict]]:
    """Dask runs a dead worker's jobs again elsewhere. What it cannot finish is reported as lost."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "check the address, and that 'dask scheduler' is running"
        raise GaugeblockError(f"cannot reach the scheduler at {address} ({describe(error)}); {remedy}") from error
    gone = f"the scheduler at {address} went away before this job had ended; start it again, and rerun"
    with _without_dasks_log(), client:
        futures = client.map(_run, [_Parcel(batch) for batch in batches], pure=False, key="gaugeblock")
        running = dict(zip(futures, batches, strict=True))
        had_workers_at, why = time.monotonic(), None
        while running and why is None:
            time.sleep(_POLL_SECONDS)
            for future in [future for future in running if future.done()]:
                yield from _collected(future, running.pop(future), gone)
            if client.status != "running":
                why = gone
            elif not running or _has_workers(client):
                had_workers_at = time.monotonic()
            elif time.monotonic() - had_workers_at > _WORKERLESS_SECONDS:
                why = f"this job was lost: the cluster had no worker for {_WORKERLESS_SECONDS:g} s; start 'dask worker'"
        yield from ((job, _unfinished(job, str(why))) for batch in running.values() for job in batch)


@contextmanager
def _without_dasks_log() -> Iterator[None]:
    """It prints tracebacks of the faults that the results tell."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _unfinished(job: AnyJob, why: str) -> Verdict:
    return Verdict(job.failure("environment", why))


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except Exception:
        return False


def _collected(future: Any, batch: list[AnyJob], gone: str) -> Iterator[tuple[AnyJob, Verdict]]:
    try:
        verdicts = future.result(timeout=_WORKERLESS_SECONDS)
    except Exception as error:
        is_gone = future.client.status != "running" or str(getattr(error, "reason", "")).startswith("scheduler-")
        verdicts = [_unfinished(job, gone) if is_gone else lost(job, describe(error)) for job in batch]
    return zip(batch, verdicts, strict=True)


class _Parcel:
    """A batch with what a worker must know of its sender. Dask would look inside a plain list."""

    def __init__(self, jobs: list[AnyJob]) -> None:
        self.jobs, self.folder, self.version = jobs, os.getcwd(), __version__


def _run(parcel: _Parcel) -> list[Verdict]:
    if parcel.version != __version__:
        raise GaugeblockError(f"it has gaugeblock {__version__}, not {parcel.version}")
    with _ONE_BATCH_AT_A_TIME, chdir(parcel.folder):
        return run_batch(parcel.jobs)
