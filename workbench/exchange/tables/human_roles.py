"""The role of each column of people's data. One is guessed only if there is one candidate."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

from workbench.errors import SettingError
from workbench.exchange.tables.columns import FILE, labels_in, texts_in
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
from workbench.exchange.tables.human_values import are_scores, first_of, key_of, question
from workbench.exchange.tables.numbers import is_missing, is_number
from workbench.exchange.tables.programs import HBAYESDM, JSPSYCH, OPENSESAME, matches, program_of
from workbench.tables import Table
from workbench.tasks.measures import Measure, folded, level
from workbench.tasks.measuring import measures_of
from workbench.tasks.task import ModelTask

PARTICIPANT, RT, CORRECT, KEY, CORRECT_KEY = "participant", "rt", "correct", "key", "correct_key"
VALUE, ERRORS, SE, KEEP = "value", "errors", "se", "keep"
BY = "by."  # Followed by the column of the model's trials that it corresponds to.
CONDITION, BLOCK = f"{BY}condition", f"{BY}block"
ROLE_TITLES = {
    PARTICIPANT: "Participant",
    CONDITION: "Condition",
    RT: "Response time",
    CORRECT: "Correct or not",
    ERRORS: "Errors",
    KEY: "Response",
    CORRECT_KEY: "Correct response",
    BLOCK: "Block",
    f"{BY}trial": "Trial number",
    f"{BY}stimulus": "Stimulus",
    f"{BY}reward": "Reward",
    VALUE: "Means",
    SE: "Standard error",
    KEEP: "Keep",
    IGNORE: "Ignore",
}
PRACTICE = re.compile(r"(?<![a-z])(?<!no.)(?<!non.)(prac(t|(?![a-z]))|warm.?up|übung|uebung)", re.I)

# Whole headings, without case, punctuation and units.
_NAMES = {
    PARTICIPANT: r"(sub|subj|subject|participant(private)?|pp|ppt|ppn|vp|vpn|proband|person"
    r"|observer|worker|prolific)(id|idx|nr|no|num|number|code|name|pid|index)?|s?sid|pid|sonaid",
    RT: r"(mean|median)?(rts?|re(action|sponse|sp|ading)times?|latency|reaktionszeit)",
    CORRECT: r"(is|was|mean|resp|response)?(correct(ness)?|accuracy|acc|corr)|pc|score",
    ERRORS: r"(is)?(errors?|err|incorrect)|errorrate|pe",
    KEY: r"keys?|(key|button)press(ed)?|resp(onse)?(key)?|keyresp(onse)?|choice",
    CORRECT_KEY: "|".join(NAMES["key"].split()[1:]),
    CONDITION: r"conditions?|cond|bedingung|congruen(t|cy|ce)|(trial|stim|stimulus)type",
    BLOCK: r"block(name|nr|no|num|number|id)?",
    f"{BY}trial": r"trial(nr|no|num|number|n)?",
    f"{BY}stimulus": r"stimulus|stim|word|item|target",
    f"{BY}reward": r"reward|outcome|feedback|payoff",
    SE: "|".join(NAMES["se"].split()),
}
# Words of a longer heading, which count only if no heading is a name in full.
_WORDS = {
    RT: r"rt\d*|latency|re(action|sponse) time",
    CORRECT: r"correct|accuracy|acc|corr",
    ERRORS: r"errors?",
    SE: r"sem?",
    CONDITION: r"(condition|cond|congruen(t|cy|ce))$",
}
_DERIVED = re.compile(r"\b(sd|sem?|log|ln|z|n|prev(ious)?|last|lag|total|sum|count|max|min)\b")
# How PsychoPy, E-Prime and OpenSesame name what belongs to one screen.
_OF_SCREEN = {
    RT: r"(.+)\.(?:rt|time)(?:\[\w+\])?|response_time_(.+)",
    CORRECT: r"(.+)\.(?:corr|acc)(?:\[\w+\])?|correct_(?!resp)(.+)",
    KEY: r"(.+)\.(?:keys|resp|clicked_name)(?:\[\w+\])?|response_(?!time)(.+)",
    CORRECT_KEY: r"(.+)\.cresp(?:\[\w+\])?",
}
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


class HumanRoles:
    """The roles of a table's columns: first the user's, then those that `guess` finds.

    If a `Question` interrupts the guessing, `roles` holds what was found until then.
    """

    def __init__(
        self, table: Table, task: ModelTask, chosen: ChosenRoles, without: Collection[str] = ()
    ) -> None:
        self.table, self.program, self.levels = table, program_of(table), levels_in(task)
        self.headings: list[str] = list(table.columns)
        chosen = {heading: _in_full(role) for heading, role in (chosen or {}).items()}
        self.chosen = chosen_roles(table, chosen, list(ROLE_TITLES), re.compile(r"by\..").match)
        self.roles: Roles = dict(self.chosen)
        self._without = set(map(_in_full, without))
        for role in self._without - ROLE_TITLES.keys():
            raise SettingError("without", f"{role} is no role. Choose one such as condition.")
        # Equal cells share one string, which makes the many passes over them faster.
        self.cells = cache(lambda at: list(map(sys.intern, texts_in(table, at))))
        self.present = cache(self._present)
        self.is_means, self._measures = False, measures_of(task)

    def _present(self, at: int) -> Counter[str]:
        """Count a column's values, without those that say that there is none."""
        counts = Counter(self.cells(at))
        return Counter({cell: n for cell, n in counts.items() if not is_missing(cell)})

    def having(self, *roles: str) -> list[int]:
        return columns_of(self.roles, *roles)

    def names(self, places: Sequence[int]) -> str:
        return f"{', '.join(self.headings[at] for at in places):.400}"

    def grouping(self) -> list[int]:
        return [at for at, role in self.roles.items() if role.startswith(BY)]

    def guess(self, measure: Measure | None) -> None:
        """Give every column a role. `measure` is the one that the user named, if any."""
        for at, heading in enumerate(self.headings):
            is_idle = matches(self.program.bookkeeping, heading) or not self.present(at)
            if is_idle or holds_row_numbers(self.table, at):
                self.roles.setdefault(at, IGNORE)
        self._guess_participant()
        if not self.having(VALUE, RT, CORRECT, ERRORS):
            self._guess_wide(measure)
        if len(self.having(VALUE)) < 2:
            self._guess_responses(measure)
        self._guess_grouping(measure)
        self.is_means = self._holds_means(measure)
        if not self.is_means:
            for name in "trial", "stimulus", "reward":
                test = None if name == "stimulus" else self.is_numeric
                self._take(BY + name, self._named(BY + name, test), asks=False)
        for at in self._free():
            is_idle = self.is_means or self._is_of_screen(at) or self._distinct(at) == 1
            self.roles[at] = IGNORE if is_idle else KEEP

    def _free(self) -> list[int]:
        return [at for at in range(len(self.headings)) if at not in self.roles]

    def _take(self, role: str, candidates: Sequence[int], asks: bool = True) -> None:
        """Give the role to its one candidate, unless it is settled. Among several, ask."""
        if self.having(role) or role in self._without:
            return
        if len(candidates) == 1:
            self.roles[candidates[0]] = role
        elif candidates and asks:
            self._ask(role, candidates, "Several columns could have the role")

    def _ask(self, role: str, candidates: Sequence[int], opening: str) -> None:
        def described(at: int) -> str:
            values = self.present(at)
            if role == RT and len(values) > 4:
                return f"{self.headings[at]} ({values.total():,} rows)"
            more = ", …" * (len(values) > 4)
            return f"{self.headings[at]} ({', '.join(f'{v:.16}' for v in [*values][:4])}{more})"

        choices = {self.headings[at]: described(at) for at in candidates}
        raise question(self.table, f"{opening} {role.removeprefix(BY)}.", "role", role, choices)

    def _named(self, role: str, test: Callable[[int], object] | None = None) -> list[int]:
        """Return the free columns that pass the test, and whose headings name a role."""
        whole, partly = [], []
        for at in self._free():
            heading = self.headings[at].removeprefix("Spreadsheet: ")
            words = " ".join(words_of(heading))
            if re.fullmatch(_NAMES[role], bare(heading)) or self._screen(at, role):
                whole.append(at)
            elif re.search(rf"\b({_WORDS.get(role, '$^')})\b", words):
                partly += [at] * (role == SE or not _DERIVED.search(words))
        return list(filter(test or (lambda _: True), whole)) or list(
            filter(test or (lambda _: True), partly)
        )

    def _screen(self, at: int, role: str) -> str:
        """Return the screen whose column for this role it is: Probe, of Probe.RT."""
        found = re.fullmatch(_OF_SCREEN.get(role, "$^"), self.headings[at], re.IGNORECASE)
        if found and found.lastindex == 2 and self.program is not OPENSESAME:
            return ""
        return found[found.lastindex or 0].lower() if found else ""

    def _is_of_screen(self, at: int) -> bool:
        return any(self._screen(at, role) for role in _OF_SCREEN)

    def is_numeric(self, at: int) -> bool:
        values = self.present(at).most_common(2000)
        return 2 * sum(n for cell, n in values if is_number(first_of(cell))) > sum(
            n for _, n in values
        )

    def _distinct(self, *places: int) -> int:
        return len(set(zip(*map(self.cells, places), strict=True))) if places else 1

    def _unlike(self, places: Sequence[int]) -> list[int]:
        """Return the columns without those that only repeat an earlier one in other words."""
        found: list[int] = []
        for at in places:
            size = self._distinct(at)
            if not any(
                self._distinct(other) == size == self._distinct(other, at) for other in found
            ):
                found.append(at)
        return found

    def _guess_participant(self) -> None:
        found = self._named(PARTICIPANT)
        if not found and self.program is not JSPSYCH:
            ids = (at for at in self._free() if bare(self.headings[at]) == "id")
            found = [at for at in ids if self._changes(at) < self._distinct(at)]
        varying = [at for at in found if self._varies(at)]
        if self.table.attrs.get("is_folder"):
            # Files with one name in them may be one person's sessions, or all have the default.
            file = self.headings.index(FILE)
            self._take(PARTICIPANT, self._unlike(varying or [*found[:1], file]))
            self.roles.setdefault(file, IGNORE)
        self._take(PARTICIPANT, self._unlike(varying) or found[:1])

    def _changes(self, at: int) -> int:
        cells = self.cells(at)
        return sum(map(str.__ne__, cells, cells[1:]))

    def _guess_wide(self, measure: Measure | None) -> None:
        """Find a column of means for each condition, as in SPSS's wide layout."""
        numeric = [at for at in self._free() if self.is_numeric(at)]
        about = self._named(CORRECT if measure and measure.of == CORRECT else RT, self.is_numeric)
        known = self.levels.get(measure.by[0] if measure and measure.by else "condition", ())
        named = [at for at in numeric if heading_level(self.headings[at], known)]
        people = self.having(PARTICIPANT)
        is_by_person = people and 1 < self._distinct(*people) == len(self.table)
        if len(named) > 1 and (is_by_person or len(self.table) == 1 or named == self._free()):
            self.roles |= dict.fromkeys([at for at in named if at in about] or named, VALUE)
        elif is_by_person and len(about or numeric) > 1 and (about or numeric == self._free()):
            self.roles |= dict.fromkeys(about or numeric, VALUE)

    def _guess_responses(self, measure: Measure | None) -> None:
        of = measure.of.lower() if measure else ""
        for at in self.having(VALUE):
            is_score = not of and re.search(_WORDS[CORRECT], self.headings[at].lower())
            self.roles[at] = (
                of if of in (RT, CORRECT) else VALUE if of else (RT, CORRECT)[bool(is_score)]
            )
        self._take(RT, self._of_one_screen(RT, self._times()))
        keys = self._of_one_screen(KEY, self._named(KEY, self._is_on_timed_rows))
        self._take(KEY, keys, asks=False)
        if not self.having(ERRORS):
            self._take(CORRECT, self._of_one_screen(CORRECT, self._named(CORRECT, self._is_score)))
        if not self.having(CORRECT):
            self._take(ERRORS, self._named(ERRORS, self.is_numeric), asks=of == CORRECT)
        self._take(CORRECT_KEY, self._of_one_screen(CORRECT_KEY, self._named(CORRECT_KEY)), False)
        scored = self.having(CORRECT, ERRORS) or len(self.having(KEY, CORRECT_KEY)) > 1
        if of == CORRECT and not scored:
            self._guess_unnamed(CORRECT, [*self._free(), *self.having(KEY)])
        elif of not in ("", RT, CORRECT) and not self.having(VALUE):
            own = [at for at in self._free() if slot_name(self.headings[at]) == of]
            self._take(VALUE, own or [at for at in self.having(KEY) if of == KEY])
        if not self.having(RT, VALUE) and (of == RT or not (scored or self.having(KEY))):
            role = VALUE if of not in ("", RT) else KEY if self.program is HBAYESDM else RT
            self._guess_unnamed(role, self._free())
        self._take(SE, self._beside_values(self._named(SE, self.is_numeric), of), asks=False)

    def _guess_unnamed(self, role: str, places: Sequence[int]) -> None:
        """Find values under a heading that does not say what they are, as in a table of means."""
        numeric = [at for at in places if self.is_numeric(at) or are_scores(self.present(at))]
        means = [at for at in numeric if bare(self.headings[at]) in ("mean", "m", VALUE)]
        if len(self.headings) == 2 and not means:
            means = [at for at in numeric if at == 1]
        if numeric and role not in self._without and (len(means) != 1 or self.program.name):
            self._ask(role, numeric, "No heading says which column has the role")
        self._take(role, means)

    def _times(self) -> list[int]:
        """Return the columns of times, but not those of a screen that is hardly ever shown."""
        found = self._named(RT, self.is_numeric) or self._named(RT, self._has_numbers)
        if self.program is OPENSESAME:  # It repeats each variable's last value in every row.
            found = [at for at in found if self._changes(at) >= len(self.table) // 2]
            screens = [at for at in found if self._screen(at, RT)]
            if len(screens) == 1 and len(found) == 2:  # `response_time` is then a copy of it.
                found.remove(screens[0])
        counts = {at: self.present(at).total() - self.present(at)["0"] for at in found}
        once = self._distinct(*self.having(PARTICIPANT))
        varying = [n for at, n in counts.items() if len(self.present(at)) > once + 1]
        most = max(varying or counts.values(), default=0)
        return [at for at, n in counts.items() if n >= most or n > max(once, most / 20)]

    def _has_numbers(self, at: int) -> bool:
        return any(map(is_number, self.present(at)))

    def _of_one_screen(self, role: str, candidates: Sequence[int]) -> list[int]:
        """Narrow the candidates to the screens that already have a role, and settle several."""
        screens = {self._screen(at, each) for at, each in self.roles.items()} - {""}
        own = [at for at in candidates if self._screen(at, role) in screens]
        if len(own) == len(screens) > 1 and not self.having(role) and role not in self._without:
            self.roles |= dict.fromkeys(own, role)
        unattached = [at for at in candidates if not self._screen(at, role)]
        if screens or (unattached and self.program is OPENSESAME and role != RT):
            return own or unattached
        return list(candidates)

    def _is_on_timed_rows(self, at: int) -> bool:
        timed = [
            row
            for times in self.having(RT)
            for row, cell in enumerate(self.cells(times))
            if cell in self.present(times) and cell not in ("0", "-1")
        ]
        cells, values = self.cells(at), self.present(at)
        return 2 * sum(cells[row] in values for row in timed) >= len(timed) / len(
            self.having(RT) or "1"
        )

    def _is_score(self, at: int) -> bool:
        """Return whether a column marks trials or holds shares, and is no list of right keys."""
        values = self.present(at)
        if are_scores(values):
            return True
        keys = {key_of(cell) for each in self.having(KEY) for cell in self.present(each)}
        is_plain = bare(self.headings[at]) in ("correct", "accuracy", "acc", "corr")
        if is_plain and not self.is_numeric(at) and keys & set(map(key_of, values)):
            self._take(CORRECT_KEY, [at])
            return False
        return is_plain or (self.is_numeric(at) and bare(self.headings[at]) != "score")

    def _beside_values(self, errors: Sequence[int], of: str) -> list[int]:
        """Among several measures, standard errors belong to the last that stands before them."""
        measured, values = self.having(RT, CORRECT, ERRORS, VALUE), self.values(of)
        if len(measured) < 2 or not values:
            return list(errors)
        end = next((at for at in measured if at > values[0]), len(self.headings))
        return [at for at in errors if values[0] < at < end]

    def values(self, of: str) -> list[int]:
        """Return the columns that a measure of `of` reads. With "", the likeliest."""
        times, scores = self.having(RT), self.having(CORRECT, ERRORS)
        return self.having(VALUE) or {RT: times, CORRECT: scores, "": times or scores}.get(of, [])

    def _guess_grouping(self, measure: Measure | None) -> None:
        measures = [measure] if measure else self._measures
        wanted = list(dict.fromkeys(name for each in measures for name in each.columns[1:]))
        if self.having(PARTICIPANT) or "condition" in self.levels or not wanted:
            wanted = list(dict.fromkeys([*wanted, "condition"]))
        for at in self._free():
            name = slot_name(self.headings[at].removeprefix("Spreadsheet: "))
            name = name.replace("colour", "color")
            if name in (*wanted, *self.levels) and (name != "condition" or self._varies(at)):
                self._take(BY + name, [at])
        self._take(BLOCK, self._named(BLOCK, lambda at: len(self.present(at)) > 1), asks=False)
        for name in wanted:
            self._take(BY + name, self._unlike(self._with_levels_of(name)))
        if len(self.having(VALUE)) > 1 or (measure and not measure.by):
            return
        named = self._named(CONDITION)
        if "condition" in wanted:
            self._take(CONDITION, self._unlike([at for at in named if self._varies(at)]))
        if not self.having(*(BY + name for name in wanted)):
            self._guess_factors(BY + wanted[0], named)

    def _varies(self, at: int) -> bool:
        return len(self.present(at)) > 1

    def _with_levels_of(self, name: str) -> list[int]:
        """Return the free columns that hold the values which the task has in one of its own."""
        known, found = self.levels.get(name, {}).keys(), []
        for at in self._free() if known else ():
            if len(self.present(at)) <= 2 * len(known):
                own = {folded((cell,))[0] for cell in set(labels_in(self.table, at))} - {""}
                found += [at] * (own == known or (own <= known and not self.is_numeric(at)))
        return found

    def _guess_factors(self, role: str, named: Sequence[int]) -> None:
        """Find the conditions among columns whose headings do not say that they hold them."""
        rows, is_bare = len(self.table), not (self.having(PARTICIPANT) or self.program.name)
        few = [at for at in self._free() if 1 < len(self.present(at)) <= _MOST_LEVELS]
        texts = [at for at in (self._free() if is_bare else few) if not self.is_numeric(at)]
        sizes = [self._distinct(at) for at in texts]
        if is_bare and len(texts) > 1 and math.prod(sizes) == self._distinct(*texts) == rows:
            self.roles |= {at: BY + slot_name(self.headings[at]) for at in texts}
        elif is_bare and len(texts or self._free()) == 1:
            self._take(role, texts or self._free())
        elif self.program is not HBAYESDM or "condition" in self.levels:
            found = [at for at in few if self._may_be_factor(at)] or list(named)
            found = self._unlike(found)
            if (
                len(found) == 1
                and not is_bare
                and found != list(named)
                and self.is_numeric(found[0])
            ):
                if role not in self._without:
                    self._ask(role, found, "No heading says which column has the role")
            else:
                self._take(role, found)

    def _may_be_factor(self, at: int) -> bool:
        values, words = self.present(at), " ".join(words_of(self.headings[at]))
        is_other = re.search(r"\b(age|sex|gender|hand\w*|date|session|trial|key|resp\w*)\b", words)
        if is_other or matches(self.program.row_kinds, self.headings[at]):
            return False
        if (
            self._is_of_screen(at)
            or re.fullmatch(_NAMES[f"{BY}reward"], words)
            or max(map(len, values)) > 40
        ):
            return False
        people = self.having(PARTICIPANT)
        if self.program.name and people and self._distinct(at, *people) == self._distinct(*people):
            return False  # It describes a person or a session.
        repeats = values.total() >= 2 * len(values) or not self.program.name
        return repeats and sum(not PRACTICE.search(cell) for cell in values) > 1

    def _holds_means(self, measure: Measure | None) -> bool:
        """Return whether its rows are means, rather than single trials."""
        values = self.values(measure.of.lower() if measure else "")
        if len(self.having(VALUE)) > 1 or self.having(SE):
            return True
        is_share = (measure and measure.equals is not None) or values == self.values(CORRECT)
        if values and is_share and self.is_numeric(values[0]):
            present = self.present(values[0])
            are_codes = len(present) < 5 and all(re.fullmatch(r"-?\d", cell) for cell in present)
            if not (are_codes or are_scores(present)):
                return True
        is_of_trials = self.program.name or self.having(PARTICIPANT)
        return not is_of_trials and self._distinct(*self.grouping()) == len(self.table)


def _in_full(role: str) -> str:
    """Return a role by its full name: `by.condition` for `condition`."""
    role = role.strip().lower()
    return BY + role if BY + role in ROLE_TITLES else role
