"""Inputs for features.py, of any size. Each call makes new words, so that no cache knows them."""

import random
import shutil
import string
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import workbench
from workbench.experiments.stored import keep
from workbench.project import Project, project_text
from workbench.project.schema import ProjectSettings
from workbench.training.runs.file import RUNS

chance = random.Random(0)

SCRIPTS = Path(__file__).absolute().parents[1] / "models" / "scripts"

SORTER = """(define-model sorter
(sgp :esc t :lf 0.2 :ans 0.2 :rt -5)
(chunk-type job step)
(chunk-type parcel label town weight)
(define-chunks look sort rest)
(add-dm
{parcels})
(goal-focus (isa job step look))
(attend-visual-coordinates 160 106)
(p look-up =goal> step look =visual> value =label - value "END" ?manual> state free
 ==> =goal> step sort +retrieval> label =label)
(p go-home =goal> step look =visual> value "END" ==> =goal> step rest)
{rules})
"""
PARCEL = ' (parcel-{label} isa parcel\n   label "{label}" town {town} weight {weight})'
RULE = """(p send-to-{town}
   =goal>
     step sort
   =retrieval>
     town {town}
 ==>
   =goal>
     step look
   +manual>
     cmd press-key
     key "{key}")"""
SCRIPT = """import pyactr as actr
model = actr.ACTRModel(subsymbolic=True)
actr.chunktype("parcel", "label, town")
actr.chunktype("job", "town")
for at, label in enumerate({labels}):
    model.decmem.add(actr.makechunk(typename="parcel", label=label, town=f"t{{at % {towns}}}"))
for at in range({towns}):
    rule = f"=g>\\nisa job\\ntown t{{at}}\\n==>\\n+retrieval>\\nisa parcel\\ntown t{{at}}\\n~g>"
    model.productionstring(name=f"to {{at}}", string=rule)
model.goal.add(actr.makechunk(typename="job", town="t0"))
model.simulation().run()
"""


def words(count):
    return ["".join(chance.choices(string.ascii_lowercase, k=10)) for _ in range(count)]


def sorter(folder, rules=5, chunks=100, trials=4, episodes=1000, agent="q", people=0, **experiment):
    """Its model reads a parcel's label, recalls its town and presses that town's key."""
    keys = {town: chance.choice("asdfjkl") for town in words(rules - 2)}
    towns = {label: chance.choice(list(keys)) for label in words(chunks)}
    parcels = (
        PARCEL.format(label=k, town=t, weight=chance.randint(1, 99)) for k, t in towns.items()
    )
    sending = (RULE.format(town=town, key=key) for town, key in keys.items())
    shown = [
        {"text": label, "key": keys[towns[label]], "condition": "ab"[at % 2]}
        for at, label in enumerate(chance.choices(list(towns), k=trials))
    ]
    human = [{"at": ["a"], "mean": 0.7}, {"at": ["b"], "mean": 0.8}]
    task = {
        "episodes": episodes,
        "trials": [*shown, {"text": "END"}],
        "measures": [{"name": "Time", "of": "rt", "by": ["condition"], "human": human}],
    }
    if people:
        task |= {"measures": [], "people": {"data": trials_of(people, shown)}}
    settings = ProjectSettings(
        model=f"(clear-all)\n{SORTER}".format(parcels="\n".join(parcels), rules="\n".join(sending)),
        learning={
            "withheld": ["goal.step"],
            "observe": ["goal.step", "retrieval.town", "visual.value"],
        },
        rewards={"goal_condition": "goal.step = rest"},
        training={"agent": agent},
        agents={"q": {"alpha": 0.2}},
        experiment={
            "participants": 20,
            "free": [{"name": ":lf", "low": 0.05, "high": 1}],
            **experiment,
        },
        tasks={"post": task},
    )
    return saved(Project(settings), folder)


def saved(project, folder):
    project = workbench.save_project(project, folder / "sorter.actrproj")
    with project.path.open("a") as file:
        file.write("# Saving leaves the text in a cache. This makes it another.\n")
    return project.path


def trials_of(people, shown):
    """Return CSV in which people answer about as the sorter does, each at their own pace."""
    lines = ["participant,trial,condition,stimulus,key,rt,correct"]
    for name in words(people):
        pace = chance.uniform(0.15, 0.6)
        for number, trial in enumerate(shown, 1):
            rt = 0.4 + pace * chance.lognormvariate(0, 0.36)
            lines.append(
                f"{name},{number},{trial['condition']},{trial['text']},{trial['key']},{rt:.3f},1"
            )
    return "\n".join(lines) + "\n"


def people_file(folder, people, trials):
    task = workbench.open_project(sorter(folder, trials=trials)).model_task
    shown = [dict(trial) for trial in task.trials[:-1]]
    (folder / "people.csv").write_text(trials_of(people, shown))


def fitted(folder, fits=1, **size):
    """The fits are copies of one."""
    fit = workbench.fit(sorter(folder, evaluations=10, **size), workers=0, store=False)
    for at in range(fits):
        keep(fit.with_header(started=fit.header.started + timedelta(seconds=at)))
    workbench.save_result(fit, folder / "one.actrfit")


def experiment(folder, blocks):
    """A script for ACT-R, whose function `participant` shows eight digits in each block."""
    shutil.copy(SCRIPTS / "odd_or_even.lisp", folder)
    text = (SCRIPTS / "odd_or_even.py").read_text().replace("experiment(2)", "participant()")
    own = f"def participant():\n    return experiment({blocks})\n\n\n"
    (folder / "script.py").write_text(text.replace("if __name__", f"{own}if __name__"))
    sorter(folder)


def script_task(folder, blocks=3, **changes):
    own = {"call": f"experiment({blocks})", "rows_due": 8 * blocks, "withheld": ["goal.state"]}
    saved(workbench.open_project("odd-or-even").changed(own, **changes), folder)


def stored(folder, runs=1, **size):
    """Training each would take too long, so they are copies of one run."""
    project = workbench.open_project(sorter(folder, **size))
    run = workbench.train(project, store=False)
    for seed in range(runs):
        own = {"seed": seed, "started": run.summary.started + timedelta(seconds=seed)}
        text = project_text(project.changed(seed=seed))
        RUNS.store(
            replace(run, summary=run.summary.model_copy(update=own), project_text=text), project
        )


def unaudited(folder, **size):
    project = workbench.open_project(sorter(folder, episodes=500, **size))
    training = workbench.Training(project)
    while not training.done:
        training.advance(1)
    RUNS.store(training.result(), project)


def lexicon(folder, rows):
    lines = (
        f"{word};{9e4 / rank:.2f};{len(set(word))}\n" for rank, word in enumerate(words(rows), 1)
    )
    (folder / "words.csv").write_text("Word;Frequency;Letters\n" + "".join(lines).replace(".", ","))
    sorter(folder)


def script(folder, rules, chunks):
    (folder / "script.py").write_text(SCRIPT.format(labels=words(chunks), towns=rules))
    sorter(folder)
