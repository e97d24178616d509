"""The commands that print chunks, buffers, rules and what the model sees and hears."""

import statistics
from collections.abc import Callable, Mapping
from functools import partial
from math import dist, sqrt

from workbench.engine.chunks import EMPTY
from workbench.engine.commands.buffers import buffer_named, buffer_read
from workbench.engine.commands.chunks import copied_from, printed_chunk, read_tests
from workbench.engine.commands.memory import stored_chunk
from workbench.engine.commands.rules import retrieval_log, rules_named, sdp, stored_names
from workbench.engine.commands.table import (
    Plain,
    Unavailable,
    command,
    is_printing,
    module,
    number,
    output,
    text_of,
    time_ms,
)
from workbench.engine.declarative.search import passes
from workbench.engine.module import Core
from workbench.engine.vision.items import FeatureItem, ImageItem
from workbench.language.lisp import LispError
from workbench.language.model import Call, Clause
from workbench.language.printer import print_part
from workbench.language.values import TRUE, Text, Value, Variable, show, single


@command("pprint-chunks", "list")
def pprint_chunks(core: Core, *names: Value) -> Value:
    names = names or chunks(core)
    for name in names:
        output(core, printed_chunk(core, name))
    return names


@command("printed-chunk", reads=True)
def chunk_text(core: Core, name: Value) -> Plain:
    return Text(printed_chunk(core, name))


@command("chunks", reads=True)
def chunks(core: Core) -> Value:
    return tuple(sorted({*core.model.chunk_names, *core.names.made, *stored_names(core)}))


@command("dm", "list")
def dm(core: Core, *names: Value) -> Value:
    found = [stored_chunk(core, name).name for name in names] or stored_names(core)
    return pprint_chunks(core, *found) if found else None


@command("sdm", "list")
def sdm(core: Core, *words: Value) -> Value:
    tests = read_tests(core, words)
    stored = core.command_state.stored.all()
    found = [
        name
        for name in stored_names(core, is_search=bool(words))
        if all(passes(m, stored[name].slots.get(slot), value) for m, slot, value in tests)
    ]
    return pprint_chunks(core, *found) if found else None


@command("simulate-retrieval-request", "list")
def simulate_retrieval_request(core: Core, *words: Value) -> Value:
    """Print how a request would end now, and return the matching chunks, most active first."""
    declarative = module(core, "RETRIEVAL")
    search = declarative.searches.prepare(tuple(read_tests(core, words)))
    if search.recently_retrieved or not declarative.searches.subsymbolic:
        raise Unavailable("It needs :esc t here, and cannot take :recently-retrieved.")
    matches, stored = search.matches(), core.command_state.stored.all()
    needed = {slot for m, slot, value in search.tests if m == "=" and value and slot[0] != ":"}
    for name in () if search.partial else stored_names(core):
        if needed.issubset(stored[name].slots):
            verdict = "matches" if stored[name] in matches else "does not match"
            output(core, f"Chunk {name} {verdict}")
    if not matches:
        output(core, "No matching chunk found retrieval failure")
        return None
    stream, drawn = core.random.state, list(declarative.activation.of_all(matches, search))
    core.random.state = stream
    scores = [single(float(score)) for score in declarative.float32.redo(matches, search, drawn)]
    for at, (chunk, score) in enumerate(zip(matches, scores, strict=True)):
        is_best = at and score > max(scores[:at])
        rank = "is now the current best with" if is_best else "has" + " the current best" * (not at)
        output(core, f"Chunk {chunk.name} {rank} activation {show(score)}")
    ranked = sorted(zip(scores, matches, strict=True), key=lambda pair: -pair[0])
    if (top := ranked[0][0]) < search.params.rt:
        output(core, f"No chunk above the retrieval threshold: {show(search.params.rt)}")
    else:
        output(core, f"Chunk {ranked[0][1].name} with activation {show(top)} is the best")
    return tuple(chunk.name for _, chunk in ranked)


@command("buffer-chunk", "list")
def buffer_chunk(core: Core, *names: Value) -> Value:
    results = []
    for name in names or sorted(core.model.buffers.keys() - {"BLENDING"}):
        held = buffer_read(core, name)
        if is_printing(core):
            original = held and copied_from(core, held)
            output(core, f"{name}: {show(held)} {f'[{original}]' if original else ''}")
            if held and names:
                output(core, printed_chunk(core, held))
        results.append(held if names else (name, held) if held else (name,))
    return tuple(results)


@command("printed-buffer-chunk", reads=True)
def printed_buffer_chunk(core: Core, *names: Value) -> Plain:
    return _captured(core, partial(buffer_chunk, core, *names), ending="")


@command("printed-buffer-status", reads=True)
def printed_buffer_status(core: Core, *names: Value) -> Plain:
    return _captured(core, partial(buffer_status, core, *names), ending="\n")


def _captured(core: Core, report: Callable[[], object], ending: str) -> Text:
    """Return what a command prints."""
    state, clock, lines = core.command_state, core.clock, list[object]()
    before = clock.on_alert, state.prints
    clock.on_alert, state.prints = lines.append, True
    try:
        report()
    finally:
        clock.on_alert, state.prints = before
    return Text("\n".join(map(str, lines)) + ending)


@command("buffer-status", "list")
def buffer_status(core: Core, *names: Value) -> Value:
    for name in (names := names or tuple(sorted(core.buffers))):
        buffer = buffer_named(core, name)
        is_full = buffer.chunk is not EMPTY
        is_set = is_full or buffer.failed
        answers = {
            "buffer empty": not is_set,
            "buffer full": is_full,
            "buffer failure": buffer.failed,
            "buffer requested": is_set and buffer.requested,
            "buffer unrequested": is_set and not buffer.requested,
            "state free": not buffer.busy,
            "state busy": buffer.busy,
            "state error": buffer.error,
        }
        lines = {query: TRUE if holds else "NIL" for query, holds in answers.items()}
        own = core.model.buffers[name].own_queries
        for query in (*_PAIRED_QUERIES, *_SINGLE_QUERIES):
            for value in _PAIRED_QUERIES.get(query, ()) if query in own else ():
                holds = core.modules[name].holds(name, query, value)
                lines[f"{query} {show(value)}".lower()] = TRUE if holds else "NIL"
            if query in own and query in _SINGLE_QUERIES:
                lines[query.lower()] = show(core.modules[name].query(name, query))
        output(core, "\n".join([f"{name}:", *(f"  {q:<22}: {a}" for q, a in lines.items())]))
    return names


_PAIRED_QUERIES: dict[str, tuple[Value, ...]] = {
    "RECENTLY-RETRIEVED": (None, TRUE),
    "ATTENDED": ("NEW", None, TRUE),
    **dict.fromkeys(["PREPARATION", "PROCESSOR", "EXECUTION"], ("FREE", "BUSY")),
}
_SINGLE_QUERIES = ("LAST-COMMAND", "SCENE-CHANGE", "SCENE-CHANGE-VALUE")


def printed_code(form: Value) -> str:
    if type(form) is not tuple:
        return show(form)
    if len(form) == 2 and form[0] in ("QUOTE", "FUNCTION"):
        return ("'" if form[0] == "QUOTE" else "#'") + printed_code(form[1])
    return f"({' '.join(map(printed_code, form))})"


def _printed_part(part: Clause | Call, bound: Mapping[Variable, Value]) -> list[str]:
    def filled(value: Value) -> Value:
        if type(value) is tuple:
            return tuple(map(filled, value))
        return bound.get(value, value) if type(value) is Variable else value

    if isinstance(part, Call):
        words = [f"!{'SAFE-' * part.safe}{part.kind.upper()}!"]
        words += [show(filled(names))] if (names := part.variable or part.variables) else []
        words += [printed_code(filled(part.expression))]
        return ["   " + " ".join(words[:1] if part.kind == "stop" else words)]
    header = print_part(Clause(part.kind, part.buffer, (), filled(part.chunk))).upper()
    tests = (
        f"    {'' if modifier == '=' else modifier:<3}{show(filled(slot))} {show(filled(value))}"
        for modifier, slot, value in part.tests
    )
    return [f"   {header}", *tests]


def printed_rule(rule: Value, bound: Mapping[Variable, Value]) -> str:
    """Return a rule as ACT-R prints it, with these values in place of its variables."""
    production = rule.production
    calls = [part for part in production.conditions if isinstance(part, Call)]
    lines = [f"(P {rule.name}"]
    lines += [f"  {show(Text(production.documentation))}"] * bool(production.documentation)
    written = production.tested()
    for part in (*calls, *written, *(query for query in rule.queries if query not in written)):
        lines += _printed_part(part, bound)
    lines.append(" ==>")
    for part in production.actions:
        lines += _printed_part(part, bound)
    return "\n".join([*lines, ")"])


@command("pp", "list")
def pp(core: Core, *names: Value) -> Value:
    rules = rules_named(core, names)
    for rule in rules:
        output(core, printed_rule(rule, {}))
    return tuple(rule.name for rule in rules) or None


@command("whynot", "list")
def whynot(core: Core, *names: Value) -> Value:
    return core.commands["WHYNOT"](names)


@command("whynot-dm", "list")
def whynot_dm(core: Core, *names: Value) -> Value:
    """Print what the last request made of each chunk. Return its matches, most active first."""
    log = retrieval_log(core)
    if (request := log.last) is None:
        output(core, "No retrieval request has been made.")
        return None
    search, matches, scores = request.search, request.chunks, request.scores
    retrieved = request.retrieved
    tests = [f"{'' if m == '=' else m:>2}  {slot} {show(value)}" for m, slot, value in search.tests]
    output(
        core, "\n".join([f"Retrieval request made at time {request.time_ms / 1000:.3f}:", *tests])
    )
    score_of = dict(zip(matches, [0.0] * len(matches) if scores is None else scores, strict=True))
    for chunk in [stored_chunk(core, name) for name in names or stored_names(core)]:
        name, is_marked = chunk.name, chunk in log.recently_retrieved
        output(core, f"\n{printed_chunk(core, name)}")
        if core.params.esc:
            sdp(core, name)
            output(core, "")
        if chunk is retrieved:
            verdict = f"matched the request\n{name} was the chunk chosen to be retrieved"
        elif chunk in score_of:
            reason = "did not have the highest activation"
            if core.params.esc and score_of[chunk] < search.params.rt:
                reason = f"was below the retrieval threshold {show(search.params.rt)}"
            elif score_of[chunk] == score_of.get(retrieved):
                reason = "was not chosen among those with the highest activation"
            verdict = f"matched the request\n{name} {reason}"
        elif search.recently_retrieved == ("NIL" if is_marked else TRUE):
            verdict = (
                f"was not considered because it was {'not ' * (not is_marked)}:recently-retrieved"
            )
        else:
            verdict = "did not match the request"
        output(core, f"{name} {verdict}")
    ranked = sorted(matches, key=lambda chunk: (chunk is not retrieved, -score_of[chunk]))
    return tuple(chunk.name for chunk in ranked) or None


def _kept_trace(core: Core, time: Value, in_ms: Value) -> Value:
    if (trace := retrieval_log(core).traces.get(time_ms(time, in_ms))) is None:
        raise LispError("No request at that time was recorded. Record retrieval-history first.")
    return trace


@command("print-activation-trace")
def print_activation_trace(core: Core, time: Value, in_ms: Value = TRUE) -> None:
    output(core, "\n".join(line for _, line in _kept_trace(core, time, in_ms)[0]))


@command("print-chunk-activation-trace", "same")
def print_chunk_activation_trace(
    core: Core, name: Value, time: Value, in_ms: Value = TRUE
) -> Value:
    lines, by_name = _kept_trace(core, time, in_ms)
    if name not in by_name:
        is_tried = any(line == f"Chunk {name} does not match" for _, line in lines)
        output(
            core,
            f"Chunk {name} {'did not match the request' if is_tried else 'was not considered'}.",
        )
        return None
    output(core, "\n".join(line for _, line in by_name[name].lines))
    return by_name[name].activation, *by_name[name][:4]


@command("saved-activation-history", reads=True)
def saved_activation_history(core: Core) -> Value:
    return (
        tuple((time, *by_name) for time, (_, by_name) in retrieval_log(core).traces.items()) or None
    )


@command("print-dm-finsts")
def print_dm_finsts(core: Core) -> Value:
    marks = [(chunk.name, ms / 1000) for chunk, ms in module(core, "RETRIEVAL").finsts().items()]
    lines = [f"{name:<14} {time:8.3f}" for name, time in marks]
    output(core, "\n".join(["", "Chunk name     Time Stamp", "-" * 25, *lines]))
    return tuple(marks) or None


_VISICON_COLUMNS = """TEXT KIND COLOR WIDTH VALUE HEIGHT SIZE OVAL LINE END2-Y END2-X END1-Y
END1-X""".split()


def _column_order(item: object, slots: list[str]) -> list[str]:
    if isinstance(item, FeatureItem):
        implied = [slot for slot in slots if slot not in (*item.written, "SIZE")]
        return [*reversed(implied), *reversed(item.written), "SIZE"]
    if isinstance(item, ImageItem):
        return ["IMAGE", "KIND", "HEIGHT", "WIDTH", *slots]
    return [*_VISICON_COLUMNS, *slots]


@command("printed-visicon", reads=True)
def printed_visicon(core: Core) -> Plain:
    visicon, rows, columns = module(core, "VISUAL").visicon, [], list[str]()
    place = ("SCREEN-X", "SCREEN-Y", "DISTANCE")
    digits = [max((len(show(e.traits.get(n))) for e in visicon.entries), default=0) for n in place]
    for entry in sorted(visicon.entries, key=lambda e: [e.traits.get(n, 0) for n in place[:2]]):
        slots = entry.traits | entry.feature.content
        where = " ".join(show(slots.pop(n, None)).rjust(digits[at]) for at, n in enumerate(place))
        own = dict.fromkeys(_column_order(entry.item, list(slots)))
        columns[:0] = [slot for slot in own if slot in slots and slot not in columns]
        first = {"Name": entry.name, "Att": show(visicon.status(entry)), "Loc": f"({where})"}
        rows.append(first | {slot: show(value) for slot, value in slots.items()})
    columns.sort(key=lambda slot: -sum(slot in row for row in rows))
    titles = ["Name", "Att", "Loc", *columns]
    widths = {t: max(len(t), 4 * (t == "Loc"), *(len(r.get(t, "")) for r in rows)) for t in titles}
    table = [{t: t for t in widths}, {t: "-" * width for t, width in widths.items()}, *rows]
    lines = ["".join(f"{row.get(t, ''):<{w}}  " for t, w in widths.items()) for row in table]
    lines[1] = lines[1].rstrip()
    return Text("\n".join(lines) + "\n")


@command("printed-audicon", reads=True)
def printed_audicon(core: Core) -> Plain:
    def line(*cells: object) -> str:
        return "{:<15}{:<5}{:<12}{:<15}{:<18}{:<10}{:>8}{:>11}  {}".format(*cells)

    titles = "Sound event,Att,Detectable,Kind,Content,location,onset,offset,Sound ID".split(",")
    lines = [line(*titles), line(*("-" * n for n in (11, 3, 10, 13, 16, 8, 5, 6, 8)))]
    audicon = module(core, "AURAL").audicon
    audible = audicon.audible()
    for s in sorted(audicon.sounds, key=lambda sound: -sound.onset)[::-1]:
        flags = (TRUE if flag else "NIL" for flag in (s.attended, s in audible))
        cells = s.kind, show(s.content), s.location, s.onset, s.offset, s.heard_as
        lines.append(line(s.name, *flags, *cells))
    return Text("\n".join(lines))


@command("print-visicon")
def print_visicon(core: Core) -> None:
    output(core, printed_visicon(core).spelling)


@command("print-audicon")
def print_audicon(core: Core) -> None:
    output(core, printed_audicon(core).spelling)


def _numbers(values: Value) -> list[float]:
    if type(values) is tuple:
        return [each for value in values for each in _numbers(value)]
    return [] if values is None else [float(number(values))]


def _paired(results: Value, data: Value) -> tuple[list[float], list[float]]:
    ours, theirs = _numbers(results), _numbers(data)
    if len(ours) != len(theirs) or not ours:
        raise LispError(f"{len(ours)} numbers cannot be compared with {len(theirs)}. Give as many.")
    return ours, theirs


def _reported(core: Core, title: str, value: float, prints: Value) -> float:
    if prints:
        output(core, f"{title}: {value:6.3f}")
    return single(value)


@command("correlation")
def correlation(core: Core, results: Value, data: Value, prints: Value = TRUE) -> Value:
    both = _paired(results, data)
    varies = all(len(set(numbers)) > 1 for numbers in both)
    return _reported(core, "CORRELATION", statistics.correlation(*both) if varies else 0.0, prints)


@command("mean-deviation")
def mean_deviation(core: Core, results: Value, data: Value, prints: Value = TRUE) -> Value:
    ours, theirs = _paired(results, data)
    return _reported(core, "MEAN DEVIATION", dist(ours, theirs) / sqrt(len(ours)), prints)


@command("command-output")
def command_output(core: Core, text: Plain) -> None:
    output(core, text_of(text))


@command("act-r-output")
def act_r_output(core: Core, text: Plain) -> None:
    core.clock.write(text_of(text) + "\n")


@command("print-warning")
def print_warning(core: Core, text: Plain) -> None:
    core.clock.alert(text_of(text))


@command("model-warning")
def model_warning(core: Core, text: Plain) -> None:
    core.clock.warn(text_of(text))
