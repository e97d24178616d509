"""A script's model, sorted out: which buffer plays which part, and which rules can run."""

from dataclasses import replace

from workbench.engine.architecture import ARCHITECTURE
from workbench.exchange.pyactr.names import LispNames
from workbench.exchange.pyactr.notation import (
    BufferTest,
    PyactrChunk,
    ScriptClause,
    ScriptRule,
    Var,
)
from workbench.exchange.pyactr.parameters import finite, in_force
from workbench.exchange.pyactr.stand_in import ACTRModel, Buffer, DecMem, Registry, Simulation

VISION = ("visual", "visual-location")
DEVICES = (*VISION, "manual")

_QUERIES = {"buffer": ("full", "empty"), "state": ("free", "busy", "error")}
_STAGES = dict.fromkeys(("preparation", "processor", "execution"), ("free", "busy"))


class ScriptModel:
    """A script's parameters, memory, buffers and rules. In `rules`, buffers have ACT-R's names."""

    def __init__(self, simulation: Simulation, remarks: list[str]) -> None:
        self.simulation, self.remarks = simulation, remarks
        self.types, self.chunk_names = Registry.types, Registry.named.keys()
        model = simulation.model
        _drop_strays(model, remarks)
        self.parameters = in_force(model.model_parameters, remarks)
        self.memory = {c: m.times(c) for m in model.decmems.values() for c in m}
        self.activations = {c: a for m in model.decmems.values() for c, a in m.activations.items()}
        has_history = any(map(len, self.memory.values()))
        if self.activations and not has_history:
            self.parameters["baselevel_learning"] = False
        self.all_rules = [
            replace(
                entry["rule"], utility=finite(entry["utility"]), reward=_reward(entry["reward"])
            )
            for entry in model.productions.values()
        ]
        self.renamed: dict[str, str] = {"manual": "manual"}
        self.buffers: dict[str, Buffer] = {}
        self.goals: list[str] = []
        self._assign_buffers()
        self.overruled: list[ScriptRule] = []  # Those with two clauses of one kind on one buffer.
        for rule in self.all_rules:
            rule.fault = rule.fault or self._fault(rule)
            if not rule.fault:
                self._settle(rule)
        self.rules = [rule for rule in self.all_rules if not rule.fault]

    @property
    def contents(self) -> dict[str, PyactrChunk]:
        """The chunk that each buffer holds at the start."""
        held = {name: each for name, each in self.buffers.items() if name not in DEVICES}
        return {name: chunk for name, buffer in held.items() for chunk in buffer}

    def uses(self, *buffers: str) -> bool:
        return any(c.buffer in buffers for r in self.rules for c in (*r.conditions, *r.actions))

    @property
    def eyes_rest(self) -> bool:
        """Whether no rule moves attention, so that the model sees only what appears before it."""
        return not any(any(rule.clauses("+", "visual", acts=True)) for rule in self.rules)

    def _assign_buffers(self) -> None:
        model = self.simulation.model
        used = [c.buffer for r in self.all_rules for c in (*r.conditions, *r.actions)]
        eyes = model.visbuffers or {"visual": Buffer(), "visual_location": Buffer(finst=4)}
        parts = list(zip(eyes.items(), VISION, strict=False))
        retrievals = model.retrievals or {"retrieval": Buffer()}
        parts.append((max(retrievals.items(), key=lambda item: used.count(item[0])), "retrieval"))
        goals = {n: b for n, b in ({"g": Buffer()} | model.goals).items() if b or n in used}
        names = LispNames(ARCHITECTURE.buffers)
        goal = next((name for name in ("g", "goal", *goals) if name in goals), None)
        others = [name for name in goals if name != goal]
        imaginal = max(others, key=lambda n: (bool(goals[n].delay), n == "imaginal"), default=None)
        for name, buffer in goals.items():
            part = {goal: "goal", imaginal: "imaginal"}.get(name) or names.of(name)
            parts.append(((name, buffer), part))
            self.goals.append(part)
        for (name, buffer), part in parts:
            self.renamed[name], self.buffers[part] = part, buffer

    def _fault(self, rule: ScriptRule) -> str:
        for clause in (*rule.conditions, *rule.actions):
            if clause.buffer in self.simulation.model.retrievals.keys() - self.renamed.keys():
                return f"it uses a second retrieval buffer, {clause.buffer}, and ACT-R has only one"
            if clause.buffer not in self.renamed:
                return f"the script has no buffer called {clause.buffer}"
            compares = any(test.modifier in ("<", ">") for test in clause.tests)
            if compares and self.renamed[clause.buffer] not in VISION:
                return "pyactr compares only screen positions, so it never matched there"
        for clause in rule.conditions:
            if clause.kind not in "=?":
                return f"{clause.kind}{clause.buffer}> cannot be a condition"
            known = _QUERIES | (_STAGES if self.renamed[clause.buffer] in DEVICES else {})
            for slot, value, modifier in clause.tests if clause.kind == "?" else ():
                if modifier or value not in known.get(slot, ()):
                    return (
                        f"pyactr has no query {slot} {modifier}{value}, so it never matched there"
                    )
        for clause in rule.actions:
            for test in clause.tests if clause.kind == "!" else ():
                if test.slot != "show":
                    return f"it calls the Python method {test.slot}"
        return ""

    def _settle(self, rule: ScriptRule) -> None:
        """Spell out what pyactr implies, and drop what it ignores."""
        conditions, actions = (
            list({(c.kind, c.buffer): replace(c, tests=[*c.tests]) for c in side}.values())
            for side in (rule.conditions, rule.actions)
        )
        if len(conditions) + len(actions) < len(rule.conditions) + len(rule.actions):
            self.overruled.append(rule)
        matched = {clause.buffer: clause for clause in conditions if clause.kind == "="}
        acted_on = {clause.buffer for clause in actions if clause.kind not in "?!"}
        if self.parameters["strict_harvesting"]:
            actions += [ScriptClause("~", buffer) for buffer in matched if buffer not in acted_on]
        for action in (action for action in actions if action.kind in "=*@!"):
            if action.buffer not in matched:  # ACT-R acts only on a chunk that the rule matched.
                conditions.append(
                    matched.setdefault(action.buffer, ScriptClause("=", action.buffer))
                )
            if action.kind == "!":
                action.tests = [_shown(matched[action.buffer], str(t.value)) for t in action.tests]
        rule.conditions, rule.actions = conditions, actions
        self._bind(rule, set(matched))

    def _bind(self, rule: ScriptRule, matched: set[str]) -> None:
        """A buffer's variable becomes `=` and ACT-R's name, which no other variable can be."""
        bound = matched | {
            test.value.name
            for clause in rule.clauses("=")
            for test in clause.tests
            if isinstance(test.value, Var) and not test.modifier
        }
        for clause in (*rule.conditions, *rule.actions):
            clause.buffer, tests, clause.tests = self.renamed[clause.buffer], clause.tests, []
            for test in tests:
                if not isinstance(test.value, Var) or test.value.name in bound - matched:
                    clause.tests.append(test)
                elif test.value.name in matched:
                    clause.tests.append(
                        test._replace(value=Var(f"={self.renamed[test.value.name]}"))
                    )
                elif not test.modifier:
                    rule.fault = f"nothing gives ={test.value.name} a value"


def _drop_strays(model: ACTRModel, remarks: list[str]) -> None:
    """Remove whatever stands among the buffers or memories and is none, as pyactr lets it be."""
    for group in ("goals", "retrievals", "visbuffers", "decmems"):
        members, kind = getattr(model, group), DecMem if group == "decmems" else Buffer
        for name in [name for name, each in members.items() if not isinstance(each, kind)]:
            what = "memory" if kind is DecMem else "buffer"
            stray = f"{group}[{name!r}] to {members.pop(name)!r:.40}"
            remarks.append(f"The script sets {stray}, which is no {what}. It is left out.")


def _shown(condition: ScriptClause, slot: str) -> BufferTest:
    """Return a test that binds a slot's value to a variable, adding one if need be."""
    for test in condition.tests:
        if test.slot == slot and isinstance(test.value, Var) and not test.modifier:
            return test
    condition.tests.append(BufferTest(slot, Var(f"shown {slot}")))
    return condition.tests[-1]


def _reward(value: object) -> float | None:
    return None if value is None else finite(value)
