"""Writes the generated pages of docs/reference from the code: `python docs/write_reference.py`."""

import ast
import inspect
import re
import sys
import textwrap
from pathlib import Path
from typing import get_args

import typer.main

import workbench
from workbench import actr
from workbench.cli import app_for
from workbench.engine.architecture import GROUPS, NO_EFFECT, UNSUPPORTED
from workbench.engine.commands import COMMANDS
from workbench.engine.declarative.parameters import ChunkParameters
from workbench.engine.parameters import parameter_name, to_lisp
from workbench.engine.procedural.parameters import RuleParameters
from workbench.language.editing import glossary
from workbench.language.lisp.evaluator import BUILT_IN
from workbench.language.values import spell
from workbench.learning.agents import AGENTS
from workbench.project import examples
from workbench.project.lexicon import Lexicon
from workbench.project.schema import ProjectSettings
from workbench.reports.style import FigureOptions
from workbench.self_test import self_test
from workbench.settings import Settings, unit_of, usual_range
from workbench.tasks.experiment import Experiment
from workbench.tasks.kinds import KINDS
from workbench.tasks.measures import Measure
from workbench.tasks.people import People
from workbench.tasks.table import TableTask
from workbench.tasks.task import ModelTask

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/write_reference.py. Edit the code, not this file. -->"
SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def escaped(text):
    """Keep Markdown from reading the text as emphasis or as a tag, outside its backquotes."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"([*<])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def cell(text):
    return escaped(text).replace("|", "\\|")


def listed(names, prefix=""):
    return ", ".join(f"`{prefix}{name.lower()}`" for name in sorted(names)) + "."


def table(kind, name_of, value_of, names=None):
    yield "| Name | Default | Range | Meaning |\n|---|---|---|---|"
    for name in names or kind.model_fields:
        field = kind.model_fields[name]
        limits = [
            f"{sign} {getattr(limit, key):,.12g}"
            for limit in field.metadata
            for key, sign in SIGNS.items()
            if hasattr(limit, key)
        ]
        words = [word for word in get_args(field.annotation) if isinstance(word, str)]
        default = "required" if field.is_required() else value_of(field.default)
        if unit := unit_of(field):
            default += f" ({unit})" if field.default is None else f" {unit}"
        meaning = f"**{field.title}.** {cell(field.description)}"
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
    yield "Each heading is a table of the [project file](files.md#projects). The words in bold are"
    yield "a setting's title in the window. `--set` and Python take the dotted key, such as"
    yield "`rewards.goal`, or any ending of it that names one setting. A short key such as `alpha`"
    yield "or `timeout` means the chosen agent's or task's."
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
    titles = {}
    for title, kind in groups.items():
        titles[kind] = f"{titles[kind]} and {title.split()[-1]}" if kind in titles else title
    for kind, title in titles.items():
        yield f"\n## {title}\n"
        if issubclass(kind, ModelTask) and kind.TEXT:
            yield f"It also has the settings of a {TableTask.TITLE}.\n"
            own = [name for name in kind.model_fields if name not in TableTask.model_fields]
            yield from table(kind, str, as_toml, own)
        else:
            yield from table(kind, str, as_toml)
    yield "\n## Figure options\n"
    yield "These are not in the project file. They are for [figures](results.md#figures).\n"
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
    yield "These never change a result, and are accepted and ignored: " + listed(NO_EFFECT, ":")
    yield "\nThese are an error unless left at their default: " + listed(UNSUPPORTED, ":")
    yield "\n[The hooks that do run](language.md#hooks) are with the language."
    yield "Any other name gives a warning and is ignored."


def commands_page():
    yield f"# Terminal commands\n\n{NOTICE}\n"
    yield "[The terminal](terminal.md) explains what these commands share, and their JSON."
    yield "`workbench [FILE]` opens the window, and `workbench --version` prints the version."
    app = app_for()
    app.command()(self_test)
    commands = {}
    for name, command in typer.main.get_command(app).commands.items():
        if hasattr(command, "commands"):
            commands |= {f"{name} {word}": part for word, part in command.commands.items()}
        elif not command.hidden:
            commands[name] = command
    yield "\n| Command | What it does |\n|---|---|"
    for name, command in commands.items():
        yield f"| [`{name}`](#{name.replace(' ', '-')}) | {cell(command.help)} |"
    for name, command in commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        usage = " ".join(["workbench", name, *map(spelling, arguments)])
        yield f"\n## {name}\n\n`{usage}`\n\n{escaped(command.help)}"
        if command.params:
            yield "\n| Give | Meaning |\n|---|---|"
        for parameter in command.params:
            meaning = cell(parameter.help or "")
            shown, _ = parameter.get_help_record(typer.Context(command))
            if choices := re.search(r"[\w-]+(\|[\w-]+)+", shown):
                meaning += f" One of {choices[0].replace('|', ', ')}."
            yield f"| `{spelling(parameter)}` | {meaning} |"


def spelling(parameter):
    """Return a command's argument or option as it is typed, such as `--seed N`."""
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value
    names = ", ".join(parameter.opts + parameter.secondary_opts)
    return names if parameter.is_flag else f"{names} {value}"


def python_page():
    yield f"# Python names\n\n{NOTICE}\n"
    yield "These are the names that `import workbench` gives. [Python](python.md) shows how they"
    yield "work together, and `help(workbench.train)` prints the same text as this page."
    things = {name: getattr(workbench, name) for name in workbench.__all__}
    names = sorted(things, key=lambda name: (inspect.isclass(things[name]), name))
    yield "\n" + " · ".join(f"[`{name}`](#{anchor_of(name)})" for name in names)
    for name in names:
        thing = things[name]
        if inspect.isclass(thing):
            yield f"\n## class {name}\n"
        else:
            yield f"\n## {name}\n\n`{call_of(name, thing)}`\n"
        yield from docstring(thing)


def anchor_of(name):
    return f"class-{name.lower()}" if name[0].isupper() else name


def call_of(name, function):
    """Return a function's signature without its annotations, which name private modules."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
    ]
    return re.sub(r"=<.*?>", "=...", f"{name}{inspect.Signature(parameters)}")


def written_docstring(thing):
    """Read a docstring from the source, as an editor does: compiled classes keep none."""
    path = Path(inspect.getfile(sys.modules[thing.__module__]))
    nodes = ast.parse(path.with_name(path.name.partition(".")[0] + ".py").read_text("utf-8")).body
    return ast.get_docstring(next(n for n in nodes if getattr(n, "name", "") == thing.__name__))


def docstring(thing):
    """Yield a docstring in NumPy's style as Markdown."""
    summary, *sections = re.split(r"\n+(\w[\w ]*)\n-{4,}\n", written_docstring(thing))
    yield "\n\n".join(map(escaped, summary.split("\n\n")))
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        yield f"\n**{title}**\n"
        if title == "Examples":
            yield f"```text\n{text}\n```"  # As Python, the formatter would rewrite it.
            continue
        for name, meaning in re.findall(r"^(\S.*)((?:\n .*)*)", text, re.MULTILINE):
            yield f"- `{name}`: {escaped(textwrap.dedent(meaning))}".removesuffix(": ")


SUBJECTS = {
    "chunks": "Chunks",
    "buffers": "Buffers",
    "memory": "Memory",
    "rules": "Rules and parameters",
    "events": "Events",
    "devices": "Windows, devices and sounds",
    "reports": "Printing",
}


def actr_page():
    yield f"# ACT-R's commands and Lisp\n\n{NOTICE}\n"
    yield "This page lists the names that the program knows. ACT-R's own reference manual describes"
    yield "them in full, and [the model language](language.md) says what differs here."
    yield "\n## Commands in a model\n\n| Command | Effect |\n|---|---|"
    for name, (arguments, effect) in glossary.COMMANDS.items():
        yield f"| `({f'{name.lower()} {arguments}'.strip()})` | {cell(effect)} |"
    for title, words, spell_word in (
        ("Conditions", glossary.CONDITIONS, "{}buffer>".format),
        ("Actions", glossary.ACTIONS, "{}buffer>".format),
        ("Calls in a rule", glossary.CALLS, str.lower),
    ):
        yield f"\n## {title}\n\n| Write | Meaning |\n|---|---|"
        yield from (f"| `{spell_word(word)}` | {cell(said[1])} |" for word, said in words.items())
    yield "\n## Queries\n\n| Query | Asks |\n|---|---|"
    yield from (f"| `{word.lower()}` | {cell(said)} |" for word, said in glossary.QUERIES.items())
    yield "\n## Commands during a run\n"
    yield "A model's Lisp can call these, a [Python task](python-tasks.md) can with `lab.command`,"
    yield "and a [script](scripts.md) can with `actr.call_command`. A * marks a `-fct` form too."
    groups = {module: [] for module in SUBJECTS}
    for name, command in sorted(COMMANDS.items()):
        if not name.endswith("-FCT"):
            module = getattr(command.function, "func", command.function).__module__
            mark = "\\*" if f"{name}-FCT" in COMMANDS else ""
            groups[module.rpartition(".")[2]].append(f"`{name.lower()}`{mark}")
    for module, names in groups.items():
        yield f"\n**{SUBJECTS[module]}:** {', '.join(names)}."
    yield "\n## Lisp\n\nThe Lisp interpreter has these functions and forms: " + listed(BUILT_IN)
    yield "\n## Functions of the actr module\n"
    for name, function in vars(actr).items():
        if inspect.isfunction(function) and not name.startswith("_"):
            yield f"- `{call_of(name, function)}`"


def examples_page():
    yield f"# Examples\n\n{NOTICE}\n"
    yield "These projects come with the program. **Start** shows them in the window, and an"
    yield "example's name works wherever a file's does."
    for title, names in examples.GROUPS.items():
        yield f"\n## {title}\n\n| Name | What it is |\n|---|---|"
        yield from (f"| `{name}` | {cell(examples.example_description(name))} |" for name in names)


PAGES = {
    "settings.md": settings_page,
    "parameters.md": parameters_page,
    "commands.md": commands_page,
    "python-names.md": python_page,
    "actr-commands.md": actr_page,
    "examples.md": examples_page,
}


def text_of(name):
    return "\n".join(PAGES[name]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (FOLDER / page).write_text(text_of(page), encoding="utf-8", newline="\n")
