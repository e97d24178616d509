"""Puts the parts of an imported model together."""

from collections.abc import Iterator
from textwrap import fill
from typing import Any, NamedTuple

from workbench.engine.parameters import LARGEST
from workbench.exchange.pyactr.conflicts import head_starts, rivals
from workbench.exchange.pyactr.differences import differences, may_tie
from workbench.exchange.pyactr.flow import ValueFlow
from workbench.exchange.pyactr.memory import KEPT_TIMES, HistoryWriter, MemoryWriter, form
from workbench.exchange.pyactr.names import LispNames
from workbench.exchange.pyactr.parameters import finite, memory_settings, rule_settings
from workbench.exchange.pyactr.rules import RuleWriter
from workbench.exchange.pyactr.source import VISION, ScriptModel
from workbench.exchange.pyactr.spelling import Spelling, comment, number
from workbench.tasks.table import TableTask

_WIDTH = 46  # What the editor shows on a small screen.


class Note(NamedTuple):
    """Something to know about an import, and the rules that it may touch."""

    text: str
    rules: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text + f" Rules: {', '.join(self.rules)}." * bool(self.rules)


class ModelWriter:
    def __init__(self, source: ScriptModel) -> None:
        self._source, self._flow = source, ValueFlow(source)
        self._spelling = Spelling(source, self._flow)
        self.rules = RuleWriter(source, self._flow, self._spelling)
        self._memory = MemoryWriter(source, self._flow, self._spelling)
        self._histories = HistoryWriter(source)
        self._rivals = list(rivals(source.rules))

    def write(self, title: str, file: str, task: TableTask | None) -> tuple[str, list[Note]]:
        source, memory = self._source, self._memory
        body = [
            *memory.chunks(),
            "\n".join([*memory.buffers(), *self._eyes()]),
            *map(self.rules.text, source.all_rules),
            "\n".join(self._utilities()),
            *memory.similarities(),
            "\n".join(self._preferences()),
            "\n".join(self._histories.forms(self._spelling)),
        ]
        symbols = self._spelling.symbols  # Known only now.
        declarations = [*memory.types(), *[form(["define-chunks", *symbols])] * bool(symbols)]
        notes = self._notes(task)
        parts = [
            "\n;;\n".join(map(_remark, [f"Imported from the pyactr script {file}.", *notes])),
            "\n".join(["(clear-all)", *self._modules()]),
            f"(define-model {LispNames().of(title)}",
            "\n".join(self._parameters()),
            "\n".join([*self._about_none(), *declarations]),
            *body,
        ]
        return "\n\n".join(filter(None, parts)) + "\n)\n", notes

    def _notes(self, task: TableTask | None) -> list[Note]:
        source = self._source
        names = {rule.name for pair in self._rivals for rule in pair}
        competing = [rule for rule in source.rules if rule.name in names]
        found = differences(source, self._flow, self._spelling, task, competing)
        if self._histories.is_shortened:
            source.remarks.append(
                f"The chunks have too many uses to list. Each keeps its {KEPT_TIMES} latest, and"
                " the rest count as evenly spread, which moves a base level at the start by about"
                f" {self._histories.worst_error():.1g} at most."
            )
        named = (
            Note(text, tuple(dict.fromkeys(map(self.rules.name, rules)))) for text, rules in found
        )
        return [*map(Note, source.remarks), *named]

    def _modules(self) -> Iterator[str]:
        for name in self._source.goals:
            if name not in ("goal", "imaginal"):
                yield (
                    f'(define-module {name} ({name}) nil :version "1" :documentation "A goal."\n'
                    "  :query goal-style-query :request goal-style-request\n"
                    "  :buffer-mod goal-style-mod-request)"
                )

    def _parameters(self) -> Iterator[str]:
        source, values = self._source, self._source.parameters
        memory = memory_settings(values, bool(source.simulation.similarities))
        if not any(any(rule.clauses("+", "retrieval", acts=True)) for rule in source.rules):
            memory = {name: memory[name] for name in (":esc", ":bll", ":ol") if name in memory}
        elif not values["subsymbolic"]:
            yield _remark("The model is symbolic: with :le 0, every retrieval takes :lf.")
        if self._histories.is_shortened:
            memory[":ol"] = KEPT_TIMES
        yield from _sgp(memory | rule_settings(values))
        yield from _sgp(self._buffer_settings())
        kept = [b for b in source.buffers if b != "goal" and source.uses(b)]
        if kept:
            yield _remark("As in pyactr, a buffer keeps its chunk until a rule clears it.")
            yield form(["sgp", *(f":do-not-harvest {name}" for name in kept)])

    def _buffer_settings(self) -> dict[str, Any]:
        source, values, settings = self._source, self._source.parameters, dict[str, Any]()
        if weights := values["buffer_spreading_activation"]:
            settings |= {":mas": values["strength_of_association"], ":nsji": True}
            weights = {"imaginal": 0} | {source.renamed.get(n): w for n, w in weights.items()}
            for name in filter(None, weights):
                settings[":ga" if name == "goal" else f":{name}-activation"] = weights[name]
        if "imaginal" in source.goals:
            settings[":imaginal-delay"] = finite(source.buffers["imaginal"].delay)
        for buffer, module in (("retrieval", "declarative"), ("visual-location", "visual")):
            if source.uses(buffer) and (count := int(source.buffers[buffer].finst)):
                settings |= {f":{module}-num-finsts": count, f":{module}-finst-span": LARGEST}
        if source.uses(*VISION):
            settings |= {":unstuff-visual-location": False, ":overstuff-visual-location": True}
        if source.uses("visual") and source.eyes_rest:
            settings[":visual-attention-latency"] = values["eye_mvt_scaling_parameter"]
        return settings

    def _eyes(self) -> Iterator[str]:
        source = self._source
        if source.uses(*VISION) and (environment := source.simulation.environment):
            x, y = map(round, environment.current_focus)
            yield f"(attend-visual-coordinates {x} {y})"
            if source.parameters["automatic_visual_search"]:
                yield "(set-visloc-default :nearest current)"
            else:
                yield "(set-visloc-default kind oval)  ; So that no text is found unasked."

    def _utilities(self) -> Iterator[str]:
        extra = {} if self._source.parameters["utility_noise"] else head_starts(self._rivals)
        if extra:
            yield _remark(
                "Of equally useful rules pyactr fires the first. Slight additions do so here."
            )
        for rule in self._source.rules:
            utility = rule.utility + extra.get(rule.name, 0)
            words = [f":u {number(utility)}"] * bool(utility)
            if rule.reward is not None and self._source.parameters["utility_learning"]:
                words.append(f":reward {number(rule.reward)}")
            if words:
                yield f"(spp {self.rules.name(rule)} {' '.join(words)})"

    def _preferences(self) -> Iterator[str]:
        """Make a symbolic model retrieve the last added of several chunks, if names do not."""
        source = self._source
        names = [self._spelling.value("", chunk) for chunk in reversed(source.memory)]
        if not source.parameters["subsymbolic"] and names != sorted(names) and any(may_tie(source)):
            yield _remark("Of several matching chunks pyactr takes the last added, as these do.")
            yield f"(sgp :rt {-len(names) - 1})"
            levels = (f"({name} {-rank})" for rank, name in enumerate(names, 1))
            yield form(["set-base-levels", *levels])

    def _about_none(self) -> Iterator[str]:
        if slots := sorted(map(self._spelling.slot, self._flow.padded)):
            reason = "A variable can match an empty slot in pyactr, but not in ACT-R."
            yield _remark(
                f"{reason} So {self._spelling.nothing()} fills these: {', '.join(slots)}."
            )


def _remark(text: object) -> str:
    return comment(fill(str(text), _WIDTH, break_on_hyphens=False))


def _sgp(settings: dict[str, Any]) -> Iterator[str]:
    if settings:
        spelt = (("nil", "t")[v] if isinstance(v, bool) else number(v) for v in settings.values())
        yield form(["sgp", *map(" ".join, zip(settings, spelt, strict=True))])
