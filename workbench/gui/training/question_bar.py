"""Where the agent asks the user which rule should fire."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPushButton

from workbench.gui.jobs.training import Question
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Card, Label

_BUTTON_WIDTH = 170


class QuestionBar(Card):
    """A card with a button for each action. It stays between questions, so the window is still."""

    answered = Signal(object)  # The index of an action, or None to leave the episode to the agent.

    def __init__(self) -> None:
        self._prompt, self._grid = Label(wrap=False, role="headline"), QGridLayout()
        self._grid.setSpacing(theme.TIGHT)
        super().__init__("", self._grid, margin=10)
        self.hide()
        self.answers = QButtonGroup(self)
        self.answers.idClicked.connect(self._answer)
        self._actions: tuple[str, ...] = ()

    @Slot(object)
    def ask(self, question: Question) -> None:
        self._prompt.setText(
            f"Question {question.number}: what should happen now? Click, or press Alt and a number."
        )
        if question.actions != self._actions:
            self._offer(question.actions)
        self.setEnabled(True)
        self.show()

    def _offer(self, actions: tuple[str, ...]) -> None:
        for old in self.answers.buttons():
            self.answers.removeButton(old)
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        self._actions = actions
        columns = max(1, self.window().width() // _BUTTON_WIDTH)
        self._grid.addWidget(self._prompt, 0, 0, 1, columns)
        keys = [*"123456789", *[""] * len(actions)][: len(actions)]
        for at, (name, key) in enumerate(
            [*zip(actions, keys, strict=True), ("leave to agent", "0")]
        ):
            button = QPushButton(f"{key}  {name}".strip().replace("&", "&&"))
            button.setShortcut(QKeySequence(f"Alt+{key}" if key else ""))
            self.answers.addButton(button, at)
            self._grid.addWidget(button, 1 + at // columns, at % columns)

    @Slot(int)
    def _answer(self, at: int) -> None:
        self.setEnabled(False)
        self.answered.emit(at if at < len(self._actions) else None)
