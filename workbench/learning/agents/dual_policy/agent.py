"""Acting with two policies: one chooses the action, and the other whether to explore instead."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, Self, cast

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays, Env
from workbench.learning.agents.dual_policy.episodes import STEP, EpisodeStep
from workbench.learning.agents.dual_policy.policy import RegionPolicy, Tables
from workbench.learning.agents.dual_policy.settings import DualPolicySettings
from workbench.learning.agents.dual_policy.updates import OnlineUpdate, ReplayUpdate
from workbench.learning.controller import START, Controller, Link, draw_controller
from workbench.learning.interface import Interface, Observation
from workbench.tasks.pomdp.model import Array, draw
from workbench.tasks.pomdp.values import Machine


class Advised(Env, Protocol):
    """An environment with an oracle."""

    discount: float  # Of its return.

    def advice(self) -> int: ...
    def charge(self, cost: float) -> None: ...


class DualPolicy(Agent[DualPolicySettings]):
    """An agent with one policy that chooses actions, and one that chooses when to explore.

    Its memory is a belief over regions, which every action and observation moves on.
    """

    TITLE = "Dual policy (learns when to ask)"
    SETTINGS = DualPolicySettings
    HAS_MEMORY = True

    def __init__(self, interface: Interface, settings: DualPolicySettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.measures = {"exploration": 0.0, "queries": 0}
        self._asks_user = settings.oracle == "user"
        self._update = (ReplayUpdate if settings.update == "replay" else OnlineUpdate)(
            settings, self.random
        )
        self._links: dict[Link, int] = {}  # Numbered as they are met.
        U0, U1 = (np.full(settings.regions, urge) for urge in settings.prior)
        nothing = Tables.zeros(settings.regions, len(interface.actions), 0)
        self._policy = RegionPolicy(nothing, U0, U1)
        self._belief: Array | None = None  # None between episodes.
        self._may_explore = True

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        policy, links, task = self._policy, self._links, cast(Advised, env)
        observation, _ = env.reset()
        link = links.setdefault((START, observation), len(links))
        self._belief, self._may_explore = policy.first_belief(link), True
        steps: list[EpisodeStep] = []
        while True:
            action, explored, chance = self._choose(task, self._belief, observation)
            yield action
            observation, reward, terminated, truncated, _ = env.step(action)
            worth = reward * task.discount ** len(steps)
            steps.append(EpisodeStep(link, action, reward, worth, explored, chance))
            if terminated or truncated:
                break
            link = links.setdefault((action, observation), len(links))
            self._belief = policy.next_belief(self._belief, action, link)
        self._belief = None
        self._measure(steps)
        self._policy = self._update.learn(policy, np.array(steps, STEP), len(links))

    def finish(self) -> None:
        self._policy = self._update.finish(self._policy, len(self._links))

    def _choose(self, env: Advised, belief: Array, seen: Observation) -> tuple[int, bool, float]:
        """Return the action, whether it explores, and its chance e q(a) + (1 - e) p(a)."""
        offered = self.interface.offered(seen)
        p, e = self._chances(belief, seen), self._exploration(belief, offered)
        explores = self.random.random() < e
        if self.settings.oracle == "none":
            action = self.random.choice(offered) if explores else draw(p, self.random.random())
            return action, explores, e / len(offered) + (1 - e) * p[action]
        if explores and (answer := self._ask(env, offered)) is not None:
            return answer, True, e + (1 - e) * p[answer]
        action = draw(p, self.random.random())
        if self._asks_user or not e:  # What a person would have said is unknown: take it to be p.
            return action, False, p[action]
        return action, False, e * (action == env.advice()) + (1 - e) * p[action]

    def _chances(self, belief: Array, observation: Observation) -> Array:
        """p(a) = sum_i b[i] pi[i,a], among the actions that are offered."""
        p = belief @ self._policy.pi
        if self.interface.masked:
            p *= self.interface.mask(observation)
            p /= p.sum()
        return p

    def _exploration(self, belief: Array, offered: list[int]) -> float:
        """e = sum_i b[i] U1[i] / (U0[i] + U1[i])."""
        if not self._may_explore or len(offered) == 1:
            return 0.0
        return float(belief @ self._region_rates())

    def _region_rates(self) -> Array:
        fixed = self.settings.fixed_rate
        return self._policy.explores if fixed is None else np.full(self.settings.regions, fixed)

    def _ask(self, env: Advised, offered: list[int]) -> int | None:
        answer = self.ask_user(offered) if self._asks_user else env.advice()
        if answer is None:
            self._may_explore = False
        else:
            env.charge(self.settings.cost)
        return answer

    def _measure(self, steps: list[EpisodeStep]) -> None:
        explored = sum(step.explored for step in steps)
        queries = 0 if self.settings.oracle == "none" else explored
        self.measures = {"exploration": explored / len(steps), "queries": queries}

    def policy(self, env: Env) -> Callable[[Observation], int]:
        """Return the policy of likeliest actions, with no oracle. It remembers earlier calls."""
        policy, action = self._policy, START
        belief: Array | None = None

        def likeliest(observation: Observation) -> int:
            nonlocal belief, action
            link = self._links.get((action, observation))
            if belief is None:
                belief = policy.first_belief(link)
            else:
                belief = policy.next_belief(belief, action, link)
            action = int(self._chances(belief, observation).argmax())
            return action

        return likeliest

    def machine(self, env: Env, first: Observation, later: list[Observation]) -> Machine:
        """Return the primary policy itself, which draws its actions from pi."""
        policy, links = self._policy, self._links
        actions = range(len(self.interface.actions))
        W = [[policy.moves(links.get((action, seen))) for seen in later] for action in actions]
        return Machine(policy.first_belief(links.get((START, first))), policy.pi, np.array(W))

    def controller(self) -> Controller:
        policy = self._policy
        return draw_controller(
            self.interface, list(self._links), *policy.counts, self._region_rates(), self._belief
        )

    def states(self) -> list[Observation]:
        return list(dict.fromkeys(observation for _, observation in self._links))

    def values(self, states: list[Observation]) -> NDArray[Any]:
        """Return each action's chance after each observation, averaged over what came before."""
        arrivals = {state: np.full(self.settings.regions, 1e-12) for state in states}
        for (_, observation), counts in zip(self._links, self._policy.counts.W, strict=False):
            if observation in arrivals:
                arrivals[observation] += counts.sum(axis=0)
        chances = {s: self._chances(counts / counts.sum(), s) for s, counts in arrivals.items()}
        rows = [np.where(self.interface.mask(state), chances[state], -np.inf) for state in states]
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def carry_over(self, earlier: Self) -> None:
        """Keep the primary policy, and start the urge to explore afresh."""
        counts = earlier._policy.counts
        rows: list[int] = []
        for (action, observation), row in zip(earlier._links, range(len(counts.W)), strict=False):
            if (known := self.interface.translate(observation, earlier.interface)) is not None:
                self._links[action, known] = len(rows)
                rows.append(row)
        self._policy = RegionPolicy(
            Tables(counts.pi, counts.W[rows]), self._policy.U0, self._policy.U1
        )

    def get_state(self) -> Arrays:
        policy = self._policy
        links = np.array([(action, *observation) for action, observation in self._links], np.int64)
        learned = {"pi": policy.counts.pi, "W": policy.counts.W, "U0": policy.U0, "U1": policy.U1}
        return super().get_state() | self._update.get_state() | learned | {"links": links}

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self._update.set_state(state)
        self._links = {(a, tuple(o)): at for at, (a, *o) in enumerate(state["links"].tolist())}
        self._policy = RegionPolicy(Tables(state["pi"], state["W"]), state["U0"], state["U1"])
