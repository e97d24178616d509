"""Train a stable-baselines3 agent on any project, and compare it with the hand-ordered model.

    pip install stable-baselines3
    python docs/examples/train_with_sb3.py lexical-decision --task 4-stim

Any other library that accepts a Gymnasium environment works in the same way.
"""

import argparse
import sys

import stable_baselines3
import torch
from gymnasium.spaces import flatten
from gymnasium.wrappers import FlattenObservation

import workbench
from workbench.learning.evaluation import is_solved, play


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", help="a project file, or an example's name")
    parser.add_argument("--task", help="one of its tasks")
    parser.add_argument("--algorithm", choices=["PPO", "A2C", "DQN"], default="PPO")
    parser.add_argument("--steps", type=int, default=50_000, help="how long to train")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def main():
    arguments = read_arguments()
    torch.set_num_threads(1)  # More only slow a network this small.
    project = workbench.open_project(arguments.project)
    if arguments.task:
        project = project.changed(task=arguments.task)

    # An observation is a tuple with a code for each feature. Flattening makes it one-hot.
    env = project.environment()
    algorithm = getattr(stable_baselines3, arguments.algorithm)
    agent = algorithm(
        "MlpPolicy", FlattenObservation(env), gamma=0.95, seed=arguments.seed, device="cpu"
    )
    agent.learn(arguments.steps)

    def policy(observation):
        action, _ = agent.predict(flatten(env.observation_space, observation), deterministic=True)
        return int(action)

    # The reference is the same model with nothing withheld, choosing as ACT-R does.
    reference_env = project.environment(reference=True)
    reference = play(reference_env, reference_env.actr_choice, arguments.seed)
    greedy = play(env, policy, arguments.seed)
    for name, outcome in ("greedy", greedy), ("reference", reference):
        print(
            f"{name:<10} {outcome.steps} steps, return {outcome.total_reward:.3f},"
            f" accuracy {outcome.accuracy:.0%}: {' > '.join(outcome.rules)}"
        )
    print("solved" if is_solved(greedy, reference) else "not solved")


if __name__ == "__main__":
    try:
        main()
    except workbench.WorkbenchError as error:
        sys.exit(f"error: {error}")
