"""Asks which of a run's episodes to debug."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QButtonGroup, QDialog, QRadioButton, QSpinBox, QWidget

from workbench.debugger.episodes import MOST_TESTS, Episode, EpisodeKind
from workbench.gui.shared.widgets import Label, column, ok_or_cancel, row
from workbench.training.runs.run import Run

_KINDS: dict[EpisodeKind, tuple[str, str]] = {
    "test": ("A &test", "The trained agent, always taking its best choice."),
    "training": (
        "An episode of its t&raining",
        "As it happened. The run is trained again up to it.",
    ),
    "reference": ("The re&ference", "The model's own rules, with nothing withheld, on that test."),
}


class EpisodeDialog(QDialog):
    """Asks for the kind and the number of the episode to debug."""

    chosen = Signal(object, object)  # The run and the episode.

    def __init__(self, parent: QWidget, run: Run) -> None:
        super().__init__(parent)
        self.setWindowTitle("Debug an Episode")
        self._run, self.kinds = run, QButtonGroup(self)
        self.number = QSpinBox(minimum=1, maximum=MOST_TESTS)
        self.number.setGroupSeparatorShown(True)
        layout = column(Label(run.summary.headline), margin=12)
        for at, (title, meaning) in enumerate(_KINDS.values()):
            choice, note = QRadioButton(title), Label(meaning, "muted")
            note.setIndent(22)
            self.kinds.addButton(choice, at)
            layout.addSpacing(6)
            layout.addLayout(column(choice, note))
        self.kinds.button(0).setChecked(True)
        self.kinds.button(1).setEnabled(run.summary.episodes > 0)
        caption = Label("Number")
        caption.setBuddy(self.number)
        layout.addSpacing(8)
        layout.addLayout(row(caption, self.number, None, ok_or_cancel(self)))
        self.setLayout(layout)
        self.setMinimumWidth(440)
        self.kinds.idToggled.connect(self._limit)
        self.accepted.connect(self._choose)

    @property
    def _kind(self) -> EpisodeKind:
        return list(_KINDS)[self.kinds.checkedId()]

    @Slot()
    def _limit(self) -> None:
        self.number.setMaximum(
            self._run.summary.episodes if self._kind == "training" else MOST_TESTS
        )

    @Slot()
    def _choose(self) -> None:
        self.chosen.emit(self._run, Episode(self._kind, self.number.value()))
