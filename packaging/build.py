"""Builds the installers for one system into dist/. See docs/packaging.md for what it needs."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import for_linux
import for_macos
import for_windows
import runtime
from notices import write_notices
from slimming import slim
from target import ROOT, THIS_SYSTEM, Target, through_wine

_PACKERS = {"linux": for_linux.pack, "windows": for_windows.pack, "macos": for_macos.pack}
_TOOLS = {
    "linux": "gcc strip objdump tar xz dpkg-deb",
    "windows": "makensis",
    "macos": "cc codesign hdiutil",
}


def build(target: Target) -> list[Path]:
    steps = [runtime.install_python, runtime.install_program]
    if target.system != THIS_SYSTEM:
        print("Wine has no C compiler, so this build's engine will be the slower, plain one.")
    for step in (*steps, slim, write_notices, runtime.compile_bytecode):
        print(f"{step.__name__.replace('_', ' ').capitalize()}...", flush=True)
        step(target)
    print("Pack...", flush=True)
    return _PACKERS[target.system](target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", nargs="?", choices=_PACKERS, default=THIS_SYSTEM)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    options = parser.parse_args()
    system, output = options.system, options.output.resolve()
    if system != THIS_SYSTEM and (system, THIS_SYSTEM) != ("windows", "linux"):
        sys.exit(f"The build for {system} cannot be made on {THIS_SYSTEM}.")
    tools = [
        "micromamba",
        *_TOOLS[system].split(),
        *(["wine", "uv"] if through_wine(system) else []),
    ]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"Install these first: {', '.join(missing)}. See docs/packaging.md.")
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        try:
            files = build(Target(system, Path(scratch).resolve(), output))
        except subprocess.CalledProcessError as error:
            sys.exit(f"This failed, for the reason above: {' '.join(map(str, error.cmd))}")
    for file in files:
        print(f"{file}: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
