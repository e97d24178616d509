"""Finds the moment at which each trial went wrong, while a run is recorded."""

from bisect import bisect_left

from workbench.debugger.playback import Playback
from workbench.debugger.recording import RULES, FailedTrial, Recording
from workbench.learning.search.hints import responds


class FailureFinder:
    """Adds to a recording's `failures`. Call `note` after each event, before that is recorded."""

    def __init__(self, playback: Playback, recording: Recording) -> None:
        self._simulation, self._presenter = playback.simulation, playback.presenter
        self._recording = recording
        self._right = self._failed = 0
        self._click: object = None  # The latest. The screen forgets it at a reset.
        # As they were when the last trial was judged.
        self._step, self._missed, self._responses = 0, 0, self._responses_so_far()

    def note(self) -> None:
        self._click = self._simulation.vision.screen.last_click or self._click
        verdicts = self._presenter.verdicts_after(self._right, self._failed)
        if not verdicts:
            return
        self._right += verdicts.count(True)
        self._failed += verdicts.count(False)
        step, responses = len(self._recording) - 1, self._responses_so_far()
        missed = self._presenter.missed
        if False in verdicts and step >= 0:
            is_silent = missed > self._missed or responses == self._responses
            self._recording.failures.append(self._failure(step, is_silent))
        self._step, self._missed, self._responses = step, missed, responses

    def _responses_so_far(self) -> object:
        return len(self._presenter.presses), len(self._presenter.utterances), self._click

    def _failure(self, last_step: int, is_silent: bool) -> FailedTrial:
        """Place a wrong response at the rule that made it, and a lacking one at the trial's end."""
        recording = self._recording
        responding = {rule.name for rule in self._simulation.procedural.rules if responds(rule)}
        if not is_silent:
            selections = recording.lanes[RULES].opened
            for at in reversed(range(bisect_left(selections, self._step), len(selections))):
                if recording.rules[at] in responding:
                    return FailedTrial(selections[at], False)
        # A model that has no rule to respond with answers in its buffers.
        return FailedTrial(last_step, is_silent and bool(responding))
