"""Running batches in local worker processes."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress

from gaugeblock.formats.workers import share_cores_among
from gaugeblock.kinds import find_kind
from gaugeblock.run.execute.batches import can_fork
from gaugeblock.run.execute.one import Verdict, lost, run_batch
from gaugeblock.run.plan import AnyJob

Batch = list[AnyJob]

_batches: list[Batch] = []  # in a worker: the whole plan, which a fork inherits for free


def run_in_pool(batches: list[Batch], workers: int) -> Iterator[tuple[AnyJob, Verdict]]:
    """When a worker dies, the jobs in flight are reported as lost and a new pool takes the rest."""
    for kind in {batch[0].spec.kind for batch in batches}:
        with suppress(Exception):  # the job itself will report it
            find_kind(kind).function("compare")  # imported once here, not once in each fork
    waiting = deque(range(len(batches)))
    while waiting:
        yield from _run_until_broken(batches, waiting, min(workers, len(waiting), 61 if os.name == "nt" else workers))


def _run_until_broken(batches: list[Batch], waiting: deque[int], workers: int) -> Iterator[tuple[AnyJob, Verdict]]:
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, _start_worker, (batches, workers))
    running: dict[Future[list[Verdict]], Batch] = {}
    is_broken = False
    try:
        while running or (waiting and not is_broken):
            while waiting and not is_broken and len(running) <= workers:
                index = waiting.popleft()
                running[_submit(pool, index)] = batches[index]
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    verdicts = future.result()
                except BrokenProcessPool:
                    is_broken = True
                    verdicts = [lost(job, "a worker process was killed or crashed") for job in batch]
                yield from zip(batch, verdicts, strict=True)
    finally:
        if running or is_broken:  # nobody will take the results of the jobs in hand
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
        pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, index: int) -> Future[list[Verdict]]:
    try:
        return pool.submit(_run, index)
    except BrokenProcessPool as error:
        refused: Future[list[Verdict]] = Future()
        refused.set_exception(error)
        return refused


def _start_worker(batches: list[Batch], workers: int) -> None:
    share_cores_among(workers)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent alone answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # an inherited handler would let a worker outlive its broken pool
    _batches[:] = batches
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> list[Verdict]:
    return run_batch(_batches[index])
