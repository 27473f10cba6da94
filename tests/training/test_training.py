"""The training package on the CPU, at sizes that take seconds."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from PIL import Image

from training import frame, network, pairs, storage, train
from training.clarity import lively_views
from training.held_back import held_back_world
from training.numerics import e4m3, window_exponential
from training.topology import Topology
from training.views import draw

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


def test_motion_leads_to_the_previous_frame() -> None:
    world = held_back_world(2)
    views = lively_views(world, 12, 32)
    # Below a quarter of a pixel, aliasing would be most of the error.
    frames = draw(world, views._replace(spin=8 * views.spin), 2, (32, 32), 13)
    truth, motion = frames.colour.movedim(2, -1), frames.motion[:, 1].movedim(1, -1)

    def error(vectors: torch.Tensor) -> float:
        return float((frame.reproject(truth[:, 0], vectors).colour - truth[:, 1])[:, 8:-8, 8:-8].abs().mean())

    assert error(motion) < 0.6 * min(error(0 * motion), error(-motion))


@pytest.mark.parametrize("topology", ["1,1,1", "2,1,1,1,1,2,1"])
def test_a_model_file_holds_the_weights_exactly(topology: str, tmp_path: Path) -> None:
    model = network.Network(Topology.parse(topology), pairs.FORM)
    torch.nn.init.normal_(model.head)
    storage.write_model(model.weights(), tmp_path / "model", pairs.FORM.metadata)
    features = torch.randn(1, 32, 32, 16) / 16
    with torch.no_grad():
        head = network.run(model.weights(), features)
    assert head.abs().mean() > 0
    assert torch.equal(network.run(storage.read_model(tmp_path / "model")[0], features), head)


def test_training_learns_a_users_pairs_and_resumes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    # A second passes with each look at the clock, so the budget counts steps on any machine.
    monkeypatch.setattr(train, "time", SimpleNamespace(monotonic=count().__next__))
    for folder, level in {"inputs": 100, "targets": 110}.items():
        (tmp_path / folder).mkdir()
        Image.new("L", (24, 20), level).save(tmp_path / folder / "a frame.png")
    folders = ["--pairs", str(tmp_path / "inputs"), str(tmp_path / "targets")]
    train.main([str(tmp_path / "first"), "--seconds=150", *folders, *SMALL])
    resume = f"--resume={tmp_path / 'first' / 'model.safetensors'}"
    train.main([str(tmp_path / "second"), "--seconds=12", "--rate=1e-6", resume, *folders, *SMALL])

    colour = torch.full((1, 16, 16, 3), 100 / 255)
    weights, _ = storage.read_model(tmp_path / "second" / "model.safetensors")
    assert float(pairs.task(colour).run(weights).mean()) * 255 == pytest.approx(110, abs=3)


def test_bad_pairs_are_refused_by_name(tmp_path: Path) -> None:
    inputs, targets = tmp_path / "inputs", tmp_path / "targets"
    inputs.mkdir()
    targets.mkdir()
    with pytest.raises(ValueError, match="holds no pictures"):
        pairs.PairExamples(inputs, targets, 1, 16)
    Image.new("RGB", (16, 16)).save(inputs / "a.png")
    with pytest.raises(ValueError, match=r"targets/a\.png' cannot be read"):
        pairs.PairExamples(inputs, targets, 1, 16)
    Image.new("RGB", (16, 17)).save(targets / "a.png")
    with pytest.raises(ValueError, match=r"a\.png' and its target differ in size"):
        pairs.PairExamples(inputs, targets, 1, 16)


@pytest.mark.parametrize("kind", ["clarity", "light"])
def test_a_built_in_model_is_resumed_as_its_own_kind(
    kind: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(train, "time", SimpleNamespace(monotonic=count().__next__))
    resume = [
        str(tmp_path),
        f"--resume=models/{kind}.safetensors",
        "--device=cpu",
        "--side=32",
        "--batch=4",
        "--stills=4",
    ]
    train.main([*resume, f"--kind={kind}", "--seconds=8"])
    assert (tmp_path / "model.safetensors").exists()
    with pytest.raises(SystemExit, match=f"is of the kind {kind}"):
        train.main([*resume, "--kind=light" if kind == "clarity" else "--kind=clarity"])
