"""Runs the model, or an agent's episode, and records it for the debugger."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject

from workbench.debugger.debugger import Debugger
from workbench.debugger.playback import Playback
from workbench.debugger.taping import Taping
from workbench.gui.jobs.job import Job, Status
from workbench.jobs import Progress
from workbench.learning.snapshot import Snapshot, take_snapshot

Prepare = Callable[[Progress], Playback]


@dataclass(frozen=True)
class RunFrame:
    snapshot: Snapshot
    lines: int


class RecordingJob(Job):
    """It always works at full speed. The debugger is what goes slowly."""

    def __init__(self, parent: QObject, prepare: Prepare, detail: str | None) -> None:
        super().__init__(parent)
        self.prepare, self._detail = prepare, detail
        self.debugger: Debugger | None = None  # Once something has been recorded.

    def set_pace(self, rate: float, paused: bool) -> None:
        super().set_pace(self.rate, paused)

    def work(self) -> None:
        self._record(self.prepare(Progress(self._retrained)))

    def _retrained(self, episodes: Progress) -> None:
        self.frames.put(Status(f"Training again up to that episode: {episodes.done:,} so far"))
        self.progress.check()

    def _record(self, playback: Playback) -> None:
        taping = Taping(playback, self._detail)

        def publish(_: bool) -> None:
            snapshot = take_snapshot(playback.simulation, playback.presenter)
            self.frames.put(RunFrame(snapshot, taping.recording.line_count))

        self.drive(taping, publish)
        if not taping.done:
            taping.stop()
        if taping.recording:
            self.debugger = Debugger(playback, taping.recording, self._detail)
        self.error = taping.error
