"""Prints one episode of a task as Lisp that shows its screens in ACT-R."""

from numpy.random import default_rng

from workbench.engine.vision.features import Feature, eye_distance
from workbench.files import read_text, shipped
from workbench.language.printer import print_value
from workbench.language.values import TRUE, Text, Value
from workbench.project.project import Project
from workbench.tasks.pages import ANY_KEY, Page, Pages, symbolic_slots
from workbench.tasks.task import ModelTask

START = "(start-task-screens)"


def screens_code(project: Project, seed: int) -> str:
    """Nothing, if the task has no screens."""
    task, program = project.model_task, project.checked()
    if task.code is not None:
        return ""
    pages = Pages(task, eye_distance(program.params), symbolic_slots(program.model))
    episode = pages.episode(default_rng(seed) if pages.schedule.is_random else None)
    if not episode:
        return ""
    as_features = bool(task.slot_names())
    rows = "\n    ".join(
        print_value(_row(pages, page, task, program.params.ul, as_features)) for page in episode
    )
    player = read_text(shipped("resources") / "screens.lisp")
    return f"{player}\n(defparameter *task-screens*\n  '({rows}))"


def _row(pages: Pages, page: Page, task: ModelTask, pays: bool, as_features: bool) -> Value:
    def shown(page: Page) -> Value:
        if as_features:
            return tuple(map(_feature, pages.features(page))) or None
        items = task.layout(page.screen)
        return (
            tuple((Text(text), x, y, color.upper()) for text, x, y, color in items if text) or None
        )

    turned_by = TRUE if page.turned_by == ANY_KEY else page.turned_by and Text(page.turned_by)
    settings = {
        ":SHOW": shown(page),
        ":MS": page.timeout_ms or None,
        ":NEXT-ON": turned_by,
        ":SAY" if page.screen.say else ":KEY": page.expected and Text(page.expected),
        ":NO-GO": TRUE if page.screen.is_no_go else None,
        ":HEARS": TRUE if page.hears else None,
        ":REWARDS": page.rewards if pays else None,
        ":IF-WRONG": (shown(page.if_wrong),) if page.if_wrong else None,
    }
    return tuple(x for pair in settings.items() if pair[1] is not None for x in pair) or None


def _feature(feature: Feature) -> Value:
    """Each slot with its values in the location chunk and in the object chunk."""
    location, content = feature.location, feature.content
    slots = (slot for slot in location if slot not in ("KIND", "DISTANCE", "SIZE"))
    pairs = ((s, (location[s], content[s]) if s in content else location[s]) for s in slots)
    return "ISA", ("VISUAL-LOCATION", "TEXT"), *(x for pair in pairs for x in pair)
