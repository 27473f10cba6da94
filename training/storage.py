"""Model files (docs/models.md). They are safetensors, so reading one runs no code."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from .block import AttentionWeights, FeedForwardWeights
from .network import BlockWeights, Weights
from .topology import HEAD_WIDTH, Topology

_E4M3_TENSORS = {"up", "expand", "contract", "combine", "qkv", "output", "down"}
_EDGES = ("lift", "up", "up_gain", "skip_gain", "down", "head")
# The engine's slot for each position of a window, row by row.
_SLOTS = [32 * (y // 4) + 16 * (x // 4) + 4 * (y % 4) + x % 4 for y in range(8) for x in range(8)]


def write_model(weights: Weights, path: Path, metadata: dict[str, str]) -> None:
    positions = [_SLOTS.index(slot) for slot in range(64)]
    tensors = {"blend_scale": torch.tensor([weights.blend_scale], dtype=torch.float16)}
    for number, (feed_forward, attention, edges) in enumerate(weights.blocks):
        block = edges | {
            "expand": feed_forward.expand,
            "contract": feed_forward.contract,
            "ffn_gain": feed_forward.gain,
            "qkv": attention.qkv.permute(2, 0, 1, 3).flatten(1),
            "bias": attention.bias[:, positions][:, :, positions],
            "tau": attention.tau,
            "output": attention.output.flatten(0, 1),
            "attention_gain": attention.gain,
        }
        if feed_forward.combine is not None:
            block["combine"] = feed_forward.combine.flatten(0, 1)
        for name, tensor in block.items():
            stored = torch.float8_e4m3fn if name in _E4M3_TENSORS else torch.float16
            tensors[f"blocks.{number}.{name}"] = tensor.to(torch.float32 if name == "tau" else stored)
    _write(path, weights.topology, tensors, metadata)


def read_model(path: Path) -> tuple[Weights, dict[str, str]]:
    """The weights, on PyTorch's default device, and the metadata."""
    topology, tensors, metadata = _read(path)
    blocks = []
    for number in range(len(topology.blocks())):
        prefix = f"blocks.{number}."
        block = {
            name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }
        try:
            combine = block["combine"].unflatten(0, (-1, HEAD_WIDTH)) if "combine" in block else None
            feed_forward = FeedForwardWeights(block["expand"], block["contract"], combine, block["ffn_gain"])
            attention = AttentionWeights(
                block["qkv"].unflatten(1, (-1, 3, HEAD_WIDTH)).permute(1, 2, 0, 3),
                block["bias"][:, _SLOTS][:, :, _SLOTS],
                block["tau"],
                block["output"].unflatten(0, (-1, HEAD_WIDTH)),
                block["attention_gain"],
            )
        except KeyError as missing:
            raise ValueError(f"{str(path)!r}: block {number} has no tensor {missing}") from missing
        blocks.append(
            BlockWeights(feed_forward, attention, {name: block[name] for name in _EDGES if name in block})
        )
    return Weights(topology, blocks, float(tensors["blend_scale"])), metadata


def _write(path: Path, topology: Topology, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    shape = json.dumps({"down": topology.down, "bottom": topology.bottom, "up": topology.up})
    contents = save(
        {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()},
        metadata | {"format": "relume", "topology": shape},
    )
    partial = path.with_name(path.name + ".partial")  # an interrupted write leaves the old file whole
    partial.write_bytes(contents)
    partial.replace(path)


def _read(path: Path) -> tuple[Topology, dict[str, Tensor], dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != "relume" or metadata.get("format_version") not in {"1", "2"}:
                raise ValueError("it is not a model in version 1 or 2 of relume's format")
            shape = json.loads(metadata["topology"])
            topology = Topology(tuple(shape["down"]), shape["bottom"], tuple(shape["up"]))
            names = file.keys()
            device = torch.empty(0).device
            return topology, {name: file.get_tensor(name).float().to(device) for name in names}, metadata
    except (SafetensorError, KeyError, ValueError) as error:
        raise ValueError(f"{str(path)!r} cannot be read: {error}") from error
