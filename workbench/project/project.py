"""A project in memory. It is immutable: a change gives a new one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from workbench.engine import Parameters, Program, check_model
from workbench.engine.architecture import meant_parameter
from workbench.engine.parameters import parameter_name, to_lisp
from workbench.errors import ModelError, SettingError, WorkbenchError, suggest
from workbench.files import read_text
from workbench.language.edits import rule_parameter, set_parameter, set_rule_parameter
from workbench.language.layout import choose_model, with_skipping
from workbench.learning.agents import AGENTS, DEFAULT_AGENT, POMDP_AGENT
from workbench.learning.agents.custom.source import compiled
from workbench.learning.features import parse_structure_slots
from workbench.learning.interface import Interface
from workbench.names import counted
from workbench.project.lexicon_chunks import given_types, with_lexicons
from workbench.project.schema import ProjectSettings
from workbench.settings import Settings, validate
from workbench.tables import make_table, notebook_html
from workbench.tasks.kinds import KINDS, TASK_FIELDS
from workbench.tasks.model_on_task import ModelOnTask
from workbench.tasks.pomdp.model import Pomdp
from workbench.tasks.pomdp.solver import UNDISCOUNTED
from workbench.tasks.pomdp.task import PomdpTask
from workbench.tasks.python.user_code import UntrustedError
from workbench.tasks.table import TableTask
from workbench.tasks.task import ModelTask, Task

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv
    from workbench.learning.pomdp_environment import PomdpEnv

KeyPath = tuple[str, ...]

AGENT_CODE: KeyPath = ("agents", "custom", "code")

_NO_TASK = TableTask()
_FIRST = ("task", "agent", "model_name", "model-name")
_TEXTS = tuple(kind.TEXT for kind in KINDS if kind.TEXT)
_BY_NAME = ("agents", "tasks", "lexicons")

_check_model = lru_cache(maxsize=4)(check_model)  # Settings change far more often than the text.


def _turn(key: str) -> int:
    """Return when a change applies: choices, then texts that decide a task's kind, then others."""
    return 0 if key.endswith(_FIRST) else 1 if key.endswith((*_TEXTS, "call")) else 2


@dataclass(frozen=True)
class Project:
    """A model with its tasks and settings. It is immutable: `changed` returns a new one.

    Get one from `open_project`.

    Attributes
    ----------
    settings
        Everything that its file holds.
    name
        That of its file, or of the example.
    path
        Its file, or None for an example or a new project.
    model
        The model's text.
    task
        The chosen task.

    Examples
    --------
    >>> project = workbench.open_project("fan-effect")
    >>> slower = project.changed(lf=0.9, participants=20)
    >>> slower.value_of(":lf"), slower.value_of("participants")
    (0.9, 20)
    """

    settings: ProjectSettings
    name: str = field(default="untitled", compare=False)
    path: Path | None = field(default=None, compare=False)  # None for examples and new projects.
    source: str = field(default="", compare=False, repr=False)  # The TOML that it was read from.
    # The Python tasks and agents that the user has agreed to run. This is never saved.
    trusted: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    # What `with_parameters` has set in place of the text's own values. This is never saved either.
    overrides: tuple[tuple[str, Any], ...] = field(default=(), repr=False)

    def __repr__(self) -> str:
        tasks = counted(len(self.settings.tasks), "task")
        return f"<Project {self.name}: {tasks}, {self.task_name or 'none'} chosen>"

    def _repr_html_(self) -> str:
        rows = [
            (name, task.TITLE, len(getattr(task, "trials", ())), len(getattr(task, "screens", ())))
            for name, task in self.settings.tasks.items()
        ]
        tasks = make_table(("task", "kind", "trials", "screens"), rows)
        return notebook_html(self, tasks, [self.settings.description])

    @property
    def model(self) -> str:
        return self.settings.model

    @property
    def task_name(self) -> str:
        return self.settings.training.task or next(iter(self.settings.tasks), "")

    @property
    def task(self) -> Task:
        """The chosen task. A project with none has one without screens."""
        return self.settings.tasks.get(self.task_name) or _NO_TASK

    @property
    def model_task(self) -> ModelTask:
        """The chosen task with its trials, screens and measures. A POMDP has none of them."""
        return task if isinstance(task := self.task, ModelTask) else _NO_TASK

    @property
    def text_key(self) -> KeyPath:
        """The setting whose text the chosen task runs on: the model, or else the task's own."""
        return ("model",) if self.task.uses("model") else ("tasks", self.task_name, self.task.TEXT)

    @property
    def text(self) -> str:
        """The value of the setting `text_key`."""
        return self.model if self.task.uses("model") else getattr(self.task, self.task.TEXT)

    @property
    def agent_name(self) -> str:
        usual = DEFAULT_AGENT if self.task.uses("model") else POMDP_AGENT
        return self.settings.training.agent or usual

    @property
    def agent_settings(self) -> Settings:
        return getattr(self.settings.agents, self.agent_name)

    @property
    def is_for_training(self) -> bool:
        """Whether it is plainly set up to train: a POMDP, a goal, or something withheld."""
        goal, withheld = self.settings.rewards.goal_condition, self.settings.learning.withheld
        return bool(goal or withheld or not self.task.uses("model"))

    @property
    def asks_user(self) -> bool:
        """Whether the chosen agent has the user as its oracle."""
        return getattr(self.agent_settings, "oracle", None) == "user"

    @property
    def needs_trust(self) -> bool:
        """Whether the chosen task is Python that the user has not agreed to run."""
        return self.task.code not in {None, *self.trusted}

    @property
    def agent_code(self) -> str:
        """The user's own agent, whether or not it is the chosen one. Empty means our template."""
        return reduce(getattr, AGENT_CODE, cast(Any, self.settings))

    @property
    def agent_needs_trust(self) -> bool:
        """Whether the chosen agent is Python that the user has not agreed to run."""
        return self.agent_name == "custom" and self.agent_code not in {"", *self.trusted}

    def check_may_train(self) -> None:
        """Refuse a Python task or agent that lacks consent, and an agent that is not Python."""
        if self.needs_trust:
            raise UntrustedError
        if self.agent_needs_trust:
            raise UntrustedError("agent")
        if self.agent_name == "custom" and self.agent_code:
            compiled(self.agent_code)

    def trusting(self, *only: str) -> Self:
        """Return the project with consent to run its Python as it now is, or only these texts."""
        tasks = (task.code for task in self.settings.tasks.values())
        sources: tuple[str | None, ...] = only or (*tasks, self.agent_code or None)
        return replace(self, trusted=self.trusted.union(s for s in sources if s is not None))

    def pomdp(self) -> Pomdp:
        """Return the chosen POMDP's tables. Raises a `WorkbenchError` if it has faults."""
        if not isinstance(self.task, PomdpTask):
            raise WorkbenchError(f"The task is a {self.task.TITLE}. Choose one that is a POMDP.")
        try:
            return self.task.tables()
        except SettingError as error:
            raise SettingError(f"tasks.{self.task_name}.{error.key}", error.problem) from None

    def checked(self) -> Program:
        """Return the model as far as it can be read, with diagnostics, but no lexicon's chunks."""
        program = self._check(self.model)
        return program.with_parameters(dict(self.overrides)) if self.overrides else program

    def _check(self, text: str) -> Program:
        given = given_types(self.settings.lexicons)
        tasks = (task for task in self.settings.tasks.values() if isinstance(task, ModelTask))
        columns = tuple(name.upper() for task in tasks for name in task.slot_names())
        return _check_model(text, (*given, ("STIMULUS-COLUMNS", columns)) if columns else given)

    def program(self) -> Program:
        """Return the model, ready to run. Raises `ModelError` if it has errors."""
        self.task.require_rules("run")
        program = self.checked()
        if program.has_errors:
            raise ModelError(program.diagnostics)
        lexicons = self.settings.lexicons
        return with_lexicons(program, lexicons) if lexicons else program

    def environment(
        self, reference: bool = False, like: Interface | None = None, copyable: bool = True
    ) -> ModelEnv | PomdpEnv:
        """Return the learning problem on the chosen task. The `reference` has nothing withheld.

        One that need not be `copyable` keeps no log of its episode, and so is faster.
        """
        from workbench.learning.copyable import CopyableEnv
        from workbench.learning.pomdp_environment import PomdpEnv

        if not isinstance(self.task, PomdpTask):
            env = self.model_environment(reference, like, CopyableEnv if copyable else None)
            if isinstance(env, CopyableEnv):
                env.rebuild = partial(self.environment, reference, like)
            return env
        if AGENTS[self.agent_name].NEEDS_RULES:
            problem = f"{self.agent_name} chooses among ACT-R rules, and a POMDP has none."
            raise SettingError("training.agent", f"{problem} Choose another agent.")
        if self.pomdp().discount == 1:
            raise WorkbenchError(UNDISCOUNTED)
        return PomdpEnv(self.pomdp(), self.settings.learning.step_cap)

    def model_environment(
        self,
        reference: bool = False,
        like: Interface | None = None,
        kind: type[ModelEnv] | None = None,
    ) -> ModelEnv:
        """Return the `environment` of a task that a model performs."""
        from workbench.learning.environment import ModelEnv

        problem, program = self.settings.learning, self.program()
        agent = AGENTS[self.agent_name]
        if problem.masking is None:
            problem = problem.model_copy(update={"masking": agent.MASKING or not problem.observe})
        # Only a working model is sure to fire its rules in turn.
        forgiving = not reference if problem.withheld else agent.FINDS_CONDITIONS
        if reference:
            problem = problem.model_copy(update={"withheld": ()})
        elif needed := agent.model_parameters(self.agent_settings, program.params):
            program = replace(program, params=program.params.model_copy(update=needed))
        rewards, trusted = self.settings.rewards, not self.needs_trust
        make = kind or ModelEnv
        return make(program, self.model_task, problem, rewards, like, trusted, forgiving)

    def on_task(self, ends: bool = True) -> ModelOnTask:
        """Return the model on the chosen task, to run by its own rules with nothing withheld."""
        program = self.program()
        structure_slots = parse_structure_slots(self.settings.learning, program.model)
        return ModelOnTask(
            program, self.model_task, (), structure_slots, ends, not self.needs_trust
        )

    def replaced(self, changes: Mapping[KeyPath, Any]) -> Self:
        """Give new values to settings named by their full paths."""
        raw = dict(self.settings)
        for path, value in changes.items():
            group = raw
            for part in path[:-1]:
                group[part] = group = dict(group[part])
            group[path[-1]] = value
        return replace(self, settings=validate(ProjectSettings, raw))

    def task_called(self, name: str | None) -> ModelTask:
        """Return the `model_task` with this name, or without a name, the chosen one."""
        return (self.replaced({("training", "task"): name}) if name else self).model_task

    def with_task(self, changes: Mapping[str, Any], name: str | None = None) -> Self:
        """Change several settings of a task at once: by default the chosen one. It may be new."""
        name = name or self.task_name or "task"
        task = self.settings.tasks.get(name) or _NO_TASK
        project = self.replaced({("tasks", name): dict(task) | dict(changes)})
        kind = type(project.settings.tasks[name])
        for key in changes.keys() - {*kind.model_fields, *_TEXTS}:
            raise SettingError(
                f"tasks.{name}", f"A {kind.TITLE} has no {key}. Choose another task."
            )
        return project

    def for_participants(self) -> Self:
        """Return it without people's trials, which its simulated participants do not need.

        It is then small enough to send to a worker with every batch.
        """
        if not (people := self.model_task.people).data:
            return self
        bare = self.with_task({"people": people.model_copy(update={"data": ""})})
        return replace(bare, source="")

    def changed(self, changes: Mapping[str, Any] | None = None, **more: Any) -> Self:
        """Give new values to settings, and to model parameters such as `:lf` or `RULE:u`.

        A setting is named by its dotted key, or any ending of it that names only one.
        `task` and `agent` apply first, so that `alpha` and `timeout` mean the chosen ones'.
        `model_name` chooses among the models of a text that has several. `skip_code` agrees to run
        the model without the Lisp that cannot be run. An `agent` that ends
        in `.py` is a file, whose text becomes the code of the agent `custom`.
        """
        project = self
        items = {**(changes or {}), **more}.items()
        for key, value in sorted(items, key=lambda item: _turn(item[0])):
            if key.replace("-", "_") == "model_name":
                project = project.replaced({("model",): choose_model(project.model, str(value))})
                continue
            if key.replace("-", "_") == "skip_code":
                if not isinstance(value, bool):
                    raise SettingError(key, "Write true or false.")
                project = project.replaced({("model",): with_skipping(project.model, value)})
                continue
            path = project.path_of(key)
            if path == ("training", "agent") and str(value).lower().endswith(".py"):
                code = read_text(Path(value)) or "\n"  # An empty file is not the template.
                project = project.replaced({path: "custom", AGENT_CODE: code})
            elif ":" in path[0]:
                project = project._with_parameter(path[0], value)
            else:
                if path[0] == "tasks" and not project.settings.tasks:
                    project = project.replaced({("tasks",): {path[1]: _NO_TASK}})
                if path[0] == "tasks" and path[-1] == "call":  # They were counted for the old one.
                    project = project.replaced({(*path[:-1], "rows_due"): None})
                project = project.replaced({path: value})
        return project

    def with_parameters(self, values: Mapping[str, Any]) -> Self:
        """Return a project that runs like `changed(values)`, for trying many values quickly.

        Parameters are set on the compiled model where they can be, so its text is not read again.
        The text then does not show them: use `changed` for a project that is to be saved.
        """
        program = self.checked()
        quick = {key: value for key, value in values.items() if program.can_set(key, value)}
        project = self.changed({key: value for key, value in values.items() if key not in quick})
        project = replace(project, overrides=(*project.overrides, *quick.items()))
        project.checked()  # A wrong value is refused here, not at its first use.
        return project

    def value_of(self, key: str) -> Any:
        """Return the value of a setting or parameter, named as for `changed`, or None."""
        path = self.path_of(key)
        if ":" not in path[0]:
            value: Any = self.settings
            for part in path:
                value = dict(value or {}).get(part)
            return value
        rule, _, name = path[0].rpartition(":")
        if rule:
            return rule_parameter(self.checked().model, rule, f":{name}")
        params, buffer = self.checked().params, name.upper().removesuffix("-ACTIVATION")
        source = params.sources.get("GOAL" if buffer == "GA" else buffer)
        return dict(params).get(name.lower().replace("-", "_"), source)

    def _with_parameter(self, key: str, value: Any) -> Self:
        rule, _, name = key.rpartition(":")
        if not rule:
            last_set_at, _ = self.checked().model.notes.places.get(key.upper(), (-1, -1))
            edit = set_parameter(self.model, key, to_lisp(value), last_set_at)
        elif rule.upper() in (rules := [p.name for p in self.checked().model.productions]):
            edit = set_rule_parameter(self.model, rule, f":{name}", to_lisp(value))
        else:
            raise SettingError(key, f"There is no such rule. {suggest(rule, rules, 'Name one.')}")
        text = edit.apply(self.model)
        before = {diagnostic.message for diagnostic in self.checked().diagnostics}
        for diagnostic in self._check(text).diagnostics:
            if diagnostic.message not in before:
                raise SettingError("", diagnostic.message)
        others = tuple(pair for pair in self.overrides if pair[0].lower() != key.lower())
        return replace(self.replaced({("model",): text}), overrides=others)

    def path_of(self, key: str) -> KeyPath:
        """Return the full path of a setting that is named as for `changed`."""
        if key.startswith(":") or key.lower().endswith((":u", ":at", ":reward")):
            return (key,)
        wanted = "." + key.lower().replace("_", "-")
        keys = dict(self._keys())
        found = {p for k, p in keys.items() if f".{k}".lower().replace("_", "-").endswith(wanted)}
        in_use = {keys[k] for k in keys if k.startswith(("agent.", "task."))}
        found = {path for path in found if path[0] not in _BY_NAME or path in in_use} or found
        if len(found) == 1:
            return found.pop()
        if found and all(path[0] == "agents" for path in found):
            others = ", ".join(name for name in AGENTS if any(name == path[1] for path in found))
            problem = f"The agent {self.agent_name} has no such setting."
            raise SettingError(key, f"{problem} Choose an agent that has: {others}.")
        if found:
            names = " or ".join(sorted(".".join(path) for path in found))
            raise SettingError(key, f"This could mean several settings. Write {names}.")
        if key.lower().replace("-", "_") in Parameters.model_fields:
            return (parameter_name(key),)
        name = wanted.rpartition(".")[2].replace("-", "_")
        if name in TASK_FIELDS and wanted.count(".") == 1:
            raise SettingError(key, f"A {self.task.TITLE} has no such setting. Remove it.")
        if homes := [k for k in keys if k.endswith(f".{name}")]:
            meant = " or ".join([k for k in homes if keys[k] in in_use][-1:] or homes[:3])
            raise SettingError(key, f"This setting belongs elsewhere. Write {meant}.")
        remedy = suggest(key, [*keys, *(p[-1] for p in keys.values())], "See the manual's list.")
        remedy = meant_parameter(key, slips=False) or remedy
        raise SettingError(key, f"There is no such setting. {remedy}")

    def _keys(self) -> Iterator[tuple[str, KeyPath]]:
        settings = self.settings
        groups: list[tuple[str, KeyPath, Any]] = [
            *(
                (name, (name,), getattr(settings, name))
                for name in ("learning", "rewards", "training", "experiment")
            ),
            *(
                (f"agents.{name}", ("agents", name), group)
                for name, group in dict(settings.agents).items()
            ),
            *((f"tasks.{name}", ("tasks", name), task) for name, task in settings.tasks.items()),
            *((f"lexicons.{n}", ("lexicons", n), each) for n, each in settings.lexicons.items()),
            ("agent", ("agents", self.agent_name), self.agent_settings),
            ("task", ("tasks", self.task_name or "task"), self.task),
        ]
        if isinstance(self.task, ModelTask):
            groups.append(("task.people", (*groups[-1][1], "people"), self.task.people))
        yield from ((name, (name,)) for name in ("model", "description"))
        for prefix, path, group in groups:
            names = list(type(group).model_fields)
            if isinstance(group, Task):  # Giving it a text makes it a task of that kind.
                names += _TEXTS
            yield from ((f"{prefix}.{name}", (*path, name)) for name in names)
