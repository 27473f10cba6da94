"""Examples that run a second time, shifted against the windows. What differs would crawl in motion."""

import torch
from torch import Tensor

from .chance import coin
from .frame import Batch

RIM = 8  # pixels beside a cut that may differ


class Twins:
    """Of a batch's first examples. Where the batch allows it, half of them also stand on black."""

    def __init__(self, batch: Batch, count: int) -> None:
        _, height, width, _ = batch.inputs.shape
        self._batch, self._shift = batch, torch.randint(-16, 17, (2,))
        cuts = torch.randint(min(height, width) // 4, (4, count, 1, 1, 1)) * coin(0.5, count, 1, 1, 1)
        left, right, top, bottom = cuts * (batch.on_black is not None)
        x, y = torch.arange(width)[:, None], torch.arange(height)[:, None, None]
        depth = (x - left).minimum(width - 1 - right - x).minimum((y - top).minimum(height - 1 - bottom - y))
        self._compared = depth >= RIM
        lanes = batch.on_black(depth >= 0) if batch.on_black and count else batch.task.lanes[:count]
        self.lanes = _rolled(lanes, self._shift)

    def crawl(self, twin_head: Tensor, head: Tensor, results: Tensor) -> Tensor:
        """Each example's mean square difference from its twin."""
        count = len(twin_head)
        others = self._batch.task.apply(torch.cat([_rolled(twin_head, -self._shift), head[count:]]))
        squares = ((others - results)[:count].square() * self._compared).mean(3).sum((1, 2))
        means = squares / self._compared.sum((1, 2, 3)).clamp(min=1)
        return torch.cat([means, means.new_zeros(len(head) - count)])


def _rolled(maps: Tensor, shift: Tensor) -> Tensor:
    for axis in (1, 2):
        size = maps.shape[axis]
        maps = maps.index_select(axis, (torch.arange(size, device=maps.device) + shift[axis - 1]) % size)
    return maps
