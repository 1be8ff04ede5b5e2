"""PyTorch in eager mode, with fused optimizers and batches cut beforehand."""

import numpy as np
import torch
from torch import nn

from peers.workloads import FILTER_SIDE, FILTERS, MOMENTUM, POOL, SIDE, Job, Result, by_epochs

FUNCTIONS = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU}


def network(job: Job) -> nn.Sequential:
    parts: list[nn.Module] = []
    for index, (w, b) in enumerate(job.layers):
        filters = job.spec.convolution and index == 0
        layer = nn.Conv2d(1, FILTERS, FILTER_SIDE) if filters else nn.Linear(*w.T.shape)
        layer.weight.data = torch.tensor(w).reshape(layer.weight.shape)
        layer.bias.data = torch.tensor(b)
        parts += [layer, FUNCTIONS[job.spec.activation]()]
        if filters:
            parts = [nn.Unflatten(1, (1, SIDE, SIDE)), *parts, nn.AvgPool2d(POOL), nn.Flatten()]
    return nn.Sequential(*parts[:-1]).to(memory_format=torch.channels_last)


def measure(job: Job) -> Result:
    torch.set_num_threads(job.threads)
    torch.set_flush_denormal(True)
    spec, net, x = job.spec, network(job), torch.tensor(job.x)
    if spec.optimizer == "adam":
        optimizer = torch.optim.Adam(net.parameters(), spec.rate, fused=True)
    else:
        momentum = MOMENTUM if spec.optimizer == "momentum" else 0
        optimizer = torch.optim.SGD(
            net.parameters(), spec.rate, momentum, fused=not spec.convolution
        )
    targets = torch.tensor(job.labels if spec.softmax else job.targets)
    batches = list(zip(x.split(spec.batch), targets.split(spec.batch), strict=True))

    def loss(z: torch.Tensor, t: torch.Tensor) -> torch.Tensor:
        if spec.softmax:
            return nn.functional.cross_entropy(z, t)
        return nn.functional.mse_loss(z.sigmoid(), t, reduction="sum") / (2 * spec.batch)

    def epoch() -> None:
        for inputs, t in batches:
            optimizer.zero_grad()
            loss(net(inputs), t).backward()
            optimizer.step()

    def outputs() -> np.ndarray:
        z = net(x).detach()
        return (z.softmax(1) if spec.softmax else z.sigmoid()).numpy()

    return by_epochs(job, epoch, outputs)
