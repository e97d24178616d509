"""An ACT-R model as a Gymnasium environment: each step is one conflict resolution."""

from functools import cached_property
from typing import Any

import gymnasium

from workbench.engine import Program, Simulation
from workbench.engine.procedural.rule import Selection
from workbench.engine.simulation import DECISION, NO_EVENTS
from workbench.errors import SettingError, SimulationError
from workbench.language.values import Value
from workbench.learning.features import (
    parse_feature,
    parse_goal,
    parse_holders,
    parse_withheld,
    tested_places,
)
from workbench.learning.interface import WAIT, Interface, Observation, Outcome
from workbench.learning.kept_memory import KeptMemory
from workbench.learning.observer import compile_reader, dimension
from workbench.learning.problem import Problem, Rewards
from workbench.learning.reference import WholeRules
from workbench.learning.vocabulary import Vocabulary
from workbench.tasks.python.presenter import new_presenter
from workbench.tasks.task import Task

_FOREVER = 2**62
_NOTHING_TO_TRAIN = (
    "There is nothing to train: no condition is withheld, so the model's own rules do this task."
    " Simulate it or fit it instead. To train an agent, withhold a condition and set a goal."
)

Step = tuple[Observation, float, bool, bool, dict[str, Any]]


class ModelEnv(gymnasium.Env[Observation, Any]):
    """The actions are the model's rules in order, then waiting.

    A rule that does not match costs the rule penalty and acts as waiting. Environments that are
    given the same `interface` use the same codes for the same values. A Python task runs only if it
    is `trusted`.

    If memory is kept, an episode starts with the `memory` that the last whole one left, but one
    that is given a seed starts with `first_memory`, so that it can be repeated.
    """

    # What `step` reads. Python slows down on an object with as many plain attributes as this.
    __slots__ = (
        "_advance", "_clock", "_fired", "_keeps", "_masked", "_matchers", "_observations", "_over",
        "_pays_for_answers", "_reached", "_read", "_reward_per_ms", "_rule_reward", "_select",
        "_steps", "_total", "_wait", "observation", "presenter", "step_cap",
    )  # fmt: skip

    discount = 1.0  # Its return is a plain sum.

    def __init__(
        self,
        program: Program,
        task: Task,
        problem: Problem,
        rewards: Rewards,
        interface: Interface | None = None,
        trusted: bool = False,
    ) -> None:
        model = program.model
        if program.params.epl:
            raise SimulationError(
                "An agent needs a fixed set of rules, but production compilation adds to it."
                " Set :epl nil to train."
            )
        if task.measures and not (problem.withheld or rewards.goal_condition):
            raise SettingError("rewards.goal_condition", _NOTHING_TO_TRAIN)
        withheld = [parse_withheld(text, model) for text in problem.withheld]
        self.simulation = simulation = Simulation(program, None, withheld)
        if task.scores_trees and not problem.node_label:
            remedy = "Name the slot that labels the model's nodes, like imaginal.category."
            raise SettingError("learning.node_label", f"The task scores trees. {remedy}")
        holders = parse_holders(problem, model)
        self.presenter = new_presenter(task, simulation, True, holders, trusted)
        self.rewards = rewards
        self._clock, self._procedural = simulation.clock, simulation.procedural
        self._rules = [self._procedural.compiled(rule) for rule in self._procedural.rules]
        self._stack = self._procedural.stack
        self._matchers = [rule.match for rule in self._rules]
        self._advance, self._select = simulation.advance, self._procedural.select
        names = problem.observe or [str(place) for place in tested_places(model)]
        features = [parse_feature(name, model, "learning.observe") for name in names]
        self._read = compile_reader(
            simulation, [*features, parse_goal(rewards.goal_condition, model)]
        )
        if not self._rules or not features:
            raise SettingError("learning.observe", "Training needs a rule and a feature. Add them.")
        if interface is None:
            known = Vocabulary(simulation, self.presenter.every_feature())
            pairs = zip(names, features, strict=True)
            dimensions = tuple(dimension(*pair, simulation, known) for pair in pairs)
            actions = (*(rule.name.lower() for rule in self._rules), WAIT)
            interface = Interface(dimensions, actions, bool(problem.masking))
        self.interface = interface
        self.observation_space = interface.observation_space()
        self.action_space = gymnasium.spaces.Discrete(len(interface.actions))
        self._wait, self.step_cap = len(self._rules), problem.step_cap
        self._masked = interface.masked
        self._rule_reward, self._reward_per_ms = (
            -rewards.rule_penalty,
            -rewards.cost_per_second / 1000,
        )
        self._pays_for_answers = bool(rewards.right or rewards.wrong) or self.presenter.pays
        self._observations: dict[tuple[Value, ...], Observation] = {}
        self._matches: list[Selection | None] = []
        self._keeps = problem.keep_memory
        self.memory: KeptMemory | None = None
        self.first_memory: KeptMemory | None = None
        self._seeded = False
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With the option `held_out`, a number from 0, the episode has only that held-out trial."""
        if seed is not None or not self._seeded:
            super().reset(seed=seed)
            self.simulation.seed(int(self.np_random.integers(2**32)) if seed is None else seed)
            self._seeded, self.memory = True, self.first_memory
        self._start_ms = self.memory.time_ms if self.memory else 0
        self.simulation.reset(True, self._start_ms)
        if self.memory:
            self.memory.put_into(self.simulation)
        if options and "held_out" in options:
            self.presenter.start_held_out(options["held_out"])
        else:
            self.presenter.start(self.np_random)
        self._advance(_FOREVER, True)
        self._steps, self._total, self._paid_for_answers = 0, 0.0, 0.0
        self._reached = self._over = False
        self._fired: list[int] = []
        self.observation = self._encode(self._read())
        return self.observation, {}

    def step(self, action: int) -> Step:
        if self._over:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset() first.")
        reward = 0.0
        if action != self._wait:
            if not 0 <= action < self._wait:
                raise ValueError(f"Action {action} is not in {self.action_space}.")
            reward = self._rule_reward
            if selection := self._matches[action] if self._masked else self._matchers[action]():
                self._select(selection)
                self._fired.append(action)
        clock = self._clock
        before = clock.now
        reason = self._advance(_FOREVER, True)
        values = self._read()
        terminated = self._reached = values[-1]
        if terminated:
            reward += self.rewards.goal
            self.presenter.hand_in()
        elif reason is not DECISION or self.presenter.timed_out:
            terminated = True
            if reason is NO_EVENTS:  # Or giving up at once would be free.
                clock.now += self.presenter.timeout_ms
        reward += (clock.now - before) * self._reward_per_ms
        if self._pays_for_answers:
            reward += self._pay_for_answers()
        self._total += reward
        self._steps = steps = self._steps + 1
        truncated = steps >= self.step_cap and not terminated
        self._over = terminated or truncated
        observation = None if self._masked else self._observations.get(values)
        self.observation = observation = observation or self._encode(values)
        if self._over:
            self._end_episode()
        return observation, reward, terminated, truncated, {}

    def _end_episode(self) -> None:
        if self._stack:
            self._stack.end_episode(self._reached)
        if self._keeps:
            self.memory = KeptMemory.of(self.simulation)

    def _pay_for_answers(self) -> float:
        presenter, paid = self.presenter, self._paid_for_answers
        earned = presenter.correct * self.rewards.right + presenter.wrong * self.rewards.wrong
        self._paid_for_answers = earned = earned + presenter.earned
        return earned - paid

    def _encode(self, values: tuple[Value, ...]) -> Observation:
        observation = self._observations.get(values)
        if observation is None:
            pairs = zip(self.interface.dimensions, values, strict=False)
            observation = self._observations[values] = tuple(d.code(value) for d, value in pairs)
        if not self._masked:
            return observation
        self._matches = [match() for match in self._matchers]
        return observation + tuple([0 if match is None else 1 for match in self._matches])

    def action_masks(self) -> list[bool]:
        """Which actions are offered now, under the name that maskable agents look for."""
        offered = self.interface.offered(self.observation)
        return [action in offered for action in range(self._wait + 1)]

    def actr_choice(self, _: Observation | None = None) -> int:
        """The action that ACT-R's own conflict resolution would take now."""
        selection = self._procedural.resolve()
        return selection[0].position if selection else self._wait

    def advice(self, _: Observation | None = None) -> int:
        """The action that ACT-R would take now, were nothing withheld."""
        selection = self._whole_rules.resolve()
        return selection[0].position if selection else self._wait

    @cached_property
    def _whole_rules(self) -> WholeRules:
        return WholeRules(self.simulation)

    def charge(self, cost: float) -> None:
        """Take a cost off the score. No reward shows it."""
        self._total -= cost

    def score(self) -> tuple[int, float, float]:
        """The episode's steps, return and accuracy so far."""
        trials = self.presenter.trials
        accuracy = self.presenter.correct / trials if trials else float(self._reached)
        return self._steps, self._total, accuracy

    def outcome(self) -> Outcome:
        rules = tuple(self.interface.actions[action] for action in self._fired)
        seconds = (self._clock.now - self._start_ms) / 1000
        return Outcome(*self.score(), seconds, self._reached, rules)

    def get_state(self) -> dict[str, Any]:
        """What lasts from one episode to the next, as plain data."""
        return {
            "engine": self.simulation.core.random.state,
            "task": self.np_random.bit_generator.state,
            "utilities": [rule.utility for rule in self._rules],
            "credit": self._stack and self._stack.ledger.get_state(self._rules),
            "words": [dimension.words for dimension in self.interface.dimensions],
            "memory": self.memory and self.memory.as_data(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.first_memory = KeptMemory.in_state(state)
        self.reset(seed=0)
        self.simulation.core.random.state = state["engine"]
        self.np_random.bit_generator.state = state["task"]
        for rule, utility in zip(self._rules, state["utilities"], strict=True):
            rule.utility = utility
        if self._stack:
            self._stack.ledger.set_state(self._rules, state["credit"])
        for feature, words in zip(self.interface.dimensions, state["words"], strict=True):
            feature.words[:] = words
