"""A form for a group of settings, each with its unit, its help and room for an error message."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QGroupBox,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QWidget,
)

from workbench.errors import SettingError, WorkbenchError
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import Field, default_word, field_for, has_field
from workbench.gui.shared.widgets import Foldable, FoldButton, Label, column, container, row
from workbench.names import counted
from workbench.project import Project
from workbench.settings import Settings, unit_of

T = TypeVar("T")

_LABEL_CHARACTERS = 21


class Entry(NamedTuple):
    """A field of a form. As text, it is the key of its setting."""

    form: "SettingsForm"
    name: str

    def __str__(self) -> str:
        return f"{self.form.prefix}.{self.name}"


class _Row(NamedTuple):
    label: QWidget
    field: Field
    note: Label
    complaint: Label


class _Parts(Mapping[str, T]):
    """One part of each row of a form, by the setting's name. Asking for it builds the row."""

    def __init__(self, names: list[str], get: Callable[[str], T]) -> None:
        self._names, self._get = names, get

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise KeyError(name)
        return self._get(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class SettingsForm(QGroupBox):
    """A form of settings. `read` finds them in a project, and `write` changes one of them.

    Settings that are not among the `first` are folded away, unless the project has changed them.
    `prefix` starts their keys. `sections` puts runs of the names under headings, and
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
        sections: Mapping[str, Collection[str]] | None = None,
        subtitle: Callable[[str], str] = lambda _: "",
    ) -> None:
        super().__init__(title)
        self.setProperty("untitled", not title)
        self._declared, self._document, self._read, self._write = declared, document, read, write
        self.prefix, self._subtitle, self._note = prefix, subtitle, note
        self._names = [name for name in names or declared if has_field(declared[name])]
        self._rows: dict[str, _Row] = {}  # Each is built when first shown: there may be 80.
        self.fields = _Parts(self._names, lambda name: self._row(name).field)
        self.notes = _Parts(self._names, lambda name: self._row(name).note)
        self.complaints = _Parts(self._names, lambda name: self._row(name).complaint)
        self._shown: dict[str, Any] = {}
        self._layout = QFormLayout(self, verticalSpacing=theme.TIGHT)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._layout.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self._sections = sections or {}
        self._headings = {title: Label(title, role="heading") for title in self._sections}
        for at, heading in enumerate(self._headings.values()):
            heading.setContentsMargins(0, theme.PAD * bool(at), 0, 0)
            self._layout.addRow(heading)
        self._first = set(self._names if first is None else first)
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

    def _row(self, name: str) -> _Row:
        if name not in self._rows:
            self._rows[name] = self._build(name)
            self._rows[name].field.show_value(self._value(name, self._read(self._document.project)))
            self._set_tab_order()
        return self._rows[name]

    def _set_tab_order(self) -> None:
        fields = [self._rows[each].field for each in self._names if each in self._rows]
        for one, following in pairwise([*fields, self.more] if self.isVisible() else ()):
            self.setTabOrder(one, following)

    def showEvent(self, event: QShowEvent) -> None:
        self._set_tab_order()

    def _value(self, name: str, group: Any) -> Any:
        return getattr(group, name, self._declared[name].default)  # A task may lack it.

    def _section(self, name: str) -> str:
        return next((title for title, names in self._sections.items() if name in names), "")

    def _build(self, name: str) -> _Row:
        declared, note = self._declared[name], self._note(name)
        field = field_for(declared)
        assert field
        title = QLabel(declared.title or name)
        title.setBuddy(field)
        label: QWidget = title
        if subtitle := self._subtitle(name):
            below = QLabel(subtitle)
            below.setProperty("colour", "muted")
            below.setProperty("role", "small")
            label = container(column(title, below, spacing=0))
        usual_width = _LABEL_CHARACTERS * self.fontMetrics().averageCharWidth()
        title.setMinimumWidth(max(title.sizeHint().width(), usual_width))  # Forms line up.
        for widget in (label, field):
            widget.setToolTip(theme.tooltip(declared.description or ""))
        field.setAccessibleName(title.text())
        field.edited.connect(self._commit)
        after = Label(f"{unit_of(declared)}  {note}".strip(), "muted", bool(note))
        after.setToolTip(theme.tooltip(note))
        after.setMinimumWidth(self.fontMetrics().height())
        after.setSizePolicy(QSizePolicy.Policy.Ignored, after.sizePolicy().verticalPolicy())
        is_short = field.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Fixed
        entry = row(field, after, stretch=1) if is_short else row(field)
        usual = "".join((declared.description or "").partition("By default")[1:])
        if usual and declared.default is None and not (default_word(declared) or subtitle):
            entry = column(entry, Label(usual, "muted", role="small"), spacing=0)
        earlier = self._names[: self._names.index(name)]
        headings = {self._section(each) for each in (*earlier, name)} - {""}
        at, complaint = 2 * len(self._rows.keys() & earlier) + len(headings), Label(colour="red")
        self._layout.insertRow(at, label, entry)
        self._layout.insertRow(at + 1, complaint)
        self._layout.setRowVisible(at, name in self._wanted and self._is_in_sight(name))
        self._layout.setRowVisible(complaint, False)
        return _Row(label, field, after, complaint)

    def show_only(self, names: Iterable[str]) -> None:
        """Leave out the settings that do not apply to the project."""
        if (wanted := set(self._names).intersection(names)) != self._wanted:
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
        section = self._section(name)
        text = f"{declared.title} {self._subtitle(name)} {section} {declared.description}".lower()
        return all(word in text for word in self._words)

    def _show_rows(self) -> None:
        shown, folded = set(self.shown_names()), len(self._wanted - self._unfolded)
        for name in self._names:
            if name in shown or name in self._rows:
                self._layout.setRowVisible(self._row(name).label, name in shown)
        for title, heading in self._headings.items():
            self._layout.setRowVisible(heading, not shown.isdisjoint(self._sections[title]))
        self._layout.setRowVisible(self.more, folded > 0 and not self._words)
        more = counted(folded, "more setting")
        self.more.setText("Fewer settings" if self._is_open else more)
        self.more.show_open(self._is_open, "chevron-up")

    @Slot()
    def _flip(self) -> None:
        self._is_open = not self._is_open
        self._show_rows()

    def has(self, key: str) -> bool:
        """Return whether the form edits the setting with this key, and is in use."""
        name = key.rpartition(".")[2]
        return name in self._wanted and key.startswith(self.prefix) and not self.isHidden()

    def point_at(self, key: str) -> None:
        """Bring a setting into sight and put the cursor in it."""
        name = key.rpartition(".")[2]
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
        for name in self._names:
            value = self._value(name, group)
            if name not in self._shown or self._shown[name] != value:
                self._shown[name], has_changed = value, True
                if value != self._declared[name].default:
                    self._unfolded.add(name)
                if name in self._rows:
                    self._rows[name].field.show_value(value)
                    self._complain(name, "")
        if has_changed:
            self._show_rows()

    @Slot()
    def _commit(self) -> None:
        for name, (_, field, _, complaint) in list(self._rows.items()):
            if not field.is_touched():
                if complaint.text():  # The entry has been taken back.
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


def _open_at(parent: QWidget, widget: QWidget) -> None:
    if isinstance(parent, Foldable):
        parent.set_open(True)
    elif isinstance(parent, QTabWidget):
        for at in range(parent.count()):
            if (page := parent.widget(at)) and page.isAncestorOf(widget):
                parent.setCurrentIndex(at)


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
        self.setWidget(container(self.parts))
