"""One training step.

Part of each batch is stills, which have no history. The rest are the next frames of looping clips, each of
which keeps the result that the network last gave for it. History is therefore the network's own, of any age,
and costs no more than a still. No gradient flows into it.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from . import frame, network
from .clips import Clips
from .degrade import KINDS, blur
from .optimizer import Optimizer

RESET_PROBABILITY = 0.06
ERROR_FLOOR = 1.5 / 255  # errors well below this stop gaining weight in the loss
MAP_LIMIT = 2.5  # a channel's rms; its peaks, at strong edges, are some fifty times that


def swelling(maps: list[Tensor]) -> Tensor:
    """A penalty on large channels: with no normalisation, maps would grow until they saturate."""
    powers = torch.cat([x[:: max(1, len(x) // 8)].square().mean((0, 1, 2)) for x in maps])
    return (powers / MAP_LIMIT**2).clamp(min=1).log().square().mean()


def aim(colour: Tensor, truth: Tensor, structure: Tensor) -> Tensor:
    """What `structure` asks for: the input at 0, the truth at 1, and a sharpened truth at 2."""
    strength = structure[:, None, None, None]
    detail = truth - blur(truth.movedim(3, 1), 0.8, radius=1).movedim(1, 3)
    return (torch.lerp(colour, truth, strength.clamp(max=1)) + (strength - 1).clamp(min=0) * detail).clamp(
        0, 1
    )


class Trainer:
    def __init__(
        self, model: network.Network, stills: Clips, loops: Clips, batch: int, *, fused: bool
    ) -> None:
        self.model, self.stills, self.loops, self.fused = model, stills, loops, fused
        self.optimizer = Optimizer(model)
        self.loop_count = min(max(1, batch // 2), len(loops.inputs))
        self.still_count = batch - self.loop_count
        self.results = loops.inputs[:, -1] / 255
        self.next_frame = torch.zeros_like(loops.kinds)
        # Sums of the inputs' and the results' errors, and counts, by kind: stills first, then loops.
        self.tally = self.results.new_zeros(2 * len(KINDS), 3)

    def step(self) -> None:
        stills, loops, device = self.stills, self.loops, self.results.device
        still = torch.randint(len(stills.inputs), (self.still_count,), device=device)
        stride = len(loops.inputs) // self.loop_count  # one clip from each run, so that none is drawn twice
        loop = torch.arange(self.loop_count, device=device) * stride
        loop += torch.randint(stride, loop.shape, device=device)
        now = self.next_frame[loop]
        colour = torch.cat([stills.inputs[still, 0], loops.inputs[loop, now]]) / 255
        truth = torch.cat([stills.targets[still, 0], loops.targets[loop, now]]) / 255
        lane_history, blend_history = self._histories(colour, loop, now)

        # A clip keeps its controls, as they follow from its number: one in eight departs from the defaults.
        number = torch.cat([still, loop])
        varied = number % 8 == 0
        structure = torch.where(varied, (number // 8 % 23 / 10 - 0.1).clamp(0, 2), 1.0)
        controls = frame.control_lanes(structure, number % 16 != 0)
        target = aim(colour, truth, structure)

        weights = self.model.weights()
        maps: list[Tensor] = []
        head = network.run(
            weights, frame.features(colour, lane_history, controls), fused=self.fused, maps=maps
        )
        result = frame.compose(colour, blend_history, head, weights.blend_scale)
        # The root of each crop's error keeps skies and dark scenes from drowning among the busy ones.
        errors = (result - target).square().mean((1, 2, 3))
        self.optimizer.step((errors + ERROR_FLOOR**2).sqrt().mean() + 0.004 * swelling(maps))
        self.model.confine()

        with torch.no_grad():
            self.results.index_copy_(0, loop, result[self.still_count :].nan_to_num(0.5).clamp(-0.25, 1.25))
            self.next_frame.index_copy_(0, loop, (now + 1) % loops.inputs.shape[1])
            kinds = torch.cat([stills.kinds[still], loops.kinds[loop] + len(KINDS)])
            before = (colour - target).square().mean((1, 2, 3))
            self.tally.index_add_(0, kinds, torch.stack([before, errors, torch.ones_like(errors)], 1))

    def _histories(self, colour: Tensor, loop: Tensor, now: Tensor) -> list[frame.History]:
        motion = self.loops.motion[loop, now].transpose(0, 1).flatten(0, 1).float()
        moved = frame.reproject(self.results[loop].repeat(2, 1, 1, 1), motion)
        kept = torch.rand(len(loop), 1, 1, 1, device=loop.device) > RESET_PROBABILITY
        none = frame.no_history(colour[: self.still_count])
        return [
            frame.History(torch.cat([none.colour, previous]), torch.cat([none.valid, valid & kept]))
            for previous, valid in zip(moved.colour.chunk(2), moved.valid.chunk(2), strict=True)
        ]

    def captured_step(self) -> Callable[[], None]:
        """The step as one CUDA graph: it has about a thousand small kernels."""
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph.replay

    def report(self) -> str:
        """PSNR before and after for each kind, since the last report."""
        decibels = (-10 * (self.tally[:, :2] / self.tally[:, 2:]).log10()).tolist()
        self.tally.zero_()
        names = [*KINDS, *(f"{kind}+history" for kind in KINDS)]
        return "  ".join(
            f"{name} {after:.1f}" if name.startswith("clean") else f"{name} {after - before:+.2f}"
            for name, (before, after) in zip(names, decibels, strict=True)
        )
