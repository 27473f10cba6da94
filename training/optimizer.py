"""Muon for the matrices and AdamW for the rest. A step never waits for the host, so a graph can hold it."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
WEIGHT_DECAY = 0.06


def orthogonalize(matrices: Tensor) -> Tensor:
    """Brings all singular values near 1 with the quintic iteration of Jordan et al.'s Muon (2024)."""
    x = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-20)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Optimizer:
    def __init__(self, network: nn.Module) -> None:
        named = dict(network.named_parameters())
        self.parameters = list(named.values())
        self.matrices = [parameter for name, parameter in named.items() if "matrices" in name]
        others = [parameter for name, parameter in named.items() if "matrices" not in name]
        on_gpu = others[0].is_cuda
        self.rate = others[0].new_zeros(())
        self.adam = torch.optim.AdamW(
            others, self.rate, (0.9, 0.99), 1e-12, 0.02, fused=on_gpu, capturable=on_gpu
        )

        # All matrices lie in one batch, short side first. The zeros around them change nothing.
        self.counts = [_wide(matrix).shape[0] for matrix in self.matrices]
        rows, columns = (max(_wide(matrix).shape[axis] for matrix in self.matrices) for axis in (1, 2))
        self.gradients = self.rate.new_zeros(sum(self.counts), rows, columns)
        self.momentum = torch.zeros_like(self.gradients)

    def _places(self, batch: Tensor) -> list[Tensor]:
        pairs = zip(batch.split(self.counts), map(_wide, self.matrices), strict=True)
        return [part[:, : matrix.shape[1], : matrix.shape[2]] for part, matrix in pairs]

    def step(self, loss: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self.parameters)]
        with torch.no_grad():
            flat = torch.cat([gradient.flatten() for gradient in gradients]).nan_to_num(0, 0, 0)
            flat /= flat.square().sum().sqrt() + 1e-20  # no batch counts for more than another
            for parameter, part in zip(
                self.parameters, flat.split([g.numel() for g in gradients]), strict=True
            ):
                parameter.grad = part.view_as(parameter).clone()
            self.adam.step()

            for place, matrix in zip(self._places(self.gradients), self.matrices, strict=True):
                assert matrix.grad is not None
                place.copy_(_wide(matrix.grad))
            self.momentum.lerp_(self.gradients, 1 - MOMENTUM)
            updates = orthogonalize(self.gradients.lerp(self.momentum, MOMENTUM)) * self.rate
            decay = 1 - WEIGHT_DECAY * self.rate
            for update, matrix in zip(self._places(updates), self.matrices, strict=True):
                _wide(matrix).mul_(decay).sub_(update, alpha=update.shape[2] ** 0.5)


def _wide(matrices: Tensor) -> Tensor:
    """A view as one batch of matrices with no more rows than columns."""
    batch = matrices.detach().view(-1, *matrices.shape[-2:])
    return batch if batch.shape[1] <= batch.shape[2] else batch.mT
