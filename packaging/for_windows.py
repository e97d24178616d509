"""The installer, made with NSIS."""

import io
import shutil
from pathlib import Path
from zipfile import ZipFile

from target import HERE, THIS_SYSTEM, TITLE, VERSION, Target, run

_MAIN = "from workbench.__main__ import main\n\nif __name__ == '__main__':\n    main()\n"


def pack(target: Target) -> list[Path]:
    program = target.program
    (program / "bin").mkdir()
    _write_launcher(target, program / "bin" / "workbench.exe", "t64.exe", r"..\python\python.exe")
    _write_launcher(target, program / f"{TITLE}.exe", "w64.exe", r"python\pythonw.exe")
    python = b'@"%~dp0..\\python\\python.exe" -E -s %*\r\n'
    (program / "bin" / "workbench-python.cmd").write_bytes(python)
    shutil.copy(HERE / "windows" / "edit_path.py", target.prefix)
    target.python(HERE / "icons.py", program / "icon.ico")
    return [make_installer(target)]


def _write_launcher(target: Target, path: Path, stub: str, python: str) -> None:
    """As pip makes a command, but finding Python from its own place."""
    script = io.BytesIO()
    with ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", _MAIN)
    start = (target.packages / "pip" / "_vendor" / "distlib" / stub).read_bytes()
    path.write_bytes(start + f"#!<launcher_dir>\\{python} -I\n".encode() + script.getvalue())


def make_installer(target: Target) -> Path:
    installer = target.file("-setup.exe")
    values = {
        "VERSION": VERSION,
        "PROGRAM": target.program,
        "INSTALLER": installer,
        # NSIS for Windows makes only 32-bit installers, and Wine often runs only 64-bit ones.
        "CPU": "x86" if THIS_SYSTEM == "windows" else "amd64",
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    run("makensis", "-V2", "-WX", *definitions, HERE / "windows" / "installer.nsi")
    return installer
