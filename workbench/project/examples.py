"""The projects that ship with the program."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from workbench.files import read_text, shipped

_TRAINING = "lexical-decision word-lists parser hanoi".split()
_SMALL = """add alphabet-arithmetic ax-cpt category-search count flanker one-back paired-recall
    sternberg stroop-speech task-switching times-tables visual-search""".split()
_LARGE = """card-sorting column-addition equation sentence-verification serial-recall subtract
    three-term""".split()
# What a user must know before changing each template's trials.
TEMPLATES = {
    "stroop": "The model knows each colour and its key from a line under add-dm, in the Model"
    " workspace. For a new colour, copy a line and change its name, hue, word and key.",
    "go-no-go": "The model knows what each letter means from a line under add-dm, in the Model"
    " workspace. For a new letter, copy a line and change its name and letter.",
    "bandit": "A row's key is the arm that pays, and its copies say how often. The measure, in the"
    " Fit workspace, names the best arm. Each key has a rule in the Model workspace.",
    "find-the-t": "The rules look-further and found, in the Model workspace, name the letters L"
    " and T. For other letters, change them there too.",
    "paired-associates": "A pair's digit is both its key and its feedback, and the column “shows”"
    " must say “noun”. Data that you import replace the published means in the Fit workspace.",
}

GROUPS = {
    "Start a study from a template": [*TEMPLATES],
    "Watch an agent learn the rules": _TRAINING,
    "Fit people's data": ["fan-effect", "probability-learning", "word-frequency"],
    "Run a script written for ACT-R": ["odd-or-even"],
    "Small models to learn from": _SMALL,
    "Larger models": _LARGE,
    "Decide under uncertainty (POMDPs)": ["shuttle", "tiger"],
}
_TITLES = {  # The others are their names, in words.
    "ax-cpt": "AX-CPT",
    "find-the-t": "Visual search",
    "go-no-go": "Go/no-go",
    "hanoi": "Tower of Hanoi",
    "one-back": "One-back",
    "stroop-speech": "Spoken Stroop",
    "three-term": "Three-term series",
    "visual-search": "Guided search",
}
SUITE = (*_SMALL, *_LARGE, *_TRAINING)


def example_names() -> list[str]:
    """List the examples that come with the program.

    Returns
    -------
    list of str
        Names that can stand wherever a project's file can.

    Examples
    --------
    >>> "fan-effect" in workbench.example_names()
    True
    """
    return sorted(path.stem for path in shipped("models").glob("*.actrproj"))


def example_path(name: str) -> Path | None:
    name = name.lower()
    return shipped("models") / f"{name}.actrproj" if name in example_names() else None


def example_title(name: str) -> str:
    return _TITLES.get(name) or name.replace("-", " ").capitalize()


def example_description(name: str) -> str:
    return str(_as_written(name)["description"])


def example_tasks(name: str) -> list[str]:
    return list(_as_written(name).get("tasks", ()))


@cache
def _as_written(name: str) -> dict[str, Any]:
    """Return the file's tables unchecked, as opening every example would be slow."""
    return tomllib.loads(read_text(shipped("models") / f"{name}.actrproj"))
