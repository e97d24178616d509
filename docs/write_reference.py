"""Writes settings.md and parameters.md from the declarations: `python docs/write_reference.py`."""

from pathlib import Path
from typing import get_args

from workbench.engine.architecture import GROUPS, NO_EFFECT, UNSUPPORTED
from workbench.engine.declarative.parameters import ChunkParameters
from workbench.engine.parameters import parameter_name, to_lisp
from workbench.engine.procedural.parameters import RuleParameters
from workbench.language.values import spell
from workbench.learning.agents import AGENTS
from workbench.project.lexicon import Lexicon
from workbench.project.schema import ProjectSettings
from workbench.reports.style import FigureOptions
from workbench.settings import Settings, unit_of, usual_range
from workbench.tasks.experiment import Experiment
from workbench.tasks.kinds import KINDS
from workbench.tasks.measures import Measure
from workbench.tasks.people import People
from workbench.tasks.table import TableTask
from workbench.tasks.task import ModelTask

NOTICE = "<!-- Written by docs/write_reference.py. Edit the declarations, not this file. -->"
SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def table(kind, name_of, value_of, names=None):
    yield "| Name | Default | Range | Meaning |\n|---|---|---|---|"
    for name in names or kind.model_fields:
        field = kind.model_fields[name]
        limits = [
            f"{sign} {getattr(limit, key):g}"
            for limit in field.metadata
            for key, sign in SIGNS.items()
            if hasattr(limit, key)
        ]
        words = [word for word in get_args(field.annotation) if isinstance(word, str)]
        default = f"{value_of(field.default)} {unit_of(field)}".strip()
        default = "required" if field.is_required() else default
        meaning = f"{field.title}. {field.description}".replace("|", "\\|")
        if usual := usual_range(field):
            meaning += " A fit tries {:g} to {:g}.".format(*usual)
        yield f"| `{name_of(name)}` | {default} | {', '.join(limits or words)} | {meaning} |"


def as_toml(value):
    if value is None or value in ("", (), {}, People()):
        return "none"
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def as_lisp(value):
    if isinstance(value, dict):
        return ", ".join(f"{name.lower()} {weight:g}" for name, weight in value.items())
    return (
        str(value) if isinstance(value, float) else spell(to_lisp(value) if value != () else None)
    )


def is_group(kind):
    return isinstance(kind, type) and issubclass(kind, Settings)


def settings_page():
    yield f"# Settings\n\n{NOTICE}\n"
    yield "Each heading is a table of the [project file](files.md). `--set` and Python take the"
    yield "dotted key, such as `rewards.goal`, or any ending of it that names one setting. A short"
    yield "key such as `alpha` or `timeout` means the chosen agent's or task's."
    groups = {
        f"`[{name}]`": field.annotation
        for name, field in ProjectSettings.model_fields.items()
        if is_group(field.annotation) and name != "agents"
    }
    groups["`[tasks.NAME]`"] = TableTask
    groups |= {f"`[tasks.NAME]`, as a {kind.TITLE}": kind for kind in KINDS if kind.TEXT}
    groups["`[tasks.NAME.people]`"] = People
    for owner, kind in {
        "a task": TableTask,
        "a measure": Measure,
        "the experiment": Experiment,
    }.items():
        for name, field in kind.model_fields.items():
            parts = filter(is_group, get_args(field.annotation))
            groups |= {f"Each of {owner}'s `{name}`": part for part in parts}
    groups["`[lexicons.NAME]`"] = Lexicon
    for kind in dict.fromkeys(agent.SETTINGS for agent in AGENTS.values()):
        users = [f"`[agents.{name}]`" for name, agent in AGENTS.items() if agent.SETTINGS is kind]
        groups[", ".join(users)] = kind
    for title, kind in groups.items():
        yield f"\n## {title}\n"
        if issubclass(kind, ModelTask) and kind.TEXT:
            yield f"It also has the settings of a {TableTask.TITLE}.\n"
            yield from table(kind, str, as_toml, [kind.TEXT])
        else:
            yield from table(kind, str, as_toml)
    yield "\n## Figure options\n"
    yield "These are not in the project file. They are for [drawing a figure](figures.md).\n"
    yield from table(FigureOptions, str, as_toml)


def parameters_page():
    yield f"# Model parameters\n\n{NOTICE}\n"
    yield "`sgp` sets these in the model's text. The Parameters panel edits that text, and"
    yield "`--set :lf=0.2` changes one for a single command."
    groups = GROUPS | {"Of one rule: `spp`": RuleParameters, "Of one chunk: `sdp`": ChunkParameters}
    for title, kind in groups.items():
        yield f"\n## {title}\n"
        yield from table(kind, lambda n: ":ga" if n == "sources" else parameter_name(n), as_lisp)
    yield "\n## Other parameters of ACT-R\n"
    yield "These never change a result, and are accepted and ignored: " + listed(NO_EFFECT)
    yield "\nThese are an error unless left at their default: " + listed(UNSUPPORTED)
    yield "\n[The hooks that do run](model-language.md#hooks) are with the language."
    yield "Any other name gives a warning and is ignored."


def listed(names):
    return ", ".join(f"`:{name}`" for name in sorted(names)) + "."


PAGES = {"settings.md": settings_page, "parameters.md": parameters_page}


def text_of(name):
    return "\n".join(PAGES[name]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (Path(__file__).parent / page).write_text(text_of(page), encoding="utf-8", newline="\n")
