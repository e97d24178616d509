"""People's single trials, under the column names of the model's trial table."""

import math
import re
from typing import Any

import numpy as np

from workbench.exchange.tables.columns import FILE, table_error
from workbench.exchange.tables.headings import bare
from workbench.exchange.tables.human_roles import (
    BLOCK,
    BY,
    CONDITION,
    CORRECT,
    CORRECT_KEY,
    ERRORS,
    KEEP,
    KEY,
    PARTICIPANT,
    PRACTICE,
    RT,
    STIMULUS,
    VALUE,
    HumanRoles,
    column_name,
)
from workbench.exchange.tables.human_rows import Rows, joined_labels
from workbench.exchange.tables.human_values import (
    Array,
    Column,
    Mask,
    are_scores,
    combined,
    count_distinct,
    first_of,
    group_names,
    is_label,
    is_present,
    is_time,
    key_of,
    question,
    score_of,
    scores_in,
    times_in,
    without_html,
)
from workbench.exchange.tables.programs import HDDM, JSPSYCH, NOT_TRIALS, REPEATS, matches, named
from workbench.exchange.tables.units import Unit
from workbench.names import counted
from workbench.tasks.measures import folded
from workbench.tasks.screens import COLUMNS

_PRACTICE_HEADING = re.compile(
    r"(is)?prac(t(i[cs]e)?)?(trials?|block|loop|list|phase)*\d?(this(trial)?n|sample)?"
)
_WHOLE = re.compile("[0-9]{1,9}")
_MOST_KINDS = 30  # A column with more names trials, and not kinds of screens.
_LONGEST_CELL = 200  # A column with longer ones is a log, and is not kept.


def people_trials_in(
    rows: Rows, roles: HumanRoles, unit: Unit | None, notes: list[str]
) -> dict[str, list[Any]]:
    """Leave out the rows that are not trials, and return the others' cells by column."""
    people = rows.participants(roles.having(PARTICIPANT), notes)
    _keep_trials(rows, roles)
    rows.keep(people.passing(bool), "with no participant")
    practice = _practice(rows, notes)
    _keep_kinds(rows, roles, practice)
    rows.check_any_kept()
    people = people.on(rows.kept)
    labels = _labels(rows, roles, notes)
    columns = {PARTICIPANT: people.cells} | {name: each.cells for name, each in labels.items()}
    if (practice := practice[rows.kept]).any():
        if "block" in labels:
            practice &= ~labels["block"].passing(PRACTICE.search)
        columns["block"] = np.where(practice, "practice", columns.get("block", "main"))
    columns |= _responses(rows, roles, unit, notes)
    if RT in columns:
        if not roles.program.is_log:  # A log keeps to one unit.
            _refuse_mixed_units(people, columns[RT])
        columns[RT] = _as_text(columns[RT].round(6))
    _add_others(columns, rows, roles)
    given, skipped = labels.get("trial"), _skipped(rows, roles)
    order = _number_trials(columns, people, given, skipped, roles.program.is_log, notes)
    names = dict.fromkeys([*(name for name in COLUMNS if name in columns), *columns])
    return {name: columns[name][order].tolist() for name in names}


def _keep_trials(rows: Rows, roles: HumanRoles) -> None:
    """Leave out the rows with no response, and those that lack a score or a condition."""
    scores, conditions = roles.having(CORRECT, ERRORS), roles.having(CONDITION)
    scored = rows.passing(scores, is_present)
    timed = rows.passing(roles.having(RT, VALUE), is_present)
    if roles.program.is_log or not conditions:  # A key of None shows that one was due.
        rows.keep(scored | timed | rows.passing(roles.having(KEY), is_label), NOT_TRIALS)
    if scores:
        rows.keep(scored | ~timed, "with no score")
    known = roles.levels.get("condition", {})
    for at in conditions:
        has_one = rows.passing([at], lambda cell: is_label(cell) or cell.casefold() in known)
        rows.keep(has_one, "with no condition")
    if roles.program.row_kinds and not (scores or conditions):
        # Instructions take a response too, but have nothing in the columns that describe trials.
        own = (at for at in roles.having(KEEP) if _describes_trials(roles.columns[at]))
        described = rows.passing(own, is_label)
        if 2 * described[rows.kept].sum() >= rows.kept.sum():
            rows.keep(described, NOT_TRIALS)


def _describes_trials(column: Column) -> bool:
    is_response = re.search("response|press|answer", column.heading.lower())
    return 1 < len(column.present) < len(column.values) and not is_response


def _practice(rows: Rows, notes: list[str]) -> Mask:
    """Return the rows that some column marks as practice, if they are the smaller part."""
    found = np.zeros_like(rows.kept)
    for column in rows.columns:
        if _PRACTICE_HEADING.fullmatch(name := bare(column.heading)):
            is_flag = are_scores(column.present) and "." not in column.heading
            marked = column.passing(score_of if is_flag else is_present) & rows.kept
        elif len(column.values) < 30 and not re.search("stim|word|item|text", name):
            marked = column.passing(_says_practice) & rows.kept
        else:
            continue
        if (marked & ~found).any() and 2 * (marked | found).sum() <= rows.kept.sum():
            found |= marked
            notes.append(
                f"{column.heading} marks {counted(int(marked.sum()), 'trial')} as practice."
            )
    return found


def _says_practice(cell: str) -> bool:
    return len(cell) < 40 and bool(PRACTICE.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)))


def _keep_kinds(rows: Rows, roles: HumanRoles, practice: Mask) -> None:
    """Where every screen has a row, drop those that take no response. Ask about the rest."""
    for column in named(rows.columns, f"{roles.program.row_kinds}|{roles.program.experiment}"):
        responded = rows.passing(roles.having(RT), is_time)
        responded |= rows.passing(roles.having(CORRECT), score_of)
        kinds = np.unique(column.codes[responded & rows.kept])
        if roles.roles[column.at].startswith(BY) or not 0 < len(kinds) <= _MOST_KINDS:
            continue
        rows.keep(np.isin(column.codes, kinds), NOT_TRIALS)
        main = rows.kept & ~practice
        counts = column.on(main).counts
        if len(counts) > count_distinct(*(rows.columns[at].on(main) for at in rows.chosen_by)):
            choices = {kind: f"{kind or '(empty)'} ({n:,} rows)" for kind, n in counts.items()}
            opening = f"Going by {column.heading}, there are several kinds of rows."
            raise question(
                rows.table, f"{opening} Which are trials?", "rows", column.heading, choices
            )


def _labels(rows: Rows, roles: HumanRoles, notes: list[str]) -> dict[str, Column]:
    """Return the columns that have names in the model's table. Several for one name are joined."""
    labels = {}
    for role in dict.fromkeys(roles.roles[at] for at in roles.grouping()):
        name, parts = role.removeprefix(BY), [rows[at] for at in roles.having(role)]
        if name == "repetition" and matches(REPEATS, parts[0].heading):
            notes.append(f"{parts[0].heading} counts from 0, so 1 was added.")
            parts[0] = parts[0].map(lambda n: str(int(n) + 1) if _WHOLE.fullmatch(n) else n)
        is_group = role in (CONDITION, BLOCK) or (name in roles.levels and role != STIMULUS)
        column = joined_labels(
            [group_names(part, notes) if is_group else part.labels() for part in parts]
        )
        known = roles.levels.get(name, {})  # The task's spelling is taken.
        texts = (without_html(cell) or cell for cell in column.values)
        labels[name] = column.with_values(
            known.get(folded((t,))[0], t)[:_LONGEST_CELL] for t in texts
        )
    return labels


def _responses(
    rows: Rows, roles: HumanRoles, unit: Unit | None, notes: list[str]
) -> dict[str, Array]:
    """Return the keys, times and scores, as far as the table has them."""
    found = {}
    keys = [rows.columns[at].heading for at in roles.having(KEY)]
    is_code = roles.program is JSPSYCH and "key_press" in keys
    for role in KEY, CORRECT_KEY:
        own = [rows[at].map(lambda cell: key_of(cell, is_code) or "") for at in roles.having(role)]
        if any(any(column.values) for column in own):
            found[role] = _merged(own, [column.cells for column in own])
    if own := [rows[at].map(first_of) for at in roles.having(RT)]:
        if KEY in found:  # The time of a trial with no response is its time-out.
            late = [column.passing(is_time) & (found[KEY] == "") for column in own]
            own = list(map(Column.blanked, own, late))
            if count := int(np.sum(late)):
                notes.append(f"The times of trials with no response are not used ({count:,}).")
        found[RT] = _merged(own, times_in(own, unit, notes, roles.program is HDDM)[0])
    if places := roles.having(CORRECT, ERRORS):
        own = [scores_in(rows[at], roles.roles[at] == ERRORS, notes) for at in places]
        found[CORRECT] = _merged(own, [column.cells for column in own])
    elif KEY in found and CORRECT_KEY in found:
        is_right, is_scored = found[KEY] == found[CORRECT_KEY], found[CORRECT_KEY] != ""
        if (is_right & is_scored).any():
            found[CORRECT] = np.where(is_scored, np.where(is_right, "1", "0"), "")
            notes.append("A trial is correct if its response is the correct response.")
    if CORRECT not in found and RT in found:
        notes.append("No column marks trials as correct, so errors are not left out of the times.")
        if roles.program is HDDM and keys:
            notes.append(f"If {keys[0]} does, give it the role correct.")
    return found


def _merged(columns: list[Column], cells: list[Array]) -> Array:
    """Merge the cells of screens that stand for one another, as in different blocks."""
    if len(cells) == 1:
        return cells[0]
    given = np.array([each != "" if each.dtype == object else ~np.isnan(each) for each in cells])
    for row in columns[0].rows[given.sum(axis=0) > 1]:
        names = ", ".join(column.heading for column in columns)
        problem = f"This row has values in several of {names:.400}. Choose one."
        raise table_error(columns[0].table, problem, row, columns[0].at)
    return np.array(cells)[given.argmax(axis=0), np.arange(given.shape[1])]


def _as_text(numbers: Array) -> Array:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return np.array(["" if math.isnan(n) else repr(n) for n in distinct.tolist()], object)[codes]


def _refuse_mixed_units(people: Column, times: Array) -> None:
    import pandas as pd

    usual = pd.Series(times).groupby(people.codes).median().dropna()
    if usual.max() > 200 * usual.min():
        slow, fast = (people.values[code] for code in usual.sort_values().index[[-1, 0]])
        problem = (
            f"The times of {slow} are hundreds of times those of {fast}, as if they were in"
            " different units. Bring them to one, or leave one person out."
        )
        raise table_error(people.table, problem)


def _add_others(columns: dict[str, Array], rows: Rows, roles: HumanRoles) -> None:
    """Add the columns that are kept under their own names, with numbers spelt as Python does."""
    for at in roles.having(VALUE, KEEP):
        column = rows[at]
        name = column_name(column)
        is_position = name in ("word", "repetition") and column.is_numeric
        while name in columns or (name in (*COLUMNS, FILE) and not is_position):
            name, is_position = f"item-{name}", False
        if column.is_numeric:
            if any("," in cell for cell in column.values):
                numbers = zip(column.values, column.numbers(strict=False), strict=True)
                column = column.with_values(f"{n.value:.15g}" if n else c for c, n in numbers)
            column = column.map(lambda cell: cell if is_present(cell) else "")
        if at in roles.chosen or 0 < max(map(len, column.values)) <= _LONGEST_CELL:
            columns[name] = column.cells


def _skipped(rows: Rows, roles: HumanRoles) -> Array:
    """Count, up to each kept row, the trials that were left out and the files that have ended.

    Where every screen has a row, a trial is a response that is scored or is of a kind that is kept.
    """
    responses = roles.having(RT, KEY)
    if kinds := named(rows.columns, roles.program.row_kinds or "$^"):
        codes = combined([*kinds, *(rows.columns[at] for at in rows.chosen_by)])
        is_trial = np.isin(codes, codes[rows.kept]) | rows.passing(
            roles.having(CORRECT), is_present
        )
        is_trial &= rows.passing(responses, is_time)
    else:
        own = roles.having(CORRECT, ERRORS, CORRECT_KEY, CONDITION, STIMULUS)
        is_trial = rows.passing([*responses, *own], is_present)
    return (np.cumsum(is_trial & rows.are_events & ~rows.kept) + rows.files.codes)[rows.kept]


def _number_trials(
    columns: dict[str, Array],
    people: Column,
    given: Column | None,
    skipped: Array,
    is_log: bool,
    notes: list[str],
) -> Array:
    """Number each person's trials, with a gap where one is missing. Return the rows in order.

    That is the order of the file, unless it is no log and its numbers count through the session.
    """
    order = np.argsort(people.codes, kind="stable")
    if given and "word" in columns:  # A trial has a row for each word.
        return order
    numbers = np.full(len(order), np.nan)
    if given:
        whole = [int(n) if _WHOLE.fullmatch(n) else np.nan for n in given.values]
        numbers = np.array(whole, float)[given.codes]
    is_unique = (
        given and not np.isnan(numbers).any() and count_distinct(people, given) == len(order)
    )
    if is_unique and not is_log:
        order = np.lexsort((numbers, people.codes))
        trials = numbers[order].astype(int)
    else:
        if given:
            columns["trial-number"] = columns["trial"]
        steps = np.diff(numbers[order], prepend=np.nan)
        # A log's numbers may be those of a list that was shuffled.
        is_count = not is_log or np.mean(steps == 1) >= 0.5
        steps = np.where(is_count & (steps > 0), steps, 1 + np.diff(skipped[order], prepend=0))
        trials = np.cumsum(steps).astype(int)
        trials += 1 - trials[np.searchsorted(people.codes[order], people.codes[order])]
    columns["trial"] = np.empty_like(trials)
    columns["trial"][order] = trials
    if gaps := int(((np.diff(trials) > 1) & (np.diff(people.codes[order]) == 0)).sum()):
        notes.append(f"Trials that follow a gap, and so have no trial before: {gaps:,}.")
    return order
