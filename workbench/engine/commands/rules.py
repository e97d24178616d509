"""The commands that set and read parameters, of the model, its rules and its memories."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

from workbench.engine.commands.memory import (
    add_sji,
    as_written,
    set_similarities,
    sji,
    stored_chunk,
)
from workbench.engine.commands.table import Unavailable, command, is_printing, known, module, output
from workbench.engine.declarative.memory import Chunk
from workbench.engine.module import Core
from workbench.engine.parameters import field_name, source_buffer, to_lisp
from workbench.engine.procedural.rule import Rule
from workbench.engine.randomness import as_float32_noise
from workbench.language.lisp import LispError
from workbench.language.values import NUMBERS, Value, listed, names_a_chunk, show, single, widen

_COMPUTED: Final = frozenset([":ACTIVATION", ":BASE-LEVEL"])
_HISTORY: Final = frozenset(":CREATION-TIME :REFERENCE-COUNT :REFERENCE-LIST :REFERENCES".split())
_LAST_RETRIEVAL: Final = frozenset([":LAST-RETRIEVAL-ACTIVATION", ":LAST-RETRIEVAL-TIME"])
_ADDED: Final = {":UTILITY-HOOK", ":UTILITY-OFFSETS"}


class Reading:
    """A parameter's value, its label in ACT-R's report, and the function that prints it there."""

    def __init__(self, label: str, value: Value, printer: Callable[[Value], str]) -> None:
        self.label, self.value, self.printer = label, value, printer

    def result(self) -> Value:
        return single(self.value) if type(self.value) is float else self.value


def rule_named(core: Core, name: Value) -> Rule:
    rules: list[Rule] = module(core, "PRODUCTION").rules
    for rule in rules:
        if rule.name == name:
            return rule
    return known(name, {rule.name: rule for rule in rules}, "rule")


def rules_named(core: Core, names: tuple[Value, ...]) -> list[Any]:
    """Return these rules, or with no names, all of them."""
    return [rule_named(core, name) for name in names] or list(module(core, "PRODUCTION").rules)


@command("all-productions", reads=True)
def all_productions(core: Core) -> Value:
    rules: list[Rule] = module(core, "PRODUCTION").rules
    return tuple(rule.name for rule in rules) or None


@command("used-production-buffers", reads=True)
def used_production_buffers(core: Core) -> Value:
    used = {clause.buffer for rule in rules_named(core, ()) for clause in rule.production.clauses}
    return "PRODUCTION", *sorted(used - {"PRODUCTION"})


def _switch(disabled: bool, core: Core, *names: Value) -> Value:
    procedural, undo = module(core, "PRODUCTION"), core.command_state.undo
    undo.append(procedural.configure)
    for rule in rules_named(core, names):
        undo.append(partial(setattr, rule, "disabled", rule.disabled))
        rule.disabled = disabled
    procedural.configure()
    return tuple(rule.name for rule in reversed(procedural.rules) if rule.disabled) or None


command("pdisable", "list")(partial(_switch, True))
command("penable", "list")(partial(_switch, False))


def _set_breaks(breaks: bool, core: Core, *names: Value) -> Value:
    procedural = module(core, "PRODUCTION")
    core.command_state.undo += [procedural.configure, procedural.breaks.clear]
    named = rules_named(core, names) if names or not breaks else []
    others = [rule for rule in procedural.breaks if rule not in named]
    procedural.breaks[:] = others + named * breaks
    procedural.configure()
    return tuple(r.name for r in reversed(procedural.rules) if r in procedural.breaks) or None


command("pbreak", "list")(partial(_set_breaks, True))
command("punbreak", "list")(partial(_set_breaks, False))


def retrieval_log(core: Core) -> Any:
    declarative = module(core, "RETRIEVAL")
    if not declarative.is_logged:
        raise Unavailable("Past retrievals are not kept. Set :sact t in the model.")
    return declarative.log


def last_utility(core: Core, rule: Any) -> float | None:
    """Return the utility, with noise, that a rule had when it last matched."""
    if (scores := module(core, "PRODUCTION").scores.get(rule)) is None:
        return None
    (plain, noisy), scale = scores, core.params.egs
    if noisy != plain and scale and not (core.lisp.hooks.keys() & _ADDED or core.params.ppm):
        noisy = widen(plain) + float(as_float32_noise(noisy - plain, scale))
    return single(noisy)


def _is_keyword(word: Value) -> bool:
    return type(word) is str and word.startswith(":")


def _keyword(name: Value) -> str:
    return ":" + str(name).lstrip(":")


@command("get-parameter-value", reads=True)
def get_parameter_value(core: Core, name: Value) -> Value:
    name, params = _keyword(name), core.params
    if field_name(name) in type(params).model_fields:
        value = getattr(params, field_name(name))
        return 0 if name in (":IU", ":NU") and not value else to_lisp(value)
    if (buffer := source_buffer(name)) in core.buffers:
        return params.sources.get(buffer, 0.0) if name == ":GA" else params.sources.get(buffer, 0)
    raise LispError(f"The value of {name.lower():.60} cannot be read here.")


@command("set-parameter-value")
def set_parameter_value(core: Core, name: Value, value: Value) -> Value:
    return core.commands["SGP"]((_keyword(name), value))[0]


@command("sgp", "list")
def sgp(core: Core, *words: Value) -> Value:
    if not (words and all(map(_is_keyword, words))):
        return core.commands["SGP"](words)
    values = tuple(get_parameter_value(core, name) for name in words)
    for name, value in zip(words, values, strict=True):
        output(core, f"{name} {show(value)}")
    return values


def _fixed(value: Value) -> str:
    return f"{float(value):6.3f}" if type(value) in NUMBERS else f"{show(value):>6}"


def _numeric(label: str, value: Value) -> Reading:
    return Reading(label, value, _fixed)


def _listing(label: str, value: Value) -> Reading:
    return Reading(label, value or None, show)


def _rule_readings(core: Core, name: Value, asked: tuple[Value, ...]) -> list[Reading]:
    rule, procedural = rule_named(core, name), module(core, "PRODUCTION")
    if core.keeps_scores and (":AT" in asked or not asked):
        procedural.timed.add(rule)
    if core.keeps_scores and (":U" in asked or not asked):
        procedural.valued.add(rule)
    utility: Value = rule.utility
    if utility % 1 == 0:
        utility = int(utility)  # As it was written.
    readings = [_numeric(":u ", utility), _numeric(":at", rule.delay_ms / 1000)]
    if core.keeps_scores and (":UTILITY" in asked if asked else core.params.esc):
        readings.insert(0, _numeric(":utility", last_utility(core, rule)))
    if asked or core.params.ul:
        readings.append(_numeric(":reward", rule.reward))
        readings.append(_numeric(":fixed-utility", to_lisp(rule.fixed_utility)))
    return [*readings, _numeric(":name", name)] if asked else readings


def _times(values: Value) -> str:
    return f"({' '.join(f'{time:.3f}' for time in values or ())})"


def _count_and_times(values: Value) -> str:
    return f"({' '.join([str(values[0]), *(f'{time:.3f}' for time in values[1:])])})"


def _history(core: Core, chunk: Chunk, is_asked: bool) -> list[Reading]:
    count = as_written(chunk.count)
    times = tuple(single(time / 1000) for time in chunk.references[::-1])
    readings = [
        Reading(":Creation-Time", chunk.created / 1000, _fixed if is_asked else "{:.3f}".format)
    ]
    if is_asked or core.params.ol is not False:
        readings.append(Reading(":Reference-Count", count, "{:2}".format))
    if is_asked or core.params.ol is not True:
        readings.append(Reading(":Reference-List", times or None, _times))
    if is_asked:
        readings.append(Reading(":References", (count, *times), _count_and_times))
    return readings


def _chunk_readings(core: Core, name: Value, asked: tuple[Value, ...]) -> list[Reading]:
    chunk, params = stored_chunk(core, name), core.params
    activation, permanent = module(core, "RETRIEVAL").activation, core.memory.permanent_noise
    declarative = module(core, "RETRIEVAL")
    readings = [_numeric(":Permanent-Noise", permanent.of(chunk.name) if permanent else 0.0)]
    if asked and _COMPUTED.isdisjoint(asked):
        spreading = activation.at_rest(chunk).spreading if ":SOURCE-SPREAD" in asked else 0.0
    else:  # This draws the noise, even if only the base level is asked for.
        noise = partial(core.random.single_noise, params.ans) if params.ans else float
        terms = declarative.log.tracer.explain(chunk, None, noise)
        declarative.log.print(terms.lines)
        spreading = terms.spreading or 0.0
        readings.insert(0, _numeric(":Activation", terms.activation))
        readings.append(_numeric(":Base-Level", terms.base_level))
    if not _HISTORY.isdisjoint(asked) if asked else params.bll is not None:
        readings += _history(core, chunk, bool(asked))
    if params.mas is not None:
        readings.append(_numeric(":Source-Spread", spreading))
    if params.mas is not None and (":SJIS" in asked or not asked):
        sources = dict.fromkeys([chunk.name, *filter(names_a_chunk, chunk.slots.values())])
        readings.append(_listing(":Sjis", tuple((j, sji(core, j, name)) for j in sources)))
    if params.mp is not None and (":SIMILARITIES" in asked or not asked):
        similar = {chunk.name: params.ms} | dict(
            reversed(activation.similarities.get(chunk.name, {}).items())
        )
        readings.append(_listing(":Similarities", tuple(similar.items())))
    is_wanted = declarative.is_logged and not (asked and _LAST_RETRIEVAL.isdisjoint(asked))
    if is_wanted and ((last := declarative.log.last_score(chunk)) or asked):
        reading = _numeric if last else _listing
        readings.append(reading(":Last-Retrieval-Activation", last and last[0]))
        readings.append(reading(":Last-Retrieval-Time", last and last[1] / 1000))
    return [*readings, _listing(":Name", chunk.name)] if asked else readings


def _set_or_report(
    core: Core,
    setter: str,
    words: tuple[Value, ...],
    everything: Callable[[Core], Value],
    title: str,
    read: Callable[[Core, Value, tuple[Value, ...]], list[Reading]],
) -> Value:
    """Read `[name ...] [:parameter ...]`. If the parameters have values, they are set."""
    if words and all(type(word) is tuple and any(_is_keyword(w) for w in word) for word in words):
        groups = [_set_or_report(core, setter, group, everything, title, read) for group in words]
        return tuple(result for group in groups for result in group or ())
    start = next((at for at in range(len(words)) if _is_keyword(words[at])), len(words))
    asked = words[start:]
    results: list[Value] = []
    if setter == "SDP" and asked[:1] in ((":SIMILARITIES",), (":SJIS",)) and len(asked) == 2:
        for name in words[:start] if not _is_keyword(asked[1]) else ():
            entries = [(other, name, value) for other, value in asked[1]]
            (add_sji if asked[0] == ":SJIS" else set_similarities)(core, *entries)
            results.append((asked[1],))
        if results:
            return tuple(results)
    if not all(_is_keyword(word) for word in asked):
        return core.commands[setter](words)
    for name in [name for word in words[:start] for name in listed(word)] or everything(core) or ():
        if is_printing(core):
            output(core, f"{title} {name}:")
        readings = read(core, name, asked)
        if asked:
            readings = [_asked_for(word, readings, setter) for word in asked]
        if is_printing(core):
            output(core, "\n".join([f" {r.label} {r.printer(r.value)}" for r in readings]))
        results.append(tuple(reading.result() for reading in readings) if asked else name)
    return tuple(results) or None


def _asked_for(word: str, readings: list[Reading], command: str) -> Reading:
    for reading in readings:
        if reading.label.rstrip().upper() == word:
            return Reading(word, reading.value, reading.printer)
    raise Unavailable(f"{command.lower()} cannot read {word.lower():.60} here.")


@command("spp", "list")
def spp(core: Core, *words: Value) -> Value:
    title = "Parameters for production"
    return _set_or_report(core, "SPP", words, all_productions, title, _rule_readings)


@command("sdp", "list")
def sdp(core: Core, *words: Value) -> Value:
    title = "Declarative parameters for chunk"
    return _set_or_report(core, "SDP", words, stored_names, title, _chunk_readings)


def stored_names(core: Core, is_search: bool = False) -> list[str]:
    """Return the names of the chunks in memory in the order in which ACT-R lists them."""
    groups: dict[frozenset[str], list[str]] = {}
    for chunk in core.memory.chunks:
        groups.setdefault(frozenset(chunk.slots), []).append(chunk.name)
    return [
        name for group in reversed(groups.values()) for name in group[:: 1 if is_search else -1]
    ]
