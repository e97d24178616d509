"""The Task workspace: the chosen task's tables or program, beside its screen and its settings."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal, Slot
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.engine.simulation import LONGEST_RUN_S
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.widgets import Card, Headline, Panel, column, icon_button, split
from workbench.gui.task.bar import TaskBar
from workbench.gui.task.tabs import TaskTabs
from workbench.gui.task.trial_order import TrialOrder
from workbench.gui.task.try_out import RowsView, ScreenPlayer, TryOut, try_out_job
from workbench.project import Project
from workbench.tasks.kinds import KINDS, TASK_FIELDS

_GROUPS = {
    "Order": ("repeat", "shuffle", "shuffle_blocks", "draw", "replace", "in_order", "reset_model"),
    "Feedback and reward": (
        "feedback_right", "feedback_wrong", "feedback_time", "reward_right", "reward_wrong",
    ),
    "Place": ("moving_window", "centre_x", "centre_y"),
}  # fmt: skip
_FIRST = "advance timeout gap repeat shuffle draw feedback_right feedback_wrong".split()
_NARROW = 820  # Pixels. On a narrow page, what is at the side joins the tabs.
_DEBUG_HINT = "Double-click a trial under One participant to see what the model did."


class TaskPage(QWidget):
    """Edits the chosen task, and shows what one participant does in it."""

    trial_activated = Signal(object, object, int, object)  # As `debug_participant` takes them.

    def __init__(self, document: Document, runner: Runner) -> None:
        super().__init__()
        self._document, self._runner = document, runner
        self._tried: Project | None = None
        self.bar, self.content = TaskBar(document), TaskTabs(document)
        self.copy, self.rename, self.delete = self.bar.copy, self.bar.rename, self.bar.delete
        self.tables = self.content.tables
        elsewhere = {"episodes", "call", *(kind.TEXT for kind in KINDS)}.union(*_GROUPS.values())
        names = [name for name in TASK_FIELDS if name not in elsewhere]
        offered = set().union(*(kind.form_fields() for kind in KINDS))
        self.form = self._form("Task settings", [n for n in names if n in offered])
        self.forms = [self.form, *(self._form(t, list(group)) for t, group in _GROUPS.items())]
        self.settings, self.order = FormPage(), TrialOrder(document)
        self.settings.fill(*self.forms)
        self.screen_player, self.rows = ScreenPlayer(), RowsView()
        self._rows_panel = Panel(
            "Press Try It to see one participant's trials.", self.rows, "table"
        )
        self.rows.activated.connect(self._activate_trial)
        self.verdict = Headline(icon_button("Dismiss", self._dismiss, "x"))
        self._side_tabs, self._screen_tabs = QTabWidget(), QTabWidget()
        left, above, below = column(self.bar), column(), column()
        self._side = split({Card("", above): 48, Card("", below): 52}, True)
        body = split({Card("", left): 600, self._side: 400})
        self.setLayout(column(self.verdict, body, stretch=1, spacing=theme.GAP))
        # These come last, as Qt styles a widget's children again for each new ancestor.
        left.addWidget(self.content, 1)
        above.addWidget(self._screen_tabs)
        below.addWidget(self._side_tabs)
        self.bar.added.connect(self._go_to_content)
        self.content.tabs.currentChanged.connect(self._arrange)
        self.content.preview.enlarged.connect(self.screen_player.show_still)
        self.content.result.call_changed.connect(self.try_it)
        self.order.row_chosen.connect(self.content.go_to_trial)
        self.content.task_changed.connect(self._forget)
        document.changed.connect(self._show)
        self._forget()
        self._show()

    def _form(self, title: str, names: list[str]) -> SettingsForm:
        return SettingsForm(
            title,
            TASK_FIELDS,
            self._document,
            lambda project: project.task,
            lambda project, name, value: project.with_task({name: value}),
            names,
            first=_FIRST,
        )

    def advise(self, advice: str) -> None:
        """Say how to change a template's trials: now, and whenever the model misses one."""
        self._advice = advice
        self.verdict.say("Change the trials to your own, and press Try It.", advice)
        self.verdict.show()

    @Slot()
    def try_it(self, notes: Sequence[str] = ()) -> None:
        """Let one participant do the task, and show how that went, with any `notes`."""
        if project := self._runner.runnable(with_agent=False):
            self._runner.submit(try_out_job(project), partial(self._show_try_out, notes))

    def _show_try_out(self, notes: Sequence[str], tried: TryOut) -> None:
        now = self._document.project
        if (now.name, now.task_name) != (tried.project.name, tried.project.task_name):
            return
        self.screen_player.play_moments(tried.moments)
        if tried.sample and getattr(now.task, "call", None) == tried.project.value_of("call"):
            self.content.result.show_sample(tried.sample)
        self.rows.show_rows(list(tried.rows))
        self._rows_of = tried.project
        self._rows_panel.set_filled(bool(tried.rows))
        if tried.error:
            self.verdict.say("The participant could not finish.", tried.error, "bad")
        else:
            took = f"One participant took {tried.seconds:,.1f} s of model time."
            miss, hint = tried.first_miss, _DEBUG_HINT * bool(tried.rows)
            detail = " ".join(filter(None, [took * bool(tried.score), miss, hint, *notes]))
            detail = f"{detail}\n{self._advice * bool(miss)}".strip()
            self.verdict.say(tried.score or took, detail, "warning" if miss else "plain")
        self.verdict.show()
        self._tried = self._document.project
        if tried.rows and self._side.isVisible():
            self._side_tabs.setCurrentWidget(self._rows_panel)

    @Slot(QModelIndex)
    def _activate_trial(self, index: QModelIndex) -> None:
        onset = self.rows.rows[index.row()].get("onset")  # A Python task may record anything.
        is_time = isinstance(onset, float) and 0 <= onset <= LONGEST_RUN_S
        self.trial_activated.emit(self._rows_of, None, 1, onset if is_time else None)

    @Slot()
    def _dismiss(self) -> None:
        self.verdict.hide()

    @Slot()
    def _forget(self) -> None:
        self._advice, self._tried = "", None
        self.verdict.hide()
        self.screen_player.clear()
        self._rows_panel.clear()
        if self._side_tabs.currentWidget() is self._rows_panel:
            self._side_tabs.setCurrentWidget(self.settings)

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 200)

    def showEvent(self, event: object) -> None:
        self._arrange()

    def resizeEvent(self, event: object) -> None:
        if self.isVisible():
            self._arrange()

    @Slot()
    def _arrange(self) -> None:
        content, task, is_narrow = self.content, self._document.project.task, self.width() < _NARROW
        fields, has_model = task.form_fields(), task.uses("model")
        for title, part, tabs, applies in (
            ("Screen", self.screen_player, self._screen_tabs, has_model),
            ("Settings", self.settings, self._side_tabs, True),
            ("Order", self.order, self._side_tabs, "trials" in fields),
            (
                "One participant",
                self._rows_panel,
                self._side_tabs,
                has_model and "call" not in fields,
            ),
        ):
            home = content.tabs if is_narrow else tabs
            if home.indexOf(part) < 0:
                home.addTab(part, title)
            home.setTabVisible(home.indexOf(part), applies)
        if card := self._side.widget(0):
            card.setVisible(has_model)
        self._side.setVisible(not is_narrow and content.tabs.currentWidget() not in content.wide)
        upright = Qt.Orientation.Vertical if is_narrow else Qt.Orientation.Horizontal
        content.lexicons.splitter.setOrientation(upright)

    @Slot()
    def _go_to_content(self) -> None:
        shown = self.content.tabs.currentWidget()
        getattr(shown, "view", getattr(shown, "source", shown)).setFocus()

    @Slot()
    def _show(self) -> None:
        project, tried = self._document.project, self._tried
        if tried and "call" not in project.task.form_fields() and project != tried:
            self.verdict.hide()  # It is no longer true.
        wanted = project.task.form_fields()
        for form in self.forms:
            form.show_only(wanted)
            form.setVisible(not wanted.isdisjoint(form.fields))
        if self.isVisible():
            self._arrange()
