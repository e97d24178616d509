"""The commands that set and read parameters, of the model, its rules and its memories."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.engine.commands.memory import add_sji, set_similarities, sji, stored_chunk
from workbench.engine.commands.table import Unavailable, command, known, module, output
from workbench.engine.declarative.memory import Chunk
from workbench.engine.module import Core
from workbench.engine.parameters import field_name, source_buffer, to_lisp
from workbench.engine.randomness import as_float32_noise
from workbench.language.lisp import LispError
from workbench.language.values import NUMBERS, Value, listed, names_a_chunk, show, single, widen

# A parameter's label in ACT-R's report, its value, and how that is printed.
Reading = tuple[str, Value, str]

_COMPUTED = frozenset([":ACTIVATION", ":BASE-LEVEL"])
_ADDED = {":UTILITY-HOOK", ":UTILITY-OFFSETS"}


def rules_named(core: Core, names: tuple[Value, ...]) -> list[Any]:
    """Return these rules, or with no names, all of them."""
    rules = {rule.name: rule for rule in module(core, "PRODUCTION").rules}
    return [known(name, rules, "rule") for name in names or rules]


@command("all-productions", reads=True)
def all_productions(core: Core) -> Value:
    return tuple(rule.name for rule in rules_named(core, ())) or None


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
        return params.sources.get(buffer, 0.0 if name == ":GA" else 0)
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
    return label, single(value) if type(value) is float else value, _fixed(value)


def _rule_readings(core: Core, name: Value, asked: tuple[Value, ...]) -> list[Reading]:
    rule = rules_named(core, (name,))[0]
    procedural = module(core, "PRODUCTION")
    for word, settled in (":AT", procedural.timed), (":U", procedural.valued):
        if core.keeps_scores and (word in asked or not asked):
            settled.add(rule)
    utility = int(rule.utility) if rule.utility % 1 == 0 else rule.utility  # As it was written.
    readings = [_numeric(":u ", utility), _numeric(":at", rule.delay_ms / 1000)]
    if core.keeps_scores and (core.params.esc or asked):
        readings.insert(0, _numeric(":utility", last_utility(core, rule)))
    if core.params.ul or asked:
        readings += [_numeric(":reward", rule.reward)]
        readings += [_numeric(":fixed-utility", to_lisp(rule.fixed_utility))]
    return [*readings, _numeric(":name", name)] if asked else readings


def _listing(label: str, value: Value) -> Reading:
    return label, value or None, show(value or None)


def _history(core: Core, chunk: Chunk, is_asked: bool) -> list[Reading]:
    count = int(chunk.count) if chunk.count % 1 == 0 else single(chunk.count)
    times = tuple(single(time / 1000) for time in reversed(chunk.references))
    created, shown = chunk.created / 1000, [f"{time:.3f}" for time in times]
    readings: list[Reading] = [
        (":Creation-Time", single(created), _fixed(created) if is_asked else f"{created:.3f}")
    ]
    if is_asked or core.params.ol is not False:
        readings.append((":Reference-Count", count, f"{count:2}"))
    if is_asked or core.params.ol is not True:
        readings.append((":Reference-List", times or None, f"({' '.join(shown)})"))
    if is_asked:
        readings.append((":References", (count, *times), f"({' '.join([str(count), *shown])})"))
    return readings


def _chunk_readings(core: Core, name: Value, asked: tuple[Value, ...]) -> list[Reading]:
    chunk, params = stored_chunk(core, name), core.params
    activation, permanent = module(core, "RETRIEVAL").activation, core.memory.permanent_noise
    declarative = module(core, "RETRIEVAL")
    noise = partial(core.random.single_noise, params.ans) if params.ans else float
    readings = [_numeric(":Permanent-Noise", permanent.of(chunk.name) if permanent else 0.0)]
    if asked and _COMPUTED.isdisjoint(asked):
        spreading = activation.at_rest(chunk).spreading if ":SOURCE-SPREAD" in asked else 0.0
    else:  # This draws the noise, even if only the base level is asked for.
        terms = declarative.log.tracer.explain(chunk, None, noise)
        declarative.log.print(terms.lines)
        spreading = terms.spreading or 0.0
        readings.insert(0, _numeric(":Activation", terms.activation))
        readings.append(_numeric(":Base-Level", terms.base_level))
    if params.bll is not None or asked:
        readings += _history(core, chunk, bool(asked))
    if params.mas is not None:
        sources = dict.fromkeys([chunk.name, *filter(names_a_chunk, chunk.slots.values())])
        readings.append(_numeric(":Source-Spread", spreading))
        readings.append(_listing(":Sjis", tuple((j, sji(core, j, name)) for j in sources)))
    if params.mp is not None:
        similar = {chunk.name: params.ms} | dict(
            reversed(activation.similarities.get(chunk.name, {}).items())
        )
        readings.append(_listing(":Similarities", tuple(similar.items())))
    if declarative.is_logged and ((last := declarative.log.last_score(chunk)) or asked):
        reading = _numeric if last else _listing
        readings.append(reading(":Last-Retrieval-Activation", last and last[0]))
        readings.append(reading(":Last-Retrieval-Time", last and last[1] / 1000))
    return [*readings, _listing(":Name", chunk.name)] if asked else readings


def _set_or_report(
    core: Core,
    setter: str,
    words: tuple[Value, ...],
    everything: Callable[[], Value],
    title: str,
    read: Callable[[Core, Value, tuple[Value, ...]], list[Reading]],
) -> Value:
    """Read `[name ...] [:parameter ...]`. If the parameters have values, they are set."""
    if words and all(type(word) is tuple and any(map(_is_keyword, word)) for word in words):
        groups = [_set_or_report(core, setter, group, everything, title, read) for group in words]
        return tuple(result for group in groups for result in group or ())
    start = next((at for at, word in enumerate(words) if _is_keyword(word)), len(words))
    asked = words[start:]
    results: list[Value] = []
    if setter == "SDP" and asked[:1] in ((":SIMILARITIES",), (":SJIS",)) and len(asked) == 2:
        for name in words[:start] if not _is_keyword(asked[1]) else ():
            entries = [(other, name, value) for other, value in asked[1]]
            (add_sji if asked[0] == ":SJIS" else set_similarities)(core, *entries)
            results.append((asked[1],))
        if results:
            return tuple(results)
    if not all(map(_is_keyword, asked)):
        return core.commands[setter](words)
    for name in [name for word in words[:start] for name in listed(word)] or everything() or ():
        output(core, f"{title} {name}:")
        readings = read(core, name, asked)
        if asked:
            by_name = {reading[0].strip().upper(): reading for reading in readings}
            if lacking := [word for word in asked if word not in by_name]:
                raise Unavailable(f"{setter.lower()} cannot read {lacking[0].lower():.60} here.")
            readings = [(word, *by_name[word][1:]) for word in asked]
        output(core, "\n".join(f" {label} {shown}" for label, _, shown in readings))
        results.append(tuple(value for _, value, _ in readings) if asked else name)
    return tuple(results) or None


@command("spp", "list")
def spp(core: Core, *words: Value) -> Value:
    title = "Parameters for production"
    return _set_or_report(core, "SPP", words, partial(all_productions, core), title, _rule_readings)


@command("sdp", "list")
def sdp(core: Core, *words: Value) -> Value:
    title, newest_first = "Declarative parameters for chunk", partial(stored_names, core)
    return _set_or_report(core, "SDP", words, newest_first, title, _chunk_readings)


def stored_names(core: Core, is_search: bool = False) -> list[str]:
    """Return the names of the chunks in memory in the order in which ACT-R lists them."""
    groups: dict[frozenset[str], list[str]] = {}
    for chunk in core.memory.chunks:
        groups.setdefault(frozenset(chunk.slots), []).append(chunk.name)
    return [
        name for group in reversed(groups.values()) for name in group[:: 1 if is_search else -1]
    ]
