"""The engine's roundings and nonlinear functions, with gradients. Values stay in binary32."""

import torch
from torch import Tensor

E4M3_LIMIT = 448.0


def _with_value(x: Tensor, value: Tensor) -> Tensor:
    """Has the gradient of `x` and exactly the given value: a straight-through estimate."""
    result = x.clone()
    result.detach().copy_(value)
    return result


def e4m3(x: Tensor) -> Tensor:
    # The clamp keeps its own gradient, or saturated values would be pushed outwards for ever.
    x = x.clamp(-E4M3_LIMIT, E4M3_LIMIT)
    return _with_value(x, x.detach().to(torch.float8_e4m3fn))


def half(x: Tensor) -> Tensor:
    return _with_value(x, x.detach().half())


def activation(x: Tensor) -> Tensor:
    c = x.clamp(-4, 4)
    return x * (c * (229 / 512 - 229 / 4096 * c.abs()) + 229 / 256)


def window_exponential(score: Tensor) -> Tensor:
    """The engine's bit-pattern exponential, with the slope of a true one between its clamps."""
    t = (score * (23 / 512) + 333 / 256).clamp(1 + 32 / 1024, 1 + 583 / 1024)
    fraction = t.detach().half().view(torch.int16) - 0x3C00
    value = (fraction * 32).view(torch.float16).float()
    return value * (1 + (t - t.detach()) * (512 / 23))
