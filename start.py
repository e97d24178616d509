"""Installs ACT-R Workbench into .venv, if need be, and starts it.

python start.py [FILE]    open the window (any `workbench` command works here too)
python start.py test      run the tests, without a screen
python start.py setup     only install, and compile the engine
"""

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed-from.txt"

# On Linux, PyPI's torch brings several GB of CUDA. A version ending in +cpu never does.
CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments, quiet=False):
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    return (
        subprocess.run(
            command, capture_output=quiet, stdout=None if quiet else sys.stderr
        ).returncode
        == 0
    )


def install_torch():
    if platform.system() != "Linux":
        return pip_install("torch>=2.6")
    # The first attempt succeeds where pip is set up with a mirror that has this build.
    return pip_install(CPU_TORCH, quiet=True) or pip_install(
        CPU_TORCH, "--extra-index-url", CPU_INDEX
    )


def set_up():
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted:
        return
    print("Installing ACT-R Workbench into .venv. This takes a few minutes, once.", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "venv", VENV]).returncode:
        sys.exit("Python could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    if not pip_install("--editable", f"{ROOT}[test]"):
        sys.exit("The installation failed; pip's reason is above. Check the network and try again.")
    if not (install_torch() and pip_install("--editable", f"{ROOT}[neural]")):
        print(
            "PyTorch could not be installed. Everything will work but the neural agents and the"
            " fits of each person. To try again: python start.py setup",
            file=sys.stderr,
        )
    subprocess.run([PYTHON, "-m", "compileall", "-q", ROOT / "workbench"])  # As pip would.
    subprocess.run([PYTHON, "-m", "workbench", "--version"], stdout=sys.stderr)  # Is it compiled?
    STAMP.write_text(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"ACT-R Workbench needs Python 3.11 or newer. This is {platform.python_version()}."
    if arguments == ["setup"]:
        STAMP.unlink(missing_ok=True)
        return set_up()
    set_up()
    if arguments[:1] == ["test"]:
        headless = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
        # Even without a screen, Qt needs some libraries. This names any that are missing.
        check = subprocess.call([PYTHON, "-m", "workbench.gui.system_libraries"], env=headless)
        parallel = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        tests = [PYTHON, "-m", "pytest", *parallel, *arguments[1:]]
        return check or subprocess.call(tests, cwd=ROOT, env=headless)
    command = [str(PYTHON), "-m", "workbench", *arguments]
    # Replacing this process lets Ctrl+C reach the program alone. Windows cannot do that.
    return subprocess.call(command) if os.name == "nt" else os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
