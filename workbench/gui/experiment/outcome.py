"""The right of the Fit workspace: people's data, and the latest result of each kind."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.caveats import beyond_timeout, unmatched_conditions
from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.individual.sequences import person_of
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit, Results
from workbench.experiments.wording import headline
from workbench.gui.results.result_view import ResultView, result_title
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import button, column, primary_button
from workbench.project import Project
from workbench.project.results import Result
from workbench.reports.contents import contents, result_heading
from workbench.reports.experiment_contents import people_contents
from workbench.reports.parts import Contents
from workbench.tasks.measuring import kept_people, measures_with_people, people_remarks

_KINDS = Results, Fit, IndividualFits, Recovery, ModelComparison  # In the order of their tabs.
_OTHER_SAMPLE = "The chosen task, the seed or the number of participants has changed since."
_UNAPPLIED = "These are fresh participants with the fitted values, which are not yet applied."
_ONE_PERSON = "Double-click a person in the People tab to simulate them with their own values."
_NO_DATA = "That needs no data. To fit the model, give it people's data first."
_BUSY = "You can go on working meanwhile. Stop cancels it, and changes nothing."


class OutcomeView(QWidget):
    """Shows a result against the project as it now is. Its report gathers all that still hold."""

    said = Signal(str)
    estimates_changed = Signal(object)  # Of the group fit, if it still holds.

    def __init__(self, document: Document, empty: Callable[[], QWidget]) -> None:
        super().__init__()
        self._document = document
        self._latest: list[Result] = []  # One of a kind, in the order of the tabs.
        self._drawn: object = None
        self._data = document.project.model_task.people.data
        self._work = ""  # The title of the job that is under way.
        self.apply = primary_button("A&pply Values", self._apply, "check")
        self.debug_stall = button("Debug the Stall", self._debug_stall, "bug")
        self.view = ResultView(self.apply, self.debug_stall, empty=empty)
        self.kinds = QTabBar(expanding=False, autoHide=True)
        self.kinds.setAccessibleName("The latest results")
        self.kinds.hide()
        self.setLayout(column(self.kinds, self.view, stretch=1, spacing=theme.GAP))
        self.kinds.currentChanged.connect(self._refresh)
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)

    @property
    def result(self) -> Result | None:
        return self._latest[self.kinds.currentIndex()] if self._latest else None

    @property
    def found(self) -> Fit | None:
        return next((each for each in self._latest if isinstance(each, Fit)), None)

    @property
    def simulation(self) -> Results | None:
        """The simulated participants that are in sight."""
        shown = self.result.results if isinstance(self.result, Fit) else self.result
        return shown if isinstance(shown, Results) else None

    def show_result(self, result: Result) -> None:
        self._list([*(each for each in self._latest if type(each) is not type(result)), result])

    def shows_applied_values(self, before: Project) -> bool:
        """Return whether the project differs from an earlier one by the fitted values alone."""
        now, found = self._document.project, self.found
        if found is None or found.changes(now) or found.changes(before):
            return False
        return found.put_into(before) == now or found.put_into(now) == before

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def show_work(self, title: str) -> None:
        """Say what is under way, until `redraw` is called."""
        self._work = title
        self._refresh()

    @Slot()
    def redraw(self) -> None:
        self._drawn, self._work = None, ""
        self._refresh()

    @Slot()
    def _forget(self) -> None:
        self._list([])

    @Slot()
    def _follow(self) -> None:
        """Let newly imported trials be seen: they displace a simulation that was made without."""
        before, self._data = self._data, self._document.project.model_task.people.data
        if self._data and self._data != before and not self._work:
            return self._list([each for each in self._latest if not isinstance(each, Results)])
        self._refresh()

    def _list(self, results: list[Result]) -> None:
        """Give each result a tab, and show the last."""
        self._latest = [each for kind in _KINDS for each in results if isinstance(each, kind)]
        self.kinds.blockSignals(True)
        while self.kinds.count():
            self.kinds.removeTab(0)
        for each in self._latest:
            at = self.kinds.addTab(result_heading(each).replace("&", "&&"))
            if each is results[-1]:
                self.kinds.setCurrentIndex(at)
        self.kinds.blockSignals(False)
        self.redraw()

    @Slot()
    def _refresh(self) -> None:
        self._draw()
        if self._work:
            self.view.headline.say(self._work, _BUSY, "busy")
            self.view.warnings.hide()

    def _draw(self) -> None:
        project, result = self._document.project, self.result
        # Typing in the model must not redraw plots.
        if not self.isVisible() or self._drawn == (project, id(result)):
            return
        self._drawn = project, id(result)
        holding = [each for each in self._latest if not each.changes(project)]
        found = next((each for each in holding if each is self.found), None)
        is_unapplied = (
            isinstance(found, Fit) and found is result and found.put_into(project) != project
        )
        self.estimates_changed.emit(found.estimates if isinstance(found, Fit) else ())
        self.apply.setVisible(is_unapplied)
        self.debug_stall.setVisible(bool(self.simulation and self.simulation.stalls))
        if result is None:
            return self._show_people(project)
        checked, holds = result.checked_against(project), any(e is result for e in holding)
        about = headline(self.simulation) if self.simulation else result_title(result)
        note = _UNAPPLIED if is_unapplied else _note(result, project) if holds else ""
        person = person_of(result.project)  # One person's simulation has a report of its own.
        reported = [each for each in holding if person_of(each.project) == person]
        self.view.show_contents(contents(checked), note or about, reported if holds else [checked])

    def _show_people(self, project: Project) -> None:
        task = project.model_task
        if reason := project.task.why_not_simulate():
            return self.view.show_contents(Contents(reason))
        measures = [each for each in measures_with_people(task) if each.human]
        found = unmatched_conditions(task), beyond_timeout(task, measures), *people_remarks(task)
        shown = replace(people_contents(task), warnings=list(filter(None, found)))
        about = kept_people(task.people).summary if task.people.data else ""
        if not measures:
            answer = "Press Simulate to let simulated participants do the task."
            if task.people.data and not kept_people(task.people).rows:
                answer = "The exclusions leave none of people's trials. Loosen them."
                shown = replace(shown, gravity="warning")
            return self.view.show_contents(replace(shown, answer=answer), about or _NO_DATA)
        answer = "Press Simulate to compare the model with people, or fit it to them."
        if sources := dict.fromkeys(m.source for m in task.measures if m.human and m.source):
            about = f"Source: {'; '.join(sources):.300}. {about}"
        self.view.show_contents(replace(shown, answer=answer), f"These are people's means. {about}")

    @Slot()
    def _debug_stall(self) -> None:
        assert self.simulation
        stall = self.simulation.stalls[0]
        self.view.trial_activated.emit(self.simulation, stall.participant, stall.seconds)

    @Slot()
    def _apply(self) -> None:
        assert self.found
        try:
            self._document.commit_edits()
            self._document.set_project(self.found.apply_to(self._document.project))
        except WorkbenchError as error:
            return dialogs.show_error(self, f"The values could not be applied. {error}")
        self.said.emit("The fitted values are now in the project. Undo takes them back.")


def _note(result: Result, project: Project) -> str:
    if isinstance(result, IndividualFits):
        return _ONE_PERSON
    if not isinstance(result, Results | Fit):
        return ""
    if person := person_of(result.project):
        return f"Participant {person}'s values and trials, against their own data."
    header, settings = result.header, project.settings
    now = project.task_name, settings.training.seed, settings.experiment.participants
    return "" if now == (header.task, header.seed, header.participants) else _OTHER_SAMPLE
