"""A Python of the program's own, with the program and its libraries installed in it.

Nothing is frozen. So modules that are imported by name, spawned workers, users' own Python code
and the compiled engine all work as they do in a clone.
"""

import os
import runpy
import subprocess

from target import NAME, PYTHON_VERSION, ROOT, Target, remove, run, through_wine

# Qt needs these under X11, and a desktop often lacks them.
_X11_HELPERS = "xcb-util-cursor xcb-util-keysyms xcb-util-wm".split()
_PIP_INSTALL = "-m pip install -qq --no-compile --no-warn-script-location".split()
# Large parts that the program never imports. They work without bytecode, only starting more slowly.
_SELDOM_USED = r"packages.(pip|setuptools|sympy|networkx|torch.(_inductor|onnx|testing._\w+))\W"


def install_python(target: Target) -> None:
    """conda-forge's Python runs from any folder, and on Linux with an old glibc."""
    wanted = [
        f"python={PYTHON_VERSION}",
        "pip",
        *(_X11_HELPERS if target.system == "linux" else []),
    ]
    # Some libraries look for settings where they were built, which must not be a user's folder.
    place = ["--relocate-prefix", f"/opt/{NAME}/python"]
    options = ["--platform", "win-64"] if target.system == "windows" else place
    run(
        *("micromamba", "create", "--yes", "--quiet", "--always-copy", "--no-pyc"),
        *("--override-channels", "--channel", "conda-forge", "--prefix", target.prefix),
        *options,
        *wanted,
    )
    if through_wine(target.system):  # micromamba puts pip where it belongs on this system.
        for path in target.prefix.glob("lib/python*/site-packages/*"):
            path.replace(target.packages / path.name)
        remove(target.prefix, "lib")


def install_program(target: Target) -> None:
    start = runpy.run_path(str(ROOT / "start.py"))
    torch, program = start["CPU_TORCH"], f"{ROOT}[cluster,neural]"
    if target.system == "linux":
        try:  # This succeeds where pip is set up with a mirror that has the build.
            target.python(*_PIP_INSTALL, torch)
        except subprocess.CalledProcessError:
            target.python(*_PIP_INSTALL, torch, "--extra-index-url", start["CPU_INDEX"])
    else:  # There the ordinary package is the CPU build.
        torch = torch.removesuffix("+cpu")
    if through_wine(target.system):  # pip is very slow under Wine, which has no compiler either.
        run(
            *("uv", "pip", "install", "--quiet", "--link-mode=copy", "--target", target.packages),
            *("--python-platform=windows", f"--python-version={PYTHON_VERSION}"),
            *(f"--reinstall-package={NAME}", torch, program),  # Or uv might reuse an older build.
            env=os.environ | {"WORKBENCH_INTERPRETED": "1"},
        )
        remove(target.packages, "bin include share .lock")
    else:
        target.python(*_PIP_INSTALL, torch, program)


def compile_bytecode(target: Target) -> None:
    """Users cannot write it there. It is not tied to files' dates, which installers may change."""
    target.python(
        *("-W", "ignore", "-m", "compileall", "-q", "-f", "-s", target.prefix),
        *("--invalidation-mode", "unchecked-hash", "-x", _SELDOM_USED, target.library),
    )
