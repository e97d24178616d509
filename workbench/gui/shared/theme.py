"""The window's colours, type, spacing and icons, in a light and a dark scheme.

Hues are Okabe and Ito's, which colour-blind users can tell apart. The icons are Lucide's.
How each kind of widget is drawn is in `resources/style/window.qss`.
"""

from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple
from zipfile import ZipFile

from font_roboto import font_files
from PySide6.QtCore import QDir, QRect, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QIcon,
    QIconEngine,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.files import shipped
from workbench.gui.shared.preferences import Scheme

TIGHT, GAP, PAD, WIDE = 4, 8, 12, 24  # Pixels: within a control, between two, in a card, a page.
_TYPEFACE, _TEXT_PIXELS = "Roboto", 13
_TYPE_SCALE = {"small": 0.88, "code": 0.94, "headline": 1.18, "title": 1.6}


class Colours(NamedTuple):
    """The colours of the light or the dark scheme."""

    window: str  # Behind the cards.
    base: str  # A card.
    stripe: str
    line: str  # A card's edge, and rules within it.
    border: str  # A control's edge.
    selected: str  # Behind what is chosen.
    text: str
    muted: str
    accent: str  # Behind white text. For text and lines in the accent colour, use `blue`.
    blue: str
    orange: str
    green: str
    purple: str
    red: str

    @property
    def series(self) -> tuple[str, ...]:
        """The colours of a plot's lines, in the order in which to use them."""
        return self.blue, self.orange, self.green, self.purple, self.red, self.muted


LIGHT = Colours(
    window="#f1f3f6", base="#ffffff", stripe="#f8f9fb", line="#e0e4ea", border="#c6ccd6",
    selected="#dcecf7", text="#1b2028", muted="#626b78", accent="#0072b2",
    blue="#0072b2", orange="#a86500", green="#00785a", purple="#a2467e", red="#c44a00",
)  # fmt: skip
DARK = Colours(
    window="#15171b", base="#1f2228", stripe="#24282f", line="#30353e", border="#474e5a",
    selected="#24425a", text="#e4e7eb", muted="#9aa3b0", accent="#1779b8",
    blue="#56b4e9", orange="#e69f00", green="#3cc79f", purple="#dd95bd", red="#ff8440",
)  # fmt: skip


def colours() -> Colours:
    """Return the colours of the scheme in use."""
    return DARK if QApplication.palette().base().color().lightness() < 128 else LIGHT


def translucent(colour: str, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


def blend(under: str, over: str, share: float) -> QColor:
    """Return an opaque mixture of two colours, which is quicker to draw than a translucent one."""
    a, b = QColor(under), QColor(over)
    pairs = (a.redF(), b.redF()), (a.greenF(), b.greenF()), (a.blueF(), b.blueF())
    return QColor.fromRgbF(*(x + share * (y - x) for x, y in pairs))


def apply(scheme: Scheme, text_percent: int = 100) -> None:
    """Give the whole application a colour scheme and a size of text."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    font = QFont(_install())
    font.setPointSizeF(font.pointSizeF() * text_percent / 100)
    sheet = _style_sheet(chosen, font)
    if sheet != application.styleSheet():
        application.setPalette(_palette(chosen))
        application.setFont(font)
        application.setStyleSheet(sheet)
        application.setFont(font)  # On Windows, a first sheet gives menus the system's font again.


@cache
def _install() -> QFont:
    """Load the style and the typeface, and return the usual font."""
    QApplication.setStyle("Fusion")  # The one style that follows a palette on every system.
    QDir.addSearchPath("style", shipped("resources") / "style")
    for face in ("", "Medium", "Bold", "Italic"):
        QFontDatabase.addApplicationFont(font_files[_TYPEFACE + face])
    least = _TEXT_PIXELS * 72 / QApplication.primaryScreen().logicalDotsPerInch()
    font = QFont(_TYPEFACE)
    font.setPointSizeF(max(least, QApplication.font().pointSizeF()))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for roles, colour in (
        ((role.Base, role.ToolTipBase), chosen.base),
        ((role.AlternateBase,), chosen.stripe),
        ((role.Link, role.Accent), chosen.blue),
        ((role.Highlight,), blend(chosen.base, chosen.blue, 0.28).name()),
        ((role.PlaceholderText,), chosen.muted),
        (texts, chosen.text),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, _faint(chosen))
    return palette


def _faint(chosen: Colours) -> QColor:
    return blend(chosen.base, chosen.text, 0.38)


def _style_sheet(chosen: Colours, font: QFont) -> str:
    height = QFontMetrics(font).height()
    return Template((shipped("resources") / "style" / "window.qss").read_text("utf-8")).substitute(
        chosen._asdict(),
        hover=blend(chosen.base, chosen.muted, 0.16).name(),
        accent_hover=blend(chosen.accent, chosen.text, 0.15).name(),
        faint=_faint(chosen).name(),
        text_height=height + 2,
        control=height + PAD,
        **{role: f"{font.pointSizeF() * scale:.1f}" for role, scale in _TYPE_SCALE.items()},
    )


def text_font() -> QFont:
    """Return the usual font, for a widget whose parent has the font for code."""
    return QFont([_TYPEFACE])


def code_font() -> QFont:
    """Return the font for code. A widget that has it still follows the size of text."""
    font = QFont()
    font.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
    font.setStyleHint(QFont.StyleHint.Monospace)
    return font


def tooltip(text: str) -> str:
    """Return HTML that shows `text` as it is. Qt would read some plain tooltips as HTML."""
    return f'<qt><p style="white-space:pre-wrap">{escape(text)}</p></qt>' if text else ""


def icon(name: str, colour: str = "text", checked: str = "") -> QIcon:
    """Return one of Lucide's icons. A colour is a field of `Colours`, or "white"."""
    _drawing(name)  # A wrong name fails here, and not while painting.
    return QIcon(_IconEngine(name, colour, checked or colour))


class _IconEngine(QIconEngine):
    """Draws an icon at any size, in a colour of whichever scheme is in use."""

    def __init__(self, name: str, colour: str, checked: str) -> None:
        super().__init__()
        self._name, self._colour, self._checked = name, colour, checked

    def clone(self) -> QIconEngine:
        return _IconEngine(self._name, self._colour, self._checked)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colour = self._checked if state == QIcon.State.On else self._colour
        colour = getattr(colours(), colour, colour)
        if mode == QIcon.Mode.Disabled:
            colour = _faint(colours()).name()
        return QPixmap(_pixmap(self._name, colour, size.width(), size.height()))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(rect.center())
        size = square.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(square, self.pixmap(size, mode, state))


@cache
def _archive() -> ZipFile:
    return ZipFile(str(files("lucide") / "lucide.zip"))


@cache
def _drawing(name: str) -> bytes:
    return _archive().read(f"{name}.svg")


@cache
def _pixmap(name: str, colour: str, width: int, height: int) -> QPixmap:
    pixmap, side = QPixmap(width, height), min(width, height)
    drawing = QSvgRenderer(_drawing(name).replace(b"currentColor", colour.encode()))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        drawing.render(painter, QRect(0, (height - side) // 2, side, side))
    return pixmap
