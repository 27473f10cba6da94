"""One block in plain PyTorch: the definition that the fused kernels are tested against.

Maps are [batch, y, x, channel]. Both halves of a block take and return unrounded maps.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .numerics import activation, e4m3, window_exponential
from .topology import WINDOW_SIDE


class FeedForwardWeights(NamedTuple):
    expand: Tensor  # [group, C, 128]
    contract: Tensor  # [group, 128, 32]
    combine: Tensor | None  # [group, 32, C]; blocks of 32 channels have none
    gain: Tensor  # [C]


class AttentionWeights(NamedTuple):
    qkv: Tensor  # [head, 3, C, 32]
    bias: Tensor  # [head, query, key], a window's positions numbered row by row
    tau: Tensor  # [head]
    output: Tensor  # [head, 32, C]
    gain: Tensor  # [C]


def feed_forward(x: Tensor, weights: FeedForwardWeights, *, round_skip: bool) -> Tensor:
    rounded = e4m3(x)
    hidden = e4m3(activation(torch.einsum("byxc,gch->byxgh", rounded, weights.expand)))
    groups = torch.einsum("byxgh,ghn->byxgn", hidden, weights.contract)
    if weights.combine is None:
        update = groups.squeeze(3)
    else:
        update = torch.einsum("byxgn,gnc->byxc", e4m3(groups), weights.combine)
    return update + (rounded if round_skip else x) * weights.gain


def attention(y: Tensor, weights: AttentionWeights, shift: tuple[int, int]) -> Tensor:
    batch, height, width, channels = y.shape
    side, (left, top) = WINDOW_SIDE, shift
    rounded = e4m3(y)

    # Positions outside the map hold zeros and are not masked, as in the engine.
    padded = functional.pad(rounded, (0, 0, left, -(width + left) % side, top, -(height + top) % side))
    rows, columns = padded.shape[1] // side, padded.shape[2] // side
    windows = padded.reshape(batch, rows, side, columns, side, channels).transpose(2, 3)
    query, key, value = torch.einsum(
        "wtc,hpcn->pwhtn", windows.reshape(-1, side * side, channels), weights.qkv
    )

    query = e4m3(_unit_length(query) * weights.tau[:, None, None])
    exponentials = window_exponential(query @ e4m3(_unit_length(key)).mT + weights.bias)
    shares = e4m3(exponentials / exponentials.sum(-1, keepdim=True))
    update = torch.einsum("whtn,hnc->wtc", e4m3(shares @ e4m3(value)), weights.output)

    update = update.reshape(windows.shape).transpose(2, 3).reshape(padded.shape)
    return (
        update[:, top : top + height, left : left + width] + (y if channels == 32 else rounded) * weights.gain
    )


def _unit_length(x: Tensor) -> Tensor:
    return x * torch.rsqrt(x.square().sum(-1, keepdim=True) + 1e-12)
