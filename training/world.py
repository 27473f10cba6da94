"""Many scenes, packed as tracer/world.hpp reads them, on PyTorch's default device."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from . import native, scenes
from .layout import Layout, Shape
from .shapes import Array, Mesh, make_shapes
from .textures import make_textures

LAMPS = 3  # that a view can light
MOST_FRAMES = 32  # moving things stay inside their bounds for so long


class World:
    def __init__(self, scene_count: int, seed: int, pack: Path | None = None) -> None:
        if pack and not pack.is_dir():
            raise ValueError(f"the pack {str(pack)!r} is not a folder")
        self.device = torch.empty(0).device
        self.textures = make_textures(min(96, 4 * scene_count), pack)
        shapes, shape_arrays = self._pack_shapes(make_shapes(seed, min(24, 2 * scene_count), pack))
        random = Random(seed)
        layouts = [Layout(random, shapes) for _ in range(scene_count)]
        for layout in layouts:
            scenes.lay_out(layout)
        self.rooms = torch.tensor([layout.room for layout in layouts])
        self.indoors = self.rooms[:, 0].isfinite()
        self.cameras = torch.tensor(
            [layout.cameras for layout in layouts]
        )  # [scene, camera, eye or target, 3]
        self.lamps = torch.tensor([random.choices(layout.lamps, k=LAMPS) for layout in layouts])

        things, bounds = zip(*(_things(np.array(layout.things)) for layout in layouts), strict=True)
        nodes, trees, orders = self._build_trees(list(bounds), 1)
        ordered = np.concatenate([rows[order] for rows, order in zip(things, orders, strict=True)])
        self._arrays = [*shape_arrays, nodes, trees, _floats(ordered), self.textures.texels]
        self.addresses = torch.tensor([array.data_ptr() for array in self._arrays], device="cpu")

    def _pack_shapes(self, kinds: dict[str, list[Mesh]]) -> tuple[dict[str, list[Shape]], list[Tensor]]:
        shapes = {"box": [Shape(0, (1, 1, 1))]}
        triangles, finishes = [], []
        bounds: list[NDArray[np.float64]] = []
        for kind, meshes in kinds.items():
            for corners, normals, colours in meshes:
                low, high = corners.min((0, 1)), corners.max((0, 1))
                size = np.maximum(high - low, 1e-4)
                local = (2 * corners - low - high) / size
                width, depth, height = size.tolist()
                shapes.setdefault(kind, []).append(Shape(len(bounds) + 1, (width, depth, height)))
                bounds.append(np.hstack([local.min(1), local.max(1)]))
                triangles.append(
                    np.hstack([local[:, 0], local[:, 1] - local[:, 0], local[:, 2] - local[:, 0]])
                )
                finishes.append(np.hstack([(normals * size).reshape(-1, 9), colours]))
        nodes, trees, orders = self._build_trees(bounds, 3)
        ordered = (
            _floats(np.concatenate([rows[order] for rows, order in zip(field, orders, strict=True)]))
            for field in (triangles, finishes)
        )
        return shapes, [nodes, torch.cat([trees[:1], trees]), *ordered]

    def _build_trees(self, bounds: list[Array], leaf_size: int) -> tuple[Tensor, Tensor, list[Array]]:
        """All nodes, where each tree's nodes and items begin, and each tree's order of items."""
        build_tree = native.library(self.device.type).build_tree

        def build(boxes: Array) -> tuple[Array, Array]:
            boxes = np.ascontiguousarray(boxes, np.float32)
            nodes, order = np.empty((2 * len(boxes), 8), np.int32), np.empty(len(boxes), np.int32)
            return nodes[: build_tree(boxes.ctypes, len(boxes), leaf_size, nodes.ctypes, order.ctypes)], order

        with ThreadPoolExecutor() as pool:
            nodes, orders = zip(*pool.map(build, bounds), strict=True)
        counts = np.array([[len(tree), len(order)] for tree, order in zip(nodes, orders, strict=True)])
        starts = torch.tensor(counts.cumsum(0) - counts, dtype=torch.int32)
        return torch.tensor(np.concatenate(nodes)), starts, list(orders)


def _floats(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


def _turn(angles: Array, first: int, second: int) -> Array:
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, first, second], matrices[:, second, first] = np.sin(angles), -np.sin(angles)
    return matrices


def _things(rows: Array) -> tuple[Array, Array]:
    """From a layout's rows to the tracer's, and their bounds."""
    centre, size, tilt, velocity, numbers = np.split(rows, [3, 6, 9, 12], 1)
    # No two faces may lie in one plane, or rays would see now one and now the other.
    half = np.abs(size) / 2 + np.arange(len(rows))[:, None] * 0.618034 % 1 * 1e-3 + 1e-4
    axes = _turn(tilt[:, 2], 0, 1) @ _turn(tilt[:, 1], 1, 2) @ _turn(tilt[:, 0], 2, 0)
    reach = (np.abs(axes) * half[:, :, None]).sum(1)
    earliest = centre - MOST_FRAMES * velocity
    bounds = np.hstack([np.minimum(centre, earliest) - reach, np.maximum(centre, earliest) + reach])
    return np.hstack([centre, axes.reshape(-1, 9), 1 / half, velocity, numbers]), bounds
