"""Asks for the second model of a comparison."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.cross_validation import check_comparable
from workbench.experiments.free import candidates, with_usual_bounds
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.widgets import Label, button, column, ok_or_cancel, row
from workbench.project import SUFFIX, Project, open_project
from workbench.tasks.python.user_code import UntrustedError

_PURPOSE = (
    "Both models are fitted to this project's people, leaving out each person in turn. The one"
    " that predicts the person who was left out is the better."
)


class RivalDialog(QDialog):
    """The rival is this project or another, with the free parameters that are ticked."""

    chosen = Signal(object)  # The rival's project.

    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare Models")
        self._project = self._rival = project
        own = ", ".join(each.name for each in project.settings.experiment.free) or "nothing"
        self.name, self.complaint = Label(), Label(colour="red")
        self.complaint.hide()
        self.free = QListWidget()
        self.free.setAccessibleName("The second model's free parameters")
        self.other = button("&Another Project…", self._open_other, "folder-open")
        parts = (
            Label(_PURPOSE, "muted"),
            Label("First model", role="heading"),
            Label(f"{project.name}, with {own} free."),
            Label("Second model", role="heading"),
            row(self.name, self.other, stretch=0),
            self.free,
            self.complaint,
            ok_or_cancel(self),
        )
        self.setLayout(column(*parts, margin=theme.PAD, spacing=theme.GAP))
        self.resize(70 * self.fontMetrics().averageCharWidth(), 30 * self.fontMetrics().height())
        self._show_rival(project)

    def _show_rival(self, rival: Project) -> None:
        offered = {name: about for g in candidates(rival).values() for name, about in g.items()}
        self._rival, self._bounds = rival, {f.name: f for f in rival.settings.experiment.free}
        self.name.setText(f"{rival.name}, with these free:")
        self.free.clear()
        for name in self._bounds | offered:
            item = QListWidgetItem(f"{name}    {offered.get(name, '')}", self.free)
            item.setData(Qt.ItemDataRole.UserRole, name)
            is_free = name in self._bounds
            item.setCheckState(Qt.CheckState.Checked if is_free else Qt.CheckState.Unchecked)

    @Slot()
    def _open_other(self) -> None:
        kinds = f"Projects (*{SUFFIX})"
        if path := dialogs.file_to_open(self, dialogs.folder_of(self._project.path), kinds):
            try:
                self._show_rival(open_project(path))
            except WorkbenchError as error:
                self.complaint.say(str(error))

    def accept(self) -> None:
        items = map(self.free.item, range(self.free.count()))
        ticked = (item for item in items if item.checkState() == Qt.CheckState.Checked)
        names = [item.data(Qt.ItemDataRole.UserRole) for item in ticked]
        try:
            free = [self._bounds.get(n) or with_usual_bounds(self._rival, n) for n in names]
            rival = self._rival.replaced({("experiment", "free"): free})
            check_comparable(self._project, rival)
        except UntrustedError:
            pass  # The user is asked next.
        except WorkbenchError as error:
            return self.complaint.say(str(error))
        super().accept()
        self.chosen.emit(rival)
