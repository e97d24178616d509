"""Light and dark colours. Hues are Okabe and Ito's, which colour-blind users can tell apart."""

from html import escape
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from workbench.gui.shared.preferences import Scheme


class Colours(NamedTuple):
    """The colours of the light or the dark theme."""

    window: str
    base: str
    stripe: str
    text: str
    muted: str
    blue: str
    orange: str
    green: str
    purple: str
    red: str


LIGHT = Colours(
    "#f0f1f3", "#ffffff", "#f6f7f9", "#1b1e22", "#666d76",
    "#0072b2", "#a86500", "#00785a", "#a2467e", "#c44a00",
)  # fmt: skip
_DARK = Colours(
    "#2b2e33", "#1d1f23", "#25282d", "#e4e6e9", "#9aa1ab",
    "#56b4e9", "#e69f00", "#3cc79f", "#dd95bd", "#ff8440",
)  # fmt: skip


def colours() -> Colours:
    return _DARK if QApplication.palette().base().color().lightness() < 128 else LIGHT


def translucent(colour: str, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


def apply_scheme(scheme: Scheme) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = _DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        ((role.Base, role.ToolTipBase, role.HighlightedText), chosen.base),
        ((role.AlternateBase,), chosen.stripe),
        ((role.Highlight, role.Link, role.Accent), chosen.blue),
        ((role.PlaceholderText,), chosen.muted),
        (texts, chosen.text),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(chosen.text, 0.38))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")  # The one style that follows a palette on every system.
    QApplication.setPalette(palette)
    if chosen is _DARK:  # A menu's outline cannot be seen there, so its face must stand out.
        palette.setColor(role.Base, blend(chosen.window, chosen.text, 0.1))
    QApplication.setPalette(palette, "QMenu")  # type: ignore[arg-type]  # the stub says bytes
    palette = QApplication.palette()
    if chosen is _DARK:  # Fusion outlines a tick box in a darker shade of this.
        palette.setColor(role.Window, QColor(chosen.muted))
    for kind in ("QTreeView", "QCheckBox", "QRadioButton"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def tooltip(text: str) -> str:
    """Return HTML that shows `text` as it is. Qt would read some plain tooltips as HTML."""
    return f'<qt><p style="white-space:pre-wrap">{escape(text)}</p></qt>' if text else ""


def tint(widget: QWidget, colour: str) -> None:
    palette = widget.palette()
    palette.setColor(QPalette.ColorRole.WindowText, QColor(colour))
    widget.setPalette(palette)


def blend(under: str, over: str, share: float) -> QColor:
    """Return an opaque mixture of two colours, which is quicker to draw than a translucent one."""
    a, b = QColor(under), QColor(over)
    pairs = (a.redF(), b.redF()), (a.greenF(), b.greenF()), (a.blueF(), b.blueF())
    return QColor.fromRgbF(*(x + share * (y - x) for x, y in pairs))
