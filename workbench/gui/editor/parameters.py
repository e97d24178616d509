"""Forms that read and edit the `sgp` parameters in the model's text."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from workbench.engine import Parameters
from workbench.engine.architecture import GROUPS
from workbench.engine.parameters import parameter_name
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import has_field, kinds_of
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.widgets import Label, column, row, search_box
from workbench.project import Project

MAIN_TIMES = "dat", "lf", "visual_attention_latency", "motor_feature_prep_time", "imaginal_delay"
MAIN_KEYS = [f"parameters.{name}" for name in MAIN_TIMES]


def parameter_groups() -> dict[str, list[str]]:
    """Return the parameters that a form can show, under their headings."""
    kinds: Mapping[str, Any] = GROUPS
    groups = {"Main times": list(MAIN_TIMES)} | {
        title: [
            name
            for name, field in kind.model_fields.items()
            if name not in MAIN_TIMES and _is_one_line(field)
        ]
        for title, kind in kinds.items()
    }
    return {title: names for title, names in groups.items() if names}


def _is_one_line(field: FieldInfo) -> bool:
    return has_field(field) and tuple not in kinds_of(field.annotation)


def parameters_form(
    document: Document, title: str, names: Sequence[str], **options: Any
) -> SettingsForm:
    return SettingsForm(
        title,
        Parameters.model_fields,
        document,
        lambda _: document.review.params,
        _write,
        names,
        prefix="parameters",
        **options,
    )


def _write(project: Project, name: str, value: Any) -> Project:
    if value == getattr(project.checked().params, name):
        return project
    return project.changed({parameter_name(name): value})


class ParametersPanel(QWidget):
    """The main times and the parameters that the model sets. A search finds the others."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        groups = parameter_groups()
        self.form = parameters_form(
            document,
            "",
            [name for names in groups.values() for name in names],
            first=MAIN_TIMES,
            sections=groups,
            subtitle=parameter_name,
        )
        self.search, self.none = search_box("Search the parameters"), Label(colour="muted")
        self.search.setToolTip("A change here edits the sgp in the model's text.")
        self.search.textChanged.connect(self._search)
        self.none.setMargin(10)
        self.none.hide()
        page = FormPage()
        page.fill(self.none, self.form)
        self.setLayout(column(row(self.search, margin=2), page, spacing=0))

    @Slot(str)
    def _search(self, text: str) -> None:
        self.form.search(text)
        self.none.say("" if self.form.shown_names() else "No parameter has these words.")
