"""The first play of a run, in batches, which makes its recording."""

from collections.abc import Callable

from workbench.debugger.playback import Playback
from workbench.debugger.recorder import Recorder, detach
from workbench.errors import WorkbenchError

MOST_LINES = 5_000_000


class Taping:
    """An error ends the run and is kept in `error`, since what led to it is worth debugging."""

    def __init__(self, playback: Playback, detail: str | None = None) -> None:
        self.playback = playback
        self.error: WorkbenchError | None = None
        self._recorder = Recorder(playback.simulation, detail)
        self._recorder.attach()
        self.recording = self._recorder.recording

    @property
    def done(self) -> bool:
        return bool(self.recording.reason)

    def advance(self, seconds: float) -> None:
        self._play(lambda: self.playback.advance(seconds))

    def step(self) -> None:
        self._play(self.playback.step)

    def stop(self) -> None:
        detach(self.playback.simulation)
        self.recording.reason = self.playback.stop()

    def _play(self, work: Callable[[], object]) -> None:
        try:
            work()
        except WorkbenchError as error:
            self.error = error
        self._recorder.note()
        if self.error or self.playback.done:
            detach(self.playback.simulation)
            self.recording.reason = str(self.error or self.playback.reason)
        elif max(self.recording.line_count, len(self.recording)) >= MOST_LINES:
            self.stop()
            self.recording.reason += f" A recording holds at most {MOST_LINES:,} lines."
