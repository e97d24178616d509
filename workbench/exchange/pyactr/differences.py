"""Where ACT-R has no setting for what pyactr does, and which rules could notice."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from workbench.exchange.pyactr.conflicts import ConstantTests, after
from workbench.exchange.pyactr.flow import ValueFlow
from workbench.exchange.pyactr.notation import Filler, ScriptClause, ScriptRule, Var
from workbench.exchange.pyactr.source import VISION, ScriptModel
from workbench.exchange.pyactr.spelling import Spelling
from workbench.exchange.pyactr.stimuli import is_one_object
from workbench.language.values import Text
from workbench.tasks.table import TableTask

Difference = tuple[str, list[ScriptRule]]

_OTHER_NUMBERS = "The random numbers are not pyactr's, so only averages over many runs agree."


def differences(
    source: ScriptModel,
    flow: ValueFlow,
    spelling: Spelling,
    task: TableTask | None,
    rivals: list[ScriptRule],
) -> list[Difference]:
    found = [
        *((f"Left out: {rule.fault}.", [rule]) for rule in source.all_rules if rule.fault),
        *_memory(source, flow),
        *_choice(source, rivals),
        *_absent_slots(source, flow),
        *_buffers(source),
        *_devices(source, task),
        *_case(source, spelling, task),
    ]
    return [(text, rules) for text, rules in found if rules]


def _requesting(source: ScriptModel, buffer: str, kinds: str = "+") -> list[ScriptRule]:
    return [rule for rule in source.rules if any(rule.clauses(kinds, buffer, acts=True))]


def _search(rule: ScriptRule) -> ScriptClause:
    return next(rule.clauses("+", "retrieval", acts=True))


def _memory(source: ScriptModel, flow: ValueFlow) -> Iterator[Difference]:
    values, askers = source.parameters, _requesting(source, "retrieval")
    kept = [after(r, source.goals) for r in askers if not any(r.clauses("~", "retrieval", True))]
    watching = ((r, ConstantTests(r)) for r in source.rules)
    yield (
        "pyactr leaves the old chunk in the retrieval buffer during a request, and after a failure."
        " ACT-R empties the buffer at once.",
        [
            rule
            for rule, needs in watching
            if ("?", "retrieval", "buffer") in needs.equal
            and needs.equal.get(("?", "retrieval", "state")) != "free"
            and any(map(needs.allows, kept))
        ],
    )
    asked = [after(rule, source.goals) for rule in askers]
    yield (
        "A request may come while the last is under way. pyactr lets both finish, and ACT-R"
        " abandons the first.",
        [
            rule
            for rule in askers
            if not any(rule.clauses("=?", "retrieval"))
            and any(map(ConstantTests(rule).allows, asked))
        ],
    )
    if values["instantaneous_noise"]:
        yield f"Activations are noisy. {_OTHER_NUMBERS}", askers
    else:
        yield (
            "Several chunks may match equally well. pyactr goes by the order in which they were"
            " added, and ACT-R by their names.",
            list(may_tie(source)),
        )
    yield (
        "A request may ask for a variable that is empty. pyactr can then take any value, and ACT-R"
        " takes none.",
        [r for r in askers if flow.maybe_empty(r) & {test.value for test in _search(r).tests}],
    )
    if values["baselevel_learning"]:
        yield (
            "A retrieved chunk gains its use when the next request ends in pyactr, and when it"
            " begins in ACT-R. So a chunk that is asked for twice in a row comes sooner here.",
            askers if kept else [],
        )
        if values["optimized_learning"]:
            text = "Optimised learning counts from a chunk's last use in pyactr, and from its"
            yield f"{text} creation in ACT-R. They agree until the chunk is used again.", askers
        if source.activations or not all(map(len, source.memory.values())):
            text = "With learning on, ACT-R ignores activations that were set by hand, and counts"
            yield f"{text} a chunk that has no uses as new.", askers
        if any((times > source.simulation.start).any() for times in source.memory.values()):
            yield "Some uses of chunks lie after the start. Here they are at the start.", askers
    if values["buffer_spreading_activation"]:
        if values["spreading_activation_restricted"]:
            yield "ACT-R spreads activation to every slot, not just to the same one.", askers
        if not values["association_only_from_chunks"] and source.uses(*VISION):
            yield "Text that meets the screen is a string, and spreads no activation.", askers
    if values["partial_matching"]:
        text = "Under partial matching ACT-R never retrieves a chunk that lacks a requested slot."
        yield f"{text} To pyactr that is one more mismatch.", askers


def may_tie(source: ScriptModel) -> Iterator[ScriptRule]:
    """Yield the rules whose retrieval request could match several chunks."""
    actions = (c for rule in source.rules for c in rule.clauses("+", acts=True))
    made = {frozenset(t.slot for t in c.tests) for c in actions if c.buffer in source.goals}

    @cache
    def shared(slots: tuple[str, ...]) -> list[tuple[Filler, ...]]:
        """The values of these slots that several chunks in memory have."""
        counts = Counter(tuple(map(dict(iter(chunk)).get, slots)) for chunk in source.memory)
        return [values for values, count in counts.items() if count > 1 and None not in values]

    for rule in _requesting(source, "retrieval"):
        tests = (test for test in _search(rule).tests if not test.modifier)
        wanted = {slot: value for slot, value, _ in tests if value is not None}
        if any(wanted.keys() <= slots for slots in made) or any(
            all(isinstance(a, Var) or a == b for a, b in zip(wanted.values(), values, strict=True))
            for values in shared(tuple(wanted))
        ):
            yield rule


def _choice(source: ScriptModel, rivals: list[ScriptRule]) -> Iterator[Difference]:
    values = source.parameters
    if values["utility_noise"]:
        yield f"Utilities are noisy. {_OTHER_NUMBERS}", rivals
    if values["utility_learning"] and not values["utility_noise"]:
        text = "Without noise, pyactr keeps to the order of utilities that it began with."
        yield f"{text} ACT-R follows what it learns.", rivals
    if values["production_compilation"]:
        yield "ACT-R has its own conditions for joining rules, and its own names.", source.rules
    yield (
        "pyactr drops a chosen rule whose conditions have lapsed by the time it fires."
        " ACT-R fires it.",
        [rule for rule in source.rules if _may_lapse(source, rule)],
    )
    yield (
        "As in pyactr, ~name rules out that text, but not the chunk of that name.",
        [
            rule
            for rule in source.rules
            for clause in (*rule.conditions, *rule.actions)
            if any(t.modifier == "~" and t.value in source.chunk_names for t in clause.tests)
        ],
    )
    text = "The rule says the same kind of thing twice about one buffer. As in pyactr, only the"
    yield f"{text} last counts.", source.overruled


def _may_lapse(source: ScriptModel, rule: ScriptRule) -> bool:
    """Whether it could be chosen while a request that it watches is under way."""
    for clause in rule.clauses("?"):
        is_instant = clause.buffer in source.goals and not source.buffers[clause.buffer].delay
        asked = {test.value for test in clause.tests}
        if not is_instant and ("busy" in asked or asked == {"empty"}):
            return True
    return False


def _absent_slots(source: ScriptModel, flow: ValueFlow) -> Iterator[Difference]:
    def tests_none(rule: ScriptRule) -> bool:
        for clause in (*rule.clauses("="), *rule.clauses("+", "retrieval", acts=True)):
            for slot in (test.slot for test in clause.tests if test[1:] == (None, "")):
                kinds = flow.may_lack(clause, slot)
                if any(clause.buffer in source.goals or slot in flow.slots_of[k] for k in kinds):
                    return True
        return False

    def compares(rule: ScriptRule) -> bool:
        """Whether a variable that may be empty meets a slot that may be absent."""
        tests = [(clause, test) for clause in rule.clauses("=") for test in clause.tests]
        absent = {
            test.value
            for clause, test in tests
            if isinstance(test.value, Var)
            and clause.buffer == "retrieval"
            and flow.may_lack(clause, test.slot)
        }
        # pyactr itself fails where an action uses a value that came only from an absent slot.
        uses = Counter(test.value for _, test in tests)
        return any(uses[variable] > 1 for variable in absent)

    yield (
        "In pyactr None does not match a chunk whose type lacked that slot when it was made."
        " Here it does.",
        list(filter(tests_none, source.rules)),
    )
    yield (
        "The retrieved chunk may be of a type that lacks a slot which the rule compares with"
        " another. pyactr takes that slot for empty, and ACT-R does not.",
        list(filter(compares, source.rules)),
    )


def _buffers(source: ScriptModel) -> Iterator[Difference]:
    for name in source.goals:
        if (delay := source.buffers[name].delay) and name != "imaginal":
            text = f"A new chunk in {name} took {delay} s. In ACT-R only imaginal has a delay."
            yield text, _requesting(source, name, "+*")
    slow = ["imaginal"] * bool("imaginal" in source.goals and source.buffers["imaginal"].delay)
    for name in (*slow, "manual", "visual"):
        yield (
            f"In pyactr a request can interrupt a busy {name} buffer. Here the rule waits for it.",
            [r for r in _requesting(source, name, "+*") if not any(r.clauses("?", name))],
        )


def _devices(source: ScriptModel, task: TableTask | None) -> Iterator[Difference]:
    yield (
        "Key presses take ACT-R's times, which depend on the key and on the last movement."
        " pyactr has fixed ones, and motor_prepared.",
        _requesting(source, "manual"),
    )
    seeing = [
        rule
        for rule in source.rules
        if any(clause.buffer == "visual" for clause in (*rule.conditions, *rule.actions))
    ]
    yield (
        "Seeing a text where the eyes rest takes pyactr's usual time, without its noise (EMMA)."
        if source.eyes_rest
        else "Seeing a text takes ACT-R's 85 ms. pyactr takes a time that grows with the distance"
        " from the eyes (EMMA), and about 10 ms where they rest.",
        seeing,
    )
    yield (
        "ACT-R's visual buffer is busy while it sees a new screen unasked. pyactr's stays free.",
        [
            r
            for r in seeing
            if any(t.slot == "state" for c in r.clauses("?", "visual") for t in c.tests)
        ],
    )
    yield (
        "A visual search in ACT-R breaks ties at random, and counts a place as attended once"
        " attention has moved there. pyactr counts it once it is found.",
        _requesting(source, "visual-location"),
    )
    if split := next((text for text in _screen_texts(task) if not is_one_object(text)), None):
        text = f"ACT-R sees a text such as “{split:.40}” as several words and marks, pyactr as one."
        yield text, seeing


def _screen_texts(task: TableTask | None) -> list[str]:
    return [item.text for s in (task.screens if task else ()) for item in (s, *s.also)]


def _case(source: ScriptModel, spelling: Spelling, task: TableTask | None) -> Iterator[Difference]:
    for text in _screen_texts(task):
        spelling.strings[Text(text)].add(text)
    if alike := [sorted(texts) for texts in spelling.strings.values() if len(texts) > 1]:
        texts = {text for each in alike for text in each}
        example = " and ".join(f"“{text:.40}”" for text in alike[0])
        others = f" So are {len(alike) - 1:,} more sets of texts." * (len(alike) > 1)
        yield (
            f"ACT-R ignores case, so {example} are the same.{others}",
            [
                rule
                for rule in source.rules
                if any(rule.clauses("+", "retrieval", acts=True))
                or any(t.value in texts for clause in rule.conditions for t in clause.tests)
            ],
        )
