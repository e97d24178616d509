"""The Fit workspace: measures and free parameters, beside the model against people."""

from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.stored import run_of
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.jobs.large_text import LARGE
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.widgets import ActionButton, EmptyState, button, split
from workbench.gui.workspaces.base import Deck, Tab, Workspace
from workbench.project import Project
from workbench.project.results import Result
from workbench.project.schema import TrainingSettings
from workbench.tasks.experiment import Experiment
from workbench.tasks.measuring import measures_with_people

if TYPE_CHECKING:
    from workbench.experiments.individual.results import IndividualFits
    from workbench.gui.experiment.free_box import FreeBox
    from workbench.gui.experiment.measures_box import MeasuresBox
    from workbench.gui.experiment.outcome import OutcomeView

_NO_DATA = "The model's means will be plotted here, beside people's if you give it their data."


def _settings(project: Project) -> SimpleNamespace:
    """Return the experiment's settings, and the seed that it shares with training."""
    settings = project.settings
    return SimpleNamespace(**dict(settings.experiment), seed=settings.training.seed)


def _changed(project: Project, name: str, value: Any) -> Project:
    return project.replaced({("training" if name == "seed" else "experiment", name): value})


class FitWorkspace(Workspace):
    """The Fit workspace."""

    TITLE, ICON, PURPOSE = "Fit", "chart-scatter", "Simulate participants, and fit people's data"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        menu, task = self.main.fitting, self.main.controls.task_choice
        return menu.simulate, menu.fit, menu.fit_each, task, None, menu.recover, menu.compare

    def arrange(self) -> QWidget:
        main = self.main
        main.runs.experiment_opened.connect(self.show_result)
        self._measuring = JobQueue(self)
        self.document.changed.connect(self._measure_people)
        measures = Tab(
            "Measures", lambda: self.measures, settings=["tasks.*.measures", "tasks.*.people*"]
        )
        exclusions = Tab(
            "Exclusions",
            lambda: self.exclusions,
            lambda: bool(self.document.project.model_task.people.data),
            settings=["tasks.*.people*"],
        )
        free = Tab("Free parameters", lambda: self.free, settings=["experiment.free"])
        settings = Tab("Settings", lambda: self.forms, settings=["experiment.*", "training.seed"])
        data = Deck(measures, exclusions)
        choices = split({data: 34, Deck(free): 35, Deck(settings): 31}, down=True)
        return split({choices: 31, Deck(Tab("Outcome", lambda: self.outcome), framed=False): 69})

    @Slot()
    def _measure_people(self) -> None:
        """Fill the cache of people's means in a worker, so that showing them holds nothing up."""
        task = self.document.project.model_task
        if len(task.people.data) >= LARGE and not self.isVisible():
            self._measuring.submit(Job(lambda progress: measures_with_people(task)), key="people")

    @cached_property
    def measures(self) -> "MeasuresBox":
        from workbench.gui.experiment.measures_box import MeasuresBox

        return MeasuresBox(self.document)

    @cached_property
    def exclusions(self) -> FormPage:
        from workbench.gui.tables.people_panel import exclusions_form

        page = FormPage()
        page.fill(exclusions_form(self.document, "", ["fastest", "slowest", "trim_sd"]))
        return page

    @cached_property
    def free(self) -> "FreeBox":
        from workbench.gui.experiment.free_box import FreeBox

        return FreeBox(self.document)

    @cached_property
    def forms(self) -> FormPage:
        declared = Experiment.model_fields | {"seed": TrainingSettings.model_fields["seed"]}
        first = ["participants", "seed"]
        names = [name for name in dict.fromkeys([*first, *declared]) if name != "free"]
        form = SettingsForm("", declared, self.document, _settings, _changed, names, first=first)
        layout = form.layout()
        assert isinstance(layout, QFormLayout)
        layout.insertRow(0, "Rules &chosen by", self.main.fitting.chooser)
        self.form, page = form, FormPage()
        page.fill(form)
        return page

    @cached_property
    def outcome(self) -> "OutcomeView":
        from workbench.gui.experiment.outcome import OutcomeView

        outcome = OutcomeView(self.document, self._ways_to_data)
        self.main.runner.ended.connect(outcome.redraw)
        outcome.said.connect(self.main.say)
        outcome.estimates_changed.connect(self.free.show_estimates)
        outcome.view.person_activated.connect(self.simulate_person)
        outcome.view.trial_activated.connect(self.main.results.debug_trial)
        return outcome

    def _ways_to_data(self) -> QWidget:
        return EmptyState(
            _NO_DATA,
            "chart-scatter",
            button("Import People's Data…", self.measures.import_people, "file-input"),
            button("Type Published Means…", self.measures.edit_measure, "pencil"),
            ActionButton(self.main.workspaces.task.do_it),
        )

    def applies(self) -> bool:
        return self.document.project.task.uses("experiment")

    def shows_change(self, before: Project) -> bool:
        return self.outcome.shows_applied_values(before)

    @Slot(object)
    def show_job(self, job: Job) -> None:
        self.main.workspaces.go_to(self)
        self.outcome.show_work(job.title)

    @Slot(object)
    def show_result(self, result: Result) -> None:
        self.outcome.show_result(result)
        self.main.workspaces.go_to(self)

    @Slot(object)
    def take_result(self, result: Result) -> None:
        """Show the result of a job that has ended, and add it to the list."""
        self.outcome.show_result(result)
        if simulation := self.outcome.simulation:
            self.measures.recorded = simulation.columns
        self.main.runs.add_result(result)

    @Slot(object, str)
    def simulate_person(self, fits: "IndividualFits", name: str) -> None:
        try:
            run = run_of(fits, {each.path.parent for each in self.main.runs.listed})
            self.main.fitting.simulate_instead(fits.project_of(name), run, self.take_result)
        except WorkbenchError as error:
            self.main.report(error)
