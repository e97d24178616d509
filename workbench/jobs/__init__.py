"""Long work: its progress, cancelling it, and spreading it over local cores or a Dask cluster."""

from workbench.errors import SettingError
from workbench.jobs.pool import CallResult, Pool, WorkerLost
from workbench.jobs.progress import Cancelled, Progress

__all__ = ["CallResult", "Cancelled", "Pool", "Progress", "WorkerLost", "open_pool"]


def open_pool(workers: int | None = None, scheduler: str | None = None) -> Pool:
    """Return the pool that a call's `workers` and `scheduler` ask for. Use it in a `with` block.

    With a `scheduler`'s address, it is that Dask cluster. Otherwise it has so many local processes:
    by default one for each core, and with 0 none, so that the work is done in this thread.
    """
    if scheduler is not None:
        from workbench.jobs.cluster import ClusterPool

        return ClusterPool(scheduler)
    if workers is not None and workers < 0:
        raise SettingError("workers", f"Ask for 0 or more, not {workers}.")
    if workers == 0:
        return Pool()
    from workbench.jobs.local import LocalPool  # Most commands never need multiprocessing.

    return LocalPool(workers)
