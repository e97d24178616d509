"""The role of each column of people's data. One is guessed only if there is one candidate."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.errors import SettingError
from workbench.exchange.tables.columns import FILE
from workbench.exchange.tables.headings import (
    IGNORE,
    NAMES,
    ChosenRoles,
    Roles,
    bare,
    chosen_roles,
    columns_of,
    holds_row_numbers,
    slot_name,
    words_of,
)
from workbench.exchange.tables.human_rows import Rows
from workbench.exchange.tables.human_values import (
    Column,
    are_scores,
    changes_in,
    count_distinct,
    first_of,
    is_label,
    is_present,
    is_time,
    question,
    score_of,
)
from workbench.exchange.tables.numbers import is_number, read_number
from workbench.exchange.tables.programs import (
    HBAYESDM,
    JSPSYCH,
    OPENSESAME,
    REPEATS,
    matches,
    named,
)
from workbench.tasks.measures import Measure, folded, level
from workbench.tasks.measuring import measures_of
from workbench.tasks.task import ModelTask


class Role(NamedTuple):
    """What a column can be, and the patterns of the headings that say so."""

    title: str
    names: str = "$^"  # Whole headings, without case, punctuation and units.
    words: str = "$^"  # Words of a longer heading, which count only if none is a name in full.
    of_screen: str = "$^"  # As in PsychoPy and E-Prime, or else OpenSesame. A group is the screen.
    test: Callable[[Column], object] = lambda column: True


def _is_numeric(column: Column) -> bool:
    return column.is_numeric


def _has_numbers(column: Column) -> bool:
    return any(is_number(first_of(cell)) for cell in column.present)


def _varies(column: Column) -> bool:
    return len(column.present) > 1


def _may_be_score(column: Column) -> bool:
    name = bare(column.heading)
    is_plain = name in ("correct", "accuracy", "acc", "corr")
    return is_plain or are_scores(column.present) or (column.is_numeric and name != "score")


PARTICIPANT, RT, CORRECT, KEY, CORRECT_KEY = "participant", "rt", "correct", "key", "correct_key"
VALUE, ERRORS, SE, KEEP = "value", "errors", "se", "keep"
BY = "by."  # Followed by the column of the model's trials that it corresponds to.
CONDITION, BLOCK, TRIAL = f"{BY}condition", f"{BY}block", f"{BY}trial"
STIMULUS, REWARD = f"{BY}stimulus", f"{BY}reward"
ROLES = {
    PARTICIPANT: Role(
        "Participant",
        r"(sub|subj|subject|participant(private)?|pp|ppt|ppn|vp|vpn|proband|person|observer|worker"
        r"|prolific)(id|idx|nr|no|num|number|code|name|pid|index)?|s?sid|[pu]id|(sona|user)id",
    ),
    CONDITION: Role(
        "Condition",
        r"conditions?|cond|bedingung|congruen(t|cy|ce)|(trial|stim|stimulus)?type",
        r"(condition|cond|congruen(t|cy|ce))$",
    ),
    RT: Role(
        "Response time",
        r"(mean|median)?(rts?|re(action|sponse|sp|ading)times?|latency|reaktionszeit)",
        r"rt\d*|latency|re(action|sponse) time",
        r"(.+)\.(?:rt|time)|response_time_(.+)",
        _has_numbers,
    ),
    CORRECT: Role(
        "Correct or not",
        r"(is|was|mean|resp|response)?(correct(ness)?|accuracy|acc|corr)|pc|score",
        r"correct|accuracy|acc|corr",
        r"(.+)\.(?:corr|acc)|correct_(?!resp)(.+)",
        _may_be_score,
    ),
    ERRORS: Role(
        "Errors", r"(is)?(errors?|err|incorrect)|errorrate|pe", "errors?", test=_is_numeric
    ),
    KEY: Role(
        "Response",
        r"keys?|(key|button)press(ed)?|resp(onse)?(key)?|keyresp(onse)?|choice",
        of_screen=r"(.+)\.(?:keys|resp|clicked_name)|response_(?!time)(.+)",
    ),
    CORRECT_KEY: Role(
        "Correct response", "|".join(NAMES["key"].split()[1:]), of_screen=r"(.+)\.cresp"
    ),
    BLOCK: Role("Block", r"block(name|nr|no|num|number|id)?", test=_varies),
    TRIAL: Role("Trial number", r"trial(nr|no|num|number|n)?", test=_is_numeric),
    STIMULUS: Role("Stimulus", r"stimulus|stim|word|item|target"),
    REWARD: Role("Reward", r"reward|outcome|feedback|payoff", test=_is_numeric),
    VALUE: Role("Means", r"mean|m|value", test=_is_numeric),
    SE: Role("Standard error", "|".join(NAMES["se"].split()), "sem?", test=_is_numeric),
    KEEP: Role("Keep"),
    IGNORE: Role("Ignore"),
}
ROLE_TITLES = {name: role.title for name, role in ROLES.items()}
PRACTICE = re.compile(r"(?<![a-z])(?<!no.)(?<!non.)(prac(t|(?![a-z]))|warm.?up|übung|uebung)", re.I)

_DERIVED = re.compile(r"\b(sd|sem?|log|ln|z|n|prev(ious)?|last|lag|total|sum|count|max|min)\b")
_NO_FACTOR = re.compile(
    r"\b(age|sex|gender|hand\w*|date|session|trial|key|resp\w*)\b"
    rf"|^({ROLES[CORRECT].names}|{ROLES[REWARD].names})$"
)
_MOST_LEVELS = 12  # Of a column that may hold conditions, though its heading does not say so.


def levels_in(task: ModelTask) -> dict[str, dict[str, str]]:
    """Return the columns that tell a task's trials apart, with their values by folded form."""
    levels: dict[str, dict[str, str]] = defaultdict(dict)
    for trial in task.trials:
        labels = {name: getattr(trial, name) for name in ("condition", *task.used_properties())}
        for name, value in (labels | trial.slots).items():
            if text := level(value):
                levels[name.lower()][folded((text,))[0]] = text
    if blocks := [block.name for block in task.block_list() if block.name]:
        levels["block"] = {folded((name,))[0]: name for name in blocks}
    return dict(levels)


def heading_level(heading: str, known: Collection[str]) -> str:
    """Return the condition that a heading names, if any: high, in `RT_high`."""
    if heading.casefold() in known:
        return heading
    words = [word for word in words_of(heading) if word in known]
    return words[0] if len(words) == 1 else ""


def column_name(column: Column) -> str:
    """Return the name that a column has among the trials, if it has no role."""
    return slot_name(_own_heading(column)).replace("colour", "color")


class HumanRoles:
    """The roles of a table's columns: first the user's, then those that `guess` finds.

    If a `Question` interrupts the guessing, `roles` holds what was found until then.
    """

    def __init__(self, rows: Rows, task: ModelTask, chosen: ChosenRoles, without: Collection[str]):
        self.table, self.program = rows.table, rows.program
        self.columns = [column.on(rows.kept) for column in rows.columns]
        self.levels, self._measures, self.is_means = levels_in(task), measures_of(task), False
        chosen = {heading: _in_full(role) for heading, role in (chosen or {}).items()}
        self.chosen = chosen_roles(rows.table, chosen, list(ROLES), re.compile(r"by\..").match)
        self.roles: Roles = dict(self.chosen)
        self._without = set(map(_in_full, [without] if isinstance(without, str) else without))
        for role in self._without - ROLES.keys():
            raise SettingError("without", f"{role} is no role. Choose one such as condition.")

    def having(self, *roles: str) -> list[int]:
        return columns_of(self.roles, *roles)

    def grouping(self) -> list[int]:
        return sorted(at for at, role in self.roles.items() if role.startswith(BY))

    def values(self, of: str) -> list[int]:
        """Return the columns that a measure of `of` reads. With "", the likeliest."""
        times, scores = self.having(RT), self.having(CORRECT, ERRORS)
        return self.having(VALUE) or {RT: times, CORRECT: scores, "": times or scores}.get(of, [])

    def guess(self, measure: Measure | None) -> None:
        """Give every column a role. `measure` is the one that the user named, if any."""
        for column in self._free():
            is_idle = matches(self.program.bookkeeping, column.heading) or not column.present
            if is_idle or holds_row_numbers(self.table, column.at):
                self.roles[column.at] = IGNORE
        self._guess_participant()
        if not self.having(VALUE, RT, CORRECT, ERRORS):
            self._guess_wide(measure)
        if len(self.having(VALUE)) < 2:
            self._guess_responses(measure.of.lower() if measure else "")
        self._guess_grouping(measure)
        self.is_means = self._holds_means(measure)
        for role in () if self.is_means else (TRIAL, STIMULUS, REWARD):
            self._take_if_one(role, self._named(role))
        for column in self._free():
            is_idle = self.is_means or self._is_of_screen(column) or len(column.values) == 1
            self.roles[column.at] = IGNORE if is_idle else KEEP

    def _free(self) -> list[Column]:
        return [column for column in self.columns if column.at not in self.roles]

    def _with(self, *roles: str) -> list[Column]:
        return [self.columns[at] for at in self.having(*roles)]

    def _give(self, role: str, columns: Iterable[Column]) -> None:
        self.roles |= {column.at: role for column in columns}

    def _take(self, role: str, candidates: Sequence[Column], is_sure: bool = True) -> None:
        """Give a role to its one candidate, unless it is settled. If there is any doubt, ask."""
        if self.having(role) or role in self._without:
            return
        if len(candidates) > is_sure:
            doubt = "Several columns could have" if is_sure else "No heading says which column has"
            opening = f"{doubt} the role {role.removeprefix(BY)}."
            choices = {column.heading: _described(column, role) for column in candidates}
            raise question(self.table, opening, "role", role, choices)
        self._give(role, candidates)

    def _take_if_one(self, role: str, candidates: Sequence[Column]) -> None:
        """Give a role to its one candidate, but never ask, as no mean rests on this role."""
        self._take(role, candidates if len(candidates) == 1 else [])

    def _named(self, name: str) -> list[Column]:
        """Return the free columns whose headings name a role, and whose values suit it."""
        role, whole, partly = ROLES[name], [], []
        for column in self._free():
            heading = column.heading if name in (RT, KEY, CORRECT) else _own_heading(column)
            words = " ".join(words_of(heading))
            is_derived = name != SE and _DERIVED.search(words)
            if re.fullmatch(role.names, bare(heading)) or self._screen(column, name):
                whole.append(column)
            elif re.search(rf"\b({role.words})\b", words) and not is_derived:
                partly.append(column)
        return list(filter(role.test, whole)) or list(filter(role.test, partly))

    def _screen(self, column: Column, role: str) -> str:
        """Return the screen whose column for this role it is: probe, of Probe.RT[Trial]."""
        pattern = rf"(?:{ROLES.get(role, ROLES[KEEP]).of_screen})(?:\[\w+\])?"
        found = re.fullmatch(pattern, column.heading, re.IGNORECASE)
        if not found or (found.lastindex == 2 and self.program is not OPENSESAME):
            return ""
        return found[found.lastindex or 0].lower()

    def _is_of_screen(self, column: Column) -> bool:
        return any(self._screen(column, role) for role in (RT, CORRECT, KEY, CORRECT_KEY))

    def _guess_participant(self) -> None:
        found = self._named(PARTICIPANT)
        if not found and self.program is not JSPSYCH:  # An item's id would come again for each.
            ids = (column for column in self._free() if bare(column.heading) == "id")
            found = [each for each in ids if changes_in([each]).sum() == len(each.values)]
        varying = list(filter(_varies, found))
        if self.table.attrs.get("is_folder"):
            # Files with one name in them may be one person's sessions, or all have the default.
            file = next(column for column in self.columns if column.heading == FILE)
            names = varying or found[:1]
            is_one_each = not varying or count_distinct(file, *names) == len(file.values)
            self._take(PARTICIPANT, _without_copies(names + [file] * is_one_each))
            self.roles.setdefault(file.at, IGNORE)
        self._take(PARTICIPANT, _without_copies(varying) or found[:1])

    def _guess_wide(self, measure: Measure | None) -> None:
        """Find a column of means for each condition, as in SPSS's wide layout."""
        free, rows = self._free(), len(self.columns[0].codes)
        numeric = list(filter(_is_numeric, free))
        about = self._named(CORRECT if measure and measure.of == CORRECT else RT)
        known = self.levels.get(measure.by[0] if measure and measure.by else "condition", ())
        levels = [column for column in numeric if heading_level(column.heading, known)]
        is_by_person = 1 < count_distinct(*self._with(PARTICIPANT)) == rows
        if len(levels) > 1 and (is_by_person or rows == 1 or levels == free):
            self._give(VALUE, [column for column in levels if column in about] or levels)
        elif is_by_person and len(about or numeric) > 1 and (about or numeric == free):
            self._give(VALUE, about or numeric)

    def _guess_responses(self, of: str) -> None:
        for column in self._with(VALUE) if of in ("", RT, CORRECT) else ():
            is_score = re.search(ROLES[CORRECT].words, column.heading.lower())
            self.roles[column.at] = of or (CORRECT if is_score else RT)
        self._take_of_screen(RT, self._times())
        self._take_of_screen(KEY, self._on_timed_rows(self._named(KEY), is_label, 0.5))
        self._take_of_screen(CORRECT_KEY, self._named(CORRECT_KEY))
        if not self.having(ERRORS):  # A screen with no right answer marks every response as wrong.
            self._take_of_screen(CORRECT, self._on_timed_rows(self._named(CORRECT), _may_be_right))
        if not self.having(CORRECT):
            self._take(ERRORS, self._named(ERRORS))
        scored = self.having(CORRECT, ERRORS) or (self.having(KEY) and self.having(CORRECT_KEY))
        if of == CORRECT and not scored:
            self._guess_unnamed(CORRECT, [*self._free(), *self._with(KEY)])
        elif of not in ("", RT, CORRECT):
            own = [column for column in self._free() if slot_name(column.heading) == of]
            self._take(VALUE, own or self._with(KEY) * (of == KEY))
        if not self.having(RT, VALUE) and (of == RT or not (scored or self.having(KEY))):
            role = VALUE if of not in ("", RT) else KEY if self.program is HBAYESDM else RT
            self._guess_unnamed(role, self._free())
        is_sure = len(self.having(RT, CORRECT, ERRORS, VALUE)) < 2  # Or else, of which measure?
        self._take(SE, self._named(SE), is_sure)

    def _times(self) -> list[Column]:
        """Return the columns of times, without copies and screens that each person saw once."""
        found = self._named(RT)
        if len(found) < 2:
            return found
        of_screens = [column for column in found if self._screen(column, RT)]
        if 0 < len(of_screens) < len(found):
            theirs = set().union(*map(_sizes, of_screens))
            found = [each for each in found if each in of_screens or not _sizes(each) <= theirs]
        once = count_distinct(*self._with(PARTICIPANT))
        counts = {column: column.passing(is_time).sum() for column in found}
        least = once if max(counts.values()) > once else 0
        return [column for column in found if counts[column] > least]

    def _on_timed_rows(
        self, candidates: list[Column], test: Callable[[str], object], share: float = 0
    ) -> list[Column]:
        """Return those that pass a test on some, and at least this share, of a screen's trials."""
        timed = list(filter(np.any, (column.passing(is_time) for column in self._with(RT))))
        if not timed:
            return candidates
        shares = {
            each: max(each.passing(test)[rows].mean() for rows in timed) for each in candidates
        }
        return [column for column, own in shares.items() if own and own >= share]

    def _take_of_screen(self, role: str, candidates: list[Column]) -> None:
        """Take a role from the screens that have one already, or else from no screen's column."""
        screens = {self._screen(self.columns[at], each) for at, each in self.roles.items()} - {""}
        own = [column for column in candidates if self._screen(column, role) in screens]
        if len(own) == len(screens) > 1 and not self.having(role) and role not in self._without:
            self._give(role, own)
        others = [column for column in candidates if not self._screen(column, role)]
        if screens or (others and role != RT and self.having(RT)):
            candidates = own or others
        self._take(role, candidates)

    def _guess_unnamed(self, role: str, columns: Sequence[Column]) -> None:
        """Find values under a heading that does not say what they are, as in a table of means."""
        numeric = [each for each in columns if each.is_numeric or are_scores(each.present)]
        means = self._named(VALUE) or [c for c in numeric if c.at == 1 == len(self.columns) - 1]
        is_sure = len(means) == 1 and not self.program.name
        self._take(role, means if is_sure else numeric, is_sure)

    def _guess_grouping(self, measure: Measure | None) -> None:
        measures = [measure] if measure else self._measures
        wanted = list(dict.fromkeys(name for each in measures for name in each.columns[1:]))
        if self.having(PARTICIPANT) or "condition" in self.levels or not wanted:
            wanted = list(dict.fromkeys([*wanted, "condition"]))
        for column in self._free():
            name = column_name(column)
            if name in (*wanted, *self.levels) and (name != "condition" or _varies(column)):
                self._take(BY + name, [column])
        if "repetition" in wanted:
            self._take(
                f"{BY}repetition",
                _without_copies(
                    c
                    for c in named(self.columns, REPEATS)
                    if _varies(c) and c.at not in self.chosen
                ),
            )
        self._take_if_one(BLOCK, self._named(BLOCK))
        for name in wanted:
            self._take(
                BY + name, _without_copies(c for c in self._free() if self._has_levels_of(c, name))
            )
        if len(self.having(VALUE)) > 1 or (measure and not measure.by):
            return
        if "condition" in wanted:
            self._take(CONDITION, _without_copies(filter(_varies, self._named(CONDITION))))
        if not self.having(*(BY + name for name in wanted)):
            self._guess_factors(BY + wanted[0])

    def _has_levels_of(self, column: Column, name: str) -> bool:
        """Return whether a column holds the values that the task has in one of its own."""
        known = self.levels.get(name, {}).keys()
        if len(column.present) > 2 * len(known):
            return False
        own = {folded((cell,))[0] for cell in column.labels().values} - {""}
        return own == known or (own <= known and not column.is_numeric)

    def _guess_factors(self, role: str) -> None:
        """Find the conditions among columns whose headings do not say that they hold them."""
        free, is_bare = self._free(), not (self.having(PARTICIPANT) or self.program.name)
        texts = [column for column in free if not column.is_numeric] if is_bare else []
        crossed = math.prod(len(column.values) for column in texts)
        if len(texts) > 1 and crossed == count_distinct(*texts) == len(texts[0].codes):
            self.roles |= {column.at: BY + slot_name(column.heading) for column in texts}
        elif is_bare and len(texts or free) == 1:
            self._take(role, texts or free)
        elif self.program is not HBAYESDM or "condition" in self.levels:
            kinds = named(free, self.program.row_kinds)
            found = _without_copies(
                filter(self._may_be_factor, (c for c in free if c not in kinds))
            )
            # Experiments log much else, and a number may as well be a result.
            is_sure = role == CONDITION and not (self.program.name or any(map(_is_numeric, found)))
            self._take(role, found or self._named(CONDITION), is_sure or is_bare or not found)

    def _may_be_factor(self, column: Column) -> bool:
        levels = [cell for cell in islice(column.present, 50) if not PRACTICE.search(cell)]
        most = min(
            _MOST_LEVELS, sum(column.present.values()) // 2 if self.program.name else math.inf
        )
        is_other = _NO_FACTOR.search(" ".join(words_of(column.heading))) or self._is_of_screen(
            column
        )
        return 1 < len(levels) <= most and max(map(len, levels)) <= 40 and not is_other

    def _holds_means(self, measure: Measure | None) -> bool:
        """Return whether its rows are means, rather than single trials."""
        values = self.values(measure.of.lower() if measure else "")
        if len(self.having(VALUE)) > 1 or self.having(SE):
            return True
        is_share = (measure and measure.equals is not None) or values == self.values(CORRECT)
        if values and is_share and self.columns[values[0]].is_numeric:
            present = self.columns[values[0]].present
            are_codes = len(present) < 5 and all(re.fullmatch(r"-?\d", cell) for cell in present)
            if not (are_codes or are_scores(present)):
                return True
        if self.program.name or self.having(PARTICIPANT):
            return False
        conditions = count_distinct(*(self.columns[at] for at in self.grouping()))
        return conditions == len(self.columns[0].codes)


def _own_heading(column: Column) -> str:
    """Return a heading without what Gorilla puts before those of the user's own spreadsheet."""
    return re.sub(r"^Spreadsheet(: |\.\.)", "", column.heading)


def _without_copies(columns: Iterable[Column]) -> list[Column]:
    """Return the columns without those that only repeat an earlier one in other words."""
    found: dict[bytes, Column] = {}
    for column in columns:
        found.setdefault(column.codes.tobytes(), column)
    return list(found.values())


def _sizes(column: Column) -> set[object]:
    return {read_number(first_of(cell), "point") for cell in column.present}


def _may_be_right(cell: str) -> bool:
    return is_present(cell) and score_of(cell) != 0


def _described(column: Column, role: str) -> str:
    """Return a column as a question offers it: with its first values, or its count of times."""
    values = list(column.present)
    if role == RT and len(values) > 4:
        return f"{column.heading} ({column.passing(is_time).sum():,} rows)"
    shown = ", ".join(f"{value:.16}" for value in values[:4])
    return f"{column.heading} ({shown}{', …' * (len(values) > 4)})"


def _in_full(role: str) -> str:
    """Return a role by its full name: `by.condition` for `condition`."""
    role = role.strip().lower()
    return BY + role if BY + role in ROLE_TITLES else role
