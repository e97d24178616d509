"""A network with one hidden layer, and its optimiser. Importing this imports torch.

The gradients are derived by hand, as autograd and `torch.optim` spend ten times longer on
bookkeeping than a network this small spends on arithmetic.
"""

from math import sqrt
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from workbench.learning.agents.base import Arrays

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8


class Layers:
    """Three arrays that share one flat tensor, so that Adam can treat them as one."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        sizes = [inputs * hidden, hidden * outputs, outputs]
        self.flat = torch.zeros(sum(sizes), dtype=torch.float32)
        first, second, self.bias = torch.split(self.flat, sizes)
        self.first, self.second = first.view(inputs, hidden), second.view(hidden, outputs)


class Adam:
    """Kingma & Ba's optimiser, with torch's constants."""

    def __init__(self, weights: Tensor, rate: float) -> None:
        self.weights, self.rate, self.steps = weights, rate, 0
        self.mean, self.square, self._scale = (torch.zeros_like(weights) for _ in range(3))
        # Torch is slow to wrap a Python number, so these are tensors already.
        self._beta_2, self._epsilon = weights.new_tensor(_BETA_2), weights.new_zeros(())
        self._set_epsilon = self._epsilon.numpy().fill

    def step(self, gradient: Tensor) -> None:
        self.steps += 1
        correction = sqrt(1 - _BETA_2**self.steps)
        self._set_epsilon(_EPSILON * correction)
        size = self.rate * correction / (1 - _BETA_1**self.steps)
        # Moments that decay to denormal numbers are very slow. Flushing them changes all of this
        # thread's arithmetic, Python's too, so it must not outlast the step.
        torch.set_flush_denormal(True)
        try:
            self.mean.lerp_(gradient, 1 - _BETA_1)
            self.square.mul_(self._beta_2).addcmul_(gradient, gradient, value=1 - _BETA_2)
            torch.sqrt(self.square, out=self._scale).add_(self._epsilon)
            self.weights.addcdiv_(self.mean, self._scale, value=-size)
        finally:
            torch.set_flush_denormal(False)


class Network:
    """A network with one hidden layer.

    outputs = relu(inputs @ first) @ second + bias, with a row for each case.

    The hidden layer's bias is the row of `first` for an input that is always 1.
    """

    def __init__(self, inputs: int, hidden: int, outputs: int, rate: float, seed: int) -> None:
        self.weights, self.gradient = (Layers(inputs, hidden, outputs) for _ in range(2))
        self.optimiser = Adam(self.weights.flat, rate)
        self._second_transposed = self.weights.second.t()
        generator = torch.Generator().manual_seed(seed)
        weights = self.weights
        for array, fan_in in (
            (weights.first, inputs),
            (weights.second, hidden),
            (weights.bias, hidden),
        ):
            array.uniform_(-(fan_in**-0.5), fan_in**-0.5, generator=generator)  # As nn.Linear does.

    tensor = staticmethod(torch.from_numpy)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden layer and the outputs."""
        if torch.get_num_threads() != 1:  # Each thread has its own count, and any may get here.
            torch.set_num_threads(1)  # More are slower, and would make sums depend on the machine.
        weights = self.weights
        hidden = torch.mm(inputs, weights.first).relu_()
        return hidden, torch.addmm(weights.bias, hidden, weights.second)

    def outputs(self, inputs: NDArray[Any]) -> NDArray[Any]:
        return self.forward(torch.from_numpy(inputs))[1].numpy()

    def descend(self, inputs: Tensor, hidden: Tensor, slopes: Tensor) -> None:
        """Take one step down a loss. `slopes` is its derivative by each output."""
        gradient = self.gradient
        torch.sum(slopes, 0, out=gradient.bias)
        torch.mm(hidden.t(), slopes, out=gradient.second)
        hidden_slopes = torch.mm(slopes, self._second_transposed).mul_(hidden.sign())
        torch.mm(inputs.t(), hidden_slopes, out=gradient.first)
        self.optimiser.step(gradient.flat)

    def copy_weights(self, source: "Network") -> None:
        self.weights.flat.copy_(source.weights.flat)

    def inherit(self, source: "Network", inputs: dict[int, int]) -> None:
        """Copy a network that has other inputs. `inputs` gives ours for each of its own."""
        own, other = self.weights, source.weights
        own.first[list(inputs.values())] = other.first[list(inputs)]
        own.second.copy_(other.second)
        own.bias.copy_(other.bias)

    def _lasting(self) -> dict[str, Tensor]:
        adam = self.optimiser
        return {"weights": self.weights.flat, "adam.mean": adam.mean, "adam.square": adam.square}

    def get_state(self) -> Arrays:
        arrays = {name: tensor.numpy().copy() for name, tensor in self._lasting().items()}
        return arrays | {"adam.steps": np.array([self.optimiser.steps])}

    def set_state(self, state: Arrays) -> None:
        for name, tensor in self._lasting().items():
            tensor.numpy()[:] = state[name]
        self.optimiser.steps = int(state["adam.steps"][0])
