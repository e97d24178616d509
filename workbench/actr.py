"""The interface of ACT-R's `actr.py`, with no Lisp and no server behind it.

`workbench script` gives this module to a script that has `import actr`. Elsewhere, write
`from workbench import actr`. ACT-R's manuals describe each function under its Lisp name, and
docs/reference/scripts.md says what differs.
"""

import sys
from collections.abc import Callable as _Callable
from collections.abc import Iterable as _Iterable
from functools import partial as _partial
from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import Any as _Any

from workbench.tasks.script.dispatcher import Unsupported as _Unsupported
from workbench.tasks.script.files import Folders as _Folders
from workbench.tasks.script.session import CurrentSession as _CurrentSession

_current = _CurrentSession()
_session, _call = _current.get, _current.call


def start_afresh(place: str | _Path = ".", actr_home: str | _Path | None = None) -> None:
    """Forget the model, the commands and the windows. ACT-R has no such function.

    Files are then looked for from `place`, and those like `ACT-R:a;b.lisp` in `actr_home`.
    """
    home = _Path(actr_home).absolute() if actr_home else None
    _current.start_afresh(_Folders(_Path(place).absolute(), home))


def call_command(command: str, *parameters: _Any) -> _Any:
    """Carry out any command by its name, such as `close-exp-window`."""
    return _call(command, parameters)


def add_command(
    name: str,
    function: _Callable[..., _Any] | None = None,
    documentation: str = "",
    single: bool = True,
    local_name: str | None = None,
    encoded: bool = False,
) -> bool:
    """Let the model, events, buttons and monitors call a function by this name."""
    return _session().add_command(name, function, encoded)


def remove_command(name: str) -> bool:
    return _session().remove_command(name)


def monitor_command(original: str, monitor: str) -> bool:
    """Call the command `monitor` after each call of `original`, with the same values."""
    return _session().add_monitor(original, monitor)


def remove_command_monitor(original: str, monitor: str) -> bool:
    return _session().remove_monitor(original, monitor)


def _prints(prints: bool) -> None:
    _session().prints = prints
    _session().watch()


def hide_output() -> None:
    """Print no trace, no warning and no command's answer."""
    _prints(False)


def unhide_output() -> None:
    _prints(True)


stop_output, resume_output = hide_output, unhide_output


class _Connection:
    """Stands for the connection to ACT-R's server, through which some scripts call commands."""

    evaluate_single = staticmethod(call_command)
    add_command, remove_command = staticmethod(add_command), staticmethod(remove_command)
    monitor_command = staticmethod(monitor_command)
    remove_command_monitor = staticmethod(remove_command_monitor)
    no_output, echo_output = staticmethod(hide_output), staticmethod(unhide_output)

    @property
    def interface(self) -> "_Connection":
        return self

    def evaluate(self, command: str, *parameters: _Any) -> list[_Any]:
        """Return a list of the command's values."""
        result = call_command(command, *parameters)
        return result if result and command.startswith("run") else [result]


current_connection = _Connection()


def connection() -> _Connection:
    return current_connection


def start(host: str | None = None, port: int | None = None) -> _Connection:
    """Connect to nothing, as there is no server."""
    return current_connection


def stop() -> None:
    """Do nothing, as there is no connection to close."""


def process_events() -> None:
    """Show the visible windows to a person, and pass on any keys and clicks."""
    call_command("process-events")


def set_current_model(name: str) -> None:
    if name.upper() != current_model():
        raise _Unsupported(f"{name} is not the loaded model. Only one can run at a time.")


def permute_list(l: _Iterable[_Any]) -> list[_Any]:  # noqa: E741
    """Return the items in a new order, drawn from the model's random stream."""
    return _call("permute-list", (list(l),)) or []


def import_from_path(fullpath: str) -> _Any:
    """Import the Python file at this path, and return the module."""
    path = _Path(fullpath)
    sys.path.insert(0, str(path.parent))
    try:
        return _import_module(path.stem)
    finally:
        sys.path.remove(str(path.parent))


def _call_with_options(command: str, arguments: dict[str, _Any], count: int) -> _Any:
    """Pass on a function's arguments. Those after the first `count` are the command's options."""
    return _call(command, (*map(arguments.pop, list(arguments)[:count]), arguments))


# Models and running


def load_act_r_model(path: _Any) -> _Any:
    return _call("load-act-r-model", (path,))


def load_act_r_code(path: _Any) -> _Any:
    return _call("load-act-r-code", (path,))


def reset() -> _Any:
    return _call("reset", ())


def reload(compile: _Any = False) -> _Any:
    return _call("reload", (compile,))


def current_model() -> _Any:
    return _call("current-model", ())


def mp_models() -> _Any:
    return _call("mp-models", ())


def run(time: _Any, real_time: _Any = False) -> _Any:
    return _call("run", (time, real_time))


def run_full_time(time: _Any, real_time: _Any = False) -> _Any:
    return _call("run-full-time", (time, real_time))


def run_until_time(time: _Any, real_time: _Any = False) -> _Any:
    return _call("run-until-time", (time, real_time))


def run_until_condition(condition: _Any, real_time: _Any = False) -> _Any:
    return _call("run-until-condition", (condition, real_time))


def run_n_events(event_count: _Any, real_time: _Any = False) -> _Any:
    return _call("run-n-events", (event_count, real_time))


def running() -> _Any:
    return _call("act-r-running-p", ())


def get_time(model_time: _Any = True) -> _Any:
    return _call("get-time", (model_time,))


def mp_time() -> _Any:
    return _call("mp-time", ())


def mp_time_ms() -> _Any:
    return _call("mp-time-ms", ())


def random(value: _Any) -> _Any:
    return _call("act-r-random", (value,))


def get_parameter_value(param: _Any) -> _Any:
    return _call("get-parameter-value", (param,))


def set_parameter_value(param: _Any, value: _Any) -> _Any:
    return _call("set-parameter-value", (param, value))


def get_system_parameter_value(param: _Any) -> _Any:
    return _call("get-system-parameter-value", (param,))


def set_system_parameter_value(param: _Any, value: _Any) -> _Any:
    return _call("set-system-parameter-value", (param, value))


# Histories


def record_history(*params: _Any) -> _Any:
    return _call("record-history", params)


def stop_recording_history(*params: _Any) -> _Any:
    return _call("stop-recording-history", params)


def history_data_available(history: _Any, file: _Any = False, *params: _Any) -> _Any:
    return _call("history-data-available", (history,))


def get_history_data(history: _Any, *params: _Any) -> _Any:
    return _call("get-history-data", (history,))


def saved_activation_history() -> _Any:
    return _call("saved-activation-history", ())


def print_activation_trace(time: _Any, ms: _Any = True) -> _Any:
    return _call("print-activation-trace", (time, ms))


def print_chunk_activation_trace(chunk: _Any, time: _Any, ms: _Any = True) -> _Any:
    return _call("print-chunk-activation-trace", (chunk, time, ms))


# Rules


def all_productions() -> _Any:
    return _call("all-productions", ())


def pp(*params: _Any) -> _Any:
    return _call("pp", params)


def spp(*params: _Any) -> _Any:
    return _call("spp", params)


def penable(*params: _Any) -> _Any:
    return _call("penable", params)


def pdisable(*params: _Any) -> _Any:
    return _call("pdisable", params)


def whynot(*params: _Any) -> _Any:
    return _call("whynot", params)


def pbreak(*params: _Any) -> _Any:
    return _call("pbreak", params)


def punbreak(*params: _Any) -> _Any:
    return _call("punbreak", params)


def used_production_buffers() -> _Any:
    return _call("used-production-buffers", ())


def trigger_reward(reward: _Any, maintenance: _Any = False) -> _Any:
    return _call("trigger-reward", (reward, maintenance))


# Chunks and memory


def define_chunks(*chunks: _Any) -> _Any:
    return _call("define-chunks", chunks)


def define_chunks_fct(chunks: _Any) -> _Any:
    return _call("define-chunks-fct", (chunks,))


def add_dm(*chunks: _Any) -> _Any:
    return _call("add-dm", chunks)


def add_dm_fct(chunks: _Any) -> _Any:
    return _call("add-dm-fct", (chunks,))


def dm(*params: _Any) -> _Any:
    return _call("dm", params)


def sdm(*params: _Any) -> _Any:
    return _call("sdm", params)


def sdp(*params: _Any) -> _Any:
    return _call("sdp", params)


def simulate_retrieval_request(*spec: _Any) -> _Any:
    return _call("simulate-retrieval-request", spec)


def whynot_dm(*params: _Any) -> _Any:
    return _call("whynot-dm", params)


def print_dm_finsts() -> _Any:
    return _call("print-dm-finsts", ())


def pprint_chunks(*chunks: _Any) -> _Any:
    return _call("pprint-chunks", chunks)


def chunk_p(chunk_name: _Any) -> _Any:
    return _call("chunk-p", (chunk_name,))


def chunk_slot_value(chunk_name: _Any, slot_name: _Any) -> _Any:
    return _call("chunk-slot-value", (chunk_name, slot_name))


def set_chunk_slot_value(chunk_name: _Any, slot_name: _Any, new_value: _Any) -> _Any:
    return _call("set-chunk-slot-value", (chunk_name, slot_name, new_value))


def mod_chunk(chunk_name: _Any, *mods: _Any) -> _Any:
    return _call("mod-chunk", (chunk_name, *mods))


def copy_chunk(chunk_name: _Any) -> _Any:
    return _call("copy-chunk", (chunk_name,))


def chunk_copied_from(chunk_name: _Any) -> _Any:
    return _call("chunk-copied-from", (chunk_name,))


def delete_chunk(name: _Any) -> _Any:
    return _call("delete-chunk", (name,))


def purge_chunk(name: _Any) -> _Any:
    return _call("purge-chunk", (name,))


def extend_possible_slots(slot_name: _Any, warn: _Any = True) -> _Any:
    return _call("extend-possible-slots", (slot_name, warn))


def define_chunk_spec(*spec: _Any) -> _Any:
    return _call("define-chunk-spec", spec)


def chunk_spec_to_chunk_def(spec_id: _Any) -> _Any:
    return _call("chunk-spec-to-chunk-def", (spec_id,))


def release_chunk_spec(spec_id: _Any) -> _Any:
    return _call("release-chunk-spec-id", (spec_id,))


# Buffers


def buffers() -> _Any:
    return _call("buffers", ())


def buffer_chunk(*params: _Any) -> _Any:
    return _call("buffer-chunk", params)


def buffer_status(*params: _Any) -> _Any:
    return _call("buffer-status", params)


def buffer_read(buffer: _Any) -> _Any:
    return _call("buffer-read", (buffer,))


def buffer_slot_value(buffer_name: _Any, slot_name: _Any) -> _Any:
    return _call("buffer-slot-value", (buffer_name, slot_name))


def clear_buffer(buffer: _Any) -> _Any:
    return _call("clear-buffer", (buffer,))


def set_buffer_chunk(buffer_name: _Any, chunk_name: _Any, requested: _Any = True) -> _Any:
    return _call("set-buffer-chunk", (buffer_name, chunk_name, requested))


def goal_focus(goal: _Any = None) -> _Any:
    return _call("goal-focus", (goal,))


def mod_focus(*mods: _Any) -> _Any:
    return _call("mod-focus", mods)


# Events


def schedule_event(
    time: _Any,
    action: _Any,
    params: _Any = None,
    module: _Any = ":NONE",
    priority: _Any = 0,
    maintenance: _Any = False,
    destination: _Any = None,
    details: _Any = None,
    output: _Any = True,
    time_in_ms: _Any = False,
    precondition: _Any = None,
) -> _Any:
    return _call_with_options("schedule-event", locals(), 2)


def schedule_event_relative(
    time_delay: _Any,
    action: _Any,
    params: _Any = None,
    module: _Any = ":NONE",
    priority: _Any = 0,
    maintenance: _Any = False,
    destination: _Any = None,
    details: _Any = None,
    output: _Any = True,
    time_in_ms: _Any = False,
    precondition: _Any = None,
) -> _Any:
    return _call_with_options("schedule-event-relative", locals(), 2)


def schedule_event_now(
    action: _Any,
    params: _Any = None,
    module: _Any = ":NONE",
    priority: _Any = 0,
    maintenance: _Any = False,
    destination: _Any = None,
    details: _Any = None,
    output: _Any = True,
    precondition: _Any = None,
) -> _Any:
    return _call_with_options("schedule-event-now", locals(), 1)


def schedule_event_after_module(
    after_module: _Any,
    action: _Any,
    params: _Any = None,
    module: _Any = ":NONE",
    maintenance: _Any = False,
    destination: _Any = None,
    details: _Any = None,
    output: _Any = True,
    precondition: _Any = None,
    dynamic: _Any = False,
    delay: _Any = True,
    include_maintenance: _Any = False,
) -> _Any:
    return _call_with_options("schedule-event-after-module", locals(), 2)


def schedule_break_relative(
    time_delay: _Any, time_in_ms: _Any = False, priority: _Any = ":max", details: _Any = None
) -> _Any:
    return _call_with_options("schedule-break-relative", locals(), 1)


def schedule_set_buffer_chunk(
    buffer: _Any,
    chunk: _Any,
    time: _Any,
    module: _Any = ":NONE",
    priority: _Any = 0,
    output: _Any = "low",
    time_in_ms: _Any = False,
    requested: _Any = True,
) -> _Any:
    return _call_with_options("schedule-set-buffer-chunk", locals(), 3)


def schedule_mod_buffer_chunk(
    buffer: _Any,
    mod_list_or_spec: _Any,
    time: _Any,
    module: _Any = ":NONE",
    priority: _Any = 0,
    output: _Any = "low",
    time_in_ms: _Any = False,
) -> _Any:
    return _call_with_options("schedule-mod-buffer-chunk", locals(), 3)


def schedule_simple_set_buffer_chunk(
    buffer: _Any,
    chunk: _Any,
    time: _Any,
    module: _Any = "NONE",
    priority: _Any = 0,
    requested: _Any = True,
) -> _Any:
    return _call_with_options("schedule-set-buffer-chunk", locals(), 3)


def schedule_simple_mod_buffer_chunk(
    buffer: _Any, mod_list_or_spec: _Any, time: _Any, module: _Any = "NONE", priority: _Any = 0
) -> _Any:
    return _call_with_options("schedule-mod-buffer-chunk", locals(), 3)


# Windows, the visicon and sounds


def visible_virtuals_available() -> _Any:
    return _call("visible-virtuals-available?", ())


def open_exp_window(
    title: _Any,
    visible: _Any = True,
    width: _Any = 300,
    height: _Any = 300,
    x: _Any = 300,
    y: _Any = 300,
) -> _Any:
    return _call_with_options("open-exp-window", locals(), 1)


def clear_exp_window(win: _Any = None) -> _Any:
    return _call("clear-exp-window", (win,))


def install_device(device: _Any) -> _Any:
    return _call("install-device", (device,))


def add_text_to_exp_window(
    window: _Any,
    text: _Any,
    x: _Any = 0,
    y: _Any = 0,
    color: _Any = "black",
    height: _Any = 20,
    width: _Any = 75,
    font_size: _Any = 12,
) -> _Any:
    options = {"x": x, "y": y, "color": color, "font_size": font_size}  # The others have no effect.
    return _call("add-text-to-exp-window", (window, text, options))


def add_button_to_exp_window(
    window: _Any,
    text: _Any = "",
    x: _Any = 0,
    y: _Any = 0,
    action: _Any = None,
    height: _Any = 20,
    width: _Any = 75,
    color: _Any = "gray",
) -> _Any:
    return _call_with_options("add-button-to-exp-window", locals(), 1)


def add_line_to_exp_window(window: _Any, start: _Any, end: _Any, color: _Any = False) -> _Any:
    return _call("add-line-to-exp-window", (window, start, end, color))


def modify_line_for_exp_window(line: _Any, start: _Any, end: _Any, color: _Any = False) -> _Any:
    return _call("modify-line-for-exp-window", (line, start, end, color))


def add_image_to_exp_window(
    window: _Any,
    text: _Any,
    file: _Any,
    x: _Any = 0,
    y: _Any = 0,
    width: _Any = 50,
    height: _Any = 50,
    action: _Any = None,
    clickable: _Any = True,
) -> _Any:
    return _call_with_options("add-image-to-exp-window", locals(), 3)


def create_image_for_exp_window(
    window: _Any,
    text: _Any,
    file: _Any,
    x: _Any = 0,
    y: _Any = 0,
    width: _Any = 50,
    height: _Any = 50,
    action: _Any = None,
    clickable: _Any = True,
) -> _Any:
    return _call_with_options("create-image-for-exp-window", locals(), 3)


def add_items_to_exp_window(window: _Any, *items: _Any) -> _Any:
    return _call("add-items-to-exp-window", (window, *items))


def remove_items_from_exp_window(window: _Any, *items: _Any) -> _Any:
    return _call("remove-items-from-exp-window", (window, *items))


def start_hand_at_mouse() -> _Any:
    return _call("start-hand-at-mouse", ())


def add_visicon_features(*features: _Any) -> _Any:
    return _call("add-visicon-features", features)


def modify_visicon_features(*features: _Any) -> _Any:
    return _call("modify-visicon-features", features)


def delete_visicon_features(*features: _Any) -> _Any:
    return _call("delete-visicon-features", features)


def delete_all_visicon_features() -> _Any:
    return _call("delete-all-visicon-features", ())


def print_visicon() -> _Any:
    return _call("print-visicon", ())


def printed_visicon() -> _Any:
    return _call("printed-visicon", ())


def new_tone_sound(
    freq: _Any, duration: _Any, onset: _Any = False, time_in_ms: _Any = False
) -> _Any:
    return _call("new-tone-sound", (freq, duration, onset, time_in_ms))


def new_digit_sound(digit: _Any, onset: _Any = False, time_in_ms: _Any = False) -> _Any:
    return _call("new-digit-sound", (digit, onset, time_in_ms))


def new_word_sound(
    word: _Any, onset: _Any = False, location: _Any = "external", time_in_ms: _Any = False
) -> _Any:
    return _call("new-word-sound", (word, onset, location, time_in_ms))


def print_audicon() -> _Any:
    return _call("print-audicon", ())


def printed_audicon() -> _Any:
    return _call("printed-audicon", ())


# Output


def model_output(output_string: _Any) -> _Any:
    return _call("model-output", (output_string,))


def command_output(string: _Any) -> _Any:
    return _call("command-output", (string,))


def act_r_output(output: _Any) -> _Any:
    return _call("act-r-output", (output,))


def print_warning(warning: _Any) -> _Any:
    return _call("print-warning", (warning,))


def correlation(results: _Any, data: _Any, output: _Any = True) -> _Any:
    return _call("correlation", (results, data, output))


def mean_deviation(results: _Any, data: _Any, output: _Any = True) -> _Any:
    return _call("mean-deviation", (results, data, output))


_LACKING = {
    name: remedy
    for names, remedy in {
        "define_module undefine_module": "Modules of your own cannot run here.",
        "process_history_data save_history_data predict_bold_response": (
            "Collect what you need in a hook."
        ),
        "mp_show_queue": "To look into a run, open the model in the window and use the debugger.",
        """printed_parameter_details sorted_module_names modules_parameters modules_with_parameters
        env_loader env_loader_no_path""": "It serves ACT-R's own Environment. Remove the call.",
    }.items()
    for name in names.split()
}


def __getattr__(name: str) -> _Any:
    if name not in _LACKING:
        # Many a lab has added such functions to its copy of ACT-R's file.
        if name[0] != "_" and (command := name.replace("_", "-")) in _session().names():
            return _partial(call_command, command)
        raise AttributeError(f"actr.{name} is not available in ACT-R Workbench.")

    def refuse(*_: _Any, **__: _Any) -> None:
        raise _Unsupported(f"actr.{name} is not available. {_LACKING[name]}")

    return refuse
