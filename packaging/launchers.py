"""The terminal commands on Linux and macOS."""

from pathlib import Path

# Python is told to ignore the user's own settings and packages, which are for another Python,
# and to write no bytecode, which would outlast uninstalling and spoil a signature.
_COMMANDS = {"workbench": "-I -B -m workbench", "workbench-python": "-E -s -B"}


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n", "utf-8")
    path.chmod(0o755)


def write_commands(program: Path) -> None:
    """They work through links, and wherever the program's folder is moved."""
    python = '"$(dirname "$(readlink -f "$0")")/../python/bin/python"'
    for name, options in _COMMANDS.items():
        write_script(program / "bin" / name, f'exec {python} {options} "$@"')
