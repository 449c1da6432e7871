"""Running batches on Dask distributed, over a file system that the workers share."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import chdir
from typing import Any

from gaugeblock.errors import GaugeblockError, describe, import_extra
from gaugeblock.run.execute.one import Verdict, lost, run_batch
from gaugeblock.run.plan import AnyJob
from gaugeblock.version import __version__

_CONNECT_SECONDS = 3
_POLL_SECONDS = 0.1
_WORKERLESS_SECONDS = float(os.environ.get("GAUGEBLOCK_WORKER_WAIT", "60"))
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
    with client:
        futures = client.map(_run, [_Parcel(batch) for batch in batches], pure=False, key="gaugeblock")
        running = dict(zip(futures, batches, strict=True))
        had_workers_at, why = time.monotonic(), None
        while running and why is None:
            time.sleep(_POLL_SECONDS)
            for future in [future for future in running if future.done()]:
                yield from _collected(future, running.pop(future))
            if client.status != "running":
                why = "the scheduler went away"
            elif not running or _has_workers(client):
                had_workers_at = time.monotonic()
            elif time.monotonic() - had_workers_at > _WORKERLESS_SECONDS:
                why = f"the cluster had no worker for {_WORKERLESS_SECONDS:g} s"
        yield from ((job, lost(job, str(why))) for batch in running.values() for job in batch)


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except Exception:
        return False


def _collected(future: Any, batch: list[AnyJob]) -> Iterator[tuple[AnyJob, Verdict]]:
    try:
        verdicts = future.result(timeout=_WORKERLESS_SECONDS)
    except Exception as error:
        verdicts = [lost(job, describe(error)) for job in batch]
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
