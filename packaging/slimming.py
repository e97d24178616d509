"""Removes what the program never uses. `workbench self-test` shows if that was too much."""

import json
import re

from target import Target, remove, run

# They come with Python, and are for building, or copyleft, or better taken from the system.
_CONDA_PACKAGES = """
    _openmp_mutex ld_impl_linux-64 libgcc libgcc-ng libgomp libnsl libxcb libxcrypt ncurses
    pthread-stubs readline tk ucrt wheel xorg-libxau xorg-libxdmcp zstd
""".split()
_PYTHON = """
    compiler_compat include libs Scripts Tools share/doc share/info share/man *.pdb
    lib/*.a lib/cmake lib/pkgconfig lib/python3.1 lib/libpython*.so*
    DLLs/_test* DLLs/_tkinter* bin/*-config bin/[!p]* bin/p[!y]* bin/py[!t]*
"""
_STANDARD_LIBRARY = """
    test idlelib tkinter turtle.py turtledemo ensurepip config-* curses crypt.py **/__pycache__
    lib-dynload/_test* lib-dynload/_tkinter* lib-dynload/_curses* lib-dynload/_crypt.*
    lib-dynload/readline* lib-dynload/nis* */test */tests
"""
_PACKAGES = """
    **/tests **/*.lib **/*.a **/*.[ch] **/*.pxd **/*.pyx
    */direct_url.json pyqtgraph/examples wheel wheel-*
    torch/include torch/test torch/share torch/bin/[!t]* torch/bin/test* torch/lib/*_test.*
    torch/lib/*aoti_custom_ops* torch/lib/*backend_with_compiler* torch/testing/_internal/py312*
"""
# Only these parts of Qt stay, and all are under the LGPL. Some of the others are GPL only.
_QT_MODULES = """
    Core DBus Gui OpenGL OpenGLWidgets Svg Widgets WaylandClient WlShellIntegration XcbQpa
""".split()
_QT_EXTRAS = """
    *.app *.exe assistant designer linguist lrelease lupdate qml* svgtoqml *pyside6qml*
    doc glue include lib scripts typesystems resources opengl32sw.dll
    **/libexec **/metatypes **/qml **/translations
"""
_QT_PLUGINS = re.compile(
    r"(lib)?(q(xcb|wayland|offscreen|windows|cocoa|svg|svgicon|gtk3|xdgdesktopportal"
    r"|modernwindowsstyle|macstyle)|(compose|ibus)platforminputcontextplugin"
    r"|xdg-shell|adwaita|bradient)"
)


def slim(target: Target) -> None:
    for path in (target.prefix / "conda-meta").glob("*.json"):
        package = json.loads(path.read_text("utf-8"))
        if package["name"] in _CONDA_PACKAGES:
            for file in package["files"]:
                (target.prefix / file).unlink(missing_ok=True)
            path.unlink()
    remove(target.prefix, _PYTHON)
    remove(target.library, _STANDARD_LIBRARY)
    remove(target.packages, _PACKAGES)
    for stub in list(target.packages.rglob("*.pyi")):
        if stub.parent.name != "workbench":  # The program reads its own as it starts.
            stub.unlink()
    _slim_qt(target)
    if target.system == "linux":
        run("strip", "--strip-unneeded", *(target.packages / "torch/lib").glob("libtorch_*.so"))
        run("strip", "--strip-unneeded", (target.prefix / "bin/python").resolve())
    if target.system == "windows":
        for library in target.prefix.glob("Library/bin/*.dll"):  # There they need no PATH.
            library.replace(target.prefix / "DLLs" / library.name)
        remove(target.prefix, "Library bin etc")
    for folder in sorted(target.prefix.rglob("*"), reverse=True):
        if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()


def _slim_qt(target: Target) -> None:
    pyside = target.packages / "PySide6"
    remove(pyside, _QT_EXTRAS)
    for path in [*pyside.iterdir(), *pyside.glob("Qt/lib/*")]:
        module = re.match(r"(?:lib)?Qt6?([A-Z]\w*)\.", path.name)
        if module and module[1] not in _QT_MODULES:
            remove(path.parent, path.name)
    for path in list(pyside.glob("**/plugins/*/*")):
        if not _QT_PLUGINS.fullmatch(path.stem):
            path.unlink()
