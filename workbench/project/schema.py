"""Gathers the settings that a project file holds."""

from typing import Any, Self

from pydantic import create_model, field_validator, model_validator

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name
from workbench.errors import suggest
from workbench.learning.agents import AGENTS, DEFAULT_AGENT, POMDP_AGENT
from workbench.learning.problem import Problem, Rewards
from workbench.project.lexicon import Lexicon
from workbench.settings import Settings, setting
from workbench.tasks.experiment import Experiment
from workbench.tasks.kinds import AnyTask

_AGENT_FIELDS: dict[str, Any] = {
    name: (agent.SETTINGS, agent.SETTINGS()) for name, agent in AGENTS.items()
}
AgentSettings: type[Settings] = create_model("AgentSettings", __base__=Settings, **_AGENT_FIELDS)


class TrainingSettings(Settings):
    task: str = setting("", "Task", "The task to run or train on; by default the first.")
    curriculum: tuple[str, ...] = setting(
        (), "Curriculum", "Tasks to train on first, in order. The agent is carried over."
    )
    agent: str = setting(
        "", "Agent", f"The agent to train; by default {DEFAULT_AGENT}, or on a POMDP {POMDP_AGENT}."
    )
    seed: int = setting(1, "Seed", "The same seed gives the same run.", ge=0, lt=2**31)

    @field_validator("curriculum", mode="before")
    @classmethod
    def _listed(cls, names: Any) -> Any:
        if isinstance(names, str):
            return [name.strip() for name in names.split(",") if name.strip()]
        return names

    @field_validator("agent")
    @classmethod
    def _known_agent(cls, name: str) -> str:
        if name and name.lower() not in AGENTS:
            remedy = suggest(name, AGENTS, f"The agents are {', '.join(AGENTS)}.")
            raise ValueError(f"There is no agent called {name}. {remedy}")
        return name.lower()


class ProjectSettings(Settings):
    description: str = setting("", "Description", "What the project is about.")
    model: str = setting("", "Model", "The model, in ACT-R 7's language.")
    learning: Problem = Problem()
    rewards: Rewards = Rewards()
    training: TrainingSettings = TrainingSettings()
    experiment: Experiment = Experiment()
    agents: AgentSettings = AgentSettings()
    tasks: dict[str, AnyTask] = setting({}, "Tasks", "By name.", max_length=1000)
    lexicons: dict[str, Lexicon] = setting(
        {}, "Lexicons", "By name. All are in memory.", max_length=100
    )

    @classmethod
    def kept_elsewhere(cls) -> dict[str, str]:
        return {
            n: f"in the model, as (sgp {parameter_name(n)} ...)" for n in Parameters.model_fields
        }

    @model_validator(mode="after")
    def _known_task(self) -> Self:
        known = f"The tasks are {', '.join(self.tasks)}." if self.tasks else "Add one."
        if (name := self.training.task) and name not in self.tasks:
            raise ValueError(f"There is no task called {name}. {known}")
        for name in self.training.curriculum:
            if name not in self.tasks:
                raise ValueError(f"The curriculum names {name}, which is no task. {known}")
        stages = (*self.training.curriculum, self.training.task or next(iter(self.tasks), ""))
        if len(stages) > 1 and not all(self.tasks[n].uses("training.curriculum") for n in stages):
            raise ValueError(
                "What is learned on a POMDP does not carry over. Clear the curriculum."
            )
        return self
