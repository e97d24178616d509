"""Q-learning that passes each reward back along the choices that led to it."""

from collections.abc import Iterator

from workbench.learning.agents.base import Env
from workbench.learning.agents.exploration import epsilon_greedy
from workbench.learning.agents.tabular import TabularAgent, TabularSettings
from workbench.settings import setting


class QLambdaSettings(TabularSettings):
    trace_decay: float = setting(
        0.9,
        "Trace decay",
        "Lambda: how far a value rests on what really followed, and not on the next state's value.",
        ge=0,
        le=1,
    )


class QLambda(TabularAgent[QLambdaSettings]):
    """Watkins's Q(lambda), in its forward view: values move towards lambda-returns.

    G = r + gamma * (lambda * G' + (1 - lambda) * max Q(s', .)), where G' is the next step's return
    if that step was greedy, and otherwise max Q(s', .). Working backwards at the end of an episode
    costs one update a step, where eligibility traces would cost one for each recent state.
    """

    TITLE = "Q(λ), with eligibility traces"
    SETTINGS = QLambdaSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q = self.q
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        steps: list[tuple[list[float], int, float]] = []
        terminated = truncated = False
        while not (terminated or truncated):
            values = q[state]
            action = epsilon_greedy(values, epsilon, self.random)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            steps.append((values, action, reward))
        self.update(steps, 0.0 if terminated else max(q[state]))  # A step cap is not an ending.

    def update(self, steps: list[tuple[list[float], int, float]], future: float) -> None:
        """Learn from each step's row, action and reward. `future` is the value of what is left."""
        alpha, gamma, decay = self.settings.alpha, self.settings.gamma, self.settings.trace_decay
        for values, action, reward in reversed(steps):
            target = reward + gamma * future
            values[action] += alpha * (target - values[action])
            future = max(values)
            if values[action] == future:
                future += decay * (target - future)
