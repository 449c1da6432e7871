"""How many workers a plan is worth, and which jobs travel together."""

import os
from collections.abc import Sequence
from contextlib import suppress

from gaugeblock.formats.forking import can_fork as can_fork
from gaugeblock.formats.workers import cores as cores
from gaugeblock.limits import MIB
from gaugeblock.run.plan import AnyJob

# Costs are in bytes of table: opening and judging one small file takes about as long as parsing this many.
_JOB_OVERHEAD = 200_000
_WORTH_A_PROCESS = 12 * MIB
_BATCH = 16 * MIB
_STREAMING_JOB = 8 * MIB  # such a job reads each side on a thread of its own


def _cost(job: AnyJob) -> int:
    with suppress(OSError, IndexError):
        return _JOB_OVERHEAD + 2 * os.path.getsize(job.inputs[-1].path)
    return _JOB_OVERHEAD


def workers_for(jobs: Sequence[AnyJob], requested: int) -> int:
    if requested or len(jobs) < 2:
        return min(requested, len(jobs))
    sample = jobs[:: max(1, len(jobs) // 64)]
    mean_cost = sum(map(_cost, sample)) // len(sample)
    threads_each = 2 if mean_cost > _STREAMING_JOB and all(job.spec.reads_on_threads for job in sample) else 1
    return min(cores() // threads_each, len(jobs), mean_cost * len(jobs) // _WORTH_A_PROCESS)


def batches(jobs: Sequence[AnyJob], workers: int = 64) -> list[list[AnyJob]]:
    """Small jobs go in groups, to spread the cost of sending them. Jobs that share state are never parted."""
    costs = [_cost(job) for job in jobs]
    limit = min(_BATCH, sum(costs) // (4 * workers))
    grouped: list[list[AnyJob]] = []
    load = 0
    for job, cost in zip(jobs, costs, strict=True):
        continues_state = bool(grouped) and job.shared is not None and job.shared is grouped[-1][-1].shared
        if not continues_state and (not grouped or load + cost > limit):
            grouped.append([])
            load = 0
        grouped[-1].append(job)
        load += cost
    return grouped
