"""How well the dual-policy agent learns: its figures in docs/measurements.md.

    python benchmarks/dual_policy.py [PART ...] [--seeds 20] [--set penalties=false]

The parts are oracle, random (slow), tiger, rules and user. Seeds count from 1.
"""

import argparse
from statistics import fmean, median

import workbench
from workbench.cli.common import parse_value
from workbench.learning.evaluation import is_perfect
from workbench.studies.shuttle_study import Exploration, project_of, summarise


class Bench:
    def __init__(self, seeds, changes):
        self.seeds, self.changes = seeds, changes

    def projects(self, project):
        return workbench.with_seeds(project.changed(self.changes), self.seeds)

    def train(self, project):
        return [workbench.train(seeded, store=False) for seeded in self.projects(project)]

    def measure(self, condition, project=None):
        runs = self.train(project or project_of(condition))
        row, values = summarise(condition, runs), [run.summary.greedy.total_reward for run in runs]
        print(
            f"{runs[0].summary.task}, {row.exploration}, {row.agent}: value {row.value:.2f}"
            f" (median {median(values):.2f}, worst {min(values):.2f}),"
            f" learning {row.return_while_learning:.2f}, queries {row.queries:.0f},"
            f" rate {row.final_rate:.3f}, {cpu(runs)}",
            flush=True,
        )
        return row

    def oracle(self):
        cheap, dear = (self.measure(Exploration(cost, 20)) for cost in (1, 3))
        always = [self.measure(Exploration(cost, fixed_rate=1)) for cost in (1, 3)]
        check("cost 1: value >= 7.4", cheap.value >= 7.4)
        check("cost 1: 80 to 150 queries", 80 <= cheap.queries <= 150)
        check("cost 1: rate <= 0.2", cheap.final_rate <= 0.2)
        check("cost 3: value >= 7.0", dear.value >= 7)
        check("cost 3: fewer queries", dear.queries < cheap.queries)
        for own, rival in zip((cheap, dear), always, strict=True):
            lead = own.return_while_learning - rival.return_while_learning
            check(f"{own.exploration}: earns 2 more than always asking", lead >= 2)

    def random(self):
        low, middle, high = (self.measure(Exploration(None, u1)) for u1 in (2, 20, 200))
        never = self.measure(Exploration(None, fixed_rate=0))
        check("u1 20: value >= 6.0", middle.value >= 6)
        check("u1 200: value >= 6.6", high.value >= 6.6)
        check("u1 2: rate < 0.03", low.final_rate < 0.03)
        check("u1 20: rate from 0.04 to 0.15", 0.04 <= middle.final_rate <= 0.15)
        check("u1 200: rate > 0.35", high.final_rate > 0.35)
        check("never exploring ends 1 lower", never.value <= middle.value - 1)

    def tiger(self):
        example = workbench.open_project("tiger")
        short = example.changed(update="replay", u1=20, episodes=100)
        check("value >= -2.5", self.measure(Exploration(1, 20), short).value >= -2.5)
        self.measure(Exploration(1, example.agent_settings.u1), example)

    def rules(self):
        project = workbench.open_project("lexical-decision")
        project = project.changed(agent="dual-policy", task="2-stim", masking=False)
        check("perfect on 3 seeds in 4", tally("2-stim", self.train(project)) >= 0.75)
        always = project.changed(self.changes, fixed_rate=1)  # Every seed then asks alike.
        tally("2-stim, always asking", [workbench.train(always, store=False)])

    def user(self):
        """The reference model plays the user."""
        project = workbench.open_project("lexical-decision").changed(agent="dual-policy")
        for task in ("1-stim", "2-stim"):
            runs = []
            for seeded in self.projects(project.changed(task=task, oracle="user", episodes=300)):
                training = workbench.Training(seeded)
                training.ask = lambda *_, env=training.env: env.advice()
                runs.append(workbench.finish(training, store=False))
            tally(f"{task}, asking the user", runs)


def tally(name, runs):
    perfect = sum(is_perfect(run.summary.greedy, run.summary.reference) for run in runs)
    queries = [run.summary.queries for run in runs]
    early = fmean(run.curves["queries"][:10].sum() for run in runs)
    print(
        f"{name}: perfect on {perfect} of {len(runs)}; queries {fmean(queries):,.0f}"
        f" ({min(queries):,} to {max(queries):,}), {early:.0f} in the first 10 episodes;"
        f" {cpu(runs)}",
        flush=True,
    )
    return perfect / len(runs)


def cpu(runs):
    return f"{fmean(run.summary.cpu_seconds for run in runs):.1f} s of CPU a run"


def check(target, met):
    print(f"  {'met' if met else 'NOT MET':<8}{target}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["oracle", "tiger", "rules", "user", "random"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    pairs = (assignment.split("=") for assignment in options.set)
    bench = Bench(options.seeds, {key: parse_value(value) for key, value in pairs})
    for part in options.parts:
        getattr(bench, part)()
