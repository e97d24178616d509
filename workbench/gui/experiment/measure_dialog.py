"""Says what is averaged, by which columns, and what people scored."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from workbench.errors import SettingError
from workbench.gui.experiment.typed_table import TypedTable
from workbench.gui.shared import theme
from workbench.gui.shared.fields import as_text, field_for, from_text
from workbench.gui.shared.widgets import Label, column, ok_or_cancel
from workbench.settings import validate
from workbench.tasks.measures import HumanMean, Measure

_PLAIN = ("name", "statistic", "quantile", "equals", "trials", "weight", "source")
_ORDER = ("name", "of", "statistic", "quantile", "equals", "by", "trials", "weight", "source")
_HISTORY = "For the trial before, write previous_reward, previous_correct and so on."
_SEPARATOR = "; "
_MOST_TYPED = 500  # More human means than this are left as they were imported.


class MeasureDialog(QDialog):
    """Edits a measure and hands it to `keep`, which may refuse it with a `SettingError`."""

    def __init__(
        self,
        parent: QWidget,
        measure: Measure,
        columns: Sequence[str],
        keep: Callable[[Measure], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Measure")
        self._measure, self._keep = measure, keep
        self.of, self.by = QComboBox(editable=True), QLineEdit(", ".join(measure.by))
        self.of.addItems([*columns, "stay"])
        self.of.setCurrentText(measure.of)
        self.fields: dict[str, Any] = {n: field_for(Measure.model_fields[n]) for n in _PLAIN}
        for name, field in self.fields.items():
            field.show_value(getattr(measure, name))
        self.fields["equals"].setPlaceholderText("nothing, to average the column")
        form = self._form = QFormLayout()
        for name in _ORDER:
            declared, widget = Measure.model_fields[name], self.fields.get(name)
            widget = widget or getattr(self, name)
            widget.setToolTip(theme.tooltip(declared.description or ""))
            form.addRow(declared.title or "", widget)
            if name == "by":
                names = f"With commas between: {', '.join(columns)}. {_HISTORY}"
                form.addRow("", Label(names, "muted"))
        self.fields["statistic"].edited.connect(self._show_quantile)
        self._show_quantile()
        self.points = TypedTable("Human data", ("Condition", "Mean", "Standard error"), range(3), 0)
        self.points.setVisible(len(measure.human) <= _MOST_TYPED)
        typed = measure.human if len(measure.human) <= _MOST_TYPED else ()
        self._fill([[_SEPARATOR.join(p.at), as_text(p.mean), as_text(p.error)] for p in typed])
        self.points.itemChanged.connect(self._make_room)
        hint = Label(
            "Published means, in place of people's trials: times in seconds, shares from 0 to 1."
            " A condition is its value in each grouping column, with semicolons between.",
            "muted",
        )
        self.complaint = Label(colour="red")
        buttons = ok_or_cancel(self)
        self.setLayout(column(form, hint, self.points, self.complaint, buttons, margin=10))
        self.resize(560, 640)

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
        by = [name.strip() for name in self.by.text().split(",") if name.strip()]
        try:
            values = {name: field.value() for name, field in self.fields.items()}
            values |= {"of": self.of.currentText().strip(), "by": by, "human": self._human(len(by))}
            self._keep(validate(Measure, values))
        except SettingError as error:
            return self.complaint.setText(error.problem)
        super().accept()
