"""Which columns of people's data hold the values, the conditions and the participants."""

from collections import defaultdict

from workbench.exchange.tables.columns import (
    labels_in,
    texts_in,
)
from workbench.exchange.tables.headings import (
    IGNORE,
    NAMES,
    ChosenRoles,
    Roles,
    chosen_roles,
    column_for,
    columns_of,
    free_headings,
    guess,
    holds_row_numbers,
    only_column,
    slot_name,
    words_of,
)
from workbench.exchange.tables.numbers import is_missing, is_number
from workbench.tables import Table
from workbench.tasks.measures import Measure, level
from workbench.tasks.task import ModelTask

VALUE, ERRORS, PARTICIPANT = "value", "errors", "participant"
BY = "by."  # Followed by the column of the simulated trials that has the same levels.
ROLES = (VALUE, ERRORS, PARTICIPANT, "se", "correct", f"{BY}condition", IGNORE)
SCORES = dict.fromkeys("true yes correct right".split(), 1) | dict.fromkeys(
    "false no incorrect wrong error".split(), 0
)

# A heading is about the first of these that it mentions: "SD of correct RT" is no time.
_TOPICS = ("se", "sd", "other", "rt", ERRORS, "correct")
_SAMPLE = 2000  # Rows.


def likeliest_measure(table: Table) -> Measure:
    """Guess the measure: reaction times, unless the table has accuracies and no times."""
    topics = set(map(_topic, table.columns))
    return new_measure("correct" if "rt" not in topics and topics & {"correct", ERRORS} else "rt")


def new_measure(of: str) -> Measure:
    return Measure(name={"rt": "reaction time", "correct": "accuracy"}.get(of, of), of=of)


def levels_in(task: ModelTask) -> dict[str, set[str]]:
    """Return the columns that tell a task's trials apart, each with its values in lower case."""
    levels = defaultdict(set)
    for trial in task.trials:
        labels = {"condition": trial.condition, "block": trial.block} | trial.slots
        for name, value in labels.items():
            if value != "":
                levels[name.lower()].add(level(value).strip().casefold())
    if task.blocks:
        levels["block"] = {block.name.strip().casefold() for block in task.blocks}
    return dict(levels)


def human_roles(
    table: Table, measure: Measure, task: ModelTask, chosen: ChosenRoles = None
) -> Roles:
    """Return each column's role: the chosen one, or else a guess."""
    roles = chosen_roles(table, chosen, ROLES, lambda role: role.startswith(BY) and role != BY)
    if holds_row_numbers(table, 0):
        roles.setdefault(0, IGNORE)
    levels = levels_in(task)
    guess(roles, column_for(PARTICIPANT, free_headings(table, roles)), PARTICIPANT)
    if not columns_of(roles, VALUE, ERRORS):
        _guess_values(table, roles, measure, levels)
    if len(values := columns_of(roles, VALUE, ERRORS)) == 1:
        _guess_errors(table, roles, values[0])
        if not _grouped(roles):
            _guess_conditions(table, roles, measure, levels)
    outcome = _fullest(table, roles, "correct")
    if measure.is_time and outcome is not None and _marks_trials(table, outcome):
        guess(roles, outcome, "correct")
    return {at: roles.get(at, IGNORE) for at in range(len(table.columns))}


def grouping(table: Table, roles: Roles, measure: Measure) -> dict[str, int | None]:
    """Return each name to group by, with its column; None if its levels are headings."""
    names = [roles[at].removeprefix(BY) for at in _grouped(roles)]
    by = {name: only_column(table, roles, BY + name) for name in names}
    if len(columns_of(roles, VALUE, ERRORS)) > 1:
        by[next(n for n in (*measure.by, "condition", "block", "a heading") if n not in by)] = None
    in_order = [name for name in measure.by if name in by]
    return {name: by[name] for name in (*in_order, *by)}


def _grouped(roles: Roles) -> list[int]:
    return [at for at, role in roles.items() if role.startswith(BY)]


def _topic(heading: str) -> str:
    words = set(words_of(heading))
    for topic in _TOPICS:
        if words.intersection(NAMES[topic].split()) or column_for(topic, [heading]) is not None:
            return topic
    return ""


def _fullest(table: Table, roles: Roles, topic: str) -> int | None:
    """Find the fullest column on a topic: PsychoPy has times for every screen that took a key."""
    about = [at for at, h in enumerate(free_headings(table, roles)) if _topic(h) == topic]
    named = column_for(topic, free_headings(table, roles))
    gaps = {at: sum(map(is_missing, texts_in(table, at, _SAMPLE))) for at in about}
    return named if named is not None else min(gaps, key=gaps.__getitem__, default=None)


def _is_numeric(table: Table, at: int) -> bool:
    present = {cell for cell in texts_in(table, at, _SAMPLE) if not is_missing(cell)}
    return sum(map(is_number, present)) > len(present) / 2


def _marks_trials(table: Table, at: int) -> bool:
    present = {cell.lower() for cell in set(labels_in(table, at)) if not is_missing(cell)}
    return bool(present) and present <= {"0", "1", *SCORES}


def _guess_values(
    table: Table, roles: Roles, measure: Measure, levels: dict[str, set[str]]
) -> None:
    headings, of = free_headings(table, roles), measure.of.lower()
    free = [at for at, heading in enumerate(headings) if heading]
    wide = [at for at in free if heading_level(headings[at], levels.get(_first(measure)))]
    about = [at for at in free if _topic(headings[at]) == of]
    numeric = [at for at in free if _topic(headings[at]) in ("", of) and _is_numeric(table, at)]
    has_labels = any(not _is_numeric(table, at) for at in free)
    is_by_person = PARTICIPANT in roles.values() and _tell_rows_apart(
        table, [], columns_of(roles, PARTICIPANT)
    )
    own = [at for at in free if slot_name(headings[at]) in (of, "mean")]
    if len(wide) > 1:
        roles |= dict.fromkeys([at for at in wide if at in about] or wide, VALUE)
    elif is_by_person and len(about or numeric) > 1 and (about or not has_labels):
        roles |= dict.fromkeys(about or numeric, VALUE)  # A column for each condition, as in SPSS.
    elif about:
        guess(roles, _fullest(table, roles, of), VALUE)
    elif of == "correct" and (at := _fullest(table, roles, ERRORS)) is not None:
        roles[at] = ERRORS
    elif own or len(numeric) == 1 or (len(numeric) == 2 and not has_labels):
        roles[own[0] if own else numeric[-1]] = VALUE


def _guess_errors(table: Table, roles: Roles, values: int) -> None:
    """Find the standard errors. Beside several measures, they belong to the last before them."""
    topics = [_topic(heading) for heading in free_headings(table, roles)]
    others = [at for at, topic in enumerate(topics) if topic in ("rt", "correct", ERRORS)]
    end = next((at for at in others if at > values), len(topics))
    after = range(values + 1 if others else 0, end)
    guess(roles, next((at for at in after if topics[at] == "se"), None), "se")


def heading_level(heading: str, known: set[str] | None) -> str:
    """Return the condition that a heading names, if any: high, in `RT_high`."""
    if heading.casefold() in (known or ()):
        return heading
    words = [word for word in words_of(heading) if word in (known or ())]
    return words[0] if len(words) == 1 else ""


def _first(measure: Measure) -> str:
    return next(iter(measure.by), "condition")


def _guess_conditions(
    table: Table, roles: Roles, measure: Measure, levels: dict[str, set[str]]
) -> None:
    headings = free_headings(table, roles)
    named = {slot_name(heading): at for at, heading in enumerate(headings) if heading}
    if (at := column_for("condition", headings)) is not None:
        named["condition"] = at
    for name in measure.by:
        alike = (at for at in named.values() if _labels(table, at) <= levels.get(name, set()))
        guess(roles, named.get(name, next(alike, None)), BY + name)
    # In a table of means, each row is a condition of its own.
    is_of_means = PARTICIPANT not in roles.values()
    further = {n: at for n, at in named.items() if n in (*levels, "block", "repetition")}
    grouped = _grouped(roles)
    if not grouped or (is_of_means and _tell_rows_apart(table, grouped, [*further.values()])):
        for name, at in further.items():
            guess(roles, at, BY + name)
    if not _grouped(roles):
        free = [at for at in named.values() if not _topic(headings[at])]
        texts = [at for at in free if not _is_numeric(table, at)]
        if is_of_means and len(texts) > 1 and _tell_rows_apart(table, texts[:1], texts[1:]):
            roles |= {at: BY + slot_name(headings[at]) for at in texts}
        else:
            guess(roles, next(iter(texts or free), None), BY + _first(measure))


def _labels(table: Table, at: int) -> set[str]:
    return {cell.casefold() for cell in texts_in(table, at, _SAMPLE) if cell} or {""}


def _tell_rows_apart(table: Table, some: list[int], more: list[int]) -> bool:
    """Whether it takes the further columns to make each row differ from all the others."""

    def distinct(columns: list[int]) -> int:
        return len(set(zip(*(texts_in(table, at) for at in columns), strict=True)))

    return distinct(some) < distinct(some + more) == len(table)
