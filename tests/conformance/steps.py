"""Plays a `NAME.steps.json`: what a task does to the screen and the sounds, and when."""

import json
from functools import partial

from workbench.engine.audio.module import Audio
from workbench.engine.clock import MAX, MIN
from workbench.engine.trace import DETAIL, LOW
from workbench.engine.vision.items import ButtonItem, ImageItem, LineItem, TextItem
from workbench.engine.vision.screen import Window
from workbench.language.values import Text

ITEMS = {"text": TextItem, "line": LineItem, "button": ButtonItem, "image": ImageItem}


def value(written):
    """A string in single quotes is a Lisp string, and any other is a symbol."""
    if isinstance(written, list):
        return tuple(map(value, written))
    if isinstance(written, str):
        return Text(written[1:-1]) if written.startswith("'") else written.upper()
    return written


def pairs(slots):
    return [(slot.upper(), value(written)) for slot, written in slots.items()]


class Steps:
    """Each step is a time in ms, or [time, priority, trace level], then an action and its data."""

    def __init__(self, path, simulation):
        self.script = json.loads(path.read_text(encoding="utf-8"))
        self.simulation, self.screen = simulation, simulation.vision.screen

    def start(self):
        self.window, self.items, self.ids = Window("w", *self.script["window"]), {}, {}
        for when, action, *data in self.script["steps"]:
            step = partial(getattr(self, action, None) or partial(self.add, action), *data)
            if when is None:
                step()
                continue
            at, priority, level = when if isinstance(when, list) else (when, 0, None)
            priority = {"max": MAX, "min": MIN}.get(priority, priority)
            self.simulation.clock.schedule(at, step, priority, "NONE", action, DETAIL.get(level))

    def install(self):
        self.screen.install(self.window)

    def add(self, kind, name, fields):
        self.items[name] = item = ITEMS[kind](**self.fields(fields))
        if fields.get("action"):
            item.action = lambda *at: self.say(" ".join(map(str, ("clicked", name, *at))))
        self.window.add(item)

    def fields(self, fields):
        return {key: v if key == "text" else value(v) for key, v in fields.items()}

    def change(self, name, fields):
        self.window.change(self.items[name], **self.fields(fields))

    def remove(self, name):
        self.window.remove(self.items[name])

    def clear(self):
        self.window.clear()

    def feature(self, name, slots):
        [self.ids[name]] = self.screen.add_features(self.screen.feature(pairs(slots)))

    def modify(self, name, slots):
        self.screen.modify_feature(self.ids[name], pairs(slots))

    def delete(self, name):
        self.screen.delete_feature(self.ids[name])

    def forget(self, set_new, restuff):
        self.simulation.vision.remove_finsts(set_new, restuff)

    def sound(self, kind, *arguments):
        getattr(self.simulation.module(Audio), f"new_{kind}_sound")(*map(value, arguments))

    def say(self, text):
        self.simulation.clock.log(LOW, "", text)
