"""Arrays on a GPU: PyTorch's and CuPy's where there is one, and a stand-in's everywhere."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import relume

from tests.python import standin_cupy
from tests.support.command_line import room_depth, scene, with_alpha

SIZE = 16, 8  # the stand-in is slow


@pytest.fixture
def standin(monkeypatch):
    if not standin_cupy.RUNTIME.exists():
        pytest.skip("this build has no Radeon kernels")
    monkeypatch.setenv("RELUME_HIP_RUNTIME", str(standin_cupy.RUNTIME))
    monkeypatch.setenv("HIP_STANDIN_ARCH", "gfx1201")
    monkeypatch.setattr(standin_cupy, "__name__", "cupy")
    monkeypatch.setitem(sys.modules, "cupy", standin_cupy)
    standin_cupy.cuda.current = standin_cupy.Stream()
    return SimpleNamespace(device="hip:0", put=standin_cupy.asarray, get=standin_cupy.asnumpy)


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    with torch.cuda.stream(torch.cuda.Stream()):
        yield SimpleNamespace(
            device="hip:0" if torch.version.hip else "cuda:0",
            put=lambda host: torch.from_numpy(np.array(host)).cuda(),
            get=lambda tensor: tensor.cpu().numpy(),
        )


@pytest.fixture
def cupy():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        yield SimpleNamespace(device="cuda:0", put=cupy.asarray, get=cupy.asnumpy)


@pytest.fixture(params=["standin", "torch", "cupy"])
def gpu(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    "arrange",
    [
        with_alpha,
        np.asfortranarray,
        lambda rgb: with_alpha((rgb / 64).astype(np.float32)),
        lambda rgb: rgb / 64,
    ],
)
def test_a_clip_on_the_gpu_equals_one_from_host_memory(gpu, arrange):
    frames = [arrange(scene(number, *SIZE)) for number in range(2)]
    on_gpu, from_host = relume.Pass(), relume.Pass(device=gpu.device)
    results = [on_gpu.enhance(gpu.put(frame)) for frame in frames]
    for frame, result in zip(frames, map(gpu.get, results), strict=True):
        assert result.dtype == frame.dtype
        assert not np.array_equal(result, frame)
        np.testing.assert_array_equal(result, from_host.enhance(frame))


def test_guides_and_padded_rows_stay_on_the_gpu(gpu):
    wide, depth = with_alpha(scene(0, 24, 8)), room_depth(*SIZE)
    result = relume.enhance(gpu.put(wide)[:, 4:20], depth=gpu.put(depth), light=1)
    expected = relume.enhance(wide[:, 4:20], depth=depth, light=1, device=gpu.device)
    np.testing.assert_array_equal(gpu.get(result), expected)


def test_arrays_and_the_pass_must_be_in_one_place(gpu):
    image = gpu.put(scene(0, *SIZE))
    with pytest.raises(ValueError, match=f"depth must be where the image is: {gpu.device}"):
        relume.enhance(image, depth=room_depth())
    with pytest.raises(ValueError, match="the pass is on cpu"):
        relume.enhance(image, device="cpu")


def test_it_waits_only_to_allocate_to_change_streams_and_to_end(standin):
    image, first = standin.put(with_alpha(scene(0, *SIZE))), standin_cupy.cuda.current
    clip = relume.Pass()
    for _ in range(3):
        clip.enhance(image)
    assert first.waits == 1
    clip.enhance(image[:, :8])
    assert first.waits == 2
    second = standin_cupy.cuda.current = standin_cupy.Stream()
    clip.enhance(image[:, :8])
    assert (first.waits, second.waits) == (3, 0)
    clip.close()
    assert second.waits == 1
