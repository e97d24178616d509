"""The agents, by the names that users know them by."""

from typing import Any

from workbench.learning.agents.actor_critic import ActorCritic
from workbench.learning.agents.base import Agent
from workbench.learning.agents.custom.agent import CustomAgent
from workbench.learning.agents.double_dqn import DoubleDQN
from workbench.learning.agents.dqn import DQN
from workbench.learning.agents.dual_policy.agent import DualPolicy
from workbench.learning.agents.expected_gain import ExpectedGain
from workbench.learning.agents.planner import Planner
from workbench.learning.agents.search import ConditionSearch
from workbench.learning.agents.tabular import ExpectedSarsa, QLambda, QLearning, Sarsa
from workbench.learning.agents.utility import UtilityLearning

DEFAULT_AGENT, POMDP_AGENT = "search", "q"

AGENTS: dict[str, type[Agent[Any]]] = {
    "search": ConditionSearch,
    "q": QLearning,
    "q-lambda": QLambda,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
    "dqn": DQN,
    "double-dqn": DoubleDQN,
    "actor-critic": ActorCritic,
    "planner": Planner,
    "utility": UtilityLearning,
    "expected-gain": ExpectedGain,
    "dual-policy": DualPolicy,
    "custom": CustomAgent,
}
