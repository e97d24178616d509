"""The search on models outside the suite: `python benchmarks/search.py [MODEL ...] [--seeds 1]`.

The models are in models/search, and their tasks are below. Their trials are made up, and their
answers are model-labelled. `--written` shows how accurate the models are with all of their tests.
"""

import argparse
from itertools import permutations, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import tomlkit

import workbench
from workbench.learning.evaluation import by_own_rules, completed, measure
from workbench.tasks.seeds import check_seed

MODELS = Path(__file__).parent / "models" / "search"


def table(trials, draw=3, **settings):
    """Return a task of at most 40 of these trials, a quarter of which are held out."""
    trials = list(trials)
    trials = Random(0).sample(trials, min(40, len(trials)))
    cut = len(trials) // 4
    task = {"trials": trials[cut:], "held_out": trials[:cut], "draw": draw, "timeout": 5}
    return {"train": task | settings}


def python(code, usual, held_out):
    """Return a Python task, and one like it that has other `CASES`."""
    cases = {"train": usual, "held-out": held_out}
    return {name: {"python": f"CASES = {each!r}\n{code}"} for name, each in cases.items()}


def yes_or_no(yes, no):
    """Return twenty trials of each answer."""
    pairs = (yes, "j"), (no, "f")
    return [trial | {"key": key} for pool, key in pairs for trial in Random(0).sample(pool, 20)]


def plurals():
    said = {"mouse": "mice", "foot": "feet", "ox": "oxen", "man": "men", "goose": "geese"}
    said |= dict.fromkeys("dog cup tree hat book car".split(), "s")
    said |= dict.fromkeys("box bus fox glass kiss".split(), "es")
    return table({"text": w, "say": say, "slots": {"last": w[-1]}} for w, say in said.items())


def tone_count():
    series = (tones for n in (2, 3, 4) for tones in product((500, 2000), repeat=n))
    return table(
        {
            "screens": [{"sound": f"{hz} Hz", "tone_time": 0.1, "timeout": 1} for hz in tones],
            "text": "?",
            "key": str(tones.count(2000)),
        }
        for tones in series
    )


def match_to_sample():
    return table(
        {
            "screens": [{"shape": "circle", "color": colors[sample], "timeout": 0.6}],
            "shape": "square",
            "color": colors[0],
            "also": [
                {"shape": "square", "color": color, "x": x, "y": 100}
                for color, x in zip(colors[1:], (40, 260), strict=True)
            ],
            "click": f"{colors[sample]} square",
        }
        for colors in permutations(("red", "green", "blue", "yellow"), 3)
        for sample in range(3)
    )


def guess_the_number():
    code = """
async def task(lab):
    for hidden in lab.random.sample(CASES, 3):
        for _ in range(4):
            key, _ = await lab.key(timeout=2)
            if key is None or key == hidden:
                break
            lab.show("higher" if key < hidden else "lower")
        lab.record(stimulus=hidden, correct=key == hidden)
        lab.show("yes")
"""
    return python(code, list("124579"), list("368"))


def brackets():
    def balances(text):
        for _ in text:
            text = text.replace("az", "").replace("by", "").replace("cx", "")
        return not text

    texts = ["".join(t) for n in (2, 3, 4) for t in product("abcxyz", repeat=n)]
    texts = [text for text in texts if not set(text) <= set("abc")]
    yes, no = (
        [{"words": " ".join(text), "text": "?"} for text in texts if balances(text) == answer]
        for answer in (True, False)
    )
    return table(yes_or_no(yes, no))


def roman_numerals():
    units = "- i ii iii iv v vi vii viii ix".replace("-", "").split(" ")
    tens = ["", "x", "xx", "xxx", "xl", "l"]

    def trial(n, probe):
        words = " ".join(tens[n // 10] + units[n % 10])
        return {"words": words, "text": "?", "slots": {"amount": probe}}

    yes = Random(0).sample(range(1, 60), 25)
    no = [trial(n, n + 2) for n in range(1, 60) if n not in yes]
    return table(yes_or_no([trial(n, n) for n in yes], no))


def dead_reckoning():
    walks = {True: [], False: []}
    for walk in (w for n in (3, 4, 5) for w in product(("go", "left", "right", "back"), repeat=n)):
        place, facing = 0, 1j
        for word in walk:
            place += facing * (word == "go")
            facing *= {"go": 1, "left": 1j, "right": -1j, "back": -1}[word]
        if walk.count("go") > 1:
            walks[place == 0].append({"words": " ".join(walk), "text": "?"})
    return table(yes_or_no(walks[True], walks[False]))


def kinship():
    children = "bea cat dot eve fay gil ida joy kim liz may".split()
    mother = dict(zip(children, "ann ann bea cat dot eve hal hal ida joy kim".split(), strict=True))

    def child(of, other_than=None):
        return next((c for c in children if mother[c] == of and c != other_than), None)

    def relatives(person):
        parent = mother.get(person)
        aunt = child(mother.get(parent), parent)
        return {
            "mother": parent,
            "grandmother": mother.get(parent),
            "aunt": aunt,
            "cousin": child(aunt),
        }

    return table(
        {
            "text": f"{person}s{relation}",
            "slots": {"asks": relation, "whose": person},
            "say": relative or "nobody",
        }
        for person in ["ann", *children]
        for relation, relative in relatives(person).items()
    )


def median():
    return table(
        {
            "text": cue,
            "color": "red",
            "also": [{"text": d, "x": 60 + 80 * i, "y": 170} for i, d in enumerate(digits)],
            "key": sorted(digits)[rank],
        }
        for digits in permutations("123456789", 3)
        for rank, cue in enumerate(("least", "middle", "most"))
    )


def drinks():
    code = """
async def task(lab):
    for name, steps in lab.random.sample(CASES, 2):
        lab.show(name)
        for step in steps:
            key, _ = await lab.key(timeout=2)
            lab.record(stimulus=name, correct=key == step)
"""
    usual = {"ann": "ctwrmv", "bob": "cgfwssiv", "cal": "ctwrsiv", "dan": "cphv", "eve": "cgfwmv"}
    usual |= {"fay": "cphsiv", "zoe": "cgfwv"}
    held_out = {"gus": "ctwrmssiv", "hal": "cgfwv", "ida": "cgfwmsiv", "jon": "ctwrv"}
    return python(code, list(usual.items()), list(held_out.items()))


# Each model's task, and the slot whose tests are withheld at level A.
TASKS = {
    "plurals": (plurals, "goal.phase"),
    "guess-the-number": (guess_the_number, "goal.state"),
    "tone-count": (tone_count, "goal.step"),
    "match-to-sample": (match_to_sample, "goal.stage"),
    "brackets": (brackets, "imaginal.mode"),
    "roman-numerals": (roman_numerals, "goal.state"),
    "kinship": (kinship, "goal.state"),
    "dead-reckoning": (dead_reckoning, "goal.step"),
    "median": (median, "goal.state"),
    "drinks": (drinks, "goal.step"),
}


def write_project(name, folder):
    tasks, slot = TASKS[name]
    model = (MODELS / f"{name}.lisp").read_text()
    settings = {"training": {"task": "train"}, "learning": {"withheld": [slot]}, "tasks": tasks()}
    path = Path(folder, f"{name}.actrproj")
    path.write_text(tomlkit.dumps({"format": 3, "model": model} | settings))
    return path


def show_written(project):
    """Print the model's accuracy on its usual trials, and on those held out."""
    tries = [(project, False), (project, True)]
    if "held-out" in project.settings.tasks:
        tries[1] = project.changed(task="held-out"), False
    shares = (
        completed(measure(p.model_environment(reference=True), by_own_rules, check_seed, held_out))
        for p, held_out in tries
    )
    print(project.name, *(f"{share.accuracy:.0%}" for share in shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=", ".join(TASKS))
    parser.add_argument("--levels", default="A,B,C")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--written", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        paths = [write_project(name, folder) for name in options.models or TASKS]
        projects = [workbench.open_project(path).trusting() for path in paths]
    if options.written:
        for project in projects:
            show_written(project)
    else:
        print(workbench.run_suite("search", options.levels, options.seeds, projects, workers=0))
