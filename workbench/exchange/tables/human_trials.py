"""People's single trials, under the column names of the model's trial table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import median
from typing import Any

from workbench.exchange.tables.columns import (
    FILE,
    find_column,
    labels_in,
    numbers_in,
    table_error,
    texts_in,
)
from workbench.exchange.tables.headings import bare, slot_name
from workbench.exchange.tables.human_roles import (
    BY,
    CONDITION,
    CORRECT,
    CORRECT_KEY,
    ERRORS,
    KEEP,
    KEY,
    PRACTICE,
    RT,
    VALUE,
    HumanRoles,
)
from workbench.exchange.tables.human_values import (
    are_scores,
    first_of,
    key_of,
    question,
    score_of,
    times_in,
)
from workbench.exchange.tables.numbers import is_missing
from workbench.exchange.tables.programs import GORILLA, HDDM, JSPSYCH, gorilla_responses, matches
from workbench.exchange.tables.units import Unit
from workbench.names import counted
from workbench.tasks.measures import folded
from workbench.tasks.screens import COLUMNS

NOT_TRIALS, NO_SCORE = "not trials", "with no score"
NO_CONDITION, NO_PARTICIPANT = "with no condition", "with no participant"

_NO_LABEL = frozenset({"", "NA", "NaN", "nan", "NULL", "null", "undefined", "#N/A"})
_PRACTICE_HEADING = re.compile(
    r"(is)?prac(t(i[cs]e)?)?(trials?|block|loop|list|phase)*\d?(this(trial)?n|sample)?"
)
_LONGEST_CELL = 200  # A column with longer ones is a log, and is not kept.


class HumanTrials:
    """Makes trials of a table's rows. `columns` holds them, and `left_out` counts the rest."""

    def __init__(
        self,
        roles: HumanRoles,
        people: Sequence[str | None],
        chosen_kinds: Collection[str],
        unit: Unit | None,
        notes: list[str],
    ) -> None:
        """`people` has each row's participant, or None for a row that is left out already.

        `chosen_kinds` are the headings by which the user has said which rows are trials.
        """
        self._roles, self._notes = roles, notes
        self._rows = [row for row, person in enumerate(people) if person is not None]
        self.left_out: Counter[str] = Counter()
        timed_out = [False] * len(people)
        if roles.program is GORILLA:
            is_response, timed_out = gorilla_responses(roles.table)
            self._keep(is_response.__getitem__, NOT_TRIALS)
        self._keep_trials(people)
        practice = self._practice()
        self._keep_kinds(practice, chosen_kinds)
        if not self._rows:
            counts = ", ".join(f"{n:,} {why}" for why, n in self.left_out.items()) or "none"
            problem = f"No row is a trial (left out: {counts}). Choose other columns."
            raise table_error(roles.table, problem)
        self._table = roles.table.iloc[self._rows]
        self.columns: dict[str, list[Any]] = {"participant": [people[row] for row in self._rows]}
        self._add_labels()
        if practice:
            blocks = self.columns.get("block", ["main"] * len(self._rows))
            self.columns["block"] = [
                "practice" if row in practice and not PRACTICE.search(block or "") else block
                for row, block in zip(self._rows, blocks, strict=True)
            ]
        self._add_responses([timed_out[row] for row in self._rows], unit)
        self._add_others()
        self._put_in_order()

    def _keep(self, test: Callable[[int], object], reason: str) -> None:
        before, self._rows = len(self._rows), list(filter(test, self._rows))
        self.left_out += {reason: before - len(self._rows)}

    def _filled(self, places: Iterable[int], test: Callable[[str], object]) -> set[int]:
        """Return the rows with a cell in one of these columns that passes the test."""
        found: set[int] = set()
        for cells in map(self._roles.cells, places):
            if passing := set(filter(test, values := set(cells))):
                rows = (row for row in self._rows if cells[row] in passing)
                found.update(self._rows if passing == values else rows)
        return found

    def _keep_trials(self, people: Sequence[str | None]) -> None:
        roles, program = self._roles, self._roles.program
        scores = [at for at in roles.having(CORRECT, ERRORS) if self._marks_trials(at)]
        scored = self._filled(scores, _is_present)
        timed = self._filled(roles.having(RT, VALUE), _is_present)
        # A key of None shows that a response was due, but not where every screen has a row.
        due = _is_present if program.row_kinds else _is_label
        answered = scored | timed | self._filled(roles.having(KEY), due)
        if program.has_other_rows or not roles.having(CONDITION):
            self._keep(answered.__contains__, NOT_TRIALS)
        if program is JSPSYCH:  # A script may have scored its fixation crosses too.
            shown = (at for at, name in enumerate(roles.headings) if name.lower() == "stimulus")
            crosses = self._filled(shown, lambda cell: _without_html(cell) == "+") - timed
            self._keep(lambda row: row not in crosses, NOT_TRIALS)
        if scores:
            self._keep(lambda row: row in scored or row not in timed, NO_SCORE)
        known = roles.levels.get("condition", {})
        for at in roles.having(CONDITION):
            named = self._filled([at], lambda cell: _is_label(cell) or cell.casefold() in known)
            self._keep(named.__contains__, NO_CONDITION)
        if program.has_other_rows and not (scores or roles.having(CONDITION)):
            # What describes a trial is a column that changes within a person, and has gaps.
            described = self._filled(filter(self._describes, roles.having(KEEP)), _is_label)
            if 2 * len(described) >= len(self._rows):
                self._keep(described.__contains__, NOT_TRIALS)
        self._keep(people.__getitem__, NO_PARTICIPANT)

    def _describes(self, at: int) -> bool:
        values = self._roles.present(at)
        is_response = re.search("response|press|answer", self._roles.headings[at].lower())
        return len(values) > 1 and values.total() < len(self._roles.table) and not is_response

    def _marks_trials(self, at: int) -> bool:
        """A screen that has no right answer marks every response as wrong."""
        roles = self._roles
        if at in roles.chosen or roles.roles[at] == ERRORS:
            return True
        timed = self._filled(roles.having(RT), _is_time)
        cells = {roles.cells(at)[row] for row in timed or self._rows}
        return any(score_of(cell) != 0 for cell in filter(_is_present, cells))

    def _practice(self) -> set[int]:
        """Return the rows that some column marks as practice, if they are the smaller part."""
        roles, found = self._roles, set[int]()
        for at, heading in enumerate(roles.headings):
            marked: set[int] = set()
            if _PRACTICE_HEADING.fullmatch(bare(heading)):
                is_flag = are_scores(roles.present(at)) and "." not in heading
                marked = self._filled([at], score_of if is_flag else _is_present)
            elif len(roles.present(at)) < 30 and not re.search(
                "stim|word|item|text", bare(heading)
            ):
                marked = self._filled([at], lambda c: len(c) < 40 and PRACTICE.search(_spaced(c)))
            if marked - found and len(marked | found) <= len(self._rows) / 2:
                found |= marked
                count = counted(len(marked), "trial")
                self._notes.append(f"{heading} marks {count} as practice.")
        return found

    def _keep_kinds(self, practice: set[int], chosen: Collection[str]) -> None:
        """Where every screen has a row, drop those that take no response. Ask about the rest."""
        roles = self._roles
        responded = self._filled(roles.having(RT), _is_time)
        responded |= self._filled(roles.having(CORRECT), score_of)
        names = f"{roles.program.row_kinds}|{roles.program.experiment}"
        settled = [find_column(roles.table, heading) for heading in chosen]
        for at, heading in enumerate(roles.headings):
            is_kind = matches(names, heading)
            if not is_kind or roles.roles[at].startswith(BY) or not responded:
                continue
            cells = roles.cells(at)
            if len(kinds := {cells[row] for row in responded}) > 12:
                continue
            self._keep(self._filled([at], kinds.__contains__).__contains__, NOT_TRIALS)
            rows = [row for row in self._rows if row not in practice]
            known = {tuple(roles.cells(each)[row] for each in settled) for row in rows}
            if len(counts := Counter(cells[row] for row in rows)) > len(known):
                choices = {kind: f"{kind or '(empty)'} ({n:,} rows)" for kind, n in counts.items()}
                opening = f"Going by {heading}, there are several kinds of rows. Which are trials?"
                raise question(roles.table, opening, "rows", heading, choices)

    def _add_labels(self) -> None:
        """Add the columns that have names in the model's table. Several for one name are joined."""
        roles = self._roles
        for role in dict.fromkeys(roles.roles[at] for at in sorted(roles.grouping())):
            name, parts = role.removeprefix(BY), list(map(self._labels, roles.having(role)))
            joined = list(map(" ".join, zip(*parts, strict=True)))
            known = roles.levels.get(name, {})  # The task's spelling is taken.
            spelt = {text: known.get(folded((text,))[0], text.strip()) for text in set(joined)}
            self.columns[name] = [spelt[text][:_LONGEST_CELL] or None for text in joined]

    def _texts(self, at: int) -> list[str]:
        return list(map(self._roles.cells(at).__getitem__, self._rows))

    def _labels(self, at: int) -> list[str]:
        cells = labels_in(self._table, at)
        plain = {cell: _without_html(cell) for cell in set(cells)}
        return [plain[cell] or cell[:_LONGEST_CELL] for cell in cells]

    def _one_of(self, columns: dict[int, list[Any]]) -> list[Any]:
        """Merge the columns of screens that stand for one another, as in different blocks."""
        if len(columns) == 1:
            return next(iter(columns.values()))
        merged = []
        for row, values in enumerate(zip(*columns.values(), strict=True)):
            given = [value for value in values if value is not None]
            if len(given) > 1:
                problem = f"This row has values in several of {self._roles.names([*columns])}."
                raise table_error(self._table, f"{problem} Choose one.", row, next(iter(columns)))
            merged.append(given[0] if given else None)
        return merged

    def _add_responses(self, timed_out: Sequence[bool], unit: Unit | None) -> None:
        roles, columns = self._roles, self.columns
        for role in KEY, CORRECT_KEY:
            keys = self._one_of({at: self._keys(at) for at in roles.having(role)})
            if any(keys):
                columns[role] = keys
        if places := roles.having(RT):
            silent = [
                is_late or key is None
                for is_late, key in zip(timed_out, columns.get(KEY, timed_out), strict=True)
            ]
            columns[RT] = self._times(places, silent, unit)
            if KEY in columns:
                pairs = zip(columns[KEY], timed_out, strict=True)
                columns[KEY] = [None if is_late else key for key, is_late in pairs]
        places = roles.having(CORRECT, ERRORS)
        if marking := [at for at in places if self._marks_trials(at)]:
            columns[CORRECT] = self._one_of({at: self._scores(at) for at in marking})
        elif KEY in columns and CORRECT_KEY in columns:
            pairs = zip(columns[KEY], columns[CORRECT_KEY], strict=True)
            if any(
                scores := [None if right is None else int(key == right) for key, right in pairs]
            ):
                columns[CORRECT] = scores
                self._notes.append("A trial is correct if its response is the correct response.")
        if CORRECT not in columns:
            cause = "No column says which trials are correct"
            if places:
                cause = f"{roles.names(places)} marks no response as correct, and is not used"
            if RT in columns:
                self._notes.append(f"{cause}, so errors are not left out of the times.")
            if roles.program is HDDM and (keys := roles.having(KEY)):
                self._notes.append(f"If {roles.names(keys)} does, give it the role correct.")

    def _keys(self, at: int) -> list[str | None]:
        cells, roles = texts_in(self._table, at), self._roles
        is_code = roles.program is JSPSYCH and "key_press" in map(
            roles.headings.__getitem__, roles.having(KEY)
        )
        keys = {cell: key_of(cell, is_code) for cell in set(cells)}
        return list(map(keys.get, cells))

    def _times(self, places: Sequence[int], silent: Sequence[bool], unit: Unit | None) -> list[Any]:
        """Return the times in seconds. The time of a trial with no response is its time-out."""
        table, dropped = self._table.copy(deep=False), 0
        for at in places:
            cells = self._texts(at)
            pairs = list(zip(cells, silent, strict=True))
            lost = sum(quiet and _is_time(c) for c, quiet in pairs)
            if lost or any(cell.startswith("[") for cell in cells):
                kept = ["" if quiet and _is_time(c) else first_of(c) for c, quiet in pairs]
                table.isetitem(at, kept)
            dropped += lost
        if dropped:
            self._notes.append(f"The times of trials with no response are not used ({dropped:,}).")
        signed = self._roles.program is HDDM
        times = self._one_of(times_in(table, places, unit, self._notes, signed)[0])
        self._refuse_mixed_units(times)
        return [time and round(time, 6) for time in times]

    def _refuse_mixed_units(self, times: Sequence[float | None]) -> None:
        by_person = defaultdict(list)
        for person, time in zip(self.columns["participant"], times, strict=True):
            if time:
                by_person[person].append(time)
        usual = sorted((median(own), person) for person, own in by_person.items())
        if usual and usual[-1][0] > 200 * usual[0][0]:
            problem = (
                f"The times of {usual[-1][1]} are hundreds of times those of {usual[0][1]}, as if"
                " they were in different units. Bring them to one, or leave one person out."
            )
            raise table_error(self._table, problem)

    def _scores(self, at: int) -> list[int | None]:
        cells, heading = self._texts(at), self._roles.headings[at]
        values = list(filter(_is_present, dict.fromkeys(cells)))
        if values and not are_scores(values):
            problem = (
                f"Column {heading:.40}: it is not clear which of {', '.join(values):.100} mean"
                " right. Replace each with 1, 0 or nothing, or ignore the column."
            )
            raise question(self._table, problem, "values", heading, dict.fromkeys(values[:20], ""))
        is_errors = self._roles.roles[at] == ERRORS
        scores = {value: int(score_of(value) != is_errors) for value in values}
        if words := [value for value in values if value.isalpha() and len(value) < 3]:
            meanings = (f"{word} is {('wrong', 'right')[scores[word]]}" for word in words)
            self._notes.append(f"{heading}: {', '.join(meanings)}.")
        return list(map(scores.get, cells))

    def _add_others(self) -> None:
        roles = self._roles
        for at in roles.having(VALUE, KEEP):
            name = slot_name(roles.headings[at].removeprefix("Spreadsheet: "))
            name = name.replace("colour", "color")
            is_position = name in ("word", "repetition") and roles.is_numeric(at)
            while name in self.columns or (name in (*COLUMNS, FILE) and not is_position):
                name, is_position = f"item-{name}", False
            cells = self._cells(at)
            longest = max((len(str(cell or "")) for cell in set(cells)), default=0)
            if at in roles.chosen or (any(cells) and longest <= _LONGEST_CELL):
                self.columns[name] = cells

    def _cells(self, at: int) -> list[str | None]:
        """Return a column's cells, with its numbers spelt as Python does."""
        cells = self._texts(at)
        if self._roles.is_numeric(at) and any("," in cell for cell in set(cells)):
            numbers = numbers_in(self._table, at, strict=False)
            cells = [f"{n.value:.15g}" if n else c for c, n in zip(cells, numbers, strict=True)]
        is_given = _is_present if self._roles.is_numeric(at) else bool
        given = set(filter(is_given, set(cells)))
        return [cell if cell in given else None for cell in cells]

    def _put_in_order(self) -> None:
        """Sort each person's trials by their numbers, if those count through the whole session."""
        columns, people = self.columns, self.columns["participant"]
        order = {person: at for at, person in enumerate(dict.fromkeys(people))}
        numbers = columns.get("trial", ())
        if "word" not in columns and numbers:
            is_whole = all(number and re.fullmatch("[0-9]{1,9}", number) for number in set(numbers))
            if is_whole and len(set(zip(people, numbers, strict=True))) == len(people):
                rows = sorted(range(len(people)), key=lambda r: (order[people[r]], int(numbers[r])))
                for name, cells in columns.items():
                    columns[name] = [cells[row] for row in rows]
            else:
                columns["trial-number"] = columns.pop("trial")
        usual = [name for name in COLUMNS if name in columns]
        self.columns = {name: columns[name] for name in (*usual, *columns)}


def _is_present(cell: str) -> bool:
    return not is_missing(cell.strip())


def _is_time(cell: str) -> bool:
    return _is_present(cell) and cell not in ("0", "-1")


def _is_label(cell: str) -> bool:
    return cell not in _NO_LABEL


def _spaced(cell: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)


def _without_html(cell: str) -> str:
    return " ".join(re.sub(r"</?[a-zA-Z][^<>]*>", " ", cell).split())
