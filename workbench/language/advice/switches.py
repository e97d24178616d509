"""Finds parameters and commands that have no effect under the present switches."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from workbench.language.advice.adviser import Adviser
from workbench.language.model import SetParameters
from workbench.language.values import Value

# Each parameter's value, by a name such as :LF. A switch that is off is None.
Switches: TypeAlias = Mapping[str, Any]

# What to set, the switches of which one will do, and what depends on them.
_NEEDS = (
    (":esc t", ":ESC", ":LF :LE :RT :BLC :BLL :ANS :PAS :MP :MAS :UL"),
    (":esc t", ":ESC", "SET-BASE-LEVELS SET-ALL-BASE-LEVELS"),
    (":esc t", ":ESC :EXPECTED-GAIN", ":EGS"),
    (":ul t", ":UL", ":ALPHA"),
    (":epl t", ":EPL", ":NU :TT"),
    (":bll with a decay, such as :bll 0.5,", ":BLL", ":OL"),
    (":mp with a penalty, such as :mp 1,", ":MP :PPM", ":MS :MD SET-SIMILARITIES"),
    (":mas with a strength, such as :mas 2,", ":MAS", ":GA :NSJI ADD-SJI"),
    (":randomize-time t", ":RANDOMIZE-TIME", ":VPFT :VIDT"),
)
_HARMLESS: dict[str, Value] = {
    ":LF": 1, ":LE": 1, ":RT": 0, ":BLC": 0, ":EGS": 0, ":ALPHA": 0.2, ":NU": 0, ":TT": 2,
    ":OL": "T", ":MS": 0, ":MD": -1, ":GA": 0, ":NSJI": "WARN",
}  # fmt: skip


def check_switches(adviser: Adviser, switches: Switches) -> None:
    given: dict[str, Value] = {}
    for statement in adviser.model.statements:
        if isinstance(statement, SetParameters) and statement.command == "SGP":
            given |= statement.values
    places = adviser.notes.places
    on = _switched_on(adviser, switches)
    idle: dict[str, list[str]] = {}
    sources = [name for name, value in given.items() if name.endswith("-ACTIVATION") and value]
    for remedy, needed, dependents in _NEEDS:
        if on.isdisjoint(needed.split()):
            names = [*dependents.split(), *(sources if needed == ":MAS" else ())]
            used = [n for n in names if n in places and given.get(n, "") != _HARMLESS.get(n)]
            idle.setdefault(remedy, []).extend(used)
    for remedy, names in idle.items():
        if names:
            names.sort(key=places.__getitem__)
            listed = f"{', '.join(names)} {'has' if len(names) == 1 else 'have'}".lower()
            adviser.warn(places[names[0]], f"{listed} no effect here. Add {remedy} to sgp.")
    if given.get(":MAS") is not None and ":ESC" in on and not _has_source(adviser, switches):
        message = ":mas has no effect, as no buffer in use spreads activation. Add :ga 1 to sgp."
        adviser.warn(places[":MAS"], message)


def _switched_on(adviser: Adviser, switches: Switches) -> set[Value]:
    """Also those that a request overrides, or that code which is not run might set."""
    on = {name for name, value in switches.items() if value is not None} | adviser.unread
    on |= adviser.context.switches
    requests = adviser.actions["+", "RETRIEVAL"]
    on.update(str(t.slot).removesuffix("-VALUE") for request in requests for t in request.tests)
    if adviser.actions["+", "BLENDING"]:  # It uses similarities without :mp.
        on.add(":MP")
    return on


def _has_source(adviser: Adviser, switches: Switches) -> bool:
    if adviser.notes.unread or adviser.context.has_code:
        return True
    used = {clause.buffer for rule in adviser.rules for clause in rule.clauses}
    return "SET-BUFFER-CHUNK" in adviser.notes.places or any(
        weight and buffer in {"GOAL", *used} for buffer, weight in switches[":SOURCES"].items()
    )
