"""The one way in which long work reports its progress, and is cancelled."""

from collections.abc import Callable

BATCH_SECONDS = 0.05  # How long work goes on between two looks at its progress.


class Cancelled(Exception):
    """Raised by work that was cancelled through its `Progress` before it had a result.

    Examples
    --------
    >>> progress = workbench.Progress()
    >>> progress.cancel()
    >>> try:
    ...     workbench.simulate("fan-effect", workers=0, progress=progress)
    ... except workbench.Cancelled:
    ...     print("There is no result.")
    There is no result.
    """


class Progress:
    """How far some long work has got, and the means to cancel it.

    Work that is of use in part (training, a sweep, the suite) returns that part when it is
    cancelled. Any other raises `Cancelled`.

    Parameters
    ----------
    callback
        Called with this object many times a second, in the thread that does the work.

    Attributes
    ----------
    done, total : int
        How much of the work is done, of how much. `total` is 0 while it is unknown.
    unit : str
        What they count, such as "episodes".
    message : str
        What the work is waiting for, if anything.

    Examples
    --------
    >>> import workbench
    >>> def stop_early(progress):
    ...     if progress.done >= 100:
    ...         progress.cancel()
    >>> progress = workbench.Progress(stop_early)
    >>> run = workbench.train("lexical-decision", agent="q", progress=progress)
    >>> run.summary.status
    'stopped'
    """

    def __init__(self, callback: Callable[["Progress"], object] | None = None) -> None:
        self.done = self.total = 0
        self.unit = self.message = ""
        self.cancel_level = 0  # 1 once cancelled, and 2 once hurried.
        self._callback = callback

    def __repr__(self) -> str:
        return f"<Progress: {self.done:,} of {self.total:,} {self.unit}>"

    @property
    def cancelled(self) -> bool:
        return self.cancel_level > 0

    @property
    def hurried(self) -> bool:
        return self.cancel_level > 1

    def cancel(self, hurry: bool = False) -> None:
        """Ask the work to stop, from any thread. With `hurry`, it only stores what it has."""
        self.cancel_level = max(self.cancel_level, 1 + hurry)

    def start(self, total: int, unit: str, done: int = 0) -> None:
        """Say how much work there is."""
        self.done, self.total, self.unit = done, total, unit

    def check(self) -> None:
        """Raise `Cancelled` if the work is to stop. Work calls it every few milliseconds."""
        self.notify()
        if self.cancelled:
            raise Cancelled

    def update(self, done: int) -> None:
        """Say how much is done, and `check`."""
        self.done = done
        self.check()

    def notify(self) -> None:
        """Call the callback, but go on even if the work has been cancelled."""
        if self._callback:
            self._callback(self)

    def subtask(self, counted: bool = False) -> "Progress":
        """Return the progress of a part of the work. If `counted`, its count adds to this one's."""
        return self._child(self.done if counted else None, 0)

    def wrapping_up(self) -> "Progress":
        """Return the progress of a last step. After a cancel, only `hurry` stops it."""
        return self._child(None, int(self.cancelled))

    def _child(self, offset: int | None, ignored_level: int) -> "Progress":
        def pass_on(child: Progress) -> None:
            if offset is not None:
                self.done = offset + child.done
            self.message = child.message
            self.notify()
            child.cancel_level = self.cancel_level - ignored_level

        return Progress(pass_on)
