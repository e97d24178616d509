"""Importing this registers the suite's models with Gymnasium.

>>> import gymnasium
>>> env = gymnasium.make("workbench.envs:ACTR/add-v0", level="B", step_cap=200)
"""

from typing import Any

import gymnasium

from workbench.learning.environment import ModelEnv
from workbench.project.examples import SUITE
from workbench.project.levels import at_level, suite_model
from workbench.project.relevance import changed_for


def make(
    name: str, level: str = "A", render_mode: str | None = None, **settings: Any
) -> gymnasium.Env[Any, Any]:
    """Return an example's environment. `settings` are those of `Project.changed`, such as `task`.

    Nothing is rendered. `render_mode` is accepted because other libraries always pass it.
    """
    env = at_level(changed_for(suite_model(name), settings, "environment"), level).environment()
    if isinstance(env, ModelEnv):
        env.forgiving = True  # At level C too, a rule that fails out of turn ends only its episode.
    return env


for _name in SUITE:
    # The environment checks the order of calls itself, and a wrapper would hide `action_masks`.
    gymnasium.register(
        f"ACTR/{_name}-v0",
        "workbench.envs:make",
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"name": _name},
    )
