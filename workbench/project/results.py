"""What all kinds of result have in common: a header, and caveats."""

import platform
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self, cast

from pydantic import BaseModel, Field

from workbench.jobs.installation import installation
from workbench.language.model import Model
from workbench.language.values import Value
from workbench.names import counted
from workbench.project.project import Project
from workbench.tables import Table, notebook_html
from workbench.tasks.script.source import parameters_set
from workbench.tasks.script.task import ScriptTask

Count = Annotated[int, Field(ge=0, lt=2**63)]

LONGEST_NAME, LONGEST_NOTE = 200, 20_000
_MOST_SKIPPED = 5
_ONLY_PRINT = frozenset(":V :CMDT :TRACE-DETAIL :ACT :ULT :MODEL-WARNINGS :SHOW-FOCUS".split())
_MOST_CHANGES = 4  # That a caveat names.


class Caveat(NamedTuple):
    """Something that a reader must know before trusting a result's numbers."""

    kind: str  # Such as "no response". A sweep groups its cells' caveats by this.
    text: str


def notes_among(caveats: Iterable[Caveat]) -> list[str]:
    """Return the texts that are no cause for doubt, as they count the user's own exclusions."""
    return [each.text for each in caveats if each.kind == "exclusions"]


def project_caveats(project: Project) -> tuple[Caveat, ...]:
    """Return the caveats that every result of this project carries."""
    notes, caveats = project.checked().model.notes, list[Caveat]()
    task = project.task
    is_all_run = isinstance(task, ScriptTask) and not notes.may_skip  # By the script's resets.
    for kind, verb, forms in (
        ("skipped code", "skipped", [] if is_all_run else notes.skipped),
        ("ignored text", "partly ignored", notes.ignored),
    ):
        texts = [f"Line {line} of the model was {verb}: {problem}" for line, problem in forms]
        if len(texts) > _MOST_SKIPPED:
            texts[_MOST_SKIPPED:] = [f"{len(texts):,} forms were {verb} in all."]
        caveats += (Caveat(kind, text) for text in texts)
    if names := _set_while_running(project.checked().model):
        text = f"A rule sets {', '.join(names)} while the model runs. From then on, a value from"
        caveats.append(Caveat("set in a run", f"{text} --set, a sweep or a fit no longer applies."))
    if isinstance(task, ScriptTask) and (names := task.varied_parameters()):
        text = f"The script sets {', '.join(names).lower()}, and so wins over the model, --set, a"
        remedy = "To prevent that, list it in the task's ignored_parameters."
        caveats.append(Caveat("set in a run", f"{text} sweep or a fit. {remedy}"))
    for command, own in parameters_set(task.script).items() if isinstance(task, ScriptTask) else ():
        if own and command != "sgp":
            text = (
                f"The script sets {', '.join(sorted(own)).lower()} with {command}. For the"
                f" {'rules' if command == 'spp' else 'chunks'} that it names, that wins over the"
                " model, --set, a sweep or a fit. To prevent that, remove the call from the script."
            )
            caveats.append(Caveat("set in a run", text))
    return tuple(caveats)


def _set_while_running(model: Model) -> list[str]:
    """Return the parameters that rules set with `sgp`, directly or through functions."""
    forms = [call.expression for rule in model.productions for call in rule.calls]
    functions, names = dict(model.library.functions), set[str]()
    for form in forms:
        if isinstance(form, str) and form in functions:
            forms.append(functions.pop(form).definition)
        elif isinstance(form, tuple):
            forms += form
            if form[:1] in (("SGP",), ("SGP-FCT",)):
                names.update(_given_values(form))
    return sorted(name.lower() for name in names - _ONLY_PRINT)


def _given_values(form: Value) -> Iterator[str]:
    """Yield each keyword that a value follows in its own list. `(sgp :lf :ans)` only reads."""
    if isinstance(form, tuple):
        is_keyword = [type(word) is str and word.startswith(":") for word in form]
        yield from (
            form[at] for at, pair in enumerate(pairwise(is_keyword)) if pair == (True, False)
        )
        for part in form:
            yield from _given_values(part)


def versions() -> dict[str, str]:
    """Return the versions of the program and of each library that could change a result."""
    return installation() | {"python": platform.python_version()}


class Header(BaseModel, frozen=True, defer_build=True):
    """The start of a result's file: all that a list shows, read without the rest."""

    task: str
    seed: Count
    started: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    versions: dict[str, str] = Field(default_factory=versions)
    condition: str = ""  # The same for results that differ only in seed. Older files lack it.
    name: str = Field("", max_length=LONGEST_NAME)  # These two are the user's.
    note: str = Field("", max_length=LONGEST_NOTE)
    caveats: tuple[Caveat, ...] = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline}>"

    @property
    def title(self) -> str:
        """What the result is, in a few words."""
        raise NotImplementedError

    @property
    def verdict(self) -> str:
        """What came of it, in a few words."""
        raise NotImplementedError

    @property
    def headline(self) -> str:
        """The user's name for it, its title and its verdict."""
        name = f"{self.name} ({self.title})" if self.name else self.title
        return f"{name}: {self.verdict}"

    @property
    def warnings(self) -> list[str]:
        """The text of each caveat."""
        return [caveat.text for caveat in self.caveats]

    @property
    def may_be_running(self) -> bool:
        """Whether this could be the header of work that is still under way."""
        return False

    @property
    def fingerprint(self) -> str:
        """What tells this result from all others. It stays the same when the work is resumed."""
        parts = self.started.isoformat(), self.seed, self.condition
        return sha256(repr(parts).encode()).hexdigest()[:20]

    @property
    def timestamp(self) -> str:
        """The starting time to the millisecond, as text that sorts by time."""
        return f"{self.started:%Y%m%d-%H%M%S}{self.started.microsecond // 1000:03}"

    def with_staleness(self, text: str) -> Self:
        """Return a copy with this caveat on a changed project, in place of any that it had."""
        others = [caveat for caveat in self.caveats if caveat.kind != "changed"]
        changed = [Caveat("changed", text)] if text else []
        return self.model_copy(update={"caveats": (*changed, *others)})

    def file_stem(self, detail: str = "") -> str:
        """Return a name for its file, without the suffix."""
        words = "-".join(filter(None, [self.task[:40], detail, f"seed{self.seed}"]))
        return "-".join([self.timestamp, re.sub(r"[^\w-]+", "_", words), self.fingerprint[:6]])


class OutcomeHeader(Header, frozen=True):
    """The header of a result whose verdict is stored as text."""

    KIND: ClassVar[str]  # What its title calls it.

    outcome: str = ""

    @property
    def title(self) -> str:
        return f"{self.task}, {self.KIND}, seed {self.seed}"

    @property
    def verdict(self) -> str:
        return self.outcome


class Result(ABC):
    """A result, such as a run or a fit. Each kind is a dataclass with these attributes.

    Whatever shows or exports a result's numbers shows its `warnings` with them.
    """

    header: Header
    project: Project  # As it was when the result was made.
    path: Path | None  # Its file, if it is stored.

    def __repr__(self) -> str:
        warnings = f"; {counted(len(self.warnings), 'warning')}" * bool(self.warnings)
        return f"<{type(self).__name__} {self.header.headline}{warnings}>"

    def _repr_html_(self) -> str:
        return notebook_html(self, self._overview(), [self.header.note, *self.warnings])

    @abstractmethod
    def _overview(self) -> Table:
        """Return the table that a notebook shows."""

    @abstractmethod
    def changes(self, project: Project) -> list[str]:
        """Describe what has changed in `project` since this was made, where that matters."""

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""

    @property
    def warnings(self) -> list[str]:
        """Every caveat, in words."""
        return self.header.warnings

    def with_header(self, **changes: Any) -> Self:
        """Return a copy with other values in its header."""
        return replace(cast(Any, self), header=self.header.model_copy(update=changes))

    def checked_against(self, project: Project) -> Self:
        """Return a copy that also warns if `project` is no longer what it was made from."""
        return self.with_header(caveats=self.header.with_staleness(self.staleness(project)).caveats)

    def annotated(self, table: Table) -> Table:
        """Return one of its tables with its warnings in `attrs`, from where CSV takes them."""
        table.attrs["warnings"] = self.warnings
        return table

    def staleness(self, project: Project) -> str:
        """Return a sentence on how `project` has changed, or nothing if it has not."""
        found = self.changes(project)
        more = [f"{len(found) - _MOST_CHANGES} more"] * (len(found) > _MOST_CHANGES)
        listed = ", ".join(found[:_MOST_CHANGES] + more)
        changed = "The project has changed since this was made, or other settings were given."
        return listed and f"{changed} It differs in: {listed}."
