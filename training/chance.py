"""Random tensors on PyTorch's default device."""

import math

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def coin(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def colours(count: int) -> Tensor:
    """[count, 3, 1, 1], from grey to saturated."""
    tint = torch.randn(count, 3, 1, 1) * log_uniform(0.08, 0.7, count, 1, 1, 1)
    return (uniform(0.08, 0.9, count, 1, 1, 1) * tint.exp()).clamp(max=1)


def angles(*shape: int) -> Tensor:
    """Built things stand nearly upright, and shallow slopes alias most visibly."""
    upright = torch.randint(4, shape) * (math.pi / 2) + torch.randn(shape) * 0.12 * coin(0.8, *shape)
    return torch.where(coin(0.5, *shape), upright, uniform(0, 2 * math.pi, *shape))


def rotate(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    cosine, sine = angle.cos(), angle.sin()
    return x * cosine - y * sine, x * sine + y * cosine
