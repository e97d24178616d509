"""The base class of the debugger's diagrams."""

from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPaintEvent, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from workbench.files import write_atomically
from workbench.gui.shared import theme
from workbench.gui.shared.export import ExportMenu
from workbench.reports.figures import FIGURE_KINDS

_PNG_SCALE = 3


class Picture(QWidget):
    """A widget that draws itself with `draw`, and can be exported as PNG, SVG or PDF."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.exports = ExportMenu(self)
        for kind in FIGURE_KINDS:
            self.exports.add_file(
                name,
                name.lower(),
                kind,
                partial(self.as_file, kind),
                lambda data, path: write_atomically(path, data),
            )
        self.exports.offer_on(self)

    def draw(self, painter: QPainter, colours: theme.Colours, area: QRect) -> None:
        """Draw the picture, or at least the part of it inside `area`."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        self._paint(self, theme.colours(), event.rect())

    def _paint(self, device: QPaintDevice, colours: theme.Colours, area: QRect) -> None:
        with QPainter(device) as painter:
            painter.setFont(self.font())
            painter.fillRect(area, QColor(colours.base))
            self.draw(painter, colours, area)

    def as_file(self, kind: str) -> bytes:
        """Return the bytes of a PNG, SVG or PDF file of the picture, always in light colours."""
        buffer, dpi = QBuffer(), self.logicalDpiX()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if kind == "png":
            image = QImage(self.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(_PNG_SCALE)
            self._paint(image, theme.LIGHT, self.rect())
            image.save(buffer, "PNG")  # type: ignore[call-overload]  # the stub says bytes
        elif kind == "svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(buffer)
            svg.setResolution(dpi)
            svg.setSize(self.size())
            svg.setViewBox(self.rect())
            self._paint(svg, theme.LIGHT, self.rect())
        else:
            pdf = QPdfWriter(buffer)
            pdf.setResolution(dpi)
            pdf.setPageSize(QPageSize(QSizeF(self.size()) / dpi, QPageSize.Unit.Inch))
            pdf.setPageMargins(QMarginsF())
            self._paint(pdf, theme.LIGHT, self.rect())
        return bytes(buffer.data().data())
