"""Prints as Lisp what a project adds to its model: lexicons' chunks, and a task's screens."""

from collections.abc import Iterator

from numpy.random import default_rng

from workbench.engine.architecture import ARCHITECTURE
from workbench.engine.vision.features import Feature, eye_distance
from workbench.engine.vision.items import TextItem
from workbench.files import read_text, shipped
from workbench.language.layout import Layout
from workbench.language.model import Command, DefineChunks
from workbench.language.printer import print_value
from workbench.language.reader import atoms_in
from workbench.language.values import TRUE, Text, Value
from workbench.project.lexicon_chunks import given_types
from workbench.project.project import Project
from workbench.tasks.pages import ANY_KEY, Page, Pages, symbolic_slots
from workbench.tasks.screens import Screen, sound_of
from workbench.tasks.task import ModelTask

START = "(start-task-screens)"

_POSITION = ("SCREEN-X", "SCREEN-Y")
_PER_FORM = 500  # Lisp is slow to compile a very long form.


def missing_types(project: Project, layout: Layout) -> list[str]:
    """Declare each type and slot that the model may use here without declaring it."""
    types = [[w.value for w in atoms_in(form)] for form in layout.own if form.head == "CHUNK-TYPE"]
    declared = {*ARCHITECTURE.chunk_types, *(words[1] for words in types)}
    known = {slot for words in types for slot in words[2:]}
    wanted: dict[str, dict[str, None]] = {}
    for name, slots in given_types(project.settings.lexicons):
        if name not in declared or not known.issuperset(slots):
            name = f"{name}-LEXICON" if name in declared else name
            wanted.setdefault(name, {}).update(dict.fromkeys(slots))
    if not known.issuperset(columns := [slot.upper() for slot in project.model_task.slot_names()]):
        wanted["STIMULUS-COLUMNS"] = dict.fromkeys(columns)
    model = project.checked().model
    undeclared = model.slots.difference(known, *ARCHITECTURE.chunk_types.values())
    for name in model.notes.assumed_types:  # Which slots are whose is not known, and not needed.
        wanted.setdefault(name, dict.fromkeys(sorted(undeclared)))
    return [print_value(("CHUNK-TYPE", name, *slots)) for name, slots in wanted.items()]


def lexicon_forms(project: Project) -> Iterator[str]:
    own = len(project.checked().model.statements)
    for statement in project.program().model.statements[own:]:
        match statement:
            case DefineChunks(chunks, _):
                command = "ADD-DM"
                entries = [(n, *(x for pair in slots.items() for x in pair)) for n, slots in chunks]
            case Command(command, arguments):
                entries = list(arguments)
        for at in range(0, len(entries), _PER_FORM):
            lines = "".join(f"\n {print_value(entry)}" for entry in entries[at : at + _PER_FORM])
            yield f"({command.lower()}{lines})"


def screens_code(project: Project, seed: int) -> str:
    """Return Lisp that shows one episode's screens in ACT-R, or "" if the task has none."""
    task, program = project.model_task, project.checked()
    if task.code is not None:
        return ""
    pages = Pages(task, eye_distance(program.params), symbolic_slots(program.model))
    episode = pages.episode(default_rng(seed) if pages.schedule.is_random else None)
    if not episode:
        return ""
    items = (item for screen in task.every_screen() for item in (screen, *screen.also))
    as_features = bool(task.slot_names()) or any(item.shape for item in items)
    rows = "\n    ".join(
        print_value(_row(pages, page, task, program.params.ul, as_features)) for page in episode
    )
    player = read_text(shipped("resources") / "screens.lisp")
    return f"{player}\n(defparameter *task-screens*\n  '({rows}))"


def _row(pages: Pages, page: Page, task: ModelTask, pays: bool, as_features: bool) -> Value:
    def shown(page: Page) -> Value:
        if as_features:
            return tuple(map(_feature, pages.features(page))) or None
        texts = (item for item in page.items if isinstance(item, TextItem))
        return tuple((Text(item.text), item.x, item.y, item.color) for item in texts) or None

    turned_by = TRUE if page.turned_by == ANY_KEY else page.turned_by and Text(page.turned_by)
    answer = ":SAY" if page.screen.say else ":CLICK" if page.screen.click else ":KEY"
    settings = {
        ":SHOW": shown(page),
        ":MS": page.timeout_ms or None,
        ":NEXT-ON": turned_by,
        ":SOUND": _sound(page.screen),
        ":RESET": TRUE if task.reset_model and page.opens_trial else None,
        ":TARGETS": tuple((Text(response), *box) for response, *box in page.targets) or None,
        answer: page.expected and Text(page.expected),
        ":NO-GO": TRUE if page.screen.is_no_go else None,
        ":HEARS": TRUE if page.hears else None,
        ":REWARDS": page.rewards if pays else None,
        ":IF-WRONG": (shown(page.if_wrong),) if page.if_wrong else None,
    }
    return tuple(x for pair in settings.items() if pair[1] is not None for x in pair) or None


def _sound(screen: Screen) -> Value:
    """Return the call that plays a screen's sound."""
    if not screen.sound:
        return None
    kind, content = sound_of(screen.sound)
    call = f"NEW-{kind.upper()}-SOUND", Text(content) if isinstance(content, str) else content
    return (*call, screen.tone_time) if kind == "tone" else call


def _feature(feature: Feature) -> Value:
    """Each slot with its values in the location chunk and in the object chunk."""
    location, content = feature.location, feature.content
    implied = {"DISTANCE", "SIZE"}  # ACT-R works these out, and the object's type gives the rest.
    if feature.kind == location["KIND"]:
        implied |= {"KIND", feature.kind}
    pairs = (
        (slot, location[slot] if slot in _POSITION else (location.get(slot), content.get(slot)))
        for slot in location | content
        if slot not in implied
    )
    return "ISA", ("VISUAL-LOCATION", feature.kind), *(x for pair in pairs for x in pair)
