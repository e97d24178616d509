import pytest

import workbench
from workbench.gui.shared import dialogs, trust
from workbench.tasks.python.source import TEMPLATE

PROJECT = workbench.open_project("lexical-decision").with_task({"python": TEMPLATE}, "other")


class Document:
    def __init__(self, project):
        self.project = project

    def trust(self, code):
        self.project = self.project.trusting(code)


@pytest.mark.parametrize("answer", ["Cancel", trust.RUN_IT])
def test_a_python_task_besides_the_chosen_one_needs_consent_too(monkeypatch, answer):
    monkeypatch.setattr(dialogs, "ask", lambda *_: answer)
    run = workbench.train(PROJECT, store=False, episodes=1)
    found = trust.trusted_run(None, Document(PROJECT), run)
    assert (found is not None and TEMPLATE in found.trusted) == (answer == trust.RUN_IT)
    staged = Document(PROJECT.changed(curriculum="other"))
    assert trust.confirm_trust(None, staged, staged.project) == (answer == trust.RUN_IT)
