"""Names the system libraries that Qt lacks on Linux. Qt's own message blames the wrong one."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# Debian names a package after its library, as libxcb-icccm4 for libxcb-icccm.so.4, except these.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}


def startup_problem() -> str | None:
    """Return what keeps a window from opening, with the remedy, or None."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM")
    if not platform:
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return (
                "There is no screen to open the window on (DISPLAY is not set)."
                " Start it from a desktop, or see `workbench --help` for the terminal commands."
            )
        platform = "xcb" if os.environ.get("DISPLAY") else "wayland"
    missing = _missing_libraries(platform)
    return advice(missing) if missing else None


def _missing_libraries(platform: str) -> list[str]:
    spec = find_spec("PySide6")
    if not (spec and spec.origin and shutil.which("ldd")):
        return []
    qt = Path(spec.origin).parent / "Qt"
    files = [qt / "lib" / "libQt6Widgets.so.6", qt / "plugins" / "platforms" / f"libq{platform}.so"]
    english = os.environ | {"LC_ALL": "C"}
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, env=english).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def advice(libraries: list[str]) -> str:
    packages = dict.fromkeys(map(_debian_package, libraries))
    provided = " ".join(f"'{library}()(64bit)'" for library in libraries)
    return (
        f"The window needs these system libraries: {', '.join(libraries)}.\n"
        f"On Debian or Ubuntu:  sudo apt install {' '.join(packages)}\n"
        f"On Fedora or RHEL:    sudo dnf install {provided}"
    )


def _debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return _PACKAGES.get(library) or f"{name}{'-' * name[-1].isdigit()}{version}"


if __name__ == "__main__":
    sys.exit(startup_problem())
