"""Parallel work: one function over many items, on local cores or on a Dask cluster."""

from workbench.studies.workers.calling import Done, GoOn, Report, WorkerLost
from workbench.studies.workers.local import usable_cores
from workbench.studies.workers.pool import Workers

__all__ = ["Done", "GoOn", "Report", "WorkerLost", "Workers", "usable_cores"]
