"""Where a user says what a script's result means, beside that result and the table it gives."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QPlainTextEdit, QSpinBox, QWidget

from workbench.errors import SettingError, WorkbenchError
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, Panel, column, container, row, scrolling, split
from workbench.gui.task.try_out import RowsView
from workbench.names import counted
from workbench.tasks.script.paths import RETURNED, parse_path
from workbench.tasks.script.source import possible_calls
from workbench.tasks.script.task import COLUMN_SETTINGS, ScriptTask

if TYPE_CHECKING:
    from workbench.exchange.scripts.sample import ScriptSample

_QUESTIONS = {
    "call": "One participant is",
    "rows": "The rows are",
    "condition": "The condition is",
    "rt": "The time is",
    "correct": "Correct is",
    "response": "The response is",
    "answer": "The right one is",
    "stimulus": "The stimulus is",
}
_WORDS = {
    "rt_unit": {"seconds": "in seconds", "milliseconds": "in milliseconds"},
    "correct_is": {"share": "as a share of", "count": "as a count of"},
}


class ScriptResultPanel(QWidget):
    """The Result tab. Each list shows a place by its values, so users need not read its path."""

    call_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.sample: ScriptSample | None = None
        self._shown: object = None
        self._sampled: tuple[str, str] | None = None  # The task's name and call.
        self._is_new_call = False  # Whether the call was changed here since the last sample.
        self.choices = {name: self._box(name) for name in (*_QUESTIONS, *_WORDS)}
        self.call = self.choices["call"]
        self.call.setEditable(True)
        self.call.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        if line := self.call.lineEdit():
            line.setPlaceholderText("the whole script")
            line.editingFinished.connect(self._take_call)
        self.trials_per_row = QSpinBox(minimum=1, maximum=1_000_000)
        self.trials_per_row.setKeyboardTracking(False)
        self.trials_per_row.setAccessibleName("Trials in a row")
        self.trials_per_row.valueChanged.connect(self._take_trials)
        self.value = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.value.setFont(theme.code_font())
        self.value.setAccessibleName("What the script gave")
        self.value_title = Label(role="heading", wrap=False)
        self.table, self.complaint = RowsView(), Label(colour="red")
        value = container(column(self.value_title, self.value))
        table = container(column(Label("The trial table", role="heading", wrap=False), self.table))
        self._outcome = Panel(
            "Press Try It to run one participant, and see what the script gives.",
            split({value: 1, table: 1}),
            "table",
        )
        parts = self._form(), self.complaint, self._outcome
        layout = column(*parts, margin=theme.GAP, stretch=2, spacing=theme.GAP)
        self.setLayout(column(scrolling(container(layout))))
        document.opened.connect(self._forget)
        document.changed.connect(self._show)
        document.commit_requested.connect(self._commit)
        self._show()

    def _box(self, name: str) -> QComboBox:
        box, declared = QComboBox(), ScriptTask.model_fields[name]
        box.setObjectName(name)
        box.setAccessibleName(declared.title or name)
        box.setToolTip(theme.tooltip(declared.description or ""))
        for value, words in _WORDS.get(name, {}).items():
            box.addItem(words, value)
        if name not in _WORDS:
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            box.setMinimumContentsLength(12)
        box.activated.connect(self._take_call if name == "call" else self._take_choice)
        return box

    def _form(self) -> QFormLayout:
        form, boxes = QFormLayout(verticalSpacing=theme.TIGHT), self.choices
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        after: dict[str, list[QWidget]] = {
            "rt": [boxes["rt_unit"]],
            "correct": [boxes["correct_is"], self.trials_per_row],
        }
        for name, question in _QUESTIONS.items():
            label = QLabel(question, alignment=Qt.AlignmentFlag.AlignVCenter)
            label.setBuddy(boxes[name])
            form.addRow(label, row(boxes[name], *after.get(name, ()), stretch=0))
        return form

    @property
    def _task(self) -> ScriptTask | None:
        return task if isinstance(task := self._document.project.task, ScriptTask) else None

    def show_sample(self, sample: "ScriptSample") -> None:
        """Show what the present call gave. Settings that no longer fit it are guessed afresh."""
        if not (task := self._task):
            return
        self.sample, self._sampled = sample, (self._document.project.task_name, task.call)
        rows = self._rows(task)
        fits = any(row.get(name) is not None for row in rows for name in ("rt", "correct", "key"))
        if self._is_new_call and not fits:
            self._guess(sample)
        self._is_new_call = False
        self._show()

    def _guess(self, sample: "ScriptSample", rows: str = "") -> None:
        self._change(sample.guess(rows) | {"rows_due": None})  # One count may be a matter of luck.

    def _rows(self, task: ScriptTask) -> list[dict[str, Any]]:
        try:
            self.complaint.say("")
            return self.sample.table(task) if self.sample else []
        except WorkbenchError as error:
            self.complaint.say(str(error))
            return []

    @Slot()
    def _forget(self) -> None:
        self.sample, self._shown, self._is_new_call = None, None, False

    @Slot()
    def _show(self) -> None:
        if not (task := self._task):
            return
        if self._sampled != (self._document.project.task_name, task.call):
            self.sample = None
        if self._shown == (shown := (task, id(self.sample))):
            return
        self._shown, sample = shown, self.sample
        self.call.clear()
        self.call.addItems(possible_calls(task.script))
        self.call.setEditText(task.call)
        self._show_choices(task)
        self.trials_per_row.blockSignals(True)
        self.trials_per_row.setValue(task.trials_per_row)
        self.trials_per_row.setSuffix(" trial" + "s" * (task.trials_per_row > 1))
        self.trials_per_row.blockSignals(False)
        self.choices["rt_unit"].setEnabled(bool(task.rt))
        for each in self.choices["correct_is"], self.trials_per_row:
            each.setEnabled(bool(task.correct))
        self.table.show_rows(self._rows(task))
        if sample:
            name = parse_path(task.rows).steps[0]
            is_returned = sample.data.get(name) == sample.data.get(RETURNED)
            title = "What the call returned" if is_returned else f"The script's variable {name}"
            self.value_title.setText(title)
            self.value.setPlainText(sample.text(name))
        self._outcome.set_filled(sample is not None)

    def _show_choices(self, task: ScriptTask) -> None:
        from workbench.exchange.scripts.sample import examples_of

        rows, columns = {}, {"": "not given"}
        if sample := self.sample:
            rows = {path: f"{counted(n, 'row')}: {path}" for path, n in sample.row_choices.items()}
            for path, values in sample.column_choices(task.rows).items():
                place = "the row's number or name" if path.startswith("#") else path
                columns[path] = f"{examples_of(values)}    ({place})"
        for name in "rows", *COLUMN_SETTINGS:
            box, value = self.choices[name], getattr(task, name)
            offered = rows if name == "rows" else columns
            box.clear()
            for path, text in (offered | {value: offered.get(value, value)}).items():
                box.addItem(text, path)
            box.setEnabled(sample is not None)
        for name in "rows", *COLUMN_SETTINGS, *_WORDS:
            self.choices[name].setCurrentIndex(self.choices[name].findData(getattr(task, name)))

    def _change(self, changes: dict[str, Any]) -> bool:
        try:
            project = self._document.project.with_task(changes)
        except SettingError as error:
            self.complaint.say(error.problem)
            return False
        self._document.set_project(project)
        return True

    @Slot()
    def _take_choice(self) -> None:
        box, task = self.sender(), self._task
        assert isinstance(box, QComboBox)
        name, value = box.objectName(), box.currentData()
        if name != "rows":
            self._change({name: value})
        elif task and self.sample and value != task.rows:
            self._guess(self.sample, value)

    @Slot(int)
    def _take_trials(self, count: int) -> None:
        self._change({"trials_per_row": count})

    @Slot()
    def _commit(self) -> bool:
        """Take a call that has been typed, and return whether it is new."""
        task, call = self._task, self.call.currentText().strip()
        is_new = task is not None and call != task.call
        is_taken = is_new and self._change({"call": call, "rows_due": None})
        self._document.set_entry_error(self, self.complaint.text() * (is_new and not is_taken))
        self._is_new_call |= is_taken
        return is_taken

    @Slot()
    def _take_call(self) -> None:
        if self._commit():
            self.call_changed.emit()
