"""The figures and the table of a study that has been repeated."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, button, column, row
from workbench.studies import Study


class ScaledImage(QWidget):
    """Shows an image file as large as fits."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.image = QPixmap(path)

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        fit = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        fitted = self.image.scaled(self.size() * ratio, *fit)
        fitted.setDevicePixelRatio(ratio)
        spare = self.size() - fitted.deviceIndependentSize().toSize()
        QPainter(self).drawPixmap(spare.width() // 2, spare.height() // 2, fitted)


class StudyDialog(QDialog):
    """Shows a study's figures and its table, each in a tab."""

    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent)
        self.setWindowTitle("Study Results")
        self._folder = study.files[0].parent
        self.tabs = QTabWidget()
        for path in study.files:
            if path.suffix == ".png":
                self.tabs.addTab(ScaledImage(path), path.stem)
        self.tabs.addTab(TextTable(study.cells[0], study.cells[1:]), "Table")
        where = Label(f"Written to {self._folder}", "muted", wrap=False)
        footer = row(
            where, button("Open the Folder", self._open), button("Close", self.reject), stretch=0
        )
        self.setLayout(column(self.tabs, footer, margin=10))
        self.resize(1050, 640)

    @Slot()
    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._folder))
