"""The hand-derived updates, against torch's autograd and Adam."""

import numpy as np
import pytest

import workbench

torch = pytest.importorskip("torch")

from workbench.learning.agents.network import Network  # noqa: E402


class Plain:
    """A copy of a network, written in the ordinary way."""

    def __init__(self, network):
        weights = network.weights
        arrays = weights.first, weights.second, weights.bias
        self.arrays = [array.clone().requires_grad_() for array in arrays]
        self.adam = torch.optim.Adam(self.arrays, lr=network.optimiser.rate)

    def __call__(self, inputs):
        first, second, bias = self.arrays
        return torch.relu(inputs @ first) @ second + bias

    def descend(self, loss):
        self.adam.zero_grad()
        loss.backward()
        self.adam.step()

    def assert_equals(self, network):
        flat = torch.cat([array.detach().flatten() for array in self.arrays])
        torch.testing.assert_close(network.weights.flat, flat, atol=1e-5, rtol=0)


class Recorder:
    """An environment that keeps each step."""

    def __init__(self, env):
        self.env, self.steps = env, []

    def reset(self):
        self.state, info = self.env.reset()
        return self.state, info

    def step(self, action):
        result = self.env.step(action)
        self.steps.append((self.state, action, *result[:3]))
        self.state = result[0]
        return result


@pytest.mark.parametrize("cases", [1, 7])
def test_gradients_and_steps_match_autograd(cases):
    network, generator = Network(9, 16, 4, rate=0.01, seed=1), torch.Generator().manual_seed(2)
    plain = Plain(network)
    for _ in range(20):
        inputs, wanted = (torch.randn(cases, size, generator=generator) for size in (9, 4))
        hidden, outputs = network.forward(inputs)
        network.descend(inputs, hidden, 2 * (outputs - wanted))
        plain.descend(((plain(inputs) - wanted) ** 2).sum())
        gradient = torch.cat([array.grad.flatten() for array in plain.arrays])
        torch.testing.assert_close(network.gradient.flat, gradient, atol=1e-4, rtol=1e-4)
    plain.assert_equals(network)


@pytest.mark.parametrize("masking", [False, True])
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("dqn", {}),
        ("double-dqn", {"replay_size": 1, "batch_size": 3, "update_every": 1, "target_every": 9}),
    ],
)
def test_an_agent_follows_its_equation(name, changes, masking):
    project = workbench.open_project("lexical-decision")
    project = project.changed(changes, agent=name, masking=masking, step_cap=12)
    training = workbench.Training(project)
    agent, env = training.agent, Recorder(training.env)
    plain, frozen = Plain(agent.network), Plain(agent.network)
    for _ in range(8):
        list(agent.learn_episode(env, 0))
    assert any(terminated for *_, terminated in env.steps)
    for count, (state, action, after, reward, terminated) in enumerate(env.steps, 1):
        now, then = torch.from_numpy(agent.encoding.inputs([state, after]))
        offered = np.array(agent.interface.offered(after))
        best = offered[plain(then)[offered].argmax()]
        future = (plain if name == "dqn" else frozen)(then)[best].detach()
        plain.descend((plain(now)[action] - reward - 0.95 * future * (not terminated)) ** 2)
        if count % 9 == 0:
            frozen.arrays = [array.detach().clone() for array in plain.arrays]
    plain.assert_equals(agent.network)
