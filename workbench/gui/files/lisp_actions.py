"""The File menu's entries for Lisp files: Export, the model in use, and skipping code."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import WorkbenchError
from workbench.exchange.lisp_export import MODEL_SUFFIX, export_model
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.language.layout import choose_model, model_choice, skips_code, with_skipping
from workbench.project import Project


class LispActions(QObject):
    def __init__(self, window: QWidget, menu: QMenu, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        menu.addAction("&Export for ACT-R…", self.export)
        menu.addSeparator()
        self.models = menu.addMenu("&Model in Use")
        self._group = QActionGroup(self)
        self.models.aboutToShow.connect(self._list_models)
        self.models.triggered.connect(self._choose)
        self.skip = menu.addAction("S&kip Code That Cannot Run")
        self.skip.setCheckable(True)
        self.skip.triggered.connect(self._set_skipping)
        menu.aboutToShow.connect(self._show_skipping)

    @Slot()
    def _show_skipping(self) -> None:
        self.skip.setChecked(skips_code(self._document.project.model))

    @Slot(bool)
    def _set_skipping(self, skips: bool) -> None:
        self._document.commit_edits()
        self._document.change({("model",): with_skipping(self._document.project.model, skips)})

    @Slot()
    def _list_models(self) -> None:
        self.models.clear()
        self._document.commit_edits()
        names, chosen = model_choice(self._document.project.model)
        for name in names:
            action = self.models.addAction(name.lower().replace("&", "&&"))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name == chosen)
            self._group.addAction(action)
        if not names:
            self.models.addAction("The text has no define-model").setEnabled(False)

    @Slot(QAction)
    def _choose(self, action: QAction) -> None:
        text = choose_model(self._document.project.model, action.data())
        self._document.change({("model",): text})

    @Slot()
    def export(self) -> None:
        try:
            project = self._document.as_shown()
        except WorkbenchError as error:
            dialogs.show_exception(self._window, error)
            return
        is_model = project.path and project.path.suffix.lower() == MODEL_SUFFIX
        name = f"{project.name}{'-exported' if is_model else ''}{MODEL_SUFFIX}"
        kinds = f"ACT-R models (*{MODEL_SUFFIX})"
        if path := dialogs.file_to_save(
            self._window, dialogs.folder_of(project.path) / name, kinds
        ):
            export, then = partial(_notes_of_export, path), partial(self._tell, path)
            title = f"Exporting {path.name}…"
            self._document.background.call("export", export, project, then, self._refuse, title)

    def _refuse(self, error: Exception) -> None:
        dialogs.show_exception(self._window, error)

    def _tell(self, path: Path, notes: list[str]) -> None:
        how = f"{path.name} is written. In ACT-R, load it and call (run 60)."
        dialogs.show_message(self._window, "\n\n".join([how, *notes]))


def _notes_of_export(path: Path, project: Project) -> list[str]:
    return export_model(project, path).notes
