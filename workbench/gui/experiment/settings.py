"""Forms for the experiment's settings, and for the seed that it shares with training."""

from types import SimpleNamespace
from typing import Any

from pydantic import create_model

from workbench.gui.document import Document
from workbench.gui.forms.settings_form import SettingsForm
from workbench.project.schema import TrainingSettings
from workbench.tasks.experiment import Experiment

_SEED: dict[str, Any] = {"seed": (int, TrainingSettings.model_fields["seed"])}
_WithSeed = create_model("Simulation", __base__=Experiment, **_SEED)
_NOTES = {"evaluations": "in a fit", "search_participants": "for each"}


def settings_form(document: Document, title: str, *names: str) -> SettingsForm:
    return SettingsForm(
        title,
        _WithSeed.model_fields,
        document,
        lambda project: SimpleNamespace(
            **dict(project.settings.experiment), seed=project.settings.training.seed
        ),
        lambda project, name, value: project.replaced(
            {("training" if name in _SEED else "experiment", name): value}
        ),
        names,
        lambda name: _NOTES.get(name, ""),
    )
