"""What is being built, and where."""

import platform
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NAME, VERSION, TITLE = PROJECT["name"], PROJECT["version"], "ACT-R Workbench"
PYTHON_VERSION = "3.11"
THIS_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


@dataclass(frozen=True)
class Target:
    system: str
    scratch: Path
    output: Path

    @property
    def program(self) -> Path:
        """The folder that ends up on the user's machine."""
        return self.scratch / NAME

    @property
    def prefix(self) -> Path:
        return self.program / "python"

    @property
    def library(self) -> Path:
        """Python's standard library."""
        return self.prefix / ("Lib" if self.system == "windows" else f"lib/python{PYTHON_VERSION}")

    @property
    def packages(self) -> Path:
        return self.library / "site-packages"

    def file(self, ending: str) -> Path:
        machine = "x86_64" if self.system == "windows" else platform.machine()
        return self.output / f"{NAME}-{VERSION}-{self.system}-{machine}{ending}"

    def python(self, *arguments: str | Path, env: dict[str, str] | None = None) -> None:
        """Run the Python that is being shipped."""
        program = self.prefix / ("python.exe" if self.system == "windows" else "bin/python")
        run(*through_wine(self.system), program, "-s", "-B", *arguments, env=env)


def through_wine(system: str) -> list[str]:
    """What goes before a program for that system, so that it runs on this one."""
    return ["wine"] if system == "windows" != THIS_SYSTEM else []


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, check=True, env=env)


def remove(folder: Path, patterns: str) -> None:
    """Delete whatever matches any of the patterns, which are separated by spaces."""
    for path in [path for pattern in patterns.split() for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            rmtree(path)
        else:
            path.unlink(missing_ok=True)
