"""The one way to work in parallel."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Self

from workbench.jobs.calling import Done, Report, Work, attempt
from workbench.jobs.cluster import ClusterWorkers
from workbench.jobs.local import ATTEMPTS, LocalWorkers, usable_cores


class Workers:
    """Calls `work(item, go_on)` for many items at once. Use it in a `with` statement.

    `work` is a function at the top of a module, or a `partial` of one. Local workers start when
    first needed and are kept until the end, so later rounds cost no start-up. There is one for
    each core unless `count` says otherwise; 0 means that the calls are made in this thread.
    A call is given up once that many `attempts` have each cost a local worker.
    """

    def __init__(
        self, count: int | None = None, scheduler: str | None = None, attempts: int = ATTEMPTS
    ) -> None:
        self._workers: LocalWorkers | ClusterWorkers | None = None
        if scheduler:
            self._workers = ClusterWorkers(scheduler)
        elif count != 0:
            self._workers = LocalWorkers(count or usable_cores(), attempts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.close()

    @property
    def count(self) -> int:
        """How many calls are made at once. A cluster's changes as workers come and go."""
        return self._workers.count if self._workers else 1

    def run(
        self,
        work: Work,
        items: Sequence[Any],
        report: Report = lambda _: True,
        wind_down: bool = False,
    ) -> Generator[Done, None, None]:
        """Yield each call as it ends. One that fails or loses its worker stops no other.

        `report` is called about 25 times a second. Once it returns False, the calls under way are
        dropped. With `wind_down`, local ones are instead told to stop, and their values yielded.
        """
        if self._workers:
            yield from self._workers.run(work, items, report, wind_down)
            return
        finished, going = 0, True

        def go_on(progress: int) -> bool:
            nonlocal going
            going = going and report(finished + progress)
            return going

        for index, item in enumerate(items):
            if go_on(0):
                done = attempt(index, partial(work, item), go_on)
                finished += done.progress
                if going or wind_down:
                    yield done

    def map(
        self, work: Work, items: Sequence[Any], report: Report = lambda _: True
    ) -> list[Any] | None:
        """The values in the items' order, or None after a stop. A call's error is raised here."""
        values = {}
        with closing(self.run(work, items, report)) as calls:
            for done in calls:
                if done.error:
                    raise done.error
                values[done.index] = done.value
        return [values[index] for index in range(len(items))] if len(values) == len(items) else None
