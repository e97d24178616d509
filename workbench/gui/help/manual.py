"""The manual, read from the pages that ship with the program."""

import posixpath
import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt, QUrl, Slot
from PySide6.QtGui import (
    QColor,
    QCursor,
    QDesktopServices,
    QGuiApplication,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QToolTip, QTreeWidgetItem, QWidget

from workbench.files import read_text, shipped
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import button, column, container, plain_tree, row, split

_PAGE = Qt.ItemDataRole.UserRole
_WIDEST_IMAGE = 720
_CODE = re.compile(r"^```.*\n((?s:.*?))\n```$", re.M)
_LONG_CODE = 12  # Lines. More are awkward to select, so a link copies them.


def contents() -> dict[str, dict[str, str]]:
    """Return the manual's groups of pages from the README, each as titles by file name."""
    rows = re.findall(
        r"^\| (.+?) \| (\[.+) \|$", read_text(shipped("docs").parent / "README.md"), re.M
    )
    return {
        group: {
            name: title[0].upper() + title[1:]
            for title, name in re.findall(r"\[(.+?)\]\(docs/(.+?\.md)\)", links)
        }
        for group, links in rows
    }


class ManualBrowser(QTextBrowser):
    """Shows one Markdown page of the manual."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(14)
        self.page = ""
        self.listings: list[str] = []

    def show_page(self, name: str, heading: str = "") -> None:
        self.page, path = name, shipped("docs") / name
        self.listings = []
        text = _CODE.sub(self._offer_copy, read_text(path))
        self.setMarkdown(text if path.suffix == ".md" else f"```\n{text}\n```")
        # Outside an edit block, each change of format lays the whole page out again.
        (edit := QTextCursor(self.document())).beginEditBlock()
        self._style()
        edit.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.End)  # Gives the scroll bar its range at once.
        self.moveCursor(QTextCursor.MoveOperation.Start)
        for block in self._blocks():
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == heading:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top) - 8)

    def resolve(self, link: str) -> str:
        """Return the file, within the manual's folder, that a link on the open page leads to."""
        folder = posixpath.dirname(self.page)
        return posixpath.normpath(posixpath.join(folder, link)) if link else self.page

    def _fit(self, name: str) -> int:
        """Scale a picture smoothly, and return its width. Qt would garble the text in it."""
        image = QImage(str(shipped("docs") / self.resolve(name)))
        width = min(image.width(), _WIDEST_IMAGE)
        pixels = round(width * self.devicePixelRatioF())
        image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        return width

    def _offer_copy(self, code: re.Match[str]) -> str:
        if code[1].count("\n") < _LONG_CODE:
            return code[0]
        self.listings.append(code[1])
        return f"\n[Copy](copy:{len(self.listings) - 1})\n\n{code[0]}"

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _style(self) -> None:
        """Give headings, tables and code the margins and colours that Qt's Markdown lacks."""
        colours = theme.colours()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table = frame.format()
                table.setCellPadding(4)
                table.setCellSpacing(0)
                table.setBorderCollapse(True)
                table.setBorder(1)
                table.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                table.setTopMargin(6)
                table.setBottomMargin(6)
                table.setBorderBrush(theme.blend(colours.base, colours.muted, 0.4))
                frame.setFormat(table)
        for block in self._blocks():
            cursor, layout = QTextCursor(block), block.blockFormat()
            if layout.headingLevel():
                layout.setTopMargin(16)
                layout.setBottomMargin(6)
            elif layout.hasProperty(QTextFormat.Property.BlockCodeLanguage):
                layout.setBackground(QColor(colours.window))
                layout.setNonBreakableLines(False)
            cursor.setBlockFormat(layout)
            for part in block.textFormats():
                cursor.setPosition(block.position() + part.start)
                cursor.setPosition(cursor.position() + part.length, QTextCursor.MoveMode.KeepAnchor)
                if part.format.isImageFormat():
                    image = part.format.toImageFormat()
                    image.setWidth(self._fit(image.name()))
                    cursor.setCharFormat(image)
                elif part.format.fontFixedPitch() and not layout.headingLevel():
                    code = QTextCharFormat()
                    code.setFont(theme.code_font())
                    cursor.mergeCharFormat(code)


class Manual(QWidget):
    """The manual's window: a list of pages, a search box and the open page."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Manual - ACT-R Workbench")
        self.resize(1040, min(700, self.screen().availableSize().height() - 60))
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.tree, self.reader = plain_tree("Pages"), ManualBrowser()
        self.tree.setIndentation(12)
        self.back = button("Back", self._go_back)
        self._items: dict[str, QTreeWidgetItem] = {}
        self._visited: list[tuple[str, int]] = []  # With how far each was scrolled.
        for group, pages in contents().items():
            branch = QTreeWidgetItem(self.tree, [group])
            branch.setFlags(Qt.ItemFlag.ItemIsEnabled)
            branch.setForeground(0, QColor(theme.colours().muted))
            for name, title in pages.items():
                self._items[name] = QTreeWidgetItem(branch, [title])
                self._items[name].setData(0, _PAGE, name)
        self.tree.expandAll()
        side = container(column(row(self.back, self.search), self.tree))
        halves = split({side: 250, self.reader: 0}, grows=self.reader)
        self.setLayout(column(halves, margin=4))
        self.tree.currentItemChanged.connect(self._choose)
        self.reader.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)

    def open(self, name: str, heading: str = "") -> None:
        if self.reader.page:
            self._visited.append((self.reader.page, self.reader.verticalScrollBar().value()))
        self.show()
        self.raise_()
        self.activateWindow()
        self._show(name, heading)

    def _show(self, name: str, heading: str = "") -> None:
        self.reader.show_page(name, heading)
        self.back.setEnabled(bool(self._visited))
        if name in self._items:
            self.tree.setCurrentItem(self._items[name])

    @Slot(QTreeWidgetItem)
    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and (name := item.data(0, _PAGE)) and name != self.reader.page:
            self.open(name)
            self._find_next()

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "copy":
            QGuiApplication.clipboard().setText(self.reader.listings[int(link.path())])
            QToolTip.showText(QCursor.pos(), "Copied")
        elif not link.isRelative():
            QDesktopServices.openUrl(link)
        elif (shipped("docs") / (name := self.reader.resolve(link.path()))).is_file():
            self.open(name, link.fragment())

    @Slot()
    def _go_back(self) -> None:
        name, scrolled = self._visited.pop()
        self._show(name)
        self.reader.verticalScrollBar().setValue(scrolled)

    @Slot(str)
    def _filter(self, words: str) -> None:
        """List only the pages that have the words."""
        for name, item in self._items.items():
            item.setHidden(words.lower() not in read_text(shipped("docs") / name).lower())
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    @Slot()
    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.reader.find(words):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(words)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.reader.page:
            self.reader.show_page(self.reader.page)
