"""`dqn` against stable-baselines3's DQN, in steps per CPU second: `python benchmarks/dqn.py`.

Both train on 4-stim with one thread: the same network, epsilon falling from 1 to 0.01, and one
Adam update on one case after every step. Our time includes the evaluations of a normal run.
"""

import time
from statistics import median

import torch
from gymnasium.wrappers import FlattenObservation
from stable_baselines3 import DQN

import workbench

TARGET, ROUNDS = 15, 5


def ours(project):
    training = workbench.Training(project.changed(episodes=2000))
    start = time.process_time()
    while not training.done:
        training.advance(0.05)
    return sum(training.curves["steps"]) / (time.process_time() - start)


def theirs(project, steps=4000):
    settings = project.agent_settings
    agent = DQN(
        "MlpPolicy",
        FlattenObservation(project.environment()),
        learning_rate=settings.alpha,
        gamma=settings.gamma,
        policy_kwargs={"net_arch": [settings.hidden]},
        learning_starts=0,
        train_freq=1,
        batch_size=1,
        buffer_size=steps,
        exploration_fraction=0.25,
        exploration_final_eps=settings.epsilon_end,
        seed=1,
        device="cpu",
    )
    start = time.process_time()
    agent.learn(steps)
    return steps / (time.process_time() - start)


if __name__ == "__main__":
    torch.set_num_threads(1)
    project = workbench.open_project("lexical-decision").changed(agent="dqn", task="4-stim")
    rounds = [(ours(project), theirs(project)) for _ in range(ROUNDS)]  # In turn, for equal load.
    own, other = map(median, zip(*rounds, strict=True))
    ratios = sorted(a / b for a, b in rounds)
    print(f"dqn                {own:>7,.0f} steps/s\nstable-baselines3  {other:>7,.0f} steps/s")
    print(f"ratio {median(ratios):.1f} ({ratios[0]:.1f} to {ratios[-1]:.1f}), target {TARGET}")
