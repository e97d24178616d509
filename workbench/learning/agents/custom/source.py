"""The text of a user's agent, as far as it can be known without running it."""

import ast
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from workbench.errors import Diagnostic, WorkbenchError
from workbench.tasks.python.user_code import compile_checked

FILE_NAME = "<agent>"

TEMPLATE = '''\
import random


class Agent:
    """Tabular Q-learning. Change it, or load a class of your own."""

    def __init__(self, observation_space, action_space, seed):
        self.actions = int(action_space.n)
        self.random = random.Random(seed)
        self.q = {}

    def values(self, observation):
        return self.q.get(observation) or [0.0] * self.actions

    def act(self, observation, mask, greedy):
        offered = mask.nonzero()[0].tolist()
        if not greedy and self.random.random() < 0.1:
            return self.random.choice(offered)
        return max(offered, key=self.values(observation).__getitem__)

    def learn(self, observation, action, reward, following, mask, terminated, truncated):
        ahead = self.values(following)[self.act(following, mask, greedy=True)]
        target = reward if terminated else reward + 0.95 * ahead
        row = self.q.setdefault(observation, self.values(observation))
        row[action] += 0.1 * (target - row[action])

    def state_dict(self):
        return {"q": self.q, "random": self.random.getstate()}

    def load_state_dict(self, state):
        self.q = state["q"]
        self.random.setstate(state["random"])
'''

NO_CLASS = "The agent's code has no class called Agent. Give your class that name."
NO_STATE = (
    "The agent has no state_dict and load_state_dict, so what it learns is not stored."
    " Add both to resume its runs, audit them or induce rules from them."
)


class AgentSource(NamedTuple):
    code: CodeType | None
    diagnostics: tuple[Diagnostic, ...] = ()  # By the lines of the agent's own text.
    has_memory: bool = False


@lru_cache(maxsize=8)
def read(text: str) -> AgentSource:
    if isinstance(found := compile_checked(text, FILE_NAME), Diagnostic):
        return AgentSource(None, (found,))
    tree, code = found
    if "Agent" not in code.co_names:
        return AgentSource(None, (Diagnostic(1, 1, "error", NO_CLASS),))
    methods = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    forgetful = tuple(
        Diagnostic(node.lineno, 1, "warning", NO_STATE)
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name == "Agent" and not node.bases
        if not methods >= {"state_dict", "load_state_dict"}
    )
    return AgentSource(code, forgetful, "begin_episode" in methods)


def compiled(text: str) -> CodeType:
    code, diagnostics, _ = read(text)
    if code is None:
        raise WorkbenchError(f"Line {diagnostics[0].line} of the agent: {diagnostics[0].message}")
    return code
