"""The commands that schedule events."""

from collections.abc import Callable
from functools import partial

from workbench.engine.clock import MAX, MIN
from workbench.engine.commands import buffers, chunks
from workbench.engine.commands.table import Plain, Unavailable, command, number, text_of, time_ms
from workbench.engine.module import Core
from workbench.engine.procedural.runtime import Break
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.language.lisp import LispError
from workbench.language.values import TRUE, Value, listed, show

_DETAIL = {TRUE: HIGH, "LOW": LOW, "MEDIUM": MEDIUM, "HIGH": HIGH}
_MOST_EVENTS_IN_AN_INSTANT = 100_000


def _schedule(
    core: Core,
    at_ms: int,
    action: Callable[[], object],
    text: str,
    *,
    module: Value = "NONE",
    priority: Value = 0,
    output: Value = "LOW",
    maintenance: Value = None,
    precondition: Callable[[], object] | None = None,
) -> int:
    state, clock = core.command_state, core.clock
    event = state.new_number()
    if at_ms < clock.now:
        clock.alert(
            f"An event was scheduled for {at_ms / 1000} s, which has passed. It is due now."
        )
    instant, count = state.instant_events
    state.instant_events = at_ms, count + 1 if instant == at_ms else 0
    if count > _MOST_EVENTS_IN_AN_INSTANT:
        raise LispError("Events keep scheduling each other and no time passes. Add a delay.")

    def happen() -> None:
        state.events.pop(event, None)
        action()

    if type(priority) is str:
        priority = {"MAX": MAX, "MIN": MIN}.get(priority.lstrip(":"), priority)
    state.events[event] = clock.schedule(
        max(at_ms, clock.now),
        happen,
        max(MIN, min(MAX, round(number(priority)))),
        show(module).lstrip(":"),
        text,
        _DETAIL.get(output and show(output).lstrip(":")),
        maintenance is not None,
        precondition,
    )
    return event


def _details(action: Value, values: tuple[Value, ...], details: Value) -> str:
    """Return an event's text in the trace."""
    words = (show(getattr(word, "name", word), quote=False) for word in (action, *values))
    return " ".join(words) if details is None else text_of(details)


def _schedule_call(
    start_ms: Callable[[Core], int],
    core: Core,
    time: Value,
    action: Plain,
    *,
    params: Plain = None,
    module: Value = "NONE",
    priority: Value = 0,
    output: Value = TRUE,
    maintenance: Value = None,
    time_in_ms: Value = None,
    details: Plain = None,
    precondition: Plain = None,
    destination: Value = None,
) -> Value:
    if destination is not None:
        raise Unavailable(
            "An event cannot have a :destination here. Pass what it needs as :params."
        )
    call, values = core.command_state.call, listed(params)
    return _schedule(
        core,
        start_ms(core) + time_ms(time, time_in_ms),
        partial(call, action, values) if action is not None else lambda: None,
        _details(action, values, details),
        module=module,
        priority=priority,
        output=output,
        maintenance=maintenance,
        precondition=precondition and partial(call, precondition, values),
    )


command("schedule-event")(partial(_schedule_call, lambda core: core.memory.origin_ms))
schedule_relative = command("schedule-event-relative")(
    partial(_schedule_call, lambda core: core.clock.now)
)


@command("schedule-event-now")
def schedule_event_now(
    core: Core,
    action: Plain,
    *,
    params: Plain = None,
    details: Plain = None,
    precondition: Plain = None,
    **options: Value,
) -> Value:
    return schedule_relative(
        core, 0, action, params=params, details=details, precondition=precondition, **options
    )


@command("schedule-periodic-event")
def schedule_periodic_event(
    core: Core,
    period: Value,
    action: Plain,
    *,
    params: Plain = None,
    details: Plain = None,
    initial_delay: Value = 0,
    time_in_ms: Value = None,
    **options: Value,
) -> Value:
    """Return a number for `delete-event`, which ends the series."""
    state, values, period_ms = core.command_state, listed(params), time_ms(period, time_in_ms)
    if not period_ms:
        raise LispError("A period must be at least a millisecond. Give a longer one.")
    series = state.new_number()

    def schedule(delay_ms: int) -> None:
        text, at_ms = _details(action, values, details), core.clock.now + delay_ms
        event = _schedule(core, at_ms, happen, text, **{"output": TRUE, **options})
        state.events[series] = state.events[event]

    def happen() -> None:
        schedule(period_ms)
        state.call(action, values)

    schedule(time_ms(initial_delay, time_in_ms))
    return series


def _schedule_break(
    start_ms: Callable[[Core], int],
    core: Core,
    time: Value,
    *,
    details: Plain = None,
    priority: Value = ":MAX",
    time_in_ms: Value = None,
) -> Value:
    def stop() -> None:
        core.command_state.break_text = f"BREAK-EVENT {text_of(details) if details else ''}"
        raise Break

    at_ms = start_ms(core) + time_ms(time, time_in_ms)
    return _schedule(core, at_ms, stop, "", priority=priority, output=None, maintenance=TRUE)


command("schedule-break")(partial(_schedule_break, lambda core: core.memory.origin_ms))
command("schedule-break-relative")(partial(_schedule_break, lambda core: core.clock.now))


@command("delete-event")
def delete_event(core: Core, event: Value) -> Value:
    queued = core.command_state.events.pop(event, None)
    core.clock.cancel(queued)
    return TRUE if queued else None


def _schedule_filling(
    name: str,
    fill: Callable[..., Value],
    core: Core,
    buffer: Value,
    chunk: Value,
    delay: Value,
    *,
    time_in_ms: Value = None,
    requested: Value = TRUE,
    **options: Value,
) -> Value:
    buffers.buffer_named(core, buffer)
    if type(chunk) is int:  # The chunk-spec may be released before its time comes.
        chunk = chunks.chunk_spec_to_chunk_def(core, chunk)
    buffers.content(core, chunk)
    what = f"{name} {buffer} {chunk}" if type(chunk) is str else f"{name}-FROM-SPEC {buffer} "
    at_ms = core.clock.now + time_ms(delay, time_in_ms)
    action = partial(fill, core, buffer, chunk, requested)
    return _schedule(core, at_ms, action, what + " NIL" * (requested is None), **options)


command("schedule-set-buffer-chunk")(
    partial(_schedule_filling, "SET-BUFFER-CHUNK", buffers.set_buffer_chunk)
)
command("schedule-overwrite-buffer-chunk")(
    partial(
        _schedule_filling, "OVERWRITE-BUFFER-CHUNK", buffers.overwrite_buffer_chunk, requested=None
    )
)


@command("schedule-mod-buffer-chunk")
def schedule_mod_buffer_chunk(
    core: Core,
    buffer: Value,
    words: Value,
    delay: Value,
    *,
    time_in_ms: Value = None,
    **options: Value,
) -> Value:
    buffers.buffer_named(core, buffer)
    changes = chunks.chunk_spec_to_chunk_def(core, words)
    action = partial(buffers.mod_buffer_chunk, core, buffer, changes)
    at_ms = core.clock.now + time_ms(delay, time_in_ms)
    return _schedule(core, at_ms, action, f"MOD-BUFFER-CHUNK {buffer}", **options)


@command("randomize-time-ms")
def randomize_time_ms(core: Core, time: Value) -> Value:
    return core.random.vary(time_ms(time, TRUE))


@command("mp-queue-count", reads=True)
def mp_queue_count(core: Core) -> Value:
    return sum(not wanted or bool(wanted()) for *_, wanted in core.clock.queue)


@command("schedule-clear-buffer")
def schedule_clear_buffer(
    core: Core, buffer: Value, delay: Value, *, time_in_ms: Value = None, **options: Value
) -> Value:
    at_ms = core.clock.now + time_ms(delay, time_in_ms)
    clear = buffers.buffer_named(core, buffer).clear
    return _schedule(core, at_ms, clear, f"CLEAR-BUFFER {buffer}", **options)
