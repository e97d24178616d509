"""Installs, tries, upgrades and uninstalls silently, on Windows or under Wine.

    python packaging/prove_windows.py SETUP.exe

It replaces any installation that is there, so use a machine or a Wine prefix that you can spare.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from target import TITLE, through_wine

ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\actr-workbench"
OPENING = r"Software\Classes\ACTRWorkbench.Project\shell\open\command"
PATHS = {
    "HKCU": "Environment",
    "HKLM": r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment",
}
WINE = through_wine("windows")


def call(*command: str | Path, status: int | None = 0) -> str:
    done = subprocess.run(
        [*WINE, *command], input="", capture_output=True, text=True, errors="replace"
    )
    assert status in (None, done.returncode), f"{done}"
    return done.stdout


def silently(program: Path, *options: str) -> int:
    """Its output is not captured: Wine's desktop would inherit the pipe and keep it open."""
    return subprocess.call([*WINE, program, "/S", *options])


def registered(hive: str, key: str, name: str = "") -> str:
    listing = call(
        "reg", "query", rf"{hive}\{key}", *(["/v", name] if name else ["/ve"]), status=None
    )
    return "".join(re.findall(r"REG_\w+ +(.*\S)", listing))


def here(path: str) -> Path:
    """A Windows path, as this system names it."""
    return Path(call("winepath", "--unix", path).strip() if WINE else path)


def there(path: Path) -> str:
    return call("winepath", "--windows", path).strip() if WINE else str(path)


def install(setup: Path, hive: str, *options: str) -> Path:
    assert silently(setup, *options) == 0
    folder = registered(hive, ENTRY, "InstallLocation")
    assert registered(hive, PATHS[hive], "Path").split(";").count(rf"{folder}\bin") == 1
    assert registered(hive, OPENING) == rf'"{folder}\{TITLE}.exe" "%1"'
    assert registered(hive, r"Software\Classes\.actrproj") == "ACTRWorkbench.Project"
    assert shortcut(hive).exists()
    print(f"Installed in {folder}", flush=True)
    return here(folder)


def shortcut(hive: str) -> Path:
    home = call("cmd", "/c", "echo", "%APPDATA%" if hive == "HKCU" else "%ProgramData%").strip()
    return here(home) / "Microsoft/Windows/Start Menu/Programs" / f"{TITLE}.lnk"


def uninstall(folder: Path, hive: str) -> None:
    assert silently(folder / f"Uninstall {TITLE}.exe") == 0
    deadline = time.monotonic() + 300  # It hands over to a copy of itself, and returns at once.
    while registered(hive, ENTRY, "InstallLocation"):
        assert time.monotonic() < deadline, "It was not uninstalled."
        time.sleep(1)
    assert not registered(hive, OPENING) and not shortcut(hive).exists()
    assert there(folder) not in registered(hive, PATHS[hive], "Path")
    print("Uninstalled", flush=True)


def prove(setup: Path, scratch: Path) -> None:
    (others := scratch / "python").mkdir()
    assert silently(setup, "/CurrentUser", f"/D={there(scratch)}") == 4
    assert list(scratch.iterdir()) == [others], "It wrote into another program's folder."

    folder = install(setup, "HKCU", "/CurrentUser")
    command, project = folder / "bin" / "workbench.exe", folder / "mine.actrproj"
    print(call(command, "self-test"), end="", flush=True)
    project.unlink(missing_ok=True)  # Uninstalling spares it, so an earlier proof may have left it.
    call(command, "new", there(project))
    saved = project.read_bytes()
    call("cmd", "/c", there(command.with_name("workbench-python.cmd")), "-Pm", "workbench", "-h")

    # While the window is open, an upgrade must change nothing.
    (outdated := folder / "python" / "outdated.py").touch()
    with subprocess.Popen([*WINE, folder / f"{TITLE}.exe", there(project)]) as window:
        try:
            time.sleep(10)
            assert window.poll() is None, "The window closed by itself."
            assert silently(setup, "/CurrentUser") == 3
        finally:
            window.kill()
    assert outdated.exists()
    time.sleep(3)

    install(setup, "HKCU", "/CurrentUser")
    assert not outdated.exists(), "The upgrade left a file of the earlier version."
    call(command, "train", there(project), "--episodes", "20")
    uninstall(folder, "HKCU")
    assert {path.stem for path in folder.iterdir()} == {"mine"} and project.read_bytes() == saved

    folder = install(setup, "HKLM", "/AllUsers", f"/D={there(scratch / 'shared')}")
    assert folder.samefile(scratch / "shared")
    call(folder / f"{TITLE}.exe", "self-test")  # Without a console, as from the Start menu.
    uninstall(folder, "HKLM")
    assert not folder.exists()
    print("The installer holds, and the user's files are as they were.")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        prove(Path(sys.argv[1]).resolve(), Path(name))
