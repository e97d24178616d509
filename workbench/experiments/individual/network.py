"""The mixture density network that learns a posterior. Importing this imports torch and zuko."""

import math

import numpy as np
import torch
from torch import nn
from zuko.mixtures import GMM

from workbench.experiments.individual.summaries import Array
from workbench.experiments.individual.training_set import TrainingSet
from workbench.jobs import Progress
from workbench.learning.agents.network import Adam

_COMPONENTS, _HIDDEN = 3, (64, 64)
_EPOCHS, _BATCH, _FEWEST_BATCHES = 60, 128, 6
_RATE, _DECAY = 0.004, 0.5
_JITTER = 0.3  # Of an input's chance variation. It keeps the network from learning cases by heart.


def sample_posteriors(
    training: TrainingSet, draws: int, seed: tuple[int, int], progress: Progress
) -> Array:
    """Learn the density of the targets given the inputs, and draw from it for each query.

    The result depends only on `seed`, and not on torch's random numbers, which threads share.
    """
    torch.set_num_threads(1)  # More are slower, and would make sums depend on the machine.
    random, queries, size = np.random.default_rng(seed), training.queries, training.targets.shape[1]
    network = GMM(size, queries.shape[1], _COMPONENTS, hidden_features=_HIDDEN, activation=nn.SiLU)
    _train(network, training, random, progress)
    with torch.no_grad():
        mixture = network(_tensor(queries))
        shares = mixture.logits.softmax(-1).cumsum(-1).numpy()
        means, scales = mixture.base.loc.numpy(), mixture.base.scale_tril.numpy()
    rows = np.arange(len(queries))[:, None]
    chosen = (random.random((len(queries), draws, 1)) > shares[:, None, :-1]).sum(axis=2)
    noise = random.standard_normal((len(queries), draws, size), np.float32)
    return means[rows, chosen] + np.einsum("qdij,qdj->qdi", scales[rows, chosen], noise)


def _initialised(network: nn.Module, random: np.random.Generator) -> torch.Tensor:
    """Give a network random weights, and return the flat tensor that now holds them all."""
    parameters = list(network.parameters())
    parts = [random.uniform(-1, 1, each.numel()) / math.sqrt(each.shape[-1]) for each in parameters]
    weights = _tensor(np.concatenate(parts))
    nn.utils.vector_to_parameters(weights, parameters)
    return weights


def _tensor(array: Array) -> torch.Tensor:
    return torch.tensor(array, dtype=torch.float32)


def _train(
    network: nn.Module, training: TrainingSet, random: np.random.Generator, progress: Progress
) -> None:
    """Maximise the likelihood, and keep the weights that did best on groups not trained on."""
    weights, y = _initialised(network, random), _tensor(training.targets)
    parameters, optimiser = list(network.parameters()), Adam(weights, _RATE)
    is_checked = np.isin(training.groups, random.permutation(np.unique(training.groups))[::10])
    trained, checked = np.flatnonzero(~is_checked), np.flatnonzero(is_checked)
    checked_x = _tensor(training.noisy(training.inputs[checked], random))
    best, best_loss = weights.clone(), math.inf
    batches = max(_FEWEST_BATCHES, len(trained) // _BATCH)
    for epoch in range(_EPOCHS):
        optimiser.rate = _RATE * (1 + math.cos(math.pi * epoch / _EPOCHS)) / 2
        for batch in np.array_split(random.permutation(trained), batches):
            progress.check()
            inputs = training.noisy(training.inputs[batch], random)
            x = _tensor(inputs + _JITTER * training.chance * random.standard_normal(inputs.shape))
            loss = -network(x).log_prob(y[batch]).mean()
            gradient = nn.utils.parameters_to_vector(torch.autograd.grad(loss, parameters))
            if math.isfinite(norm := float(gradient.norm())):
                optimiser.step(gradient / max(1.0, norm))
                weights.mul_(1 - optimiser.rate * _DECAY)
        with torch.no_grad():
            checked_loss = -float(network(checked_x).log_prob(y[checked]).mean())
        if checked_loss < best_loss:
            best, best_loss = weights.clone(), checked_loss
    weights.copy_(best)
