"""A form for a group of settings, each with its unit, its help and room for an error message."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QGroupBox,
    QLabel,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from workbench.errors import SettingError, WorkbenchError
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import Field, default_word, field_for
from workbench.gui.shared.widgets import Foldable, FoldButton, Label, column, holding, row
from workbench.project import Project
from workbench.settings import Settings, unit_of

_LABEL_CHARACTERS = 21


class Entry(NamedTuple):
    """A field of a form. As text, it is the key of its setting."""

    form: "SettingsForm"
    name: str

    def __str__(self) -> str:
        return f"{self.form.prefix}.{self.name}"


class SettingsForm(QGroupBox):
    """A form of settings. `read` finds them in a project, and `write` changes one of them.

    Settings that are not among the `first` are folded away, unless the project has changed them.
    `prefix` starts their keys. `headings` go above the settings by which they are keyed, and
    `subtitle` gives a line to go under a setting's title.
    """

    def __init__(
        self,
        title: str,
        declared: Mapping[str, FieldInfo],
        document: Document,
        read: Callable[[Project], Any],
        write: Callable[[Project, str, Any], Project],
        names: Iterable[str] | None = None,
        note: Callable[[str], str] = lambda _: "",
        *,
        first: Collection[str] | None = None,
        prefix: str = "",
        headings: Mapping[str, str] | None = None,
        subtitle: Callable[[str], str] = lambda _: "",
    ) -> None:
        super().__init__(title)
        self.setProperty("untitled", not title)
        self._declared, self._document, self._read, self._write = declared, document, read, write
        self.prefix, self._subtitle = prefix, subtitle
        self.fields: dict[str, Field] = {}
        self.complaints: dict[str, Label] = {}
        self.notes: dict[str, Label] = {}
        self._labels: dict[str, QWidget] = {}
        self._sections: dict[Label, list[str]] = {}
        self._shown: dict[str, Any] = {}
        self._layout = QFormLayout(self, verticalSpacing=theme.TIGHT)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        section: list[str] = []
        for name in names or declared:
            if heading := (headings or {}).get(name):
                label = Label(heading, role="heading")
                label.setContentsMargins(0, theme.PAD * bool(self._sections), 0, 0)
                self._layout.addRow(label)
                section = self._sections[label] = []
            section.append(name)
            self._add(name, note(name))
        self._first = set(self.fields if first is None else first)
        self._unfolded, self._wanted = set(self._first), set(self.fields)
        self._is_open, self._words = False, list[str]()
        self.more = FoldButton()
        self.more.clicked.connect(self._flip)
        self._layout.addRow(self.more)
        document.opened.connect(self._forget)
        document.changed.connect(self.follow)
        document.reviewed.connect(self.follow)
        document.commit_requested.connect(self._commit)
        self.follow()

    def _add(self, name: str, note: str) -> None:
        declared = self._declared[name]
        field = field_for(declared)
        if field is None:
            return
        title = QLabel(declared.title or name)
        title.setBuddy(field)
        label: QWidget = title
        if subtitle := self._subtitle(name):
            below = QLabel(subtitle)
            below.setProperty("colour", "muted")
            below.setProperty("role", "small")
            label = holding(column(title, below, spacing=0))
        usual_width = _LABEL_CHARACTERS * self.fontMetrics().averageCharWidth()
        title.setMinimumWidth(max(title.sizeHint().width(), usual_width))  # Forms line up.
        for widget in (label, field):
            widget.setToolTip(theme.tooltip(declared.description or ""))
        field.setAccessibleName(title.text())
        field.edited.connect(self._commit)
        wrap = bool(note)  # Help may be cut short, but not a note.
        if declared.default is None and not default_word(declared) and not subtitle:
            note = note or "".join((declared.description or "").partition("By default")[1:])
        after = self.notes[name] = Label(f"{unit_of(declared)}  {note}".strip(), "muted", wrap)
        after.setToolTip(theme.tooltip(note))
        after.setMinimumWidth(self.fontMetrics().height())
        is_wide = field.maximumWidth() > 1000
        self._layout.addRow(label, row(field) if is_wide else row(field, after, stretch=1))
        self._labels[name] = label
        self.fields[name], self.complaints[name] = field, Label(colour="red")
        self._layout.addRow(self.complaints[name])
        self._layout.setRowVisible(self.complaints[name], False)

    def show_only(self, names: Iterable[str]) -> None:
        """Leave out the settings that do not apply to the project."""
        if (wanted := self.fields.keys() & names) != self._wanted:
            self._wanted = wanted
            self._show_rows()

    @Slot(str)
    def search(self, text: str) -> None:
        """Show the settings whose name or help has all these words. With none, fold as usual."""
        self._words = text.lower().split()
        self._show_rows()

    def shown_names(self) -> list[str]:
        return [name for name in self.fields if name in self._wanted and self._is_in_sight(name)]

    def _is_in_sight(self, name: str) -> bool:
        if not self._words:
            return self._is_open or name in self._unfolded
        declared = self._declared[name]
        section = next((h.text() for h, names in self._sections.items() if name in names), "")
        text = f"{declared.title} {self._subtitle(name)} {section} {declared.description}".lower()
        return all(word in text for word in self._words)

    def _show_rows(self) -> None:
        shown, folded = set(self.shown_names()), len(self._wanted - self._unfolded)
        for name, label in self._labels.items():
            self._layout.setRowVisible(label, name in shown)
        for heading, names in self._sections.items():
            self._layout.setRowVisible(heading, not shown.isdisjoint(names))
        self._layout.setRowVisible(self.more, folded > 0 and not self._words)
        more = f"{folded} more setting{'s' * (folded > 1)}"
        self.more.setText("Fewer settings" if self._is_open else more)
        self.more.show_open(self._is_open, "chevron-up")

    @Slot()
    def _flip(self) -> None:
        self._is_open = not self._is_open
        self._show_rows()

    def point_at(self, key: str) -> bool:
        """Bring a setting into sight and put the cursor in it. Return whether it is here."""
        name = key.rpartition(".")[2]
        if not (name in self._wanted and key.startswith(self.prefix) and not self.isHidden()):
            return False
        self._unfolded.add(name)
        self._words = self._words if self._is_in_sight(name) else []
        self._show_rows()
        self._pointed = field = self.fields[name]
        parent = self.parentWidget()
        while parent:  # It may be behind a tab, or in a folded section.
            _open_at(parent, field)
            parent = parent.parentWidget()
        field.setFocus(Qt.FocusReason.TabFocusReason)
        QTimer.singleShot(0, self, self._scroll)  # Once the rows have their places.
        return True

    @Slot()
    def _scroll(self) -> None:
        for area in self.window().findChildren(QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self._pointed, 0)

    def _complain(self, name: str, problem: str) -> None:
        if problem != self.complaints[name].text():
            self.complaints[name].setText(problem)
            self._layout.setRowVisible(self.complaints[name], bool(problem))
        place = ", ".join(filter(None, (self.title(), self._declared[name].title)))
        self._document.set_entry_error(Entry(self, name), problem and f"{place}: {problem}")

    @Slot()
    def _forget(self) -> None:
        self._shown.clear()
        self._unfolded = set(self._first)

    @Slot()
    def follow(self) -> None:
        """Update the fields whose values have changed, and leave alone what is being typed."""
        group, has_changed = self._read(self._document.project), False
        for name, field in self.fields.items():
            default = self._declared[name].default
            value = getattr(group, name, default)  # A task may lack it.
            if name not in self._shown or self._shown[name] != value:
                self._shown[name], has_changed = value, True
                field.show_value(value)
                self._complain(name, "")
                if value != default:
                    self._unfolded.add(name)
        if has_changed:
            self._show_rows()

    @Slot()
    def _commit(self) -> None:
        for name, field in self.fields.items():
            if not field.is_touched():
                if self.complaints[name].text():  # The entry has been taken back.
                    self._complain(name, "")
                continue
            try:
                project = self._write(self._document.project, name, field.value())
            except WorkbenchError as error:
                self._unfolded.add(name)
                self._complain(
                    name, error.problem if isinstance(error, SettingError) else str(error)
                )
                continue
            del self._shown[name]
            self._document.set_project(project)
            self.follow()


def _open_at(container: QWidget, widget: QWidget) -> None:
    if isinstance(container, Foldable):
        container.set_open(True)
    elif isinstance(container, QTabWidget):
        for at in range(container.count()):
            if (page := container.widget(at)) and page.isAncestorOf(widget):
                container.setCurrentIndex(at)


def group_form(
    document: Document, title: str, kind: type[Settings], prefix: str, **options: Any
) -> SettingsForm:
    """Return a form for the group of a project's settings whose keys start with `prefix`."""
    path = prefix.split(".")
    return SettingsForm(
        title,
        kind.model_fields,
        document,
        lambda project: reduce(getattr, path, project.settings),
        lambda project, name, value: project.replaced({(*path, name): value}),
        prefix=prefix,
        **options,
    )


class FormPage(QScrollArea):
    """A scrolling page of forms."""

    def fill(self, *parts: QWidget) -> None:
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.parts = column(*parts, None, spacing=theme.GAP)
        self.setWidget(holding(self.parts))
