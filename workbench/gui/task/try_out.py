"""Try It: one participant does the task, and each screen and response is kept to be watched."""

from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, QTimer, Slot
from PySide6.QtWidgets import QSlider, QTableView

from workbench.errors import SimulationError
from workbench.gui.jobs.job import Job
from workbench.gui.shared import theme
from workbench.gui.shared.table_views import TableModel, set_up_for_reading
from workbench.gui.shared.widgets import Label, Panel, column, container, icon_button, row
from workbench.gui.training.screen import ScreenView, extent_of
from workbench.jobs import Progress
from workbench.learning.snapshot import Snapshot, take_snapshot
from workbench.project import Project
from workbench.project.plain_run import PlainRun, score_of
from workbench.tasks.measuring import missed_responses
from workbench.tasks.people import Row
from workbench.tasks.script.task import ScriptTask

if TYPE_CHECKING:
    from workbench.engine.vision.items import Drawing
    from workbench.exchange.scripts.sample import ScriptSample

MOST_MOMENTS = 2000
_BATCH_S = 0.002
_SHORTEST_MS, _LONGEST_MS = 40, 1000  # For which a moment stays up in playing.
_LEAST_EXTENT = 180, 100


@dataclass(frozen=True)
class TryOut:
    """What one participant saw and did. A script's rows come from its `sample`."""

    project: Project
    moments: list[Snapshot]
    seconds: float
    error: str = ""
    score: str = ""
    rows: tuple[Row, ...] = ()
    sample: "ScriptSample | None" = None

    @property
    def first_miss(self) -> str:
        """A sentence on the first trial that lacks its response, if there is one."""
        for each in compress(self.rows, missed_responses(self.rows)):
            shown = f" (“{stimulus!s:.40}”)" if (stimulus := each.get("stimulus")) else ""
            return f"The first with no response was trial {each['trial']}{shown}."
        return ""


def try_out(project: Project, progress: Progress) -> TryOut:
    """Run the first participant. An error ends the run, and what led to it is kept."""
    from workbench.exchange.scripts.sample import ScriptTrial

    is_script = isinstance(project.task, ScriptTask)
    try:
        run = ScriptTrial(project) if is_script else PlainRun(project, participant=1)
    except SimulationError as error:
        return TryOut(project, [], 0, str(error))
    simulation, presenter = run.simulation, run.presenter
    moments: list[Snapshot] = []
    last: object = None

    def note() -> None:
        nonlocal last
        responses = len(presenter.presses), len(presenter.utterances)
        marks = simulation.vision.focus, simulation.vision.screen.last_click
        if last != (last := (presenter.screen, responses, marks, simulation.motor.cursor.position)):
            moments.append(take_snapshot(simulation, presenter)._replace(buffers=()))

    simulation.between_events = note
    note()
    try:
        while run.advance(_BATCH_S):
            progress.check()
            if len(moments) >= MOST_MOMENTS:
                simulation.between_events = None
        if isinstance(run, ScriptTrial):
            return TryOut(project, moments, simulation.time, sample=run.sample())
    except SimulationError as error:
        return TryOut(project, moments, simulation.time, str(error))
    score = str(score_of(simulation, presenter))
    return TryOut(project, moments, simulation.time, "", score, tuple(presenter.rows()))


def try_out_job(project: Project) -> Job:
    return Job(lambda progress: try_out(project, progress), "Trying the task…")


class ScreenPlayer(Panel):
    """A large picture of the screen: that of the chosen row, or any moment of a try-out."""

    def __init__(self) -> None:
        self.view, self.caption = ScreenView(), Label(colour="muted", wrap=False)
        self.play = icon_button("Play or pause", self._toggle, "play")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("The moment that is shown")
        self._controls = container(row(self.play, self.slider, stretch=1))
        content = container(column(self.view, self.caption, self._controls, margin=4, stretch=0))
        super().__init__("Press Try It to see what the model is shown.", content, "monitor-play")
        self._moments: list[Snapshot] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._next)
        self.slider.valueChanged.connect(self._show_moment)
        self.slider.actionTriggered.connect(self.pause)

    def show_still(self, items: "tuple[Drawing, ...]", extent: QRectF, caption: str) -> None:
        self.pause()
        self._moments = []
        self._controls.hide()
        self.view.extent = _roomy(extent)
        self.view.show_screen(Snapshot(0.0, items, None, (), (), ""))
        self.view.update()
        self.caption.setText(caption)
        self.set_filled(True)

    def play_moments(self, moments: list[Snapshot]) -> None:
        self._moments = moments
        self.view.extent = _roomy(extent_of({item for each in moments for item in each.screen}, 10))
        self.view.update()
        self.slider.setRange(0, len(moments) - 1)
        self.slider.setValue(0)
        self._controls.show()
        self._show_moment(0)
        self.set_filled(bool(moments))
        self._wait()

    @Slot()
    def clear(self) -> None:
        self.pause()
        self._moments = []
        self.set_filled(False)

    @Slot()
    def pause(self) -> None:
        self._timer.stop()
        self.play.setIcon(theme.icon("play", "muted"))

    def hideEvent(self, event: object) -> None:
        self.pause()

    @Slot()
    def _toggle(self) -> None:
        if self._timer.isActive():
            return self.pause()
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._wait()

    def _wait(self) -> None:
        """Keep a moment up for as long as it lasted, but skip long waits."""
        if (at := self.slider.value()) + 1 >= len(self._moments):
            return self.pause()
        lasted_ms = round(1000 * (self._moments[at + 1].seconds - self._moments[at].seconds))
        self._timer.start(min(max(lasted_ms, _SHORTEST_MS), _LONGEST_MS))
        self.play.setIcon(theme.icon("pause", "muted"))

    @Slot()
    def _next(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        self._wait()

    @Slot(int)
    def _show_moment(self, at: int) -> None:
        if at < len(self._moments):
            moment = self._moments[at]
            self.view.show_screen(moment)
            words = {"sound": moment.sounds, "keys": moment.keys, "said": moment.said}
            parts = [f"{title}: {' '.join(each[-6:])}" for title, each in words.items() if each]
            self.caption.setText("    ".join([f"{moment.seconds:.3f} s", *parts]))


def _roomy(extent: QRectF) -> QRectF:
    least = QRectF(0, 0, *_LEAST_EXTENT)
    least.moveCenter(extent.center())
    return extent | least


class RowsView(QTableView):
    """The rows of one participant's trial table."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._model = TableModel(self)
        self.setModel(self._model)
        set_up_for_reading(self, "The trial table of one participant")

    def show_rows(self, rows: list[Row]) -> None:
        self.rows = rows
        filled = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
        names = list(dict.fromkeys(name for row in rows for name in row if name in filled))
        self._model.fill(names, range(len(rows)), lambda at, n: _text(rows[at].get(names[n])))
        self.resizeColumnsToContents()


def _text(cell: object) -> str:
    return "" if cell is None else f"{round(cell, 3):g}" if isinstance(cell, float) else str(cell)
