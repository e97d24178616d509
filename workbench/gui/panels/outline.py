"""The model's rules and chunks and the project's tasks, to jump to."""

import re
from itertools import islice

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.gui.document import Document
from workbench.gui.widgets import Panel, plain_tree
from workbench.language.model import DefineChunks

_MOST_LISTED = 1000


class OutlinePanel(Panel):
    line_chosen = Signal(int)
    task_chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        self.tree = plain_tree("Outline")
        super().__init__("The rules, chunks and tasks will be listed here.", self.tree)
        self._document = document
        self._listed: dict[str, list[str]] = {}
        self.tree.setRootIsDecorated(True)
        self.tree.setIndentation(14)
        self.groups = {title: QTreeWidgetItem(self.tree) for title in ("Rules", "Chunks", "Tasks")}
        self.tree.expandAll()
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        document.changed.connect(self._list)

    @Slot()
    def _list(self) -> None:
        project = self._document.project
        model = project.checked().model
        stored = (s.chunks for s in model.statements if isinstance(s, DefineChunks) and s.store)
        contents = {
            "Rules": [production.name.lower() for production in model.productions],
            "Chunks": [chunk.name.lower() for chunks in stored for chunk in chunks],
            "Tasks": list(project.settings.tasks),
        }
        for title, names in contents.items():
            if names != self._listed.get(title):
                group = self.groups[title]
                group.setText(0, f"{title} ({len(names):,})")
                group.setHidden(not names)
                group.takeChildren()
                named = islice(filter(None, names), _MOST_LISTED)
                group.addChildren([QTreeWidgetItem([name]) for name in named])
        self._listed = contents
        self.set_filled(any(contents.values()))

    @Slot(QTreeWidgetItem)
    def _choose(self, item: QTreeWidgetItem) -> None:
        group, name = item.parent(), item.data(0, Qt.ItemDataRole.DisplayRole)
        if group is self.groups["Tasks"]:
            self.task_chosen.emit(name)
        elif group is self.groups["Rules"]:
            self.go_to_rule(name)
        elif group:
            text = self._document.project.model
            if found := re.search(rf"\(\s*{re.escape(name)}[\s)]", text, re.IGNORECASE):
                self.line_chosen.emit(text.count("\n", 0, found.start()) + 1)

    def go_to_rule(self, name: str) -> None:
        for production in self._document.project.checked().model.productions:
            if production.name == name.upper():
                self.line_chosen.emit(production.line)
