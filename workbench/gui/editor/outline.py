"""The model's rules, chunk types and chunks, and the project's tasks, to jump to."""

from itertools import islice

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Panel, column, container, plain_tree, row, search_box

_MOST_LISTED = 1000
_KINDS = {"Rules": "rule", "Chunks": "chunk", "Types": "type", "Tasks": "task"}


class OutlinePanel(Panel):
    """The Outline panel."""

    definition_chosen = Signal(str, str)  # Its kind, and its name.
    task_chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        self.tree = plain_tree("Outline")
        self.filter = search_box("Filter")
        content = container(column(row(self.filter, margin=2), self.tree))
        super().__init__("The rules, chunks and tasks will be listed here.", content)
        self._document = document
        self._listed: dict[str, list[str]] = {}
        self.tree.setRootIsDecorated(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(14)
        self.groups = {title: QTreeWidgetItem(self.tree) for title in _KINDS}
        self.tree.expandAll()
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        self.filter.textChanged.connect(self._list)
        self.filter.returnPressed.connect(self._choose_first)
        document.opened.connect(self.filter.clear)
        document.reviewed.connect(self._list)

    @Slot()
    def _list(self) -> None:
        project, index = self._document.project, self._document.review.names
        part = self.filter.text().strip().upper()
        in_model = {"Rules": index.rules, "Chunks": index.stored, "Types": index.types}
        contents = in_model if project.task.uses("model") else {}
        found = {title: [name for name in contents[title] if part in name] for title in contents}
        found["Tasks"] = [name for name in project.settings.tasks if part in name.upper()]
        for title, group in self.groups.items():
            names = found.get(title, [])
            shown = [n if title == "Tasks" else n.lower() for n in islice(names, _MOST_LISTED)]
            shown += [f"… {len(names) - len(shown):,} more"] * (len(names) > len(shown))
            group.setText(0, f"{title} ({len(names):,})")
            group.setHidden(not names)
            if shown != self._listed.get(title):
                self._listed[title] = shown
                group.takeChildren()
                group.addChildren([QTreeWidgetItem([name]) for name in shown])
        self.set_filled(bool(part) or any(found.values()))

    @Slot()
    def _choose_first(self) -> None:
        if first := next(filter(None, (group.child(0) for group in self.groups.values())), None):
            self._choose(first)

    @Slot(QTreeWidgetItem)
    def _choose(self, item: QTreeWidgetItem) -> None:
        kind = next((_KINDS[t] for t, group in self.groups.items() if group is item.parent()), "")
        if kind == "task":
            self.task_chosen.emit(item.text(0))
        elif kind:
            self.definition_chosen.emit(kind, item.text(0))
