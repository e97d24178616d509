"""Finds parameters and commands that have no effect under the present switches and rules."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from workbench.language.advice.adviser import Adviser
from workbench.language.bindings import buffer_variable, variables_in
from workbench.language.model import Clause, SetParameters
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
# What no rule does, the buffers and words of which one in a rule will do, and what depends on it.
_USES = (
    ("uses :recently-retrieved", ":RECENTLY-RETRIEVED RECENTLY-RETRIEVED",
     ":DECLARATIVE-NUM-FINSTS :DECLARATIVE-FINST-SPAN"),
    ("makes a retrieval request", "+RETRIEVAL +BLENDING", ":LF :LE :RT :BLC :ANS :MP :MAS"),
    ("makes a blending request", "+BLENDING", ":TMP"),
    ("makes an imaginal request", "+IMAGINAL *IMAGINAL +IMAGINAL-ACTION",
     ":IMAGINAL-DELAY :VIDT"),
    ("starts the timer", "+TEMPORAL",
     ":TIME-MASTER-START-INCREMENT :TIME-MULT :TIME-NOISE :RECORD-TICKS"),
    ("makes a manual request", "+MANUAL",
     ":MOTOR-FEATURE-PREP-TIME :MOTOR-INITIATION-TIME :MOTOR-BURST-TIME :KEY-CLOSURE-TIME"
     " :PECK-FITTS-COEFF :MIN-FITTS-TIME"),
    ("moves the cursor", "MOVE-CURSOR",
     ":CURSOR-FITTS-COEFF :DEFAULT-TARGET-WIDTH :CURSOR-NOISE :INCREMENTAL-MOUSE-MOVES"),
    ("speaks", "+VOCAL", ":SYLLABLE-RATE :CHAR-PER-SYLLABLE :SUBVOCALIZE-DETECT-DELAY"),
    ("listens", "AURAL AURAL-LOCATION",
     ":TONE-DETECT-DELAY :TONE-RECODE-DELAY :DIGIT-DETECT-DELAY :DIGIT-RECODE-DELAY"
     " :DIGIT-DURATION :SOUND-DECAY-TIME"),
    ("looks", "VISUAL VISUAL-LOCATION",
     ":VISUAL-ATTENTION-LATENCY :VISUAL-NUM-FINSTS :VISUAL-FINST-SPAN :VISUAL-ONSET-SPAN"
     " :VISUAL-MOVEMENT-TOLERANCE :AUTO-ATTEND"),
    ("asks for scene-change", "SCENE-CHANGE SCENE-CHANGE-VALUE", ":SCENE-CHANGE-THRESHOLD"),
)  # fmt: skip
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
    if ":NCNAR" in places and switches[":NCNAR"] is None and _may_show_merged_names(adviser):
        problem = "With :ncnar nil, ACT-R gives !output! and Lisp the old names of merged chunks"
        adviser.warn(places[":NCNAR"], f"{problem}; here they get the new ones. Remove it.")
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
            adviser.warn(places[names[0]], f"{_no_effect(names)} Add {remedy} to sgp.")
    _check_uses(adviser, given.keys() - {name for names in idle.values() for name in names})
    if given.get(":MAS") is not None and ":ESC" in on and not _has_source(adviser, switches):
        message = ":mas has no effect, as no buffer in use spreads activation. Add :ga 1 to sgp."
        adviser.warn(places[":MAS"], message)


def _check_uses(adviser: Adviser, given: set[str]) -> None:
    """Warn of the parameters of whatever no rule does."""
    notes = adviser.notes
    if notes.faulty or notes.skipped or not adviser.rules:
        return
    candidates = [use for use in _USES if not given.isdisjoint(use[2].split())]
    words: set[Value] = set()
    for (kind, buffer), clauses in (*adviser.conditions.items(), *adviser.actions.items()):
        if clauses and candidates:
            words.update([buffer, kind + buffer], (clause.type_name for clause in clauses))
            words.update(word for clause in clauses for test in clause.tests for word in test[1:])
            # A chunk or a variable may stand for any command.
            if (kind, buffer) == ("+", "MANUAL") and not all(map(_names_its_command, clauses)):
                words.add("MOVE-CURSOR")
    for what, signs, dependents in candidates:
        if words.isdisjoint(signs.split()):
            names = sorted(given.intersection(dependents.split()), key=notes.places.__getitem__)
            remedy = f"No rule {what}. Add one, or remove {'it' if len(names) == 1 else 'them'}."
            adviser.warn(notes.places[names[0]], f"{_no_effect(names)} {remedy}")


def _no_effect(names: list[str]) -> str:
    return f"{', '.join(names).lower()} {'has' if len(names) == 1 else 'have'} no effect here."


def _names_its_command(request: Clause) -> bool:
    return any(test.slot == "CMD" and type(test.value) is str for test in request.tests)


def _may_show_merged_names(adviser: Adviser) -> bool:
    """Return whether a rule puts a buffer's chunk in a slot, and a call reads some variable."""
    names = set(map(buffer_variable, adviser.model.buffers))
    values = (t.value for group in adviser.actions.values() for c in group for t in c.tests)
    calls = (call for rule in adviser.rules for call in rule.calls)
    return not names.isdisjoint(values) and any(variables_in(tuple(calls)))


def _switched_on(adviser: Adviser, switches: Switches) -> set[Value]:
    """Return the switches that are on, that a request overrides, or that other code may set."""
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
