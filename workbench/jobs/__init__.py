"""Parallel work: one function over many items, on local cores or on a Dask cluster."""

from workbench.jobs.calling import Done, GoOn, Report, WorkerLost
from workbench.jobs.local import usable_cores
from workbench.jobs.pool import Workers

__all__ = ["Done", "GoOn", "Report", "WorkerLost", "Workers", "usable_cores"]
