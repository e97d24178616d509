"""Every way of running a model on a task fires the same rules, and scores the same.

For more seeds than the tests take: `python tests/tasks/test_agreement.py 0 5000`.
"""

import sys
from collections import Counter
from random import Random
from typing import NamedTuple

import pytest

import workbench
from workbench.experiments.participants import Participants
from workbench.jobs import Progress
from workbench.learning.evaluation import play
from workbench.project import Project
from workbench.project.plain_run import PlainRun
from workbench.project.schema import ProjectSettings
from workbench.settings import validate
from workbench.tasks.seeds import REPORTED, audit_seed, participant_seed
from workbench.training.player import Budget, Player, as_written

NUMBER = 3  # Of the participant, and of the audit's episode.
SEEDS = range(100)

LETTERS, UNSEEN = "abcd", "efg"
ANSWERS = {"key": ["j", "f"], "say": ["red", "dark blue", "any", "none"]}
RESPONSES = [
    *(f'?manual> state free ==> +manual> cmd press-key key "{key}"' for key in ("j", "f", "space")),
    *(f'?vocal> state free ==> +vocal> cmd speak string "{s}"' for s in ("Red", "dark  blue")),
    '?vocal> state free ==> +vocal> cmd speak string "none"',
    '==> +manual> cmd press-key key "j"',  # It may jam.
    "==>",
]
PARAMETERS = [":ut 0.5", ":ul t", ":ans 0.4", ":vpft t :randomize-time 3", ":bll 0.5", ":ppm 1"]
CHOICE_NOISE = [":egs 0.7", ":er t"]
MODEL = """(define-model random
(sgp :esc t :lf 0.3 :rt -1 {parameters})
(chunk-type job state item)
(chunk-type fact name kind)
(define-chunks idle recall decide odd even)
(add-dm (isa fact name "a" kind odd) (isa fact name "b" kind even) (isa fact name "c" kind odd))
(set-similarities (odd even -0.4))
(goal-focus (isa job state idle))
(attend-visual-coordinates 160 106)
(p look-up =goal> state idle =visual> value =v ==> =goal> state recall +retrieval> name =v)
(p glance =goal> state idle =visual> value =v ==> =goal> state decide item odd)
(p recalled =goal> state recall =retrieval> kind =k ==> =goal> state decide item =k)
(p forgot =goal> state recall ?retrieval> buffer failure ==> =goal> state decide item even)
{rules}
{settings})"""


def random_project(seed):
    """A small model on a small task. It is often wrong, late or silent."""
    chance = Random(seed)
    task = _task(chance)
    withheld = chance.choice([["goal.state"], ["glance: goal.state", "answer-0: goal.state"]])
    settings = {
        "model": _model(chance, may_loop=task["timeout"] > 0),
        "tasks": {"t": task},
        "learning": {"withheld": withheld, "observe": ["goal.item"], "masking": seed % 2 == 0},
        "training": {"seed": seed, "agent": "q"},
    }
    return Project(validate(ProjectSettings, settings))


def _some(chance, options, share):
    return [option for option in options if chance.random() < share]


def _model(chance, may_loop):
    rules = {}
    for number in range(chance.randint(2, 6)):
        item = chance.choice(["", "item odd", "item even"])
        luck = "!eval! (< (act-r-random 10) 7)" if chance.random() < 0.03 else ""
        response = chance.choice(RESPONSES)
        rules[f"answer-{number}"] = (
            f"=goal> state decide {item} {luck} {response} =goal> state idle"
        )
    if may_loop and chance.random() < 0.2:
        rules["muse"] = "=goal> state idle ==> =goal> item nil"
    names = ["look-up", "glance", *rules]
    settings = [
        *(f"(spp {name} :u {chance.choice([-1, 0, 1, 1, 2])})" for name in names),
        *(f"(spp {n} :at {chance.choice([0.1, 0.3, 0.9])})" for n in _some(chance, names, 0.3)),
        *(f"(pdisable {name})" for name in _some(chance, names, 0.1)),
    ]
    return MODEL.format(
        parameters=" ".join(_some(chance, PARAMETERS + CHOICE_NOISE, 0.25)),
        rules="\n".join(f"(p {name} {body})" for name, body in rules.items()),
        settings="\n".join(settings),
    )


def _task(chance):
    timeout = chance.choice([0, 0.345, 0.5, 1, 2])  # A first key can come at just 0.345 s.
    kinds = chance.choice([["key"], ["key"], ["say"], ["key", "say"]])
    trials = [_trial(chance, chance.choice(LETTERS), kinds, timeout) for _ in range(4)]
    options = [
        ("shuffle", True),
        ("draw", chance.randint(1, 3)),
        ("repeat", 2),
        ("gap", 0.2),
        ("feedback_wrong", "no"),
        ("reward_right", 3),
        ("reward_wrong", -1),
        ("screens", [{"text": "end"}]),
        ("blocks", [{"name": "main", "instructions": "ready"}]),
    ]
    return dict(_some(chance, options, 0.3)) | {
        "trials": [trials[0] | {"key": "j", "say": None}, *trials[1:]],
        "held_out": [_trial(chance, letter, kinds, timeout) for letter in UNSEEN],
        "timeout": timeout,
        "advance": chance.choice(["correct-key", "any-key", *(["time"] if timeout else [])]),
    }


def _trial(chance, text, kinds, timeout):
    kind = chance.choice(kinds)
    no_go = chance.choice([{"key": "none"}, {"condition": "No-Go"}]) | {"timeout": timeout or 0.8}
    answer = chance.choices([{kind: chance.choice(ANSWERS[kind])}, no_go, {}], [6, 3, 1])[0]
    extras = [("screens", [{"text": "+", "timeout": 0.3}]), ("words", "b a")]
    return {"text": text} | answer | dict(_some(chance, extras, 0.1))


class Course(NamedTuple):
    firings: list[tuple[int, str]]
    rows: list[dict]

    def until(self, end_ms):
        """An episode ends with its task, and a plain run when the model stops."""
        return self._replace(firings=[firing for firing in self.firings if firing[0] <= end_ms])


def course(lines, presenter):
    fired = [line for line in lines if line.text.startswith("PRODUCTION-FIRED")]
    return Course([(line.time_ms, line.text.split()[1]) for line in fired], list(presenter.rows()))


def watch(model):
    lines = []
    model.simulation.watch(lines.append, "medium")
    return lines


def plain(project, seed, is_watched=True):
    lines = []
    run = PlainRun(project, 40, seed, lines.append if is_watched else None, "medium")
    while run.advance(1):
        pass
    return course(lines, run.presenter)


def check_episode(env, lines, expected):
    found, presenter = course(lines, env.presenter), env.presenter
    assert found == expected.until(lines[-1].time_ms)
    assert [name.lower() for _, name in found.firings] == list(env.outcome().rules)
    scored = [row for row in expected.rows if "correct" in row]
    wrong = sum("key" in row and not row["correct"] for row in scored)
    assert (presenter.correct, presenter.wrong) == (sum(row["correct"] for row in scored), wrong)
    assert presenter.correct + presenter.wrong + presenter.missed == presenter.trials


def check(project_seed):
    """Return the plain run's rows."""
    project = random_project(project_seed)
    seed = participant_seed(project_seed, REPORTED, NUMBER)
    expected = plain(project, seed)
    assert plain(project, seed, is_watched=False).rows == expected.rows

    reference, withholding = project.model_environment(True), project.model_environment()
    play(reference, reference.actr_choice, 0, held_out=2)  # It must leave nothing behind.
    lines = watch(reference)
    play(reference, reference.actr_choice, seed)
    check_episode(reference, lines, expected)
    end_ms = lines[-1].time_ms

    # Tests that draw numbers are made more often once others are withheld.
    draws = any(rule.draws for rule in reference.rules)
    lines = watch(withholding)
    play(withholding, withholding.advice, seed)
    if not (draws and project.settings.learning.masking):
        check_episode(withholding, lines, expected)

    participants = Participants(project)
    lines = watch(participants.model)
    done = participants.simulate(REPORTED, NUMBER, Progress())
    numbered = [row | {"participant": NUMBER} for row in expected.rows]
    assert done.rows == [tuple(map(row.get, done.columns)) for row in numbered]
    assert set(done.columns) == set(project.model_task.columns()).union(*numbered)
    # An episode lets a rule that was selected before the task ended fire. A participant may not.
    both_ms = min(end_ms, participants.model.clock.now)
    assert course(lines, participants.model.presenter).until(both_ms) == expected.until(both_ms)
    assert both_ms == end_ms or done.finished

    debugger = workbench.debug(project, participant=NUMBER, detail="medium")
    for _ in "recorded", "replayed":
        found = course(debugger.recording.lines(), debugger.playback.presenter)
        assert found.until(end_ms) == expected.until(end_ms)
        debugger.go_to_time(end_ms / 2000)
        debugger.moment()
        debugger.go_to(len(debugger.recording))
        debugger.moment()

    params = project.program().params
    if not (params.egs or params.er or draws):
        lines = watch(withholding)
        Player(withholding, Budget()).play(NUMBER, as_written)
        check_episode(withholding, lines, plain(project, audit_seed(NUMBER)))
    return expected.rows


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_of_running_a_model_agrees(seed):
    check(seed)


def test_those_models_meet_every_kind_of_trial_in_every_way():
    kinds = {"j": "key", "red": "words", "dark blue": "words", "none": "none"}
    seen = Counter(
        (kinds.get(row.get("correct_key")), row.get("correct"), "key" in row)
        for seed in SEEDS
        for row in plain(random_project(seed), seed, is_watched=False).rows
    )
    for kind in "key", "words", "none":
        right, wrong, missed = (kind, 1, kind != "none"), (kind, 0, True), (kind, 0, False)
        assert seen[right] and seen[wrong] and (seen[missed] or kind == "none")


if __name__ == "__main__":
    failures = 0
    for each in range(*map(int, sys.argv[1:])):
        try:
            check(each)
        except AssertionError:
            failures += 1
            print(f"Seed {each} disagrees.")
    sys.exit(failures > 0)
