"""Each script is a model of our own. Where pyactr is installed, it is run as well, to compare."""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from textwrap import dedent

import pytest

import workbench
from workbench.errors import FileError

HEAD = "import pyactr as actr\n"

# A variable that holds None, a tie between rules, a failed retrieval, two more goals and a chunk
# that is told from the text of its name.
STACK = """
model = actr.ACTRModel()
actr.chunktype("job", "top, below, note")
actr.chunktype("step", "after, comes")
boil = actr.makechunk("boil", "action", verb="boil")
for after, comes in [("fill", boil), (boil, "Pour"), ("boil", "wrong")]:
    model.decmem.add(actr.makechunk(typename="step", after=after, comes=comes))
model.goal.add(actr.chunkstring(string="isa job top fill"))
model.set_goal("plan", delay=0.2)
model.set_goal("scratch_pad")
rules = {
    "ask next": '''=g> isa job top =x top ~None below =y note None ?retrieval> state free
        ==> =g> isa job top =y note =x +retrieval> isa step after =x''',
    "loses the tie": "=g> isa job top fill note None ==> ~g>",
    "got: it": '''=g> isa job note ~None =retrieval> isa step comes =x ?retrieval> state free
        ==> !g> show note =g> isa job top =x note None ~retrieval>''',
    "stuck": '''=g> isa job top None note =n ?retrieval> state error buffer empty ==> ~retrieval>
        +plan> isa job note =n +scratch_pad> isa job top 7''',
    "end": "=plan> isa job note 'Pour' =scratch_pad> isa job top 7 ==> ~g> ~plan>",
}
for name, text in rules.items():
    model.productionstring(name, text)
model.simulation(gui=False).run(2)
"""

MEMORY = """
model = actr.ACTRModel(
    subsymbolic=True, latency_factor=0.4, retrieval_threshold=-3, decay=0.4, strict_harvesting=True,
    partial_matching=True, mismatch_penalty=2, strength_of_association=2,
    buffer_spreading_activation={"g": 1.5}, utility_learning=True,
)
red, pink, grey = (actr.makechunk(name, "hue", hue=name) for name in ("red", "pink", "grey"))
model.set_similarities(red, pink, -0.3)
model.decmem.add(actr.makechunk("", "toy", shade=pink, label="ball"), [-50, -7, -1])
model.decmem.add(actr.makechunk("", "toy", shade=grey, label="brick"), -2)
model.goal.add(actr.makechunk("", "wish", cue=pink, label="ball", step=1))
model.productionstring("ask", "=g> isa wish step 1 ==> =g> isa wish step 2 +retrieval> isa toy shade red")
model.productionstring("hear", "=g> isa wish step 2 =retrieval> isa toy label ball ==> =g> isa wish step 3", reward=4)
model.productionstring("never", "=retrieval> isa toy ==> ~retrieval>", utility=-1)
model.simulation(gui=False).run(2)
"""  # noqa: E501

# Chunks of one type meet tests that were written for another, and several match a request.
TYPES = """
model = actr.ACTRModel()
actr.chunktype("box", "size, lid")
actr.chunktype("ball", "size, hue")
model.decmem.add(actr.makechunk("crate", "box", size="big"))
model.decmem.add(actr.makechunk("apple", "ball", size="big", hue="green"))
model.decmem.add(actr.makechunk("tomato", "ball", size="big", hue="red"))
model.goal = "g"
model.goal.add(actr.makechunk(typename="job", step="1"))
model.set_goal("spare")
model.goals["spare"] = 0.3
for name, step, test, act in [
    ("ask", 1, "", "+retrieval> isa ball size big"),
    ("open", 2, "=retrieval> isa box lid =lid", ""),
    ("no lid", 3, "=retrieval> isa ball hue red", "+retrieval> isa box lid None ~retrieval>"),
    ("crate", 4, "=retrieval> isa box lid None size big hue ~red hue ~green", ""),
]:
    rule = f"=g> isa job step {step} {test} ==> =g> isa job step {step + 1} {act}"
    model.productionstring(name, rule)
model.simulation(gui=False).run(2)
"""

READING = """
import csv, tkinter, matplotlib.pyplot as plt
from no_such_library.stats import Prior
from lexicon import WORDS
tkinter.Tk().mainloop()
figure, axes = plt.subplots()
screen = actr.Environment(focus_position=(200, 100))
model = actr.ACTRModel(screen)
model.model_parameters["latency_exponent"] = Prior(0, 1) * 2
for word in WORDS + [row[0] for row in csv.reader(open("more.csv"))]:
    model.decmem.add(actr.makechunk(typename="word", form=word))
model.productionstring("read", "=visual> isa _visual value =w ==> ~visual> +retrieval> form =w")
for key, query in (("J", "buffer full"), ("F", "state error")):
    model.productionstring(f"press {key}", f'''?retrieval> {query} ?manual> state free
        ==> ~retrieval> +manual> isa _manual cmd press_key key {key}''')
shown = [{1: {"text": text, "position": (200, 100)}} for text in ("Owl", "blick", "12")]
shown[2][2] = {"text": "?", "position": (400, 50), "color": "red"}
simulation = model.simulation(
    realtime=True, environment_process=screen.environment_process,
    stimuli=shown, triggers=["j", "F", ""], times=[3, 3, 1],
)
while True:
    try:
        simulation.step()
    except BaseException:
        open("results.csv", "w")
"""


CLASS_ONLY = """
class Reader:
    def __init__(self, words, decay=0.5):
        self.model = actr.ACTRModel(decay=decay)
    def add_rule(self, name):
        self.model.productionstring(name, "=g> step 1 ==> ~g>")
    def build(self):
        self.add_rule("end")
"""


@pytest.fixture
def script(tmp_path):
    def write(text, name="model.py"):
        (path := tmp_path / name).write_text(HEAD + dedent(text), encoding="utf-8")
        return path

    return write


def imported(path, **options):
    result = workbench.import_pyactr(path, trust=True, **options)
    assert workbench.check_project(result.project) == []
    return result


def fired(project, seconds=5):
    lines = workbench.run_model(project, seconds, detail="low")
    return [(li.time_ms, li.text.split()[1].lower()) for li in lines if "-FIRED" in li.text]


def named_by(result, words):
    (note,) = (note for note in result.notes if words in note.text)
    return note.rules


@pytest.mark.parametrize(
    ("text", "times", "rules"),
    [
        (STACK, [50, 150, 200, 300, 350, 450, 700], "ask-next got-it " * 2 + "ask-next stuck end"),
        # exp(-A) * 0.4 s, with A = ln(50.05^-.4 + 7.05^-.4 + 1.05^-.4) + 1.5 (2 - ln 2) - 0.3.
        (MEMORY, [50, 146], "ask hear"),
        (TYPES, [50, 150, 200, 300], "ask open no-lid crate"),
    ],
    ids=["symbolic", "subsymbolic", "types"],
)
def test_the_same_rules_fire_at_the_same_times(script, text, times, rules):
    path = script(text)
    result = imported(path)
    assert fired(result.project) == list(zip(times, rules.split(), strict=True))
    if find_spec("pyactr"):
        trace = subprocess.run([sys.executable, path], capture_output=True, text=True).stdout
        theirs = re.findall(r"([\d.]+)\)?, 'PROCEDURAL', 'RULE FIRED: (.*)'", trace)
        assert [result.rules[name] for _, name in theirs] == rules.split()
        assert [1000 * float(time) for time, _ in theirs] == pytest.approx(times, abs=1)


def test_stimuli_are_imported_and_nothing_waits_or_runs_after_the_first_step(script, tmp_path):
    (tmp_path / "lexicon.py").write_text("WORDS = ['owl']")
    (tmp_path / "more.csv").write_text("12,a number\n")
    result = imported(script(READING))
    screens = result.project.task.screens
    assert [(s.text, s.key, s.timeout) for s in screens] == [
        ("Owl", "j", None),
        ("blick", "f", None),
        ("12", None, 1),
    ]
    assert (screens[2].also[0].color, result.project.task.timeout) == ("red", 3)
    rules = [rule for _, rule in fired(result.project)]
    assert rules == ["read", "press-j", "read", "press-f", "read", "press-j"]
    assert named_by(result, "Key presses") == ("press-j", "press-f")
    assert named_by(result, "EMMA") == ("read",)
    assert named_by(result, "old chunk") == ("press-j",)
    assert named_by(result, "no_such_library") == named_by(result, "latency_exponent") == ()
    assert {path.name for path in tmp_path.iterdir()} == {"lexicon.py", "more.csv", "model.py"}


@pytest.mark.parametrize("blank", [" ", ""])
def test_a_blank_text_is_seen_in_place_of_the_last(script, blank):
    path = script(f"""
        screen = actr.Environment(focus_position=(100, 100))
        model = actr.ACTRModel(screen)
        model.productionstring("tap", '''=visual> value Q ?manual> state free
            ==> +manual> isa _manual cmd press_key key j''')
        model.productionstring("rest", "=visual> value '{blank}' ==> ~visual>")
        shown = [{{1: {{"text": text, "position": (100, 100)}}}} for text in ("Q", "{blank}")]
        model.simulation(
            environment_process=screen.environment_process, stimuli=shown, triggers="x", times=0.3
        ).run(2)
        """)
    assert fired(imported(path).project) == [(60, "tap"), (360, "rest")]


def test_a_test_that_tells_an_absent_slot_from_an_empty_one_is_named(script):
    path = script("""
        model = actr.ACTRModel()
        model.goal.add(actr.makechunk(typename="job", step="go"))
        model.productionstring("first", "=g> isa job step go answer None ==> ~g>")
        model.productionstring("second", "=g> isa job step None ==> ~g>")
        """)
    assert named_by(imported(path), "None does not match") == ("first",)


def test_a_results_file_that_the_script_opens_is_left_as_it_was(script, tmp_path):
    (results := tmp_path / "results.csv").write_text("a year's work")
    start = """
with open("results.csv", "w") as log:
    log.write("heading")
assert open("results.csv").read() == "heading"
"""
    assert len(fired(imported(script(start + STACK)).project)) == 7
    assert results.read_text() == "a year's work"


def test_text_stays_text(script, tmp_path):
    texts = ['a "b" \\', "x)\n(p evil ==> !stop!)", "#.(quit)", "'''", "nil", "t", "007", "1.0"]
    texts += ["1", "слово", "Straße", "a|b;c", "=x", "N", "n", "\r\0", "free", "none", "~a"]
    result = imported(
        script(
            f"""
            model = actr.ACTRModel()
            model.goal.add(actr.makechunk(form="never"))
            for text in {texts!r}:
                model.decmem.add(actr.makechunk(text, text, **{{"form": text, text: 1}}))
                model.productionstring(text, "=g> form never ==> ~g>")
                model.productionstring(text + "!", text)
            """,
            "a) (b.py",
        )
    )
    project = workbench.save_project(result.project, tmp_path / "saved.actrproj")
    program = workbench.open_project(project.path).program()
    assert len(program.model.productions) == len(set(result.rules.values())) == len(texts)
    chunks = list(workbench.Simulation(program).core.memory.chunks)
    assert len({chunk.slots["FORM"] for chunk in chunks}) == len(texts)
    spellings = {getattr(chunk.slots["FORM"], "spelling", None) for chunk in chunks}
    assert spellings >= {*texts[:8], "a|b;c", "=x", "\r\0"}


def test_the_slot_that_a_rule_shows_stays_text(script):
    path = script("""
        model = actr.ACTRModel()
        model.goal.add(actr.makechunk(form="x"))
        slot = "value 1 ==>) (p extra =visual> value"
        model.productionstring("look", f"=g> form x ==> !visual> show '{slot}'")
        model.productionstring("say", "=g> form y ==> !g> show 'a~z'")
        """)
    project = workbench.import_pyactr(path, trust=True).project
    assert [rule.name for rule in project.checked().model.productions] == ["LOOK", "SAY"]
    assert '("a~~z ~a" ' in project.model


def test_a_rule_that_cannot_be_carried_over_is_left_out_and_named(script):
    result = imported(
        script("""
        model = actr.ACTRModel()
        model.goal.add(actr.chunkstring(string="n 1"))
        model.retrieval, model.set_retrieval("lexical")
        model.productionstring("fine", "=g> n 1 ==> ~g> +retrieval> n 1 ~retrieval>")
        model.productionstring("second", "=g> n 1 ==> +lexical> n 1")
        model.productionstring("unbound", "=g> n 1 ==> =g> n =x")
        model.productionstring("compares", "=g> n >0 ==> ~g>")
        model.productionstring("method", "=g> n 1 ==> !g> save n")
        model.productionstring("twice", "=g> n 2 =g> n 1 ==> ~g>")
        raise ValueError("too bad")
        """)
    )
    assert list(result.rules) == ["fine", "twice"]
    assert result.summary().endswith("4 rules left out")
    reasons = {"second retrieval": "second", "gives =x": "unbound", "compares only": "compares"}
    for words, rule in (reasons | {"method save": "method", "thing twice": "twice"}).items():
        assert named_by(result, words) == (rule,)
    assert named_by(result, "failed at line 12 of model.py (ValueError: too bad)") == ()
    assert ";; =g> n >0 ==> ~g>" in result.project.model


def test_long_histories_are_shortened_to_nearly_the_same_activation(script):
    result = imported(
        script("""
        import numpy as np, sys
        model = actr.ACTRModel(subsymbolic=True, latency_factor=500)
        uses = -200.0 * np.arange(1, int(sys.argv[1]) + 1)
        model.set_decmem({actr.makechunk(typename="word", form="the"): uses})
        model.productionstring("ask", "?retrieval> buffer empty state free ==> +retrieval> form the")
        model.productionstring("hear", "=retrieval> form the ==> +g> heard 1")
        """),  # noqa: E501
        arguments=["2000000"],
    )
    assert len(result.project.model) < 5000
    exact_ms = 500_000 / sum((200 * use + 0.05) ** -0.5 for use in range(1, 2_000_001))
    assert fired(result.project, 3)[1][0] - 100 == pytest.approx(exact_ms, abs=2)


def test_a_notebook_goes_on_after_a_cell_that_fails(tmp_path):
    cells = ["%matplotlib inline\n!pip install pyactr\n" + HEAD, "1 / 0", STACK]
    book = {"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]}
    (path := tmp_path / "notes.ipynb").write_text(json.dumps(book))
    result = imported(path)
    assert len(fired(result.project)) == 7
    assert named_by(result, "notes.ipynb, cell 2 (ZeroDivisionError") == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("print 'old'", r"model.py:2:1: error: This is Python 2"),
        ("x = (", r"model.py:2:1: error: Python 3.\d+ cannot read this line"),
        pytest.param(
            'print(f"{"-".join("ab")}")',
            "need Python 3.12",
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="It can read that."),
        ),
        (CLASS_ONLY, r"import it again: agent = Reader\(words=...\); agent.build\(\)(?!;)"),
        ("x = 1", "made no pyactr model"),
        ("x = 1\nwhile True: pass", r"model.py:3:1: error: After 0.5 s"),
        ("import os; os._exit(1)", "ended its own process"),
        (
            "import no_tables\nfor row in no_tables.read(): pass",
            r"3:1: .* needs data from no_tables.* -m pip install",
        ),
    ],
)
def test_a_script_that_gives_no_model_is_told_of(script, text, message):
    with pytest.raises(FileError, match=message):
        workbench.import_pyactr(script(text), trust=True, time_limit=0.5)


def test_the_command_runs_nothing_without_consent_and_replaces_nothing(script, tmp_path):
    path, out = script("open('ran', 'a').write('x')" + STACK), tmp_path / "mine.actrproj"
    command = [sys.executable, "-m", "workbench", "import", path, "-o", out]

    def call(*more):
        return subprocess.run([*command, *more], capture_output=True, encoding="utf-8")

    refused = call()
    assert (refused.returncode, "--trust" in refused.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == [path]
    assert json.loads(call("--trust", "--json").stdout)["rules"]["got: it"] == "got-it"
    assert len(fired(out)) == 7
    assert "exists already" in call("--trust").stderr
    assert (tmp_path / "ran").read_text() == "x"
