"""The widget that shows any `Plot`, drawn by the same code as its file."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import theme
from workbench.jobs import Progress
from workbench.reports.figures import Plot, draw_plot, figure_pixels
from workbench.reports.style import FigureOptions, Paper, Style

_SETTLE_MS = 120  # While the size keeps changing, the last picture is stretched.
_WORDS = 0.4  # Inches to leave for the legend until the picture is there.
_AMPLE = 3.2  # Inches. A lower figure grows into spare height.
_MOST_ZOOM = 1.25  # How much larger than the window's a figure's text may be.
_ON_SCREEN = FigureOptions(warnings=False)  # The window shows them as text.


class Request(NamedTuple):
    """All that decides a picture."""

    plot: Plot
    options: FigureOptions
    paper: Paper
    scale: float  # Logical pixels an inch.
    ratio: float  # Device pixels to a logical one.
    stretch: float = 1.0  # Of the panels' usual height.


class Picture(NamedTuple):
    """A figure as it was drawn."""

    request: Request
    image: QImage
    inches: tuple[float, float]
    texts: list[str]  # The labels that a user may reword.


def _draw(request: Request, progress: Progress) -> Picture:
    style = Style(request.options, request.paper)
    wide, high = request.plot.panel_size
    figure = draw_plot(replace(request.plot, panel_size=(wide, high * request.stretch)), style)
    progress.check()
    pixels = figure_pixels(figure, request.scale * request.ratio)
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
    image = image.convertToFormat(QImage.Format.Format_RGB32)  # A copy, and quick to paint.
    image.setDevicePixelRatio(request.ratio)
    inches = figure.get_figwidth(), figure.get_figheight()
    return Picture(request, image, inches, list(style.texts))


class FigureView(QWidget):
    """Shows a plot in the theme's colours, laid out for the widget's size.

    It is drawn in a worker thread, and only while it is in sight. With `on_page`, the widget takes
    the height that suits the figure, as in a scrolling page; otherwise the figure fits the widget.
    """

    drawn = Signal()

    def __init__(self, on_page: bool = False) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.options = _ON_SCREEN
        self.picture: Picture | None = None
        self.problem = ""  # Why it could not be drawn.
        self._on_page = on_page
        self._asked: Request | None = None
        self._jobs = JobQueue(self)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._start)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)

    def show_plot(self, plot: Plot | None, options: FigureOptions = _ON_SCREEN) -> None:
        """Show a plot, or nothing. The last one stays in sight until this one is drawn."""
        self.plot, self.options, self.problem = (
            plot if plot and plot.subplots else None,
            options,
            "",
        )
        self.setAccessibleName(plot.title if plot else "Figure")
        self.setAccessibleDescription(plot.caption if plot else "")
        if self.plot is None:
            self._jobs.discard()
            self.picture = self._asked = None
        elif self._on_page and self.picture is None:
            request = self.request(self.plot)
            height = self.plot.layout(request.options).height * request.stretch + _WORDS
            self.setFixedHeight(round(height * request.scale))
        self.update()

    @property
    def is_current(self) -> bool:
        """Whether what is shown is the plot as it should now look."""
        return bool(self.plot and self.picture and self.picture.request == self.request(self.plot))

    def request(self, plot: Plot) -> Request:
        """Choose a size and a scale at which the figure's text is as large as the window's."""
        colours, options = theme.colours(), self.options
        is_dark = self.palette().base().color().lightness() < 128
        paper = Paper(colours.base, colours.text, colours.muted, is_dark)
        scale = 72 * 1.05 * self.fontInfo().pixelSize() / options.font_size
        room = max(2.0, self.width() / scale)
        layout = plot.layout(options, room)
        spare = self._room_below() / scale
        zoom = min(_MOST_ZOOM, room / layout.width, max(0.9, spare / (layout.height + _WORDS)))
        most = min(1.35, max(1.0, _AMPLE / layout.height))
        stretch = round(min(most, max(0.8, (spare / zoom - _WORDS) / layout.height)), 1)
        width = min(room / zoom, 1.35 * layout.width)
        size = {"size_unit": "in", "width": width, "height": None, "columns": layout.columns}
        sized, ratio = options.model_copy(update=size), self.devicePixelRatioF()
        return Request(plot, sized, paper, scale * zoom, ratio, stretch)

    def _room_below(self) -> int:
        """Return the height in which the figure would be seen whole, without scrolling."""
        page = self.parentWidget() if self._on_page else None
        viewport = page.parentWidget() if page else None
        return viewport.height() - self.y() - 2 * theme.WIDE if viewport else self.height()

    def sizeHint(self) -> QSize:
        return QSize(520, 360)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        self.paint_background(painter)
        if self.plot and self.request(self.plot) != self._asked:
            is_same = self._asked is not None and self._asked.plot is self.plot
            self._settling.start(_SETTLE_MS if is_same else 0)
        if self.picture and not self.problem:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.picture_area(), self.picture.image)
        elif self.plot:
            painter.setPen(theme.colours().muted)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect(), flags, self.problem or "Drawing…")

    def paint_background(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), theme.colours().base)

    def picture_area(self) -> QRectF:
        """Return where the picture is. It lies on whole pixels, so that it stays sharp."""
        assert self.picture
        size, room = self.picture.image.deviceIndependentSize(), QSizeF(self.size())
        if size.width() > room.width() + 1 or size.height() > room.height() + 1:
            size.scale(room, Qt.AspectRatioMode.KeepAspectRatio)
        spare, ratio = (room - size) * (0 if self._on_page else 0.5), self.devicePixelRatioF()
        corner = QPointF(int(spare.width() * ratio), int(spare.height() * ratio)) / ratio
        return QRectF(corner, size)

    @Slot()
    def _start(self) -> None:
        if self.plot:
            self._asked = request = self.request(self.plot)
            self._jobs.submit(Job(partial(_draw, request)), self._show, self._fail, "draw")

    def _show(self, picture: Picture) -> None:
        self.picture, self.problem = picture, ""
        if self._on_page:
            self.setFixedHeight(round(picture.image.deviceIndependentSize().height()))
        self.update()
        self.drawn.emit()

    def _fail(self, error: Exception) -> None:
        self.problem = f"This figure cannot be drawn. {error}"
        self.update()
        if not isinstance(error, WorkbenchError):
            raise error
