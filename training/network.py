"""The network: trainable parameters, the engine's weights that follow from them, and the forward pass."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from . import block as plain
from .block import AttentionWeights, FeedForwardWeights
from .numerics import e4m3, half
from .topology import FEATURE_LANES, HEAD_WIDTH, HIDDEN_WIDTH, WINDOW_SIDE, Topology


class Form(NamedTuple):
    """What surrounds the network: a model file's metadata, and how the first and last matrices are scaled."""

    metadata: dict[str, str]
    blend_scale: float  # the largest share of history
    lane_scales: tuple[float, ...]
    head_scales: tuple[float, ...]


class BlockWeights(NamedTuple):
    feed_forward: FeedForwardWeights
    attention: AttentionWeights
    edges: dict[str, Tensor]  # of lift, up, up_gain, skip_gain, down and head, those that the block has


class Weights(NamedTuple):
    """What a model file holds, every value already rounded as it is stored."""

    topology: Topology
    blocks: list[BlockWeights]
    blend_scale: float


def run(
    weights: Weights, features: Tensor, *, fused: bool = False, maps: list[Tensor] | None = None
) -> Tensor:
    """From features [batch, y, x, 16] to the head [batch, y, x, 4]. `maps` receives every block's result."""
    skips: list[Tensor] = []
    x = features
    for block, (feed_forward, attention, edges) in zip(
        weights.topology.blocks(), weights.blocks, strict=True
    ):
        if block.entry == "lift":
            x = _product(x, edges["lift"])
        elif block.entry != "plain":
            coarse = _product(e4m3(x), edges["up"]) if block.entry == "merge" else e4m3(x) * edges["up_gain"]
            skip = e4m3(skips.pop())
            x = torch.addcmul(coarse[:, :, None, :, None], _quads(skip), edges["skip_gain"]).view(skip.shape)

        round_skip = block.entry == "plain" or block.channels > 32
        if fused and block.channels <= 64:
            from . import fused as fast  # noqa: PLC0415 - only a GPU needs Triton

            x = fast.attention(
                fast.feed_forward(x, feed_forward, round_skip=round_skip), attention, block.shift
            )
        else:
            x = plain.attention(
                plain.feed_forward(x, feed_forward, round_skip=round_skip), attention, block.shift
            )

        if maps is not None:
            maps.append(x)
        if block.exit == "head":
            x = _product(x, edges["head"])
        elif block.exit != "plain":
            skips.append(x)
            x = _quads(x).sum((2, 4)) / 4
            if block.exit == "down":
                x = _product(e4m3(x), edges["down"])
    return x


def _quads(x: Tensor) -> Tensor:
    batch, height, width, channels = x.shape
    return x.reshape(batch, height // 2, 2, width // 2, 2, channels)


def _product(x: Tensor, matrix: Tensor) -> Tensor:
    """In many batches: as one product, the small matrix's gradient would occupy a fraction of the GPU."""
    parts = x.reshape(x.shape[0] * 4, -1, x.shape[-1])
    return torch.bmm(parts, matrix.expand(len(parts), -1, -1)).view(*x.shape[:-1], -1)


def _scale(role: str, matrices: Tensor) -> float:
    """From unit variance to a matrix's size in the network."""
    share = {"expand": 1.0, "qkv": 1.0, "contract": 0.5, "combine": 0.5, "output": 0.6, "edge": 0.6}[role]
    return float(share * matrices.shape[-2] ** -0.5)


def _matrices(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape))


class Blocks(nn.Module):
    """The parameters of all blocks of one width, stacked so that rounding them takes few kernel launches.

    Matrices are kept at unit variance and scaled on the way out, so that one learning rate suits them all.
    """

    offsets: Tensor

    def __init__(self, count: int, channels: int) -> None:
        super().__init__()
        heads = channels // HEAD_WIDTH
        self.matrices = nn.ParameterDict(
            {
                "expand": _matrices(count, heads, channels, HIDDEN_WIDTH),
                "contract": _matrices(count, heads, HIDDEN_WIDTH, HEAD_WIDTH),
                "qkv": _matrices(count, heads, 3, channels, HEAD_WIDTH),
                "output": _matrices(count, heads, HEAD_WIDTH, channels),
            }
        )
        if heads > 1:
            self.matrices["combine"] = _matrices(count, heads, HEAD_WIDTH, channels)
        self.feed_forward_gain = nn.Parameter(torch.ones(count, channels))
        self.attention_gain = nn.Parameter(torch.ones(count, channels))
        self.log_tau = nn.Parameter(torch.zeros(count, heads))

        # A bias is one learned value for the offset from query to key, plus one for the pair itself.
        span = 2 * WINDOW_SIDE - 1
        position = torch.arange(WINDOW_SIDE**2)
        code = position // WINDOW_SIDE * span + position % WINDOW_SIDE
        offset = (code[None] - code[:, None] + span**2 // 2).flatten()
        self.register_buffer("offsets", (torch.arange(span**2)[:, None] == offset).float(), persistent=False)
        self.offset_bias = nn.Parameter(
            _local_biases(count * heads, wide=heads > 1).view(count, heads, -1) / 4
        )
        self.pair_bias = nn.Parameter(torch.zeros(count, heads, WINDOW_SIDE**4))

    def weights(self) -> list[tuple[FeedForwardWeights, AttentionWeights]]:
        def rounded(name: str) -> tuple[Tensor, ...]:
            stack = self.matrices[name]
            return tuple(e4m3(stack * _scale(name, stack)).unbind())

        count = len(self.log_tau)
        combine = rounded("combine") if "combine" in self.matrices else (None,) * count
        expand, contract = rounded("expand"), rounded("contract")
        qkv, output = rounded("qkv"), rounded("output")
        bias = half(4 * self.offset_bias @ self.offsets + self.pair_bias).unflatten(-1, (64, 64)).unbind()
        tau = half(self.log_tau.exp()).unbind()
        gains = half(self.feed_forward_gain).unbind(), half(self.attention_gain).unbind()
        return [
            (
                FeedForwardWeights(expand[index], contract[index], combine[index], gains[0][index]),
                AttentionWeights(qkv[index], bias[index], tau[index], output[index], gains[1][index]),
            )
            for index in range(count)
        ]

    def load(self, blocks: list[BlockWeights]) -> None:
        for index, (feed_forward, attention, _) in enumerate(blocks):
            named = feed_forward._asdict() | attention._asdict()
            for name, stack in self.matrices.items():
                stack[index] = named[name] / _scale(name, stack)
            self.feed_forward_gain[index], self.attention_gain[index] = feed_forward.gain, attention.gain
            self.log_tau[index] = attention.tau.log()
            bias = attention.bias.flatten(1)
            self.offset_bias[index] = bias @ self.offsets.T / self.offsets.sum(1) / 4
            self.pair_bias[index] = bias - 4 * self.offset_bias[index] @ self.offsets


def _local_biases(count: int, *, wide: bool) -> Tensor:
    """Narrow heads start on a token's nearest neighbours, in turn all round, along x and along y."""
    steps = torch.arange(1.0 - WINDOW_SIDE, WINDOW_SIDE)
    stretches = [(0.1, 0.1), (0.5, 0.5)] if wide else [(2.0, 2.0), (2.0, 4.0), (4.0, 2.0)]
    tables = []
    for index in range(count):
        along_x, along_y = stretches[index % len(stretches)]
        distance = torch.hypot(along_x * steps[None], along_y * steps[:, None])
        distance[WINDOW_SIDE - 1, WINDOW_SIDE - 1] = min(along_x, along_y)
        tables.append((6 - 1.5 * distance).clamp(-5.0, 3.0) if not wide else 1 - distance)
    return torch.stack(tables)


class Network(nn.Module):
    lane_scales: Tensor
    head_scales: Tensor

    def __init__(self, topology: Topology, form: Form) -> None:
        super().__init__()
        self.topology, self.form = topology, form
        widths = [block.channels for block in topology.blocks()]
        self.stacks = nn.ModuleDict(
            {str(width): Blocks(widths.count(width), width) for width in sorted(set(widths))}
        )
        self.register_buffer("lane_scales", torch.tensor(form.lane_scales)[:, None])
        self.register_buffer("head_scales", torch.tensor(form.head_scales))
        self.lift = _matrices(FEATURE_LANES, 32)
        self.head = nn.Parameter(torch.zeros(32, 4))
        self.matrices = nn.ParameterDict()
        self.gains = nn.ParameterDict()
        for block in topology.blocks():
            if block.exit == "down":
                self.matrices[f"{block.number}:down"] = _matrices(block.channels, 2 * block.channels)
            if block.entry == "merge":
                self.matrices[f"{block.number}:up"] = _matrices(2 * block.channels, block.channels)
            if block.entry == "last_merge":
                self.gains[f"{block.number}:up_gain"] = nn.Parameter(torch.full((32,), 0.25))
            if block.entry in {"merge", "last_merge"}:
                self.gains[f"{block.number}:skip_gain"] = nn.Parameter(torch.ones(block.channels))

    def confine(self) -> None:
        """Keeps gains from amplifying, and scores from leaving the exponential's range."""
        for name, parameter in self.named_parameters():
            if name.endswith("gain"):
                parameter.detach().clamp_(-1.25, 1.25)
            elif name.endswith("log_tau"):
                parameter.detach().clamp_(max=2)

    def weights(self) -> Weights:
        stacks = {
            int(width): iter(stack.weights())
            for width, stack in self.stacks.items()
            if isinstance(stack, Blocks)
        }
        blocks = [BlockWeights(*next(stacks[block.channels]), {}) for block in self.topology.blocks()]
        edges = {name: e4m3(matrix * _scale("edge", matrix)) for name, matrix in self.matrices.items()}
        edges |= {name: half(gain) for name, gain in self.gains.items()}
        for name, tensor in edges.items():
            number, role = name.split(":")
            blocks[int(number)].edges[role] = tensor
        blocks[0].edges["lift"] = half(self.lift * self.lane_scales)
        blocks[-1].edges["head"] = half(self.head * self.head_scales)
        return Weights(self.topology, blocks, self.form.blend_scale)

    def load(self, weights: Weights) -> None:
        """Takes the parameters that give these weights, so that training can go on from a model file."""
        pairs = list(zip(self.topology.blocks(), weights.blocks, strict=True))
        with torch.no_grad():
            for width, stack in self.stacks.items():
                assert isinstance(stack, Blocks)
                stack.load([found for block, found in pairs if block.channels == int(width)])
            for name, parameter in [*self.matrices.items(), *self.gains.items()]:
                number, role = name.split(":")
                scale = _scale("edge", parameter) if name in self.matrices else 1
                parameter.copy_(weights.blocks[int(number)].edges[role] / scale)
            self.lift.copy_((weights.blocks[0].edges["lift"] / self.lane_scales).nan_to_num(0, 0, 0))
            self.head.copy_((weights.blocks[-1].edges["head"] / self.head_scales).nan_to_num(0, 0, 0))
