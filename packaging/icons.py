"""Draws the icon as an ICO or ICNS file. The shipped Python runs this: it has Qt and Pillow."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from workbench.files import shipped

SIZE = 1024


def draw(path: Path) -> None:
    image = QImage(SIZE, SIZE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(shipped("resources") / "icon.svg")).render(painter)
    Image.frombytes("RGBA", (SIZE, SIZE), bytes(image.constBits())).save(path)


if __name__ == "__main__":
    draw(Path(sys.argv[1]))
