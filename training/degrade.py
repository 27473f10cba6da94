"""The truth and the three kinds of input, from pictures with 3x3 samples a pixel: [..., channel, y, x]."""

import torch
from torch import Tensor

KINDS = ("aliased", "soft", "clean")
SOFT_SIGMA = 0.8


def average(samples: Tensor) -> Tensor:
    return samples.unflatten(-1, (-1, 3)).unflatten(-3, (-1, 3)).mean((-3, -1))


def centres(samples: Tensor) -> Tensor:
    return samples[..., 1::3, 1::3]


def blur(picture: Tensor, sigma: Tensor | float, radius: int = 3) -> Tensor:
    """A Gaussian with the edge repeated. A tensor of sigmas is broadcast against the picture."""
    spread = sigma if isinstance(sigma, Tensor) else picture.new_full((), sigma)
    weights = {step: (-0.5 * (step / spread) ** 2).exp() for step in range(-radius, radius + 1)}
    total = torch.stack(list(weights.values())).sum(0)
    for axis in (-1, -2):
        size = picture.shape[axis]
        index = torch.arange(-radius, size + radius, device=picture.device).clamp(0, size - 1)
        padded, picture = picture.index_select(axis, index), torch.zeros_like(picture)
        for step, weight in weights.items():
            picture.addcmul_(padded.narrow(axis, radius + step, size), weight / total)
    return picture


def to_bytes(picture: Tensor) -> Tensor:
    return (picture.clamp(0, 1) * 255 + 0.5).to(torch.uint8)


def decibels(picture: Tensor, truth: Tensor) -> float:
    """PSNR of two 8-bit pictures."""
    return float(10 * torch.log10(255**2 / (picture.float() - truth.float()).square().mean()))
