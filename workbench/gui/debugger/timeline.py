"""Lanes for the stimuli and the responses, and for each module while it is busy."""

from bisect import bisect_left, bisect_right
from math import ceil, floor, log10
from operator import attrgetter

from PySide6.QtCore import QEvent, QLineF, QRect, QRectF, Qt, Slot
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QToolTip

from workbench.debugger.recording import RULES, TaskEvent
from workbench.debugger.timeline import label, nearest_step, spans, ticks
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.debugger.picture import Picture
from workbench.gui.shared import theme

STIMULI, RESPONSES = "STIMULI", "RESPONSES"
_NARROWEST_MS, _SCROLL_STEPS = 20, 1_000_000
_MARGIN, _REACH = 10, 5  # Pixels.
_FEWEST_LETTERS = 4
_TIME = attrgetter("time_ms")
_HUES = ("blue", "orange", "green", "purple")
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_NEARBY_MS = 9000


class Timeline(Picture):
    """A run's timeline. A click picks a moment; the wheel, + and - zoom, and 0 shows it all."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__("Timeline")
        self._inspection = inspection
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 70)
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.valueChanged.connect(self._scroll)
        self.lanes: list[str] = []
        self._task: dict[str, list[TaskEvent]] = {}  # The first lanes, which are no module's.
        self.start_ms = self._first_ms = 0.0
        self.width_ms = self._whole_ms = 1.0
        self._indent = 0
        inspection.opened.connect(self._load)
        inspection.moved.connect(self._follow)

    @Slot()
    def _load(self) -> None:
        recording = self._inspection.recording
        task = {STIMULI: recording.stimuli, RESPONSES: recording.responses}
        self._task = {lane: own for lane, own in task.items() if any(each.text for each in own)}
        self.lanes = [*self._task, *recording.lanes] if recording else []
        if recording:
            self._indent = (
                self.fontMetrics().horizontalAdvance(max(self.lanes, key=len).lower()) + 14
            )
            self._first_ms = recording.times_ms[0]
            self._whole_ms = max(_NARROWEST_MS, recording.times_ms[-1] - self._first_ms)
            self.show_all()

    @Slot()
    def show_all(self) -> None:
        self._show(self._first_ms, self._whole_ms)

    def show_nearby(self) -> None:
        """Zoom in on the few trials around the present moment."""
        if self.lanes:
            self._show(self._now_ms() - _NEARBY_MS / 3, min(self._whole_ms, _NEARBY_MS))

    def zoom(self, factor: float, about_ms: float | None = None) -> None:
        """Zoom in by a factor, around a given time or else the present moment."""
        if self.lanes:
            about = self._now_ms() if about_ms is None else about_ms
            width = min(self._whole_ms, max(_NARROWEST_MS, self.width_ms / factor))
            self._show(about - (about - self.start_ms) * width / self.width_ms, width)

    def _show(self, start_ms: float, width_ms: float) -> None:
        spare = self._whole_ms - width_ms
        self.start_ms = self._first_ms + max(0, min(start_ms - self._first_ms, spare))
        self.width_ms, bar, scale = width_ms, self.scroll_bar, _SCROLL_STEPS / self._whole_ms
        bar.blockSignals(True)
        bar.setRange(0, round(spare * scale))
        bar.setPageStep(ceil(width_ms * scale))
        bar.setSingleStep(ceil(width_ms * scale / 10))
        bar.setValue(round((self.start_ms - self._first_ms) * scale))
        bar.blockSignals(False)
        bar.setVisible(spare > 0)
        self.update()

    @Slot(int)
    def _scroll(self, value: int) -> None:
        self.start_ms = self._first_ms + value * self._whole_ms / _SCROLL_STEPS
        self.update()

    @Slot()
    def _follow(self) -> None:
        if not self.start_ms <= self._now_ms() <= self.start_ms + self.width_ms:
            self._show(self._now_ms() - self.width_ms / 2, self.width_ms)
        self.update()

    def _now_ms(self) -> int:
        return self._inspection.recording.times_ms[self._inspection.step]

    @property
    def _ms_a_pixel(self) -> float:
        return self.width_ms / max(1, self.width() - self._indent - _MARGIN)

    def x_of(self, time_ms: float) -> float:
        x = self._indent + (time_ms - self.start_ms) / self._ms_a_pixel
        return max(self._indent - 1, min(x, self.width()))

    def _time_at(self, x: float) -> float:
        return self.start_ms + (x - self._indent) * self._ms_a_pixel

    def _lane_height(self) -> float:
        line = self.fontMetrics().height()
        return min(2.0 * line, (self.height() - line - 4) / len(self.lanes))

    def _lane_at(self, y: float) -> str:
        return self.lanes[max(0, min(int(y // self._lane_height()), len(self.lanes) - 1))]

    def draw(self, painter: QPainter, colours: theme.Colours, area: QRect) -> None:
        if not self.lanes:
            return
        height = self._lane_height()
        for at in range(1, len(self.lanes), 2):
            painter.fillRect(QRectF(0, at * height, self.width(), height), QColor(colours.stripe))
        self._draw_axis(painter, colours, len(self.lanes) * height)
        for at, lane in enumerate(self.lanes):
            row = QRectF(4, at * height, self.width(), height)
            painter.setPen(QColor(colours.muted))
            painter.drawText(row, _LEFT, lane.lower())
            if lane in self._task:
                self._draw_task_lane(painter, colours, lane, row)
            else:
                hue = _HUES[(at - len(self._task)) % len(_HUES)]
                self._draw_lane(painter, colours, lane, getattr(colours, hue), row)
        self._draw_failures(painter, colours, len(self.lanes) * height)
        if painter.device() is self and self.start_ms <= self._now_ms() <= self._time_at(
            self.width()
        ):
            x = self.x_of(self._now_ms())
            painter.setPen(QPen(QColor(colours.text), 3 if self.hasFocus() else 1.5))
            painter.drawLine(QLineF(x, 0, x, len(self.lanes) * height + 3))

    def _draw_failures(self, painter: QPainter, colours: theme.Colours, bottom: float) -> None:
        recording = self._inspection.recording
        times = (recording.times_ms[failure.step] for failure in recording.failures)
        painter.setPen(QPen(QColor(colours.red), 1, Qt.PenStyle.DashLine))
        for x in {round(self.x_of(time_ms)) for time_ms in times if time_ms >= self.start_ms}:
            painter.drawLine(QLineF(x, 0, x, bottom))

    def _draw_axis(self, painter: QPainter, colours: theme.Colours, top: float) -> None:
        rough = 90 * self._ms_a_pixel
        unit = 10 ** max(0, floor(log10(rough)))
        every = next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough * 0.7)
        digits = max(0, 3 - floor(log10(every)))
        first, last = ceil(self.start_ms / every), floor((self.start_ms + self.width_ms) / every)
        for time_ms in range(first * every, (last + 1) * every, every):
            x, text = self.x_of(time_ms), f"{time_ms / 1000:,.{digits}f} s"
            painter.setPen(theme.blend(colours.base, colours.muted, 0.25))
            painter.drawLine(QLineF(x, 0, x, top + 3))
            painter.setPen(QColor(colours.muted))
            width = self.fontMetrics().horizontalAdvance(text) + 2
            box = QRectF(min(x - width / 2, self.width() - width), top + 3, width, self.height())
            painter.drawText(box, text)

    def _draw_task_lane(
        self, painter: QPainter, colours: theme.Colours, lane: str, row: QRectF
    ) -> None:
        """Draw a bar for each stimulus, or a mark for each response, with words where they fit."""
        events = self._task[lane]
        at = bisect_right(events, self.start_ms, key=_TIME) - 1
        at = max(0, at if lane == STIMULI else bisect_left(events, self.start_ms, key=_TIME))
        while at < len(events) and (left := self.x_of(events[at].time_ms)) < self.width():
            _, text, is_right = events[at]
            at = max(at + 1, bisect_left(events, self._time_at(left + 3), key=_TIME))
            end_ms = events[at].time_ms if at < len(events) else self._first_ms + self._whole_ms
            box = QRectF(left, row.top() + 2, max(2, self.x_of(end_ms) - left), row.height() - 4)
            hue = {True: colours.green, False: colours.red, None: colours.text}[is_right]
            if lane == RESPONSES:
                painter.fillRect(QRectF(left - 1, box.top(), 2, box.height()), QColor(hue))
                text += {True: " ✓", False: " ✗", None: ""}[is_right]
                box.setRight(box.right() if at < len(events) else self.width())
            elif text:
                face = theme.blend(colours.base, colours.muted, 0.22)
                painter.fillRect(box.adjusted(0, 0, -1, 0), face)
            if box.width() > 20:
                painter.setPen(QColor(hue))
                self._write(painter, text, box)

    def _draw_lane(
        self, painter: QPainter, colours: theme.Colours, lane: str, hue: str, row: QRectF
    ) -> None:
        recording = self._inspection.recording
        window = self.start_ms, self._time_at(self.width()), 2 * self._ms_a_pixel
        face, edge, text = theme.blend(colours.base, hue, 0.3), QColor(hue), QColor(colours.text)
        top, bottom = row.top() + 2, row.bottom() - 2
        bars = list(spans(recording, lane, *window))
        for at, span in enumerate(bars, 1):
            left, right = self.x_of(span.start_ms), self.x_of(span.end_ms)
            box = QRectF(left, top, max(2, right - left), bottom - top)
            painter.fillRect(box, face)
            if box.width() > 4:
                painter.fillRect(QRectF(left, top, 1, box.height()), edge)
            if box.width() > 4 and lane == RULES:  # A rule's bar is short, so its name runs on.
                box.setRight(self.x_of(bars[at].start_ms) if at < len(bars) else self.width())
            if box.width() > 28:
                painter.setPen(text)
                self._write(painter, label(recording, lane, span.number), box)
        for time_ms in ticks(recording, lane, *window) if lane != RULES else ():
            painter.fillRect(QRectF(self.x_of(time_ms) - 1, bottom - 4, 2, 5), edge)

    def _write(self, painter: QPainter, text: str, box: QRectF) -> None:
        """Write a label in a box, unless so little of it fits that it would say nothing."""
        short = self.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(box.width()) - 4
        )
        if short == text or len(short) > _FEWEST_LETTERS:
            painter.drawText(box.adjusted(4, -2, 0, 2), _LEFT, short)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.lanes and event.buttons() & Qt.MouseButton.LeftButton:
            at, inspection = event.position(), self._inspection
            lane, reach_ms = self._lane_at(at.y()), _REACH * self._ms_a_pixel
            lane = RULES if lane in self._task else lane
            inspection.go_to(
                nearest_step(inspection.recording, lane, self._time_at(at.x()), reach_ms)
            )

    mouseMoveEvent = mousePressEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show(self.start_ms - (turn.x() + turn.y()) / 1200 * self.width_ms, self.width_ms)
        else:
            self.zoom(1.4 ** (turn.y() / 120), self._time_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                self._inspection.move(1 if event.key() == Qt.Key.Key_Right else -1)
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal | Qt.Key.Key_Minus:
                self.zoom(0.5 if event.key() == Qt.Key.Key_Minus else 2)
            case Qt.Key.Key_0:
                self.show_all()
            case _:
                super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self.lanes):
            return super().event(event)
        recording, lane = self._inspection.recording, self._lane_at(event.y())
        time_ms, text = self._time_at(event.x()), "Click to pick a moment. The wheel zooms."
        if events := self._task.get(lane):
            if at := bisect_right(events, time_ms + _REACH * self._ms_a_pixel, key=_TIME):
                start, words, is_right = events[at - 1]
                verdict = {True: ", right", False: ", wrong", None: ""}[is_right]
                text = f"{words or 'a blank screen'}{verdict}\nat {start / 1000:.3f} s"
        else:
            for number, start, end in spans(recording, lane, time_ms, time_ms, 1):
                text = f"{label(recording, lane, number)}\n{start / 1000:.3f} to {end / 1000:.3f} s"
        QToolTip.showText(event.globalPos(), theme.tooltip(text), self)
        return True
