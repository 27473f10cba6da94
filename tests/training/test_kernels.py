"""The Triton kernels against plain PyTorch. Needs a GPU."""

import pytest
import torch
from torch import Tensor

from training import block
from training.network import Blocks


def relative_errors(channels: int, shift: tuple[int, int], device: str) -> dict[str, float]:
    """Of each half's update and of every gradient, on a map that is no whole number of windows."""
    from training import fused  # noqa: PLC0415 - only a GPU needs Triton

    torch.manual_seed(channels)
    with torch.device(device):
        feed_forward, attention = Blocks(1, channels).weights()[0]
        x, gradient = torch.randn(2, 64 if device == "cuda" else 1, 20, 28, channels)
    x.requires_grad_()
    feed_forward = feed_forward._replace(gain=feed_forward.gain * 0.1)
    attention = attention._replace(gain=attention.gain * 0.1, tau=attention.tau * 4)

    errors = {}

    def compare(half: str, results: list[Tensor], named: dict[str, Tensor | None]) -> None:
        inputs = {"input": x} | {name: tensor for name, tensor in named.items() if tensor is not None}
        found, wanted = (
            (result.detach(), *torch.autograd.grad(result, list(inputs.values()), gradient))
            for result in results
        )
        for name, ours, theirs in zip(["result", *inputs], found, wanted, strict=True):
            errors[f"{half} {name}"] = float((ours - theirs).norm() / theirs.norm())

    round_skip = any(shift)
    both = [fused.feed_forward, block.feed_forward]
    compare(
        "feed_forward", [run(x, feed_forward, round_skip=round_skip) for run in both], feed_forward._asdict()
    )
    compare(
        "attention",
        [run(x, attention, shift) for run in (fused.attention, block.attention)],
        attention._asdict(),
    )
    return errors


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("channels", [32, 64])
@pytest.mark.parametrize("shift", [(0, 0), (4, 0), (4, 4)])
def test_kernels_agree_with_plain_pytorch(channels: int, shift: tuple[int, int]) -> None:
    errors = relative_errors(channels, shift, "cuda")
    # Gradients pass through bfloat16, and a few sums land on the other side of a rounding.
    assert {name: error for name, error in errors.items() if not error < 0.04} == {}
