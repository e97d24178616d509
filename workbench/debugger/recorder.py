"""Plays a run for the first time, and records what happens between its events."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from workbench.debugger.failures import FailureFinder
from workbench.debugger.playback import Playback
from workbench.debugger.recording import RULES, BufferContent, Recording, TaskEvent
from workbench.debugger.why_not import has_stalled
from workbench.engine import Simulation, TraceLine
from workbench.engine.audio.module import Audio
from workbench.engine.chunks import EMPTY
from workbench.errors import WorkbenchError
from workbench.language.values import spell
from workbench.project.plain_run import score_of
from workbench.tasks.script.task import ScriptTask

MOST_LINES = 5_000_000
_MOST_ITEMS = 12  # Of a screen, in its label.
_STATE = attrgetter("chunk", "failed", "busy")
_NO_LANE = ("", "------")


class Recorder:
    """Watches a simulation between its events, and writes a `Recording`."""

    def __init__(self, simulation: Simulation, detail: str | None) -> None:
        self.recording = Recording()
        self._simulation, self._detail = simulation, detail
        self._buffers = list(simulation.buffers.values())
        self._lines: list[TraceLine] = []
        self._states: list[Any] = [(EMPTY, False, False)] * len(self._buffers)
        self._selected: object = None
        self._retrievals = simulation.declarative.started

    def attach(self, between_events: Any = None) -> None:
        """Start watching. Any `between_events` that is given must call `note`."""
        self._simulation.watch(self._lines.append, self._detail)
        self._simulation.between_events = between_events or self.note

    def note(self) -> bool:
        """Add a step if anything has happened since the last, and say whether it has."""
        simulation, recording, lines = self._simulation, self.recording, self._lines
        states, selected = list(map(_STATE, self._buffers)), simulation.procedural.selected
        changed, started = states != self._states, simulation.declarative.started
        if not (lines or changed or selected is not self._selected or started != self._retrievals):
            return False
        step, lanes = len(recording.times_ms), recording.lanes
        if changed:
            self._note_buffers(step, states)
        if selected is not self._selected:
            if self._selected:
                lanes[RULES].closed.append(step)
            if selected:
                recording.rules.append(selected[0].name)
                lanes[RULES].opened.append(step)
            self._selected = selected
        if started != self._retrievals:
            self._retrievals = started
            recording.retrievals.append(step)
        previous = ""
        for _, module, text in lines:
            recording.modules.append(module)
            recording.texts.append(text)
            if module != previous and module not in _NO_LANE:
                lanes[previous := module].events.append(step)
        lines.clear()
        recording.ends.append(len(recording.texts))
        recording.times_ms.append(simulation.clock.now)
        return True

    def _note_buffers(self, step: int, states: list[Any]) -> None:
        recording, modules = self.recording, self._simulation.core.modules
        for buffer, old, new in zip(self._buffers, self._states, states, strict=True):
            if old == new:
                continue
            chunk, failed, busy = new
            if chunk != old[0] or failed != old[1]:
                changes = recording.changes[buffer.name]
                changes.held.append(BufferContent(None if chunk is EMPTY else chunk, failed))
                changes.steps.append(step)
            if busy != old[2]:
                lane = recording.lanes[modules[buffer.name].name]
                (lane.opened if busy else lane.closed).append(step)
        self._states = states


class TaskWatcher:
    """Adds what is shown or played, and what the model answers, to a recording."""

    def __init__(self, playback: Playback, recording: Recording) -> None:
        self._simulation = simulation = playback.simulation
        self._presenter, self._recording = playback.presenter, recording
        self._vision, self._audicon = simulation.vision, simulation.module(Audio).audicon
        self._stimuli: tuple[object, object] = None, None
        self._responses: tuple[int, int, object] = 0, 0, None
        self._judged, self._heard = (0, 0), (0, "")

    def note(self) -> None:
        presenter, vision, sounds = self._presenter, self._vision, self._audicon.sounds
        entries, sound = vision.visicon.entries, sounds[0] if sounds else None
        if entries is not self._stimuli[0] or sound is not self._stimuli[1]:
            self._note_stimulus(sound if sound is not self._stimuli[1] else None)
            self._stimuli = entries, sound
        responses = len(presenter.presses), len(presenter.utterances), vision.screen.last_click
        judged = presenter.correct, presenter.wrong
        if responses != self._responses:
            is_right = None if judged == self._judged else judged[1] == self._judged[1]
            keys, words, click = self._responses
            texts = [text for _, text in (*presenter.presses[keys:], *presenter.utterances[words:])]
            for text in texts + ["click"] * (responses[2] not in (None, click)):
                self._recording.responses.append(self._now(text, is_right))
        self._responses, self._judged = responses, judged

    def _note_stimulus(self, sound: Any) -> None:
        stimuli, now = self._recording.stimuli, self._simulation.clock.now
        if sound and sound.location not in ("SELF", "INTERNAL"):
            self._heard = now, f"(sound {spell(sound.content)})"
        elif self._vision.visicon.entries is self._stimuli[0]:
            return  # The model has heard itself, or a sound has faded.
        if stimuli and stimuli[-1].time_ms == now:
            stimuli.pop()
        drawings = self._vision.screen.drawings()[:_MOST_ITEMS]
        words = [drawing.text or drawing.shape for drawing in drawings]
        words += [self._heard[1]] * (self._heard[0] == now)
        stimuli.append(self._now(" ".join(" ".join(words).split())))

    def _now(self, text: str, is_right: bool | None = None) -> TaskEvent:
        return TaskEvent(self._simulation.clock.now, text, is_right)


def detach(simulation: Simulation) -> None:
    simulation.watch(None)
    simulation.between_events = None


class RecordingSession:
    """Plays and records a run, in batches.

    An error ends the run and is kept in `error`, since what led to it is worth debugging.
    """

    def __init__(self, playback: Playback, detail: str | None = None) -> None:
        self.playback = playback
        self.error: WorkbenchError | None = None
        self._recorder = Recorder(playback.simulation, detail)
        self.recording = self._recorder.recording
        self._watcher = TaskWatcher(playback, self.recording)
        self._failures = FailureFinder(playback, self.recording)
        self._clock = playback.simulation.clock
        self._recorder.attach(self._note)

    def _note(self) -> None:
        self._failures.note()
        self._recorder.note()
        queue = self._clock.queue
        if not queue or queue[0][0] != self._clock.now:  # Once an instant is enough, and quicker.
            self._watcher.note()

    @property
    def done(self) -> bool:
        return bool(self.recording.reason)

    def advance(self, seconds: float) -> None:
        self._play(lambda: self.playback.advance(seconds))

    def step(self) -> None:
        self._play(self.playback.step)

    def stop(self) -> None:
        self._end()
        self.recording.reason = self.playback.stop()

    def _end(self) -> None:
        detach(self.playback.simulation)
        self._watcher.note()
        playback, recording = self.playback, self.recording
        recording.score = score_of(playback.simulation, playback.presenter)
        recording.is_broken = self.error is not None
        recording.stalled = self._ends_unanswered() or has_stalled(
            playback.project,
            playback.simulation,
            playback.reason,
            recording.last_firing_ms,
            recording.score,
        )

    def _ends_unanswered(self) -> bool:
        """Whether a script ended as its last trial got no response, and no rule could give one."""
        simulation, recording = self.playback.simulation, self.recording
        return (
            isinstance(self.playback.presenter.task, ScriptTask)
            and recording.failures[-1:] == [(len(recording) - 2, True)]
            and simulation.clock.is_idle()
            and not self.error
        )

    def _play(self, work: Callable[[], object]) -> None:
        try:
            work()
        except WorkbenchError as error:
            self.error = error
        self._note()
        if self.error or self.playback.done:
            self._end()
            self.recording.reason = str(self.error or self.playback.reason)
        elif max(self.recording.line_count, len(self.recording)) >= MOST_LINES:
            self.stop()
            self.recording.reason += f" A recording holds at most {MOST_LINES:,} lines."
