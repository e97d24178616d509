"""Utility learning: U_i(n) = U_i(n-1) + alpha * (R_i(n) - U_i(n-1))."""

from collections.abc import Callable
from typing import Final

from workbench.engine.clock import MAX
from workbench.engine.module import Core
from workbench.engine.procedural.rule import Rule
from workbench.engine.trace import HIGH, LOW, MEDIUM, positional
from workbench.errors import SimulationError
from workbench.language.values import LARGEST_FLOAT, NUMBERS, Value, show, widen

_HOOKED: Final = "from reward-hook function"


def learned_utility(utility: float, alpha: float, reward: float) -> float:
    """One step towards a reward. Where 32-bit floats stop short of it decides later ties."""
    before = widen(utility)
    after = widen(before + widen(widen(alpha) * widen(widen(reward) - before)))
    if not abs(after) <= LARGEST_FLOAT:
        raise SimulationError("A utility has grown too large to hold. Use smaller rewards.")
    return utility if after == before else after


class Utilities:
    def __init__(self, core: Core) -> None:
        self._clock, self._params = core.clock, core.params
        self._lisp = core.lisp
        self.on_reward: Callable[[Value], object] | None = None  # Hears of each as it is given.
        self.selected: list[tuple[Rule, int]] = []  # Since the last reward, with the time.

    def announce_reward(self, reward: Value) -> None:
        """A rule with a reward of its own has fired."""
        if self._clock.trace:
            self._clock.log(HIGH, "PROCEDURAL", f"TRIGGER-REWARD {show(reward)}")
        self.trigger_reward(reward)

    def trigger_reward(self, reward: Value) -> None:
        if reward is None:
            self._clock.alert(
                "Trigger-reward must be called with a non-null value"
                " -- nil does not indicate a null reward anymore."
            )
        else:
            self._clock.after(0, self._announce_propagation, reward, MAX)
            if self.on_reward:
                self.on_reward(reward)

    def _announce_propagation(self, reward: Value) -> None:
        if self._clock.trace:
            self._clock.log(MEDIUM, "UTILITY", f"PROPAGATE-REWARD {show(reward)}")
            if type(reward) in NUMBERS and not (self._params.ul and self._params.esc):
                self._clock.alert("Trigger-reward can only be used if utility learning is enabled.")
        if hook := self._lisp.hooks.get(":REWARD-NOTIFY-HOOK"):
            hook(reward)
        self.propagate(reward)

    def propagate(self, reward: Value) -> None:
        """Each rule selected since the last reward gets this one, less the seconds that passed.

        A reward that is not a number only starts a new period.
        """
        if type(reward) in NUMBERS and self._params.esc:
            now, alpha, full = self._clock.now, self._params.alpha, widen(reward)
            traces = self._params.ult and self._clock.trace
            if traces:
                given = f"Reward = {positional(full)}   alpha = {positional(alpha)}"
                self._tell(f" Utility updates with {given}")
            for rule, selected_at in self.selected:
                if not rule.fixed_utility:
                    seconds, before = (now - selected_at) / 1000, rule.utility
                    own: float | None = None
                    if self._lisp.hooks:
                        own = self._lisp.number_from(":REWARD-HOOK", rule.name, reward, seconds)
                    earned = full - widen(seconds) if own is None else own
                    rule.utility = learned_utility(before, alpha, earned)
                    if traces:
                        wait = f"{positional(full)} - {positional(seconds)} seconds since selection"
                        self._tell_update(rule, before, earned, wait if own is None else _HOOKED)
        elif self._params.ult and type(reward) not in NUMBERS:
            self._tell("  Non-numeric reward clears utility learning history.")
        self.selected.clear()

    def _tell_update(self, rule: Rule, before: float, earned: float, cause: str) -> None:
        self._tell(f"  Updating utility of production {rule.name}")
        self._tell(f"   U(n-1) = {positional(before)}   R(n) = {positional(earned)} [{cause}]")
        self._tell(f"   U(n) = {positional(rule.utility)}")

    def _tell(self, text: str) -> None:
        self._clock.log(LOW, "", text)
