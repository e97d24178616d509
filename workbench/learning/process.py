"""A model on a task as a decision process: what each choice pays, and when an episode ends."""

from contextlib import suppress
from typing import Any

from workbench.engine import Program
from workbench.engine.procedural.rule import Selection
from workbench.engine.simulation import BREAK, DECISION, NO_EVENTS
from workbench.errors import RuleError, SettingError, SimulationError
from workbench.learning.features import parse_goal, parse_structure_slots, parse_withheld
from workbench.learning.interface import WAIT, Outcome
from workbench.learning.observer import compile_test
from workbench.learning.problem import IDLE_STEPS, MOST_STEPS, Problem, Rewards
from workbench.tasks.kept_memory import KeptMemory
from workbench.tasks.model_on_task import ModelOnTask
from workbench.tasks.script.source import ScriptError
from workbench.tasks.task import ModelTask

_FOREVER = 2**62


class DecisionProcess(ModelOnTask):
    """A model on a task, in which each step is one conflict resolution. `ModelEnv` observes it.

    A rule that does not match costs the rule penalty and acts as waiting. If it is `forgiving`, a
    rule that fails, as one may when fired out of turn, ends the episode and not the whole run.

    If memory is kept, an episode starts with the `memory` that the last whole one left, but one
    that is given a seed starts with `first_memory`, so that it can be repeated.
    """

    __slots__ = (
        "_advance", "_at_goal", "_cap", "_matchers", "_paid", "_pays_for_answers",
        "_reward_per_ms", "_rule_reward", "_select", "_total", "fired", "offered", "over",
        "reached_goal", "steps", "truncated",
    )  # fmt: skip

    discount = 1.0  # Its return is a plain sum.

    def __init__(
        self,
        program: Program,
        task: ModelTask,
        problem: Problem,
        rewards: Rewards,
        trusted: bool = False,
        forgiving: bool = False,
    ) -> None:
        model = program.model
        if program.params.epl:
            raise SimulationError(
                "An agent needs a fixed set of rules, but production compilation adds to it."
                " Set :epl nil to train."
            )
        if task.scores_trees and not problem.node_label:
            remedy = "Name the slot that labels the model's nodes, like imaginal.category."
            raise SettingError("learning.node_label", f"The task scores trees. {remedy}")
        withheld = [parse_withheld(text, model) for text in problem.withheld]
        super().__init__(
            program, task, withheld, parse_structure_slots(problem, model), True, trusted
        )
        if not self.rules:
            raise SettingError("model", "Training needs a rule to choose. Add one to the model.")
        self.expect_all_rows()
        self.problem, self.rewards = problem, rewards
        self.trusted, self.forgiving = trusted, forgiving
        self.actions = (*(rule.name.lower() for rule in self.rules), WAIT)
        self.step_cap = problem.step_cap
        self._has_goal = bool(rewards.goal_condition.strip()) or not task.is_scored
        self._at_goal = self._is_task_over
        if self._has_goal:
            self._at_goal = compile_test(self.simulation, parse_goal(rewards.goal_condition, model))
        self._advance, self._select = self.presenter.advance, self.procedural.select
        self._rule_reward = -rewards.rule_penalty
        self._reward_per_ms = -rewards.cost_per_second / 1000
        self._pays_for_answers = bool(rewards.right or rewards.wrong) or self.presenter.pays
        self.memory: KeptMemory | None = None
        self.first_memory: KeptMemory | None = None
        self.offered: list[Selection | None] | None = None  # This step's matches, once known.
        self.over = True

    def without_observer(self) -> "DecisionProcess":
        """Return the same problem on a simulation of its own, for trying choices out."""
        program, task = self.simulation.program, self.presenter.task
        return DecisionProcess(program, task, self.problem, self.rewards, self.trusted, True)

    def begin(self, seed: int | None = None, held_out: int | None = None) -> None:
        """Start an episode. Without a seed, the random streams and the rules' learning go on."""
        if seed is not None:
            self.reseed(seed)
            self.memory = self.first_memory
        self.start(seed is None, self.memory, held_out)
        self._start_ms, self._matchers = self.clock.now, self.matchers
        self._advance(_FOREVER, True)
        self.steps, self._total, self._paid = 0, 0.0, 0.0
        self._cap, self._progress = self.step_cap or IDLE_STEPS, (0, 0)
        self.reached_goal = self.over = self.truncated = False
        self.fault = ""  # What ended the episode, if not the goal or the task.
        self.fired: list[int] = []
        self.offered = None

    def act(self, action: int) -> float:
        """Fire a rule or wait, run on to the next conflict resolution, and return the reward."""
        clock, reward = self.clock, 0.0
        before = clock.now
        try:
            if action != self.wait:
                reward = self._rule_reward
                offered = self.offered
                if selection := offered[action] if offered else self._matchers[action]():
                    self._select(selection)
                    self.fired.append(action)
            reason = self._advance(_FOREVER, True)
        except (RuleError, ScriptError) as error:
            # A script may fail for want of a response, and any agent may wait.
            if isinstance(error, RuleError) and not self.forgiving:
                raise
            reason, self.fault = BREAK, str(error)
        self.offered = None
        if self.drawn:
            self.drawn.clear()
        self.steps = steps = self.steps + 1
        if self._at_goal() or reason is not DECISION or self.presenter.timed_out:
            reward += self._end(reason)
        elif steps >= self._cap:
            self._extend_or_truncate()
        reward += (clock.now - before) * self._reward_per_ms
        if self._pays_for_answers:
            reward += self._pay_for_answers()
        self._total += reward
        return reward

    def _is_task_over(self) -> bool:
        return self.presenter.is_over

    def _end(self, reason: str) -> float:
        """End the episode, and return the goal reward if that was earned."""
        presenter = self.presenter
        self.reached_goal = earned = self._at_goal()
        if earned or not self._has_goal:
            presenter.hand_in()
        self._close()
        idle_time_outs = int(reason is NO_EVENTS and not earned)  # Or giving up would be free.
        if self.rewards.count_misses and presenter.unanswered:
            errors = presenter.wrong + presenter.missed
            if reason is DECISION:
                self._run_out()
            if not presenter.timed_out:
                idle_time_outs = max(idle_time_outs, presenter.unanswered)
            presenter.give_up()
            earned = earned and presenter.wrong + presenter.missed == errors
        self.clock.now += idle_time_outs * presenter.timeout_ms
        return self.rewards.goal if earned else 0.0

    def _run_out(self) -> None:
        """Let the task go on with no rule firing. A key that is on its way still counts."""
        presenter = self.presenter
        with suppress(ScriptError):
            for _ in range(MOST_STEPS):
                if not presenter.unanswered or self._advance(_FOREVER, True) is not DECISION:
                    return

    def _extend_or_truncate(self) -> None:
        """Cut the episode off, unless there is no step cap and the task is still moving on."""
        presenter = self.presenter
        progress = presenter.screen, presenter.correct + presenter.wrong
        if not self.step_cap and progress != self._progress and self.steps < MOST_STEPS:
            self._progress, self._cap = progress, self.steps + IDLE_STEPS
            return
        self.truncated = True
        self.fault = f"The step cap cut the episode off after {self.steps:,} steps."
        self._close()

    def _close(self) -> None:
        self.over = True
        if stack := self.procedural.stack:
            stack.end_episode(self.reached_goal)
        if self.problem.keep_memory:
            self.memory = KeptMemory.of(self.simulation)

    def _pay_for_answers(self) -> float:
        presenter, rewards, paid = self.presenter, self.rewards, self._paid
        wrong = presenter.wrong + presenter.missed if rewards.count_misses else presenter.wrong
        earned = presenter.correct * rewards.right + wrong * rewards.wrong
        self._paid = earned = earned + presenter.earned
        return earned - paid

    def charge(self, cost: float) -> None:
        """Take a cost off the score. No reward shows it."""
        self._total -= cost

    def score(self) -> tuple[int, float, float]:
        """Return the episode's steps, return and accuracy so far."""
        trials = self.presenter.trials
        accuracy = self.presenter.correct / trials if trials else float(self.reached_goal)
        return self.steps, self._total, accuracy

    def outcome(self) -> Outcome:
        rules = tuple(self.actions[action] for action in self.fired)
        seconds = (self.clock.now - self._start_ms) / 1000
        return Outcome(*self.score(), seconds, self.reached_goal, rules, fault=self.fault)

    def get_state(self) -> dict[str, Any]:
        """Return what lasts from one episode to the next, as plain data."""
        stack = self.procedural.stack
        return {
            "engine": self.simulation.core.random.state,
            "task": self.trial_random.bit_generator.state,
            "utilities": [rule.utility for rule in self.rules],
            "credit": stack and stack.ledger.get_state(self.rules),
            "memory": self.memory and self.memory.as_data(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.first_memory = KeptMemory.in_state(state)
        self.begin(seed=0)
        self.simulation.core.random.state = state["engine"]
        self.trial_random.bit_generator.state = state["task"]
        for rule, utility in zip(self.rules, state["utilities"], strict=True):
            rule.utility = utility
        if stack := self.procedural.stack:
            stack.ledger.set_state(self.rules, state["credit"])
