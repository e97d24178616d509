import random
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import WorkbenchError
from workbench.project.assistance import index_of
from workbench.project.locking import WriteLock
from workbench.project.renaming import rename
from workbench.project.schema import ProjectSettings

CASES = Path(__file__).parents[1] / "conformance" / "cases"
MODEL = """(define-model m ; state free
(chunk-type state state word)
(add-dm (STATE isa state state "state") (done word state))
(p state =goal> isa state state state word =state ?manual> state free
   !eval! (eq =state 'state)
 ==> !output! (state =state) +goal> state)
(p other =goal> word =state ==> #| =state |# =goal> word nil)
(spp state :u 1) (sdp state :base-level 1) (set-similarities (state done -1)))"""


def project_of(model, **settings):
    return workbench.Project(ProjectSettings(model=model, **settings))


@pytest.mark.parametrize(
    ("old", "options", "contexts"),
    [
        ("state", {"kind": "rule"}, ["(p X", "(spp X"]),
        ("state", {"kind": "type"}, ["(chunk-type X", "isa X", "isa X"]),
        ("state", {"kind": "slot"}, ["state X", "state X", "state X"]),
        (
            "state",
            {"kind": "chunk"},
            [
                "(add-dm (X",
                "word X",
                "state X",
                "=state 'X",
                "+goal> X",
                "(sdp X",
                "(set-similarities (X",
            ],
        ),
        ("=state", {"rule": "state"}, ["word =X", "(eq =X", "(state =X"]),
    ],
)
def test_only_the_uses_of_that_kind_change(old, options, contexts):
    text = rename(project_of(MODEL), old, "X", **options).model
    assert re.findall(r"\S+ \S*X", text) == contexts
    assert text.replace("X", "state").lower() == MODEL.lower()


@pytest.mark.parametrize(
    ("old", "new", "options", "complaint"),
    [
        ("state", "x", {}, "Say which kind"),
        ("=state", "x", {}, "Say which rule"),
        ("othr", "x", {}, "Did you mean other"),
        ("other", "STATE", {}, "already"),
        ("done", "red", {}, "ACT-R has a chunk"),
        ("=state", "goal", {"rule": "other"}, "already"),
        *(
            ("done", new, {}, "cannot be a name")
            for new in ("a b", "", "1", "nil", "=x", "a)", "+a>")
        ),
    ],
)
def test_an_unsafe_renaming_is_refused(old, new, options, complaint):
    with pytest.raises(WorkbenchError, match=complaint):
        rename(project_of(MODEL), old, new, **options)


def test_a_modules_slot_keeps_its_name():
    with pytest.raises(WorkbenchError, match="own slot"):
        rename(workbench.open_project("lexical-decision"), "value", "seen")


def test_a_symbol_that_stands_for_a_key_keeps_its_name():
    model = (
        "(define-model m (goal-focus (k j)) (p a =goal> k =k ==> +manual> cmd press-key key =k))"
    )
    with pytest.raises(WorkbenchError, match="name of a key"):
        rename(project_of(model), "j", "yes")


def test_lisp_that_builds_commands_is_followed_or_refused():
    model = "(define-model m (p ask =goal> step ask ==>) (eval `(spp ask :at ,(* 2 1))))"
    assert "(spp go :at" in rename(project_of(model), "ask", "go", "rule").model
    with pytest.raises(WorkbenchError, match="could mean any"):
        rename(project_of(f"{model} (spp-fct (list 'ask :u 1))"), "ask", "go", "rule")


def test_the_settings_follow():
    project = workbench.open_project("lexical-decision").changed(
        withheld=["finished: goal.state", "retrieving: ?manual.state"],
        observe=["goal.state", "?manual.state", 'visual.value = "done"', "goal.state != done"],
    )
    for old, new in (("state", "phase"), ("done", "over"), ("finished", "end")):
        project = rename(project, old, new)
    learning = project.settings.learning
    assert learning.withheld == ("end: goal.phase", "retrieving: ?manual.state")
    assert learning.observe == (
        "goal.phase", "?manual.state", 'visual.value = "done"', "goal.phase != over"
    )  # fmt: skip
    assert project.settings.rewards.goal_condition == "goal.phase = over"
    assert not [d for d in workbench.check_project(project) if d.severity == "error"]


def test_trees_and_their_links_follow():
    project = rename(rename(workbench.open_project("parser"), "np", "noun-phrase"), "mother", "up")
    assert project.settings.learning.node_parent == "up"
    assert "(noun-phrase (" in project.task.trials[0].tree


def test_a_lexicon_follows():
    model = "(define-model m (p a =retrieval> isa word pos noun ==>))"
    project = project_of(model, lexicons={"l": {"words": "form,pos\nnoun,noun\nrun,verb\n"}})
    with pytest.raises(WorkbenchError, match="lexicon"):
        rename(project, "noun", "verb")
    for old, new in (("noun", "n"), ("pos", "class"), ("word", "entry")):
        project = rename(project, old, new)
    lexicon = project.settings.lexicons["l"]
    assert (lexicon.type, lexicon.words) == ("entry", "form,class\nnoun,n\nrun,verb\n")


@pytest.mark.parametrize(
    "case", ["dynamic-slots", "inheritance-defaults", "output-bind-eval", "partial-matching"]
)
def test_a_renamed_model_fires_the_same_rules_at_the_same_times(case):
    def fired(project):
        trace = "\n".join(map(str, workbench.run_model(project)))
        return re.findall(r"(\S+) +PROCEDURAL +PRODUCTION-FIRED (\S+?)(?:-Z)?$", trace, re.M)

    project = before = workbench.open_project(CASES / f"{case}.lisp")
    index = index_of(project)
    names = {"rule": index.rules, "chunk": index.chunks, "type": index.types, "slot": index.slots}
    everything = [(name, kind) for kind in names for name in names[kind]]
    done = 0
    for name, kind in random.Random(1).sample(everything, len(everything)):
        try:
            project, done = rename(project, name, f"{name}-z", kind), done + 1
        except WorkbenchError as error:
            assert re.search("ACT-R has its own|There is no", str(error))
    assert done > len(everything) / 2
    assert fired(project) == fired(before) != []


def test_the_command_renames_in_place_unless_a_window_has_the_file(tmp_path):
    path = tmp_path / "mon modèle.actrproj"
    workbench.save_project(workbench.open_project("lexical-decision"), path)
    window = WriteLock(path)
    window.acquire()
    refused = CliRunner().invoke(app, ["rename", str(path), "done", "over"])
    assert (refused.exit_code, "open in a window" in refused.stderr) == (1, True)
    window.release()
    assert "in 2 places" in CliRunner().invoke(app, ["rename", str(path), "done", "over"]).stderr
    assert workbench.open_project(path).settings.rewards.goal_condition == "goal.state = over"


def test_every_entry_of_a_long_list_is_reached():
    entries = "".join(f'(f{n} who f0 says ")") ; f0\n' for n in range(3000))
    model = f"(define-model m (add-dm {entries}(last who (f0))) (goal-focus f0))"
    assert len(index_of(project_of(model)).stored) == 3001
    text = rename(project_of(model), "f0", "first").model
    assert (text.count("first"), text.count("f0")) == (3003, 3000)


def test_the_command_keeps_a_plain_models_line_ends(tmp_path):
    path = tmp_path / "model.lisp"
    path.write_bytes(before := MODEL.replace("\n", "\r\n").encode())
    assert CliRunner().invoke(app, ["rename", str(path), "other", "second"]).exit_code == 0
    assert path.read_bytes() == before.replace(b"other", b"second")


def test_a_free_parameter_follows_its_rule():
    project = project_of(MODEL).changed(free=[{"name": "other:u", "low": 0, "high": 1}])
    assert rename(project, "other", "second").settings.experiment.free[0].name == "second:u"


def test_a_slot_that_a_python_task_sets_is_not_renamed():
    project = project_of(MODEL).changed(python="async def task(lab): lab.set_goal(word=1)")
    with pytest.raises(WorkbenchError, match="in its Python"):
        rename(project, "word", "form")
