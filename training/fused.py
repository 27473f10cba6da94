"""The functions of block.py on the Triton kernels. Needs a GPU that converts to E4M3."""

from typing import Any

import torch
from torch import Tensor

from . import kernels
from .block import AttentionWeights, FeedForwardWeights
from .topology import HEAD_WIDTH, WINDOW_SIDE

WIDEST = 64  # wider blocks' weight gradients do not fit in registers


def feed_forward(x: Tensor, weights: FeedForwardWeights, *, round_skip: bool) -> Tensor:
    combine = x.new_empty(4) if weights.combine is None else weights.combine
    sizes = (x.numel() // x.shape[-1], int(round_skip))
    pair = (kernels.feed_forward, kernels.feed_forward_backward, 8)
    return _run(pair, sizes, x, weights.expand, weights.contract, combine, weights.gain)


def attention(y: Tensor, weights: AttentionWeights, shift: tuple[int, int]) -> Tensor:
    batch, height, width, _ = y.shape
    windows = batch * -(-(width + shift[0]) // WINDOW_SIDE) * -(-(height + shift[1]) // WINDOW_SIDE)
    pair = (kernels.attention, kernels.attention_backward, 4)
    # A copy of tau is aligned like every other, so that the kernel is compiled once.
    aligned = weights._replace(tau=weights.tau.clone())
    return _run(pair, (windows, batch, height, width, *shift), y, *aligned)


KernelPair = tuple[Any, Any, int]  # forwards, backwards, and the backward kernel's warps


def _run(pair: KernelPair, sizes: tuple[int, ...], *tensors: Tensor) -> Tensor:
    apply: Any = _HalfBlock.apply
    result: Tensor = apply(pair, sizes, *(tensor.contiguous() for tensor in tensors))
    return result


def _launch(
    kernel: Any, warps: int, resident: int, before: list[Tensor], after: list[Tensor | int]
) -> Tensor:
    """Runs `resident` programs on each multiprocessor, and adds up the groups' shares of the result."""
    x = before[0]
    groups = x.shape[-1] // HEAD_WIDTH
    shares = x.new_empty(groups, *x.shape)
    processors = torch.cuda.get_device_properties(x.device).multi_processor_count if x.is_cuda else 1
    grid = (max(1, processors * resident // groups), groups)
    kernel[grid](*before, shares, *after, x.shape[-1], num_warps=warps, num_stages=2)
    return shares[0] if groups == 1 else shares.sum(0)


class _HalfBlock(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, pair: KernelPair, sizes: tuple[int, ...], *tensors: Tensor) -> Tensor:
        context.save_for_backward(*tensors)
        context.pair, context.sizes = pair, sizes
        return _launch(pair[0], 4, 6, list(tensors), list(sizes))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        _, kernel, warps = context.pair
        x, *weights = context.saved_tensors
        d_weights = [torch.zeros_like(weight) for weight in weights]
        dx = _launch(kernel, warps, 2, [x, *weights, gradients[0].contiguous()], [*d_weights, *context.sizes])
        return None, None, dx, *d_weights
