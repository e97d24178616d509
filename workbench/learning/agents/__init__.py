"""The agents, by the names that users know them by."""

from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.agents.tabular import QLearning

AGENTS: dict[str, type[Agent[Any]]] = {"q": QLearning}
