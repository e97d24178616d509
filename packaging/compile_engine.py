"""The build hook that compiles the engine's busiest modules with mypyc.

Without a C compiler, or with WORKBENCH_INTERPRETED=1, the package is built without them. It then
gives the same results, more slowly.
"""

import os
import runpy
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from mypyc.build import mypycify
from setuptools import Distribution
from setuptools.errors import CCompilerError, ExecError, PlatformError

# Compiled code takes annotations at their word: see "The compiled engine" in docs/development.md.
_IN_ENGINE = """
    buffers chunks clock goal imaginal module randomness simulation speech temporal
    audio/audicon audio/module commands/buffers commands/chunks commands/conversion
    commands/memory commands/rules commands/slots commands/table
    procedural/calls procedural/source procedural/actions procedural/conditions
    procedural/compilation/learner procedural/compilation/pair procedural/compilation/parent
    procedural/compilation/variables procedural/compilation/composition
    procedural/compilation/firing procedural/compilation/styles
    procedural/compilation/unification
    declarative/activation declarative/candidates declarative/memory declarative/retrieval
    declarative/retrieval_log declarative/search
    motor/hands motor/module motor/mouse motor/movements motor/stages
    procedural/index procedural/module procedural/rule procedural/runtime procedural/utility
    vision/attention vision/module vision/screen vision/search vision/visicon
    vision/tracking vision/what vision/where
""".split()
MODULES = [
    *(f"engine/{name}" for name in _IN_ENGINE),
    *(f"tasks/script/{name}" for name in "dispatcher events loading person session".split()),
    *"language/bindings language/floats".split(),
]


def compile_engine(scratch: Path) -> dict[Path, Path]:
    """Compile in a scratch folder. Return each file made, and its place in the package."""
    if os.name != "nt":  # Fusing a multiplication with an addition would change the last digit.
        os.environ["CFLAGS"] = f"{os.environ.get('CFLAGS', '')} -ffp-contract=off"
    if sys.platform == "linux":  # Otherwise even our own functions are called through a table.
        os.environ["CFLAGS"] += " -fno-semantic-interposition -fno-plt"
    sources = [f"workbench/{name}.py" for name in MODULES]
    # These would have mypy read the whole program, and large libraries.
    unread = ["workbench/__init__.pyi", "workbench/jobs/cluster.py"]
    unlisted = [word for path in unread for word in ("--shadow-file", path, "workbench/py.typed")]
    extensions = mypycify(
        [f"--cache-dir={scratch / 'cache'}", "--follow-imports=silent", *unlisted, *sources],
        opt_level="2",
        debug_level="0",
        group_name="workbench.language.shared",  # The lowest layer that has any.
        target_dir=str(scratch / "c"),
    )
    build = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    build.build_lib, build.build_temp = str(scratch / "lib"), str(scratch / "objects")
    build.ensure_finalized()
    build.run()
    return {path: path.relative_to(build.build_lib) for path in map(Path, build.get_outputs())}


class CompileEngine(BuildHookInterface):
    def initialize(self, version, build_data):
        in_clone, started = version == "editable", time.time()
        plain = bool(os.environ.get("WORKBENCH_INTERPRETED"))
        if in_clone:
            clone = runpy.run_path("workbench/compiled.py")
            if clone["remove_stale_modules"](all_stale=plain):
                return
        if plain:
            return
        self._scratch = TemporaryDirectory()  # Its files must last until the wheel is packed.
        try:
            files = compile_engine(Path(self._scratch.name))
        except (CCompilerError, ExecError, PlatformError) as error:
            self.app.display_warning(f"The engine is not compiled, and will be slower: {error}")
            return
        if in_clone:
            for made, place in files.items():
                os.utime(made, (started, started))  # An edit during the build makes it stale.
                shutil.copy2(made, place)
        else:
            build_data["force_include"] |= {str(made): str(at) for made, at in files.items()}
            build_data |= {"pure_python": False, "infer_tag": True}
