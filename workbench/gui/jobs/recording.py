"""Runs the model, or an agent's episode, and records it for the debugger."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.debugger.debugger import Debugger
from workbench.debugger.playback import Playback
from workbench.debugger.recorder import RecordingSession
from workbench.gui.jobs.job import SteppedJob
from workbench.jobs import Progress
from workbench.learning.snapshot import Snapshot, take_snapshot

Prepare = Callable[[Progress], Playback]


@dataclass(frozen=True)
class RunFrame:
    snapshot: Snapshot
    lines: int


class RecordingJob(SteppedJob):
    """Records a run at full speed, whatever the speed slider says."""

    def __init__(self, prepare: Prepare, detail: str | None) -> None:
        super().__init__(title="Running the model…")
        self._prepare, self._detail = prepare, detail
        self.debugger: Debugger | None = None  # Once something has been recorded.

    def set_pace(self, rate: float, paused: bool) -> None:
        super().set_pace(self.rate, paused)

    def work(self) -> None:
        playback = self._prepare(self.progress)
        session = RecordingSession(playback, self._detail)

        def publish(_: bool) -> None:
            snapshot = take_snapshot(playback.simulation, playback.presenter)
            self.frames.put(RunFrame(snapshot, session.recording.line_count))

        self.drive(session, publish)
        if not session.done:
            session.stop()
        if session.recording:
            self.debugger = Debugger(playback, session.recording, self._detail)
        self.error = session.error
