"""Says what is averaged, by which columns, and what people scored."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from workbench.errors import SettingError
from workbench.experiments.conditions import task_conditions
from workbench.gui.experiment.typed_table import TypedTable
from workbench.gui.shared import theme
from workbench.gui.shared.fields import as_text, field_for, from_text
from workbench.gui.shared.widgets import (
    Foldable,
    Label,
    column,
    container,
    menu_button,
    ok_or_cancel,
    row,
)
from workbench.settings import validate
from workbench.tasks.measures import HumanMean, Measure
from workbench.tasks.task import ModelTask

_PLAIN = ("name", "statistic", "quantile", "equals", "trials", "weight", "source")
_ORDER = ("name", "of", "statistic", "quantile", "equals", "by", "trials", "weight")
_HISTORY = "previous_condition", "previous_correct", "previous_reward"
_IN_WORDS = {"rt": "response time", "correct": "accuracy", "key": "choice"}
_SEPARATOR = "; "
_MOST_TYPED = 500  # More human means than this are left as they were imported.


class MeasureDialog(QDialog):
    """Edits a measure and hands it to `keep`, which may refuse it with a `SettingError`."""

    def __init__(
        self,
        parent: QWidget,
        measure: Measure | None,
        columns: Sequence[str],
        keep: Callable[[Measure], None],
        task: ModelTask,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Measure")
        is_new, measure = measure is None, measure or Measure(name="New")
        self._measure, self._keep = measure, keep
        self.of, self.by = QComboBox(editable=True), QLineEdit(", ".join(measure.by))
        self.of.addItems([*columns, "stay"])
        self.of.setCurrentText(measure.of)
        self.fields: dict[str, Any] = {n: field_for(Measure.model_fields[n]) for n in _PLAIN}
        for name, field in self.fields.items():
            field.show_value(getattr(measure, name))
        self.fields["equals"].setPlaceholderText("nothing, to average the column")
        if is_new:
            self.fields["name"].show_value("")
        self.choose, self.choices = menu_button("Choose")
        self.choose.setAutoDefault(False)
        for name in (*columns, *_HISTORY):
            self.choices.addAction(name.replace("&", "&&")).setData(name)
        self.choices.aboutToShow.connect(self._tick_groups)
        self.choices.triggered.connect(self._flip_group)
        self.of.currentTextChanged.connect(self._suggest_name)
        self.fields["statistic"].edited.connect(self._suggest_name)
        self._suggest_name()
        form = self._form = QFormLayout()
        for name in _ORDER:
            declared, widget = Measure.model_fields[name], self.fields.get(name)
            widget = widget or getattr(self, name)
            widget.setToolTip(theme.tooltip(declared.description or ""))
            widget.setAccessibleName(declared.title or "")
            form.addRow(declared.title or "", row(widget, self.choose) if name == "by" else widget)
        self.fields["statistic"].edited.connect(self._show_quantile)
        self._show_quantile()
        self.points = TypedTable("Human data", ("Condition", "Mean", "Standard error"), range(3), 0)
        self.points.setVisible(len(measure.human) <= _MOST_TYPED)
        typed = measure.human if len(measure.human) <= _MOST_TYPED else ()
        rows = [[_SEPARATOR.join(p.at), as_text(p.mean), as_text(p.error)] for p in typed]
        if not measure.human and measure.by == ("condition",):
            rows = [[name, "", ""] for name in task_conditions(task)][:_MOST_TYPED]
        self._fill(rows)
        self.points.setShowGrid(True)
        self.points.setMinimumHeight(9 * self.fontMetrics().height())
        self.points.itemChanged.connect(self._make_room)
        hint = Label(
            "These take the place of people's trials. Times are in seconds, and shares from 0 to 1."
            " A condition is its value in each grouping column, with semicolons between.",
            "muted",
        )
        self.complaint = Label(colour="red")
        buttons = ok_or_cancel(self)
        source = QFormLayout()
        source.addRow("Source", self.fields["source"])
        self.published = Foldable("Published means", container(column(hint, self.points, source)))
        self.published.set_open(bool(measure.human) or not task.people.data)
        self.setLayout(column(form, self.published, self.complaint, None, buttons, margin=10))
        self.setMinimumWidth(520)

    def _groups(self) -> list[str]:
        return [name.strip() for name in self.by.text().split(",") if name.strip()]

    @Slot()
    def _tick_groups(self) -> None:
        for action in self.choices.actions():
            action.setCheckable(True)
            action.setChecked(action.data() in self._groups())

    @Slot(QAction)
    def _flip_group(self, action: QAction) -> None:
        groups, name = self._groups(), action.data()
        groups = [each for each in groups if each != name] if name in groups else [*groups, name]
        self.by.setText(", ".join(groups))

    @Slot()
    def _suggest_name(self) -> None:
        """Offer the name that the measure gets if none is typed."""
        of, statistic = self.of.currentText().strip(), self.fields["statistic"].value()
        words = {"sd": "SD of", "quantile": "Quantile of"}.get(statistic, statistic.capitalize())
        self.fields["name"].setPlaceholderText(f"{words} {_IN_WORDS.get(of, of)}")

    @Slot()
    def _show_quantile(self) -> None:
        is_quantile = self.fields["statistic"].value() == "quantile"
        self._form.setRowVisible(self.fields["quantile"], is_quantile)

    def _fill(self, rows: list[list[str]]) -> None:
        self.points.fill([*rows, ["", "", ""]])

    def _typed_rows(self) -> list[list[str]]:
        return list(map(self.points.texts, range(self.points.rowCount())))

    @Slot()
    def _make_room(self) -> None:
        if any((rows := self._typed_rows())[-1]):
            self._fill(rows)

    def _human(self, columns: int) -> Sequence[Any]:
        if len(self._measure.human) > _MOST_TYPED:
            return self._measure.human
        as_shown = {_SEPARATOR.join(point.at): point.at for point in self._measure.human}
        points = []
        for number, (at, mean, error) in enumerate(self._typed_rows(), 1):
            if mean or error:
                try:
                    numbers = {
                        name: from_text(text, HumanMean.model_fields[name])
                        for name, text in (("mean", mean), ("error", error))
                    }
                except SettingError as fault:
                    raise SettingError("", f"Row {number}: {fault.problem}") from None
                levels = [part.strip() for part in at.split(";", columns - 1)][:columns]
                points.append({"at": as_shown.get(at, levels), **numbers})
        return points

    def accept(self) -> None:
        self.points.settle()
        by, title = self._groups(), self.fields["name"]
        try:
            values = {name: field.value() for name, field in self.fields.items()}
            values |= {"of": self.of.currentText().strip(), "by": by, "human": self._human(len(by))}
            values["name"] = title.text().strip() or title.placeholderText()
            self._keep(validate(Measure, values))
        except SettingError as error:
            return self.complaint.setText(error.problem)
        super().accept()
