"""The training package on the CPU, at sizes that take seconds."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from PIL import Image

from training import frame, network, storage, train
from training.atlas import make_atlas
from training.clips import crop_pairs
from training.degrade import average
from training.numerics import e4m3, window_exponential
from training.scenes import draw_scenes
from training.topology import Topology

VECTORS = Path(__file__).parents[1] / "data" / "vectors" / "primitives"
SMALL = ["--device=cpu", "--topology=1,1,1", "--side=16", "--batch=4", "--stills=16"]


def every_half() -> torch.Tensor:
    return torch.arange(65536).to(torch.int16).view(torch.float16).float()


def table(name: str, dtype: torch.dtype) -> torch.Tensor:
    return torch.frombuffer(bytearray((VECTORS / name).read_bytes()), dtype=dtype).float()


def test_roundings_match_the_engines_tables() -> None:
    x = every_half()
    known = ~x.isnan()
    assert torch.equal(e4m3(x)[known], table("table-q.e4", torch.float8_e4m3fn)[known])
    assert torch.equal(window_exponential(x)[known], table("table-expw.f16", torch.float16)[known])


def test_history_filter_is_catmull_rom_without_corners() -> None:
    picture = torch.tensor([[(x * x + 3 * y) % 16 / 16 for x in range(6)] for y in range(6)])
    motion = torch.zeros(1, 6, 6, 2)
    motion[0, 2, 2], motion[0, 0, 0] = torch.tensor([0.25, 0.5]), torch.tensor([-0.75, 0])
    history = frame.reproject(picture[None, ..., None], motion)
    assert float(history.colour[0, 2, 2]) == pytest.approx(0.752285, abs=1e-5)
    assert history.valid.sum() == 35


def test_motion_leads_to_the_previous_frame_round_the_loop() -> None:
    torch.manual_seed(1)
    samples, motion, _ = draw_scenes(make_atlas(2, 256), 24, 8, 32)
    truth = average(samples).movedim(2, -1)

    def error(vectors: torch.Tensor) -> float:
        return float(
            (frame.reproject(truth[:, -1], vectors).colour - truth[:, 0])[:, 8:-8, 8:-8].abs().mean()
        )

    assert error(motion[:, 0]) < 0.6 * min(error(0 * motion[:, 0]), error(-motion[:, 0]))


@pytest.mark.parametrize("topology", ["1,1,1", "2,1,1,1,1,2,1"])
def test_a_model_file_holds_the_weights_exactly(topology: str, tmp_path: Path) -> None:
    model = network.Network(Topology.parse(topology))
    torch.nn.init.normal_(model.head)
    storage.write_model(model.weights(), tmp_path / "model", {})
    features = torch.randn(1, 32, 32, 16) / 16
    with torch.no_grad():
        head = network.run(model.weights(), features)
    assert head.abs().mean() > 0
    assert torch.equal(network.run(storage.read_model(tmp_path / "model"), features), head)


def test_training_learns_a_users_pairs_and_resumes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    # A second passes with each look at the clock, so the budget counts steps on any machine.
    monkeypatch.setattr(train, "time", SimpleNamespace(monotonic=count().__next__))
    for folder, level in {"inputs": 100, "targets": 110}.items():
        (tmp_path / folder).mkdir()
        Image.new("L", (24, 20), level).save(tmp_path / folder / "a frame.png")
    pairs = ["--pairs", str(tmp_path / "inputs"), str(tmp_path / "targets")]
    train.main([str(tmp_path / "first"), "--seconds=150", *pairs, *SMALL])
    resume = f"--resume={tmp_path / 'first' / 'checkpoint.safetensors'}"
    train.main([str(tmp_path / "second"), "--seconds=12", "--rate=1e-6", resume, *SMALL])

    colour = torch.full((1, 16, 16, 3), 100 / 255)
    weights = storage.read_model(tmp_path / "second" / "model.safetensors")
    assert float(frame.enhance(weights, colour, frame.no_history(colour)).mean()) * 255 == pytest.approx(
        110, abs=3
    )


def test_bad_pairs_are_refused_by_name(tmp_path: Path) -> None:
    inputs, targets = tmp_path / "inputs", tmp_path / "targets"
    inputs.mkdir()
    targets.mkdir()
    with pytest.raises(ValueError, match="holds no pictures"):
        crop_pairs(inputs, targets, 1, 16)
    Image.new("RGB", (16, 16)).save(inputs / "a.png")
    with pytest.raises(ValueError, match=r"targets/a\.png' cannot be read"):
        crop_pairs(inputs, targets, 1, 16)
    Image.new("RGB", (16, 17)).save(targets / "a.png")
    with pytest.raises(ValueError, match=r"a\.png' and its target differ in size"):
        crop_pairs(inputs, targets, 1, 16)


def test_a_model_is_no_checkpoint(tmp_path: Path) -> None:
    storage.write_model(network.Network(Topology.parse("1,1,1")).weights(), tmp_path / "model", {})
    with pytest.raises(SystemExit, match="not version 1 of the format 'relume-checkpoint'"):
        train.main([str(tmp_path), f"--resume={tmp_path / 'model'}"])
