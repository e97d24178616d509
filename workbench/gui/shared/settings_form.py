"""A form for a group of settings, each with its unit, its help and room for an error message."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFormLayout, QGroupBox, QLabel

from workbench.errors import SettingError, WorkbenchError
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import Field, default_word, field_for
from workbench.gui.shared.theme import tooltip
from workbench.gui.shared.widgets import Label, row
from workbench.project import Project
from workbench.settings import unit_of


class SettingsForm(QGroupBox):
    """A form of settings. `read` finds them in a project, and `write` changes one of them."""

    def __init__(
        self,
        title: str,
        declared: Mapping[str, FieldInfo],
        document: Document,
        read: Callable[[Project], Any],
        write: Callable[[Project, str, Any], Project],
        names: Iterable[str] | None = None,
        note: Callable[[str], str] = lambda _: "",
    ) -> None:
        super().__init__(title)
        self._declared, self._document, self._read, self._write = declared, document, read, write
        self.fields: dict[str, Field] = {}
        self.complaints: dict[str, Label] = {}
        self.notes: dict[str, Label] = {}
        self._labels: dict[str, QLabel] = {}
        self._shown: dict[str, Any] = {}
        self._layout = QFormLayout(self, verticalSpacing=4)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name in names or declared:
            self._add(name, note(name))
        document.opened.connect(self._forget)
        document.changed.connect(self.follow)
        document.reviewed.connect(self.follow)
        document.commit_requested.connect(self._commit)

    def _add(self, name: str, note: str) -> None:
        declared = self._declared[name]
        field = field_for(declared)
        if field is None:
            return
        label = QLabel(declared.title or name)
        label.setMinimumWidth(150)
        label.setBuddy(field)
        label.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        for widget in (label, field):
            widget.setToolTip(tooltip(declared.description or ""))
        field.setAccessibleName(label.text())
        field.edited.connect(self._commit)
        wrap = bool(note)  # A parameter's name must be seen whole. Help may be cut short.
        if declared.default is None and not default_word(declared):  # Say what empty means.
            note = note or "".join((declared.description or "").partition("By default")[1:])
        after = self.notes[name] = Label(f"{unit_of(declared)}  {note}".strip(), "muted", wrap)
        after.setToolTip(tooltip(note))
        is_wide = field.maximumWidth() > 1000
        entry = row(field) if is_wide else row(field, after, stretch=1)
        self._layout.addRow(label, entry)
        self._labels[name] = label
        self.fields[name], self.complaints[name] = field, Label(colour="red")
        self._layout.addRow(self.complaints[name])
        self._complain(name, "")

    def show_only(self, names: Iterable[str]) -> None:
        wanted = set(names)
        for name, label in self._labels.items():
            self._layout.setRowVisible(label, name in wanted)

    def _complain(self, name: str, problem: str) -> None:
        self.complaints[name].setText(problem)
        self._layout.setRowVisible(self.complaints[name], bool(problem))
        place = f"{self.title()}, {self._declared[name].title}"
        self._document.set_entry_error((self, name), problem and f"{place}: {problem}")

    @Slot()
    def _forget(self) -> None:
        self._shown.clear()

    @Slot()
    def follow(self) -> None:
        """Update the fields whose values have changed, and leave alone what is being typed."""
        group = self._read(self._document.project)
        for name, field in self.fields.items():
            value = getattr(group, name, self._declared[name].default)  # A task may lack it.
            if name not in self._shown or self._shown[name] != value:
                self._shown[name] = value
                field.show_value(value)
                self._complain(name, "")

    @Slot()
    def _commit(self) -> None:
        for name, field in self.fields.items():
            if not field.is_touched():
                continue
            try:
                project = self._write(self._document.project, name, field.value())
            except WorkbenchError as error:
                self._complain(
                    name, error.problem if isinstance(error, SettingError) else str(error)
                )
                continue
            del self._shown[name]
            self._document.set_project(project)
            self.follow()
