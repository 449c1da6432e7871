"""From jobs to results: in this process, in a pool of processes, or on a Dask cluster."""

from collections.abc import Callable, Sequence

from gaugeblock.run.execute.batches import batches, workers_for
from gaugeblock.run.execute.one import Verdict, run_job
from gaugeblock.run.options import Options
from gaugeblock.run.plan import AnyJob

Progress = Callable[[int, int], None]


def execute(jobs: Sequence[AnyJob], options: Options, progress: Progress | None = None) -> list[Verdict]:
    """One verdict for each job, in the jobs' order."""
    verdicts = {id(job): run_job(job) for job in jobs if job.settled}
    open_jobs = [job for job in jobs if not job.settled]
    workers = workers_for(open_jobs, options.jobs)
    if options.scheduler:
        from gaugeblock.run.execute.cluster import run_on_cluster

        finished = run_on_cluster(batches(open_jobs), options.scheduler)
    elif workers > 1:
        from gaugeblock.run.execute.pool import run_in_pool

        finished = run_in_pool(batches(open_jobs, workers), workers)
    else:
        finished = ((job, run_job(job)) for job in open_jobs)
    for job, verdict in finished:
        verdicts[id(job)] = verdict
        if progress:
            progress(len(verdicts), len(jobs))
    return [verdicts[id(job)] for job in jobs]
