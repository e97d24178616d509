"""The figure editor: a plot's options beside a preview of exactly what its file will hold."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import RootModel
from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDialog,
    QFormLayout,
    QGroupBox,
    QLineEdit,
    QToolButton,
    QWidget,
)

from workbench.errors import FileError, SettingError
from workbench.files import data_folder, read_text, write_atomically
from workbench.gui.shared import theme
from workbench.gui.shared.fields import Field, field_for
from workbench.gui.shared.figure_view import FigureView, Request
from workbench.gui.shared.widgets import (
    Label,
    button,
    column,
    container,
    primary_button,
    row,
    scrolling,
)
from workbench.reports.figures import FIGURE_KINDS, Plot, draw_plot, save_figure
from workbench.reports.style import PER_INCH, WHITE, FigureOptions, Style
from workbench.settings import unit_of, validate

_GROUPS = {
    "Size": ("width", "height", "size_unit", "dpi"),
    "Panels": ("columns", "letters", "residuals", "legend", "warnings"),
    "Labels": ("title", "font", "font_size"),
    "Units": ("time_unit", "share_unit"),
    "Colours": ("palette",),
}
_SHARED = {"size_unit", "dpi", "font", "font_size", "time_unit", "share_unit", "palette", "colours"}
_SWATCHES, _MOST_LABELS, _MOST_LISTED = 6, 60, 60
_FILE, _MOST_KEPT = "figures.json", 50
_MOST_SCALE = 190  # Pixels an inch.


class _KeptOptions(RootModel[dict[str, FigureOptions]], defer_build=True):
    """The options of the plots that were last edited, oldest first, by their names and panels."""


def _kept_options() -> dict[str, FigureOptions]:
    try:
        return _KeptOptions.model_validate_json(read_text(data_folder() / _FILE)).root
    except (FileError, ValueError):
        return {}


def _keep_options(key: str, options: FigureOptions) -> None:
    """Remember a plot's options, but not that its warnings were off: the next may be graver."""
    others = [(name, own) for name, own in _kept_options().items() if name != key]
    kept = dict(others[-_MOST_KEPT:]) | {key: options.model_copy(update={"warnings": True})}
    text = _KeptOptions(kept).model_dump_json(exclude_defaults=True)
    with suppress(FileError):
        write_atomically(data_folder() / _FILE, text.encode())


class Preview(FigureView):
    """Shows a figure as its file will be, on white, as large as there is room for."""

    def request(self, plot: Plot) -> Request:
        layout = plot.layout(self.options)
        width, height = self.picture.inches if self.picture else (layout.width, layout.height + 0.4)
        scale = min(self.width() / width, self.height() / height, _MOST_SCALE)
        return Request(plot, self.options, WHITE, max(10, int(scale)), self.devicePixelRatioF())

    def paint_background(self, painter: QPainter) -> None:
        """Leave the dialog's own colour, against which the paper's edge shows."""


class FigureEditor(QDialog):
    """Edits a plot's options, and exports it. `save` is `ExportMenu.save`.

    A plot keeps its options, and a new one starts with the last one's look.
    """

    def __init__(self, parent: QWidget, plot: Plot, save: Callable[..., None]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Figure: {plot.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._plot, self._save = plot, save
        self._key = "\n".join([plot.name, *(each.name for each in plot.subplots)])
        kept = _kept_options()
        look = next(reversed(kept.values()), FigureOptions()).model_dump(include=_SHARED)
        self.options = kept.get(self._key) or FigureOptions(**look)
        self.preview = Preview()
        self.fields: dict[str, Field] = {}
        self.switches: dict[str, QCheckBox] = {}
        self.panels = {each.name: QCheckBox() for each in plot.subplots[:_MOST_LISTED]}
        self.labels: dict[str, QLineEdit] = {}
        self.swatches = [QToolButton() for _ in range(_SWATCHES)]
        self.status, self.problem = Label(colour="muted", wrap=False), Label(colour="red")
        self.exports = {
            kind: primary_button(f"Export {kind.upper()}…", partial(self._export, kind))
            for kind in FIGURE_KINDS
        }
        self._forms = {title: QFormLayout() for title in _GROUPS}
        self._fill_forms()
        self._lay_out()
        self.preview.drawn.connect(self._follow_picture)
        self._show_options()

    def _fill_forms(self) -> None:
        for name, box in self.panels.items():
            box.setText(f"{name:.40}".replace("&", "&&"))
            box.clicked.connect(self._choose_panels)
            if len(self.panels) > 1:
                self._forms["Panels"].addRow(box)
        for title, names in _GROUPS.items():
            for name in names:
                self._add_field(self._forms[title], name)
        for at, swatch in enumerate(self.swatches):
            name = ("The model, or line 1", "People, or line 2")[at] if at < 2 else f"Line {at + 1}"
            swatch.setToolTip(name)
            swatch.setAccessibleName(f"Colour: {name}")
            swatch.clicked.connect(partial(self._choose_colour, at))
        self._forms["Colours"].addRow("Your own", row(*self.swatches, None, spacing=0))

    def _add_field(self, form: QFormLayout, name: str) -> None:
        declared = FigureOptions.model_fields[name]
        title, widget = declared.title or name, field_for(declared)
        has_residuals = any(each.residuals for each in self._plot.subplots)
        applies = {"residuals": has_residuals, "warnings": self._plot.warnings}
        applies |= dict.fromkeys(("columns", "letters"), len(self.panels) > 1)
        if not applies.get(name, True):
            return
        if declared.annotation is bool:
            self.switches[name] = switch = QCheckBox(title)
            switch.setToolTip(theme.tooltip(declared.description or ""))
            switch.clicked.connect(partial(self._switch, name))
            form.addRow(switch)
        elif widget:
            self.fields[name] = widget
            widget.setAccessibleName(title)
            widget.setToolTip(theme.tooltip(declared.description or ""))
            widget.edited.connect(partial(self._commit, name))
            unit = unit_of(declared)
            form.addRow(f"{title} ({unit})" if unit else title, widget)

    def _lay_out(self) -> None:
        groups = [QGroupBox(title) for title in self._forms]
        for group, form in zip(groups, self._forms.values(), strict=True):
            group.setLayout(form)
        self._label_list = column()
        hint = Label("Type over any of the figure's words:", "muted")
        self._forms["Labels"].addRow(column(hint, self._label_list))
        side = scrolling(container(column(*groups, None, spacing=theme.GAP)))
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setFixedWidth(24 * self.fontInfo().pixelSize())
        self.reset = button("&Reset", self._reset)
        buttons = self.reset, *self.exports.values(), button("Close", self.accept)
        for each in buttons:
            each.setAutoDefault(False)  # Enter takes what was typed, and no more.
        caption = Label(self._plot.caption, "muted")
        caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        bottom = row(self.status, *buttons, stretch=0, spacing=theme.GAP)
        right = column(self.preview, caption, self.problem, bottom, stretch=0, spacing=theme.GAP)
        self.setLayout(row(side, right, margin=theme.PAD, stretch=1, spacing=theme.PAD))
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1500, 950)))

    def change(self, **changes: Any) -> None:
        """Change some options, or say why they cannot be changed so."""
        try:
            self.options = validate(FigureOptions, dict(self.options) | changes)
        except SettingError as error:
            self._complain(error)
        else:
            _keep_options(self._key, self.options)
            self._show_options()

    def _complain(self, error: SettingError) -> None:
        declared = FigureOptions.model_fields.get(error.key)
        self.problem.say(f"{declared.title}: {error.problem}" if declared else error.problem)

    def _show_options(self) -> None:
        options = self.options
        self.problem.hide()
        for name, field in self.fields.items():
            field.show_value(getattr(options, name))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(options, name))
        chosen = {each.name for each in self._plot.chosen(options)}
        for name, box in self.panels.items():
            box.setChecked(name in chosen)
        for text, entry in self.labels.items():
            entry.setText(options.labels.get(text, text))
        for swatch, colour in zip(self.swatches, Style(options).colours, strict=False):
            pixmap = QPixmap(32, 32)
            pixmap.fill(QColor(colour))
            swatch.setIcon(QIcon(pixmap))
        for at, swatch in enumerate(self.swatches):
            swatch.setVisible(at < len(Style(options).colours))
        self.preview.show_plot(self._plot, options)

    def _commit(self, name: str) -> None:
        if not self.fields[name].is_touched():
            return
        try:
            changes = {name: self.fields[name].value()}
        except SettingError as error:
            return self._complain(SettingError(name, error.problem))
        if name == "size_unit":  # The figure stays as large as it was.
            sides = zip(("width", "height"), self.options.inches, strict=True)
            changes |= {key: at and round(at * PER_INCH[changes[name]], 2) for key, at in sides}
        self.change(**changes, **({"colours": ()} if name == "palette" else {}))

    def _switch(self, name: str, *_: object) -> None:
        self.change(**{name: self.switches[name].isChecked()})

    @Slot()
    def _choose_panels(self) -> None:
        ticked = tuple(name for name, box in self.panels.items() if box.isChecked())
        self.change(panels=ticked or self.options.panels)  # The last one cannot be taken away.

    def _choose_colour(self, at: int, *_: object) -> None:
        colours = list(Style(self.options).colours)
        if (colour := QColorDialog.getColor(QColor(colours[at]), self)).isValid():
            colours[at] = colour.name()
            self.change(colours=colours[: max(at + 1, len(self.options.colours))])

    def _reword(self, text: str) -> None:
        labels = self.options.labels | {text: self.labels[text].text()}
        if (
            labels := {old: new for old, new in labels.items() if old != new}
        ) != self.options.labels:
            self.change(labels=labels)

    @Slot()
    def _reset(self) -> None:
        self.change(**dict(FigureOptions()))

    @Slot()
    def _follow_picture(self) -> None:
        """State the figure's size, and offer its words for rewording."""
        assert self.preview.picture
        inches, texts = self.preview.picture.inches, self.preview.picture.texts[:_MOST_LABELS]
        unit, dpi, times = self.options.size_unit, self.options.dpi, " \N{MULTIPLICATION SIGN} "
        size = times.join(f"{round(side * PER_INCH[unit], 2):g}" for side in inches)
        pixels = times.join(f"{int(side * dpi + 1e-8):,}" for side in inches)
        self.status.setText(f"{size} {unit}. As a PNG, {pixels} pixels.")
        for text in texts:
            if text not in self.labels:
                self.labels[text] = entry = QLineEdit(self.options.labels.get(text, text))
                entry.setAccessibleName(f"Label: {text}")
                entry.setToolTip(theme.tooltip(text))
                entry.setCursorPosition(0)
                entry.editingFinished.connect(partial(self._reword, text))
                self._label_list.addWidget(entry)
        for text, entry in self.labels.items():
            entry.setVisible(text in texts)

    def _export(self, kind: str) -> None:
        for name in self.fields:  # On some systems a click leaves the focus in a field.
            self._commit(name)
        for text in self.labels:
            self._reword(text)
        if self.problem.isHidden():
            draw = partial(draw_plot, self._plot, Style(self.options))
            self._save(
                self._plot.name, kind, lambda: draw, partial(save_figure, dpi=self.options.dpi)
            )

    @Slot(object)
    def tell_saved(self, path: Path) -> None:
        self.status.setText(f"Wrote {path}")
