"""The portable archive and the Debian package, which hold the same folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from launchers import write_commands
from target import HERE, NAME, PROJECT, ROOT, VERSION, Target, run

# The newest symbol versions that Ubuntu 22.04 provides.
_NEWEST = {"GLIBC": "2.35", "GLIBCXX": "3.4.30", "CXXABI": "1.3.13", "GCC": "12.0.0"}
_DESKTOP_FILES = {
    f"applications/{NAME}.desktop": HERE / "linux" / f"{NAME}.desktop",
    f"mime/packages/{NAME}.xml": HERE / "linux" / f"{NAME}.xml",
    f"icons/hicolor/scalable/apps/{NAME}.svg": ROOT / "resources" / "icon.svg",
}
_XZ_LEVEL = 1  # Level 3 takes three times as long, to save a twentieth.


def pack(target: Target) -> list[Path]:
    program = target.program
    write_commands(program)
    shutil.copy(HERE / "linux" / "add-to-desktop", program)
    for name, source in _DESKTOP_FILES.items():
        (program / "share" / name).parent.mkdir(parents=True)
        shutil.copy(source, program / "share" / name)
    for library in (target.prefix / "lib").glob("libxcb-*"):  # Qt looks only beside itself.
        library.rename(target.packages / "PySide6" / "Qt" / "lib" / library.name)
    run("chmod", "-R", "u=rwX,go=rX", program)
    glibc = check_symbol_versions(program)["GLIBC"]
    return [_archive(target), _debian_package(target, glibc)]


def check_symbol_versions(folder: Path) -> dict[str, str]:
    """Return the newest version that any binary needs of each system library."""
    needed: dict[str, str] = {}
    for path in filter(_is_binary, folder.rglob("*")):
        listing = subprocess.check_output(["objdump", "--private-headers", path], text=True)
        wanted = listing.partition("Version References:")[2]
        for library, version in re.findall(rf" ({'|'.join(_NEWEST)})_([\d.]+)$", wanted, re.M):
            if _numbers(version) > _numbers(_NEWEST[library]):
                remedy = "Ubuntu 22.04 lacks it. Build on an older system."
                raise SystemExit(f"{path} needs {library} {version}, and {remedy}")
            needed[library] = max(version, needed.get(library, "0"), key=_numbers)
    print("The binaries need", ", ".join(map(" ".join, sorted(needed.items()))))
    return needed


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _archive(target: Target) -> Path:
    """Its folder has the version in its name, so that two versions are never mixed."""
    archive = target.file(".tar.xz")
    run(
        *("tar", "--create", "--file", archive, "--directory", target.scratch, "--sort=name"),
        *("--owner=0", "--group=0", f"--transform=s|^{NAME}|{NAME}-{VERSION}|S"),
        *(f"--use-compress-program=xz -T0 -{_XZ_LEVEL}", NAME),
    )
    return archive


def _debian_package(target: Target, glibc: str) -> Path:
    root = target.scratch / "debian"
    program = root / "opt" / NAME
    shutil.copytree(target.program, program, symlinks=True, copy_function=os.link)
    (program / "add-to-desktop").unlink()
    for folder in ("DEBIAN", "usr/bin"):
        (root / folder).mkdir(parents=True)
    (program / "share").rename(root / "usr/share")
    for command in (program / "bin").iterdir():
        (root / "usr/bin" / command.name).symlink_to("/" / command.relative_to(root))
    (documents := root / "usr/share/doc" / NAME).mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", documents / "copyright")
    (documents / "licences").symlink_to(f"/opt/{NAME}/licences")
    manual = target.packages.relative_to(target.program) / "workbench" / "docs"
    (documents / "manual").symlink_to(f"/opt/{NAME}/{manual}")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = (HERE / "linux" / "control").read_text("utf-8")
    (root / "DEBIAN" / "control").write_text(
        control.format(
            **PROJECT,
            architecture=architecture,
            glibc=glibc,
            kilobytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        )
    )
    run("chmod", "-R", "u=rwX,go=rX", root)
    package = target.output / f"{NAME}_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_XZ_LEVEL}", "--build", root, package)
    return package
