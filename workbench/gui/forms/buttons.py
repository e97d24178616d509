"""Buttons for a crowded row."""

from PySide6.QtWidgets import QMenu, QPushButton


def menu_button(title: str) -> tuple[QPushButton, QMenu]:
    made = QPushButton(title)
    made.setMenu(menu := QMenu(made))
    return made, menu


def tighten(*buttons: QPushButton) -> None:
    for each in buttons:
        text = each.text().replace("&", "")
        each.setFixedWidth(each.fontMetrics().horizontalAdvance(text) + (34 if each.menu() else 20))
