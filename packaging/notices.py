"""Gathers the licence of everything that is shipped into the program's `licences` folder."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from target import HERE, NAME, ROOT, Target, remove

_LICENCE_FILE = re.compile(r"/licenses/|/(licen[cs]e|copying|notice)[^/]*$", re.IGNORECASE)
# These bring no text. Qt's is in README.txt, and SQLite is in the public domain.
_WITHOUT_TEXT = {"PySide6_Essentials", "shiboken6", "libsqlite", "vc"}


class Part(NamedTuple):
    name: str
    version: str
    licence: str
    files: list[Path]


def write_notices(target: Target) -> None:
    folder = target.program / "licences"
    shutil.copytree(HERE / "licences", folder)
    shutil.copy(ROOT / "LICENSE", folder / f"{NAME}.txt")
    found = [*_conda_packages(target), *_wheels(target)]  # Some are both.
    parts = {part.name: part for part in sorted(found, key=lambda part: bool(part.files))}
    del parts[NAME]
    for part in parts.values():
        if part.files:
            texts = b"\n\n".join(path.read_bytes() for path in part.files)
            (folder / f"{part.name}.txt").write_bytes(texts)
        elif part.name not in _WITHOUT_TEXT:
            raise SystemExit(f"{part.name} brings no licence text, so it cannot be shipped.")
    rows = (f"{part.name:22}{part.version:16}{part.licence}" for part in parts.values())
    readme = folder / "README.txt"
    text = readme.read_text("utf-8").format(
        qt=parts["PySide6_Essentials"].version,
        packages=target.packages.relative_to(target.program).as_posix(),
        listing="\n".join(sorted(map(str.rstrip, rows), key=str.lower)),
    )
    readme.write_text(text, "utf-8")
    remove(target.prefix, "conda-meta")  # It names the builder's folders.
    remove(target.packages, "torch-*/licenses")  # Its paths are too long for Windows.


def _wheels(target: Target) -> Iterator[Part]:
    for wheel in distributions(path=[str(target.packages)]):
        paths = [target.packages / file for file in wheel.files or ()]
        files = [
            path
            for path in paths
            if _LICENCE_FILE.search(f"/{path.relative_to(target.packages).as_posix()}")
            and path.is_file()
        ]
        yield Part(wheel.name, wheel.version, _licence_name(wheel), files)


def _licence_name(wheel: Distribution) -> str:
    """Older packages put a whole text where the name belongs, or nothing."""
    name = wheel.metadata["License-Expression"] or wheel.metadata["License"] or ""
    return "" if "\n" in name else name


def _conda_packages(target: Target) -> Iterator[Part]:
    for path in (target.prefix / "conda-meta").glob("*.json"):
        package = json.loads(path.read_text("utf-8"))
        texts = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
        files = sorted(filter(Path.is_file, texts))
        yield Part(package["name"], package["version"], package.get("license", ""), files)
