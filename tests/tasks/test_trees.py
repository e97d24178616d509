from itertools import groupby

import pytest

import workbench
from workbench.errors import SettingError
from workbench.learning.evaluation import play
from workbench.project.plain_run import PlainRun
from workbench.project.schema import ProjectSettings
from workbench.tasks.trees import Tree, read_tree

A_BOY_SLEEPS = "(S (NP (Det a) (N boy)) (VP (V sleeps)))"

# It builds from the bottom up, and its nodes point only downwards.
WRAPPER = """(define-model wrapper (sgp :imaginal-delay 0)
(chunk-type job state) (chunk-type node kind under) (define-chunks look wrap done inner outer)
(goal-focus (state look))
(attend-visual-coordinates 160 106)
(p look =goal> state look =visual> value =word - value "END" ?imaginal> state free
   ==> =goal> state wrap +imaginal> kind inner under =word)
(p wrap =goal> state wrap =imaginal> kind inner ?manual> state free
   ==> =goal> state look +imaginal> kind outer under =imaginal +manual> cmd press-key key "space")
(p stop =goal> state look =visual> value "END" ==> =goal> state done))"""


def parser(**changes):
    return workbench.open_project("parser").changed(changes)


def one_sentence(**trial):
    return parser(trials=[trial], held_out=[])


def by_its_rules(project):
    env = project.environment(reference=True)
    return play(env, env.actr_choice, 1)


def snapshots(project):
    run = PlainRun(project)
    while not run.done:
        run.step()
        yield run.snapshot()


def test_brackets_are_read_and_written():
    tree = read_tree(" (NP(Det a)\n(N boy) ) ")
    assert tree == Tree("NP", (Tree("Det", (Tree("a"),)), Tree("N", (Tree("boy"),))))
    assert (str(tree), tree.leaves()) == ("(NP (Det a) (N boy))", ["a", "boy"])


@pytest.mark.parametrize(
    "text", ["", "a", "()", "(A)", "((A b) c)", "(A b))", "(A b", "(A b) (C d)", "(A " * 5000]
)
def test_bad_brackets_are_refused(text):
    with pytest.raises(ValueError, match=r"tree|brackets"):
        read_tree(text)


def test_the_stack_and_the_tree_grow_as_the_parser_reads():
    seen = list(snapshots(one_sentence(tree=A_BOY_SLEEPS)))
    stacks = [" ".join(stack) for stack, _ in groupby(moment.stack for moment in seen)]
    assert stacks == ["s", "n s", "s", "vp", ""]
    forests = [" ".join(map(str, moment.trees)) for moment in seen]
    assert "(np (det a)) (n boy)" in forests
    assert forests[-1] == A_BOY_SLEEPS.lower()


def test_a_project_that_names_no_structure_shows_none():
    last = list(snapshots(workbench.open_project("lexical-decision")))[-1]
    assert (last.stack, last.trees) == ((), ())


@pytest.mark.parametrize("task", ["intransitive", "transitive", "prepositions"])
def test_the_parser_as_written_builds_every_tree(task):
    project = parser(task=task)
    every = project.changed(
        draw=None, trials=[], held_out=project.task.trials + project.task.held_out
    )
    env = every.environment(reference=True)
    numbers = range(len(every.task.held_out))
    assert {play(env, env.actr_choice, 1, number).accuracy for number in numbers} == {1}


def test_equal_phrases_stay_apart():
    place = "(PP (P in) (NP (Det a) (N park)))"
    assert by_its_rules(one_sentence(tree=f"(S {place} (S {place} {A_BOY_SLEEPS}))")).accuracy == 1


def test_only_the_right_tree_is_paid_for():
    right = by_its_rules(one_sentence(tree=A_BOY_SLEEPS))
    wrong = by_its_rules(one_sentence(tree="(S (Det a) (N boy) (VP (V sleeps)))"))
    assert (right.accuracy, wrong.accuracy, wrong.reached_goal) == (1, 0, True)
    assert right.total_reward - wrong.total_reward == pytest.approx(10)


def test_a_tree_that_is_never_handed_in_is_not_right():
    stuck = by_its_rules(one_sentence(tree=A_BOY_SLEEPS, words="a boy sleeps wug"))
    assert (stuck.accuracy, stuck.reached_goal) == (0, False)


def test_each_trial_of_an_episode_is_scored_by_its_own_tree():
    trees = ["(outer (inner a))", "(outer (inner b))", "(outer (inner a))", "(inner c)"]
    settings = {
        "model": WRAPPER,
        "learning": {"node_label": "imaginal.kind", "node_children": ["under"]},
        "rewards": {"goal_condition": "goal.state = done"},
        "tasks": {"t": {"trials": [{"tree": t} for t in trees], "screens": [{"text": "END"}]}},
    }
    project = workbench.Project(ProjectSettings.model_validate(settings))
    assert by_its_rules(project).accuracy == 0.75


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stack": ["goal.tpo"]}, r"learning\.stack: .* Did you mean top"),
        ({"node_label": "?imaginal.state"}, r"learning\.node_label: .* Name a slot"),
        ({"node_parent": "mohter"}, r"learning\.node_parent: .* Did you mean mother"),
        ({"node_parent": "", "node_children": []}, "Nothing joins the nodes"),
    ],
)
def test_a_bad_place_for_the_structure_is_refused(changes, message):
    with pytest.raises(SettingError, match=message):
        parser(**changes).environment()
