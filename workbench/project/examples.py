"""The projects that ship with the program."""

import tomllib
from pathlib import Path

from workbench.files import read_text, shipped

_TRAINING = "lexical-decision word-lists parser hanoi".split()
_SMALL = """add alphabet-arithmetic ax-cpt category-search count flanker one-back paired-recall
    sternberg stroop-speech task-switching times-tables visual-search""".split()
_LARGE = """card-sorting column-addition equation sentence-verification serial-recall subtract
    three-term""".split()
_FITTING = "fan-effect paired-associates probability-learning word-frequency".split()

GROUPS = {
    "Training an agent": _TRAINING,
    "Fitting people's data": _FITTING,
    "Small models of the suite": _SMALL,
    "Large models of the suite": _LARGE,
    "POMDPs": ["shuttle", "tiger"],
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


def example_description(name: str) -> str:
    """Read only the lines above the model, as opening every example would be slow."""
    head = read_text(shipped("models") / f"{name}.actrproj").partition("\n\n")[0]
    return str(tomllib.loads(head)["description"])
