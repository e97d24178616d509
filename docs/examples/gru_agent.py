"""An agent with memory: `workbench train lexical-decision --agent gru_agent.py --trust`."""

import torch
from gymnasium.spaces import flatdim, flatten
from torch import nn


class Network(nn.Module):
    def __init__(self, inputs, actions, hidden=32):
        super().__init__()
        self.gru = nn.GRUCell(inputs, hidden)
        self.actor, self.critic = nn.Linear(hidden, actions), nn.Linear(hidden, 1)

    def forward(self, seen, memory):
        memory = self.gru(seen, memory)
        return self.actor(memory), self.critic(memory), memory


class Agent:
    """A recurrent actor-critic that learns from each whole episode."""

    def __init__(self, observation_space, action_space, seed):
        torch.set_num_threads(1)  # More are slower on a network this small.
        torch.manual_seed(seed)
        self.space, self.actions = observation_space, int(action_space.n)
        self.network = Network(flatdim(observation_space) + self.actions, self.actions)
        self.optimizer = torch.optim.Adam(self.network.parameters(), lr=0.01)
        self.random = torch.Generator().manual_seed(seed)

    def begin_episode(self):
        self.memory, self.last_action = None, torch.zeros(self.actions)
        self.choices, self.rewards = [], []

    def act(self, observation, mask, greedy):
        seen = torch.cat([torch.tensor(flatten(self.space, observation)), self.last_action])
        with torch.set_grad_enabled(not greedy):
            scores, value, self.memory = self.network(seen, self.memory)
        log_p = scores.masked_fill(torch.tensor(mask) == 0, -1e9).log_softmax(0)
        action = log_p.argmax() if greedy else log_p.exp().multinomial(1, generator=self.random)[0]
        self.choices.append((log_p[action], value[0], -(log_p.exp() * log_p).sum()))
        self.last_action = nn.functional.one_hot(action, self.actions).float()
        return int(action)

    def learn(self, observation, action, reward, following, mask, terminated, truncated):
        self.rewards.append(reward)
        if terminated or truncated:
            returns = [0.0]
            for earned in reversed(self.rewards):
                returns.insert(0, earned + 0.95 * returns[0])
            log_p, values, entropy = map(torch.stack, zip(*self.choices, strict=True))
            error = torch.tensor(returns[:-1]) - values
            loss = -log_p * error.detach() + 0.5 * error**2 - 0.01 * entropy
            self.optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimizer.step()

    def state_dict(self):
        return {
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "random": self.random.get_state(),
        }

    def load_state_dict(self, state):
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.random.set_state(state["random"])
