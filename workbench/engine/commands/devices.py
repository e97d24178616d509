"""The commands for windows and their items, the visicon, sounds and the hands."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from workbench.engine.commands.chunks import read_tests
from workbench.engine.commands.table import (
    Plain,
    Unavailable,
    command,
    module,
    number,
    pairs,
    text_of,
    time_ms,
)
from workbench.engine.module import Core
from workbench.engine.motor.keyboard import KEYPAD
from workbench.engine.vision.features import FONT_SIZE
from workbench.engine.vision.items import ButtonItem, ImageItem, LineItem, ScreenItem, TextItem
from workbench.engine.vision.screen import Display, Window
from workbench.language.lisp import LispError
from workbench.language.values import TRUE, Text, Value, listed, spell

_title = lru_cache(100)(Text)
_WINDOW = Text("vision"), Text("exp-window")
_CURSOR = b"vision", b"cursor", b"mouse"
_DEVICES = {
    (b"motor", b"keyboard"): "KEYBOARD",
    (b"motor", b"cursor", b"mouse"): "MOUSE",
    (b"speech", b"microphone"): "MICROPHONE",
}


def _screen(core: Core) -> Display:
    return module(core, "VISUAL").screen


def _window(core: Core, name: Value) -> Window:
    """Find a window by its device or its title, or with nil, the only one."""
    windows = core.command_state.windows.open
    if name is None and len(windows) == 1:
        return next(iter(windows.values()))
    title = name[-1] if type(name) is tuple else name
    if title is None or (window := windows.get(text_of(title).upper())) is None:
        raise LispError(f"{spell(name):.80} names no open window. Use what open-exp-window gave.")
    return window


def _pixels(value: Value) -> int:
    return value if type(value) is int else round(number(value))


@command("open-exp-window")
def open_exp_window(
    core: Core,
    title: Plain,
    *,
    visible: Value = TRUE,
    width: Value = 300,
    height: Value = 300,
    x: Value = 300,
    y: Value = 300,
) -> Plain:
    windows, key = core.command_state.windows, text_of(title).upper()
    window = windows.open.setdefault(key, Window(text_of(title)))
    window.clear()
    window.x, window.y, window.width, window.height = map(_pixels, (x, y, width, height))
    window.visible, windows.items[key] = visible is not None, {}
    return *_WINDOW, Text(window.title)


@command("clear-exp-window")
def clear_exp_window(core: Core, window: Plain = None) -> Value:
    _window(core, window).clear()
    return TRUE


@command("select-exp-window", reads=True)
def select_exp_window(core: Core, window: Plain = None) -> Value:
    _window(core, window)
    return TRUE


@command("close-exp-window")
def close_exp_window(core: Core, window: Plain = None) -> Value:
    found, windows = _window(core, window), core.command_state.windows
    found.close()
    del windows.open[found.title.upper()], windows.items[found.title.upper()]
    return TRUE


@command("close-all-exp-windows")
def close_all_exp_windows(core: Core) -> Value:
    for title in list(core.command_state.windows.open):
        close_exp_window(core, Text(title))
    return TRUE


def _fields(core: Core, options: dict[str, Value]) -> dict[str, Any]:
    """Turn the options of a text, a button or an image into its fields."""
    fields: dict[str, Any] = {}
    for name, value in options.items():
        if name == "action" and value is not None:
            fields[name] = partial(_act, core.command_state.call, *listed(value))
        elif name in ("text", "color") and value is not None:
            fields[name] = text_of(value) if name == "text" else text_of(value).upper()
        elif name == "clickable":
            fields[name] = value is not None
        elif value is not None:
            fields[name] = _pixels(value)
    return fields


def _act(call: Callable[..., Value], action: Value, *values: Value) -> None:
    call(action, values)


def _image(core: Core, text: Value, file: Value, **options: Value) -> ScreenItem:
    image = ImageItem(text_of(text), text_of(file), **_fields(core, options))
    if act := image.action:
        given: Callable[..., object] = act
        takes_place = type(options["action"]) is not tuple
        image.action = lambda x, y: given(text, (x, y)) if takes_place else given()
    return image


def _ends(start: Value, end: Value) -> dict[str, Any]:
    return {"start": tuple(map(_pixels, start)), "end": tuple(map(_pixels, end))}


def _create(core: Core, name: Value, kind: str, item: ScreenItem, adds: bool) -> Value:
    window = _window(core, name)
    windows = core.command_state.windows
    count = windows.made.get(kind, 0)
    windows.made[kind], key = count + 1, f"{kind}-{count}"
    windows.items[window.title.upper()][key] = item
    if adds:
        window.add(item)
    return _title(window.title), key


def _declare_items(verb: str, place: str) -> None:
    adds = verb == "add"

    @command(f"{verb}-text-{place}-exp-window")
    def text(
        core: Core,
        window: Plain,
        text: Plain,
        *,
        x: Value = 0,
        y: Value = 0,
        color: Value = None,
        font_size: Value = None,
        height: Value = None,  # This and the width have no effect on what a model sees.
        width: Value = None,
    ) -> Plain:
        if type(text) is not Text:
            raise LispError(f"{spell(text):.60} is not a string, so it is not shown. Make it one.")
        size = FONT_SIZE if font_size is None else _pixels(font_size)
        color = text_of(color or "BLACK").upper()
        item = TextItem(text.spelling, _pixels(x or 0), _pixels(y or 0), color, size)
        return _create(core, window, "TEXT-VDI", item, adds)

    @command(f"{verb}-button-{place}-exp-window")
    def button(
        core: Core, window: Plain, *, text: Plain = None, action: Plain = None, **options: Value
    ) -> Plain:
        fields = _fields(core, {"text": text, "action": action, **options})
        return _create(core, window, "BUTTON-VDI", ButtonItem(**fields), adds)

    @command(f"{verb}-image-{place}-exp-window")
    def image(
        core: Core,
        window: Plain,
        text: Plain,
        file: Plain,
        *,
        action: Plain = None,
        **options: Value,
    ) -> Plain:
        item = _image(core, text, file, action=action, **options)
        return _create(core, window, "IMAGE-VDI", item, adds)

    @command(f"{verb}-line-{place}-exp-window")
    def line(core: Core, window: Plain, start: Value, end: Value, color: Value = None) -> Plain:
        item = LineItem(**_ends(start, end), **_fields(core, {"color": color}))
        return _create(core, window, "VV", item, adds)


_declare_items("add", "to")
_declare_items("create", "for")


def _item(core: Core, name: Value) -> ScreenItem:
    made = core.command_state.windows.items
    match name:
        case (title, key) if item := made.get(text_of(title).upper(), {}).get(text_of(key)):
            return item
    raise LispError(f"{spell(name):.80} is no item of an open window. Use what its command gave.")


@command("add-items-to-exp-window")
def add_items(core: Core, window: Plain, *items: Plain) -> Value:
    _window(core, window).add(*(_item(core, name) for name in items))
    return TRUE


@command("remove-items-from-exp-window")
def remove_items(core: Core, window: Plain, *items: Plain) -> Value:
    _window(core, window).remove(*(_item(core, name) for name in items))
    return TRUE


def _change(core: Core, name: Value, fields: dict[str, Any]) -> Value:
    item = _item(core, name)
    if unknown := [field for field in fields if not hasattr(item, field)]:
        raise LispError(f"This item has no {unknown[0].replace('_', '-')}. Leave that out.")
    if not _window(core, name[0]).change(item, **fields):
        raise LispError("This change would alter the number of features. Replace the item.")
    return name


@command("modify-line-for-exp-window")
def modify_line(core: Core, line: Plain, start: Value, end: Value, color: Value = None) -> Plain:
    old = _item(core, line)
    ends = _ends(start or getattr(old, "start", ()), end or getattr(old, "end", ()))
    return _change(core, line, ends | _fields(core, {"color": color}))


@command("modify-button-for-exp-window")
def modify_button(
    core: Core, button: Plain, *, text: Plain = None, action: Plain = None, **options: Value
) -> Plain:
    return _change(core, button, _fields(core, {"text": text, "action": action, **options}))


@command("modify-text-for-exp-window")
def modify_text(core: Core, item: Plain, *, text: Plain = None, **options: Value) -> Plain:
    seen = {name: value for name, value in options.items() if name not in ("width", "height")}
    return _change(core, item, _fields(core, {"text": text, **seen}))


def _note_devices(core: Core) -> set[str]:
    """Return the devices that are installed, to which a reset will return."""
    devices = set(core.devices)
    core.command_state.undo += [partial(core.devices.update, devices), core.devices.clear]
    return devices


@command("install-device")
def install_device(core: Core, device: Plain) -> Plain:
    had_mouse = "MOUSE" in _note_devices(core)
    if listed(device)[:2] == _WINDOW:
        _screen(core).install(window := _window(core, device))
        if "MOUSE" in core.devices and not had_mouse:
            module(core, "MANUAL").cursor.place(window.x, window.y)
    elif device == _CURSOR:
        _screen(core).show_cursor(*module(core, "MANUAL").cursor.position[:2])
    elif device in _DEVICES:
        core.devices.add(_DEVICES[device])
    else:
        problem = f"The device {spell(device):.80} is not supported."
        raise Unavailable(f"{problem} Use a window, the keyboard, the mouse or the microphone.")
    return device


@command("remove-device")
def remove_device(core: Core, device: Plain) -> Value:
    _note_devices(core)
    if device in _DEVICES:
        core.devices.discard(_DEVICES[device])
    elif device == _CURSOR:
        _screen(core).hide_cursor()
    else:
        _screen(core).uninstall(_window(core, device))
    return TRUE


@command("current-devices", reads=True)
def current_devices(core: Core, interface: Plain) -> Plain:
    screen = _screen(core)
    installed: list[Value] = [_CURSOR] * bool(screen.cursor)
    installed += [(*_WINDOW, window.title) for window in reversed(screen.windows)]
    installed += [device for device, name in reversed(_DEVICES.items()) if name in core.devices]
    spelt = [tuple(Text(_spelling(word)) for word in device) for device in installed]
    return tuple(device for device in spelt if device[0] == interface) or None


def _spelling(word: Value) -> str:
    return word if type(word) is str else getattr(word, "spelling", None) or word.decode()


@command("add-visicon-features")
def add_visicon_features(core: Core, *features: Value) -> Value:
    screen = _screen(core)
    return tuple(screen.add_features(*(screen.feature(pairs(f)) for f in features))) or None


@command("modify-visicon-features")
def modify_visicon_features(core: Core, *changes: Value) -> Value:
    change = _screen(core).modify_feature
    return tuple(c[0] if change(c[0], pairs(c[1:])) else None for c in changes) or None


@command("delete-visicon-features")
def delete_visicon_features(core: Core, *names: Value) -> Value:
    return tuple(name if _screen(core).delete_feature(name) else None for name in names) or None


@command("delete-all-visicon-features")
def delete_all_visicon_features(core: Core) -> Value:
    _screen(core).delete_all_features()
    return TRUE


@command("add-word-characters")
def add_word_characters(core: Core, *characters: Plain) -> Value:
    letters = (getattr(each, "letter", None) or text_of(each) for each in characters)
    _screen(core).add_word_characters(*letters)
    return TRUE


@command("remove-visual-finsts")
def remove_visual_finsts(core: Core, set_new: Value = None, restuff: Value = None) -> None:
    module(core, "VISUAL").remove_finsts(set_new is not None, restuff is not None)


@command("proc-display", reads=True)
def proc_display(core: Core) -> Value:
    """Older experiments call this after a change of screen, which is now seen without it."""
    return TRUE


@command("start-hand-at-keypad")
def start_hand_at_keypad(core: Core) -> Value:
    motor = module(core, "MANUAL")
    _note_devices(core)
    core.devices.add("KEYBOARD")
    motor.postures = motor.heading_for = motor.postures | {"RIGHT": KEYPAD}
    return TRUE


@command("schedule-encoding-complete")
def schedule_encoding_complete(core: Core, delay: Value) -> Value:
    if not module(core, "VISUAL").finish_encoding(time_ms(delay, None)):
        raise LispError("No shift of attention is waiting. Call it for :visual-encoding-hook.")
    return TRUE


def _set_default(buffer: str, name: str, core: Core, *words: Value) -> Value:
    core.modules[buffer].commands[name](*read_tests(core, words))
    return TRUE


def _pass_numbers(buffer: str, name: str, core: Core, *values: Value) -> Value:
    _note_devices(core)
    core.modules[buffer].commands[name](*map(number, values[:2]))
    return TRUE


for _buffer, _name in ("VISUAL", "SET-VISLOC-DEFAULT"), ("AURAL", "SET-AUDLOC-DEFAULT"):
    command(_name, "list")(partial(_set_default, _buffer, _name))
for _buffer, _name in (
    ("VISUAL", "ATTEND-VISUAL-COORDINATES"),
    ("MANUAL", "START-HAND-AT-MOUSE"),
    ("MANUAL", "SET-CURSOR-POSITION"),
):
    command(_name, "list")(partial(_pass_numbers, _buffer, _name))


def _onset(core: Core, time: Value, in_ms: Value) -> float | None:
    return None if time is None else (core.memory.origin_ms + time_ms(time, in_ms)) / 1000


@command("new-tone-sound")
def new_tone_sound(
    core: Core, frequency: Value, duration: Value, onset: Value = None, in_ms: Value = None
) -> Value:
    module(core, "AURAL").new_tone_sound(
        number(frequency), number(duration), _onset(core, onset, in_ms)
    )
    return TRUE


@command("new-digit-sound")
def new_digit_sound(core: Core, digit: Value, onset: Value = None, in_ms: Value = None) -> Value:
    module(core, "AURAL").new_digit_sound(number(digit), _onset(core, onset, in_ms))
    return TRUE


@command("new-word-sound")
def new_word_sound(
    core: Core, word: Plain, onset: Value = None, location: Value = "EXTERNAL", in_ms: Value = None
) -> Value:
    module(core, "AURAL").new_word_sound(
        text_of(word), _onset(core, onset, in_ms), text_of(location)
    )
    return TRUE


@command("new-other-sound")
def new_other_sound(
    core: Core,
    content: Value,
    duration: Value,
    delay: Value,
    recode: Value,
    onset: Value = None,
    location: Value = "EXTERNAL",
    kind: Value = "SPEECH",
    in_ms: Value = None,
    *features: Value,
) -> Value:
    times = *map(number, (duration, delay, recode)), _onset(core, onset, in_ms)
    module(core, "AURAL").new_other_sound(content, *times, location, kind, features)
    return TRUE
