"""Compiles the engine's busiest modules with mypyc. It needs the `compile` extra and a C compiler.

The program works without this, and gives the same results. See workbench/compiled.py.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from mypyc.build import mypycify
from setuptools import Distribution

from workbench.compiled import compiled_folder

ROOT = Path(__file__).resolve().parent.parent

# Compiled code takes annotations at their word: see "The compiled engine" in docs/development.md.
MODULES = """
    buffers chunks clock goal imaginal module randomness simulation
    declarative/activation declarative/candidates declarative/memory declarative/retrieval
    declarative/search motor/hands motor/module motor/movements motor/stages
    procedural/index procedural/module procedural/rule procedural/runtime procedural/utility
    vision/attention vision/module vision/screen vision/search vision/visicon
    vision/tracking vision/what vision/where
""".split()


def compile_engine() -> None:
    target = compiled_folder()
    if target.is_dir():
        return
    os.chdir(ROOT)
    if os.name != "nt":  # Fusing a multiplication with an addition would change the last digit.
        os.environ["CFLAGS"] = f"{os.environ.get('CFLAGS', '')} -ffp-contract=off"
    with TemporaryDirectory() as scratch:
        sources = [f"workbench/engine/{name}.py" for name in MODULES]
        # The list of public names would have mypy read the whole program, and its libraries.
        unlisted = ["--shadow-file", "workbench/__init__.pyi", "workbench/py.typed"]
        extensions = mypycify(
            [f"--cache-dir={scratch}/cache", *unlisted, *sources],
            opt_level="2",
            debug_level="0",
            group_name="workbench_engine",
            target_dir=f"{scratch}/c",
        )
        build = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        build.build_lib, build.build_temp = f"{scratch}/lib", f"{scratch}/objects"
        build.ensure_finalized()
        build.run()
        shutil.rmtree(target.parent, ignore_errors=True)
        draft = target.with_name("draft")  # Part of an engine must never be found.
        draft.mkdir(parents=True)
        for path in map(Path, build.get_outputs()):
            shutil.copy(path, draft / ".".join(path.relative_to(build.build_lib).parts))
        draft.rename(target)


if __name__ == "__main__":
    compile_engine()
