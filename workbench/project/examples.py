"""The projects that ship with the program."""

from pathlib import Path

from workbench.files import shipped


def example_names() -> list[str]:
    return sorted(path.stem for path in shipped("models").glob("*.actrproj"))


def example_path(name: str) -> Path | None:
    name = name.lower()
    return shipped("models") / f"{name}.actrproj" if name in example_names() else None
