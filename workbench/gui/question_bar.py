"""Where the agent asks the user which rule should fire."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLabel, QToolBar

from workbench.gui.jobs.training import Question


class QuestionBar(QToolBar):
    """It stays up between questions, so that the window does not jump."""

    answered = Signal(object)  # The index of an action, or None to leave the episode to the agent.

    def __init__(self) -> None:
        super().__init__("Question", movable=False)
        self.setObjectName("question")
        self.toggleViewAction().setVisible(False)
        self.actionTriggered.connect(self._answer)
        self.setStyleSheet("QToolBar { background: rgba(230, 159, 0, 25%); spacing: 4px }")
        self.answers: list[QAction] = []
        self.hide()

    @Slot(object)
    def ask(self, question: Question) -> None:
        self.clear()
        self.addWidget(QLabel(f"Question {question.number}: what should happen now?", margin=4))
        self.answers = []
        for at, name in [*enumerate(question.actions), (None, "Leave this episode to the agent")]:
            key = "0" if at is None else str(at + 1) if at < 9 else ""
            action = self.addAction(name.replace("&", "&&"))
            action.setData(at)
            if key:
                action.setShortcut(QKeySequence(f"Alt+{key}"))
                action.setToolTip(f"Alt+{key}")
            self.widgetForAction(action).setProperty("autoRaise", False)
            self.widgetForAction(action).setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.answers.append(action)
        self.setEnabled(True)
        self.show()

    @Slot(QAction)
    def _answer(self, action: QAction) -> None:
        self.setEnabled(False)
        self.answered.emit(action.data())
