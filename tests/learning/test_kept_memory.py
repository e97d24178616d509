import json

import numpy as np
import pytest

import workbench
from workbench.jobs import Progress
from workbench.learning.evaluation import play
from workbench.project.file import parse_project

# It presses J if it remembers the word, and otherwise F. Either way it then stores the word.
RECOGNISER = """format = 2
model = '''
(define-model recogniser (sgp :esc t :bll 0.5 :ol nil :lf 0.02 :rt -3)
(chunk-type job state word) (chunk-type seen form share) (define-chunks look ask store done)
(goal-focus (state look)) (attend-visual-coordinates 160 106)
(p ask =goal> state look =visual> value =w ==> =goal> state ask word =w +retrieval> form =w)
(p old =goal> state ask =retrieval> ==> =goal> state store +manual> cmd press-key key "j")
(p new =goal> state ask word =w ?retrieval> buffer failure
   ==> =goal> state store +imaginal> form =w share 1/3 +manual> cmd press-key key "f")
(p store =goal> state store ?manual> state free ==> =goal> state done -imaginal>))
'''
[learning]
keep_memory = true
observe = ["goal.state", "?retrieval.buffer", "?manual.state"]
masking = true
[rewards]
goal_condition = "goal.state = done"
[tasks.t]
episodes = 40
timeout = 5
screens = [{ text = "dog", key = "j" }]
"""


@pytest.fixture
def project():
    return parse_project(RECOGNISER, "recogniser.actrproj")


def keys(env, episodes):
    pressed = []
    for _ in range(episodes):
        play(env, env.actr_choice, None)
        pressed += [key for _, key in env.presenter.presses]
    return "".join(pressed)


def test_memory_lasts_only_if_it_is_kept(project):
    assert keys(project.environment(), 3) == "fjj"
    assert keys(project.changed(keep_memory=False).environment(), 3) == "fff"


def test_uses_add_up_as_time_goes_on_and_memory_stays_small(project):
    env = project.environment()
    keys(env, 3)
    size = len(env.simulation.memory.chunks)
    keys(env, 17)
    (word,) = [chunk for chunk in env.simulation.memory.chunks if "FORM" in chunk.slots]
    assert word.count == len(set(word.references)) == 20
    assert len(env.simulation.memory.chunks) == size
    assert env.outcome().seconds < 1 < env.simulation.time


def test_a_seed_starts_afresh(project):
    env = project.environment()
    keys(env, 2)
    assert play(env, env.actr_choice, 5).accuracy == 0


def test_a_saved_state_goes_on_exactly(project):
    env, other = project.environment(), project.environment()
    keys(env, 3)
    other.set_state(json.loads(json.dumps(env.get_state())))
    assert keys(env, 2) == keys(other, 2) == "jj"
    assert other.memory == env.memory


def test_training_is_judged_with_its_memory_and_resumes(project):
    project = project.changed(agent="q")
    whole = workbench.train(project, store=False)
    assert whole.summary.reference.accuracy == whole.summary.greedy.accuracy == 1
    training = workbench.Training(project)
    while training.episode < 10:
        training.step()
    resumed = workbench.resume(workbench.finish(training, Progress(Progress.cancel)).path)
    assert np.array_equal(resumed.curves["return"], whole.curves["return"])


def test_a_trained_agents_participants_start_with_its_memory(project):
    project = project.changed(agent="q", participants=2, time_limit=2)
    run = workbench.train(project, store=False)
    results = workbench.simulate(project, run=run, workers=0)
    assert list(results.table["key"]) == ["j", "j"] and not results.warnings
    assert list(workbench.simulate(project, workers=0).table["key"]) == ["f", "f"]
    replayed = workbench.debug(project, participant=2, run=run).moment().snapshot
    assert list(replayed.keys) == ["j"]
    other = project.changed(model=project.model.replace("(p ask", "(add-dm (x form 1)) (p ask"))
    with pytest.raises(workbench.WorkbenchError, match="other chunks"):
        workbench.simulate(other, run=run, workers=0)
