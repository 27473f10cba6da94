"""relume.enhance and Pass, with arrays in host memory."""

import re
import runpy

import numpy as np
import pytest
import relume

from tests.support import command_line
from tests.support.command_line import decode, piped, room_depth, save_floats, scene, with_alpha


def enhance(image, **options):
    return relume.enhance(image, device="cpu", **options)


def alone(image, *options):
    return piped([image], "--history", "off", *options)[0]


def linear_scene():
    return (4 * (scene() / 255) ** 2.2).astype(np.float32)


@pytest.fixture(scope="module")
def noisy_model(tmp_path_factory):
    """Unlike the built-in ones, it obeys every setting and reads the frame's number."""
    path = tmp_path_factory.mktemp("models") / "tiny é.safetensors"
    command_line.relume("model", "synth", "--seed", "1", "--topology", "tiny", "-o", path)
    return path


@pytest.mark.parametrize("image", [scene(), with_alpha(scene()), scene().astype(np.uint16) * 257 // 2])
def test_integers_give_the_command_lines_picture(image):
    result = enhance(image)
    assert result.dtype == image.dtype
    assert not np.array_equal(result, image)
    np.testing.assert_array_equal(result, alone(image))


def test_what_lies_under_alpha_0_is_kept_and_has_no_effect():
    alpha = np.zeros((56, 72), np.uint8)
    alpha[9:40, 13:60] = np.linspace(0, 255, 47)
    image = with_alpha(scene(), alpha)
    result = enhance(image)
    np.testing.assert_array_equal(result, alone(image))
    np.testing.assert_array_equal(result[alpha == 0], image[alpha == 0])
    image[alpha == 0, :3] = 255
    np.testing.assert_array_equal(enhance(image)[alpha > 0], result[alpha > 0])


@pytest.mark.parametrize("samples", [np.float16, np.float32, np.float64])
def test_floats_are_linear_light_as_on_the_command_line(samples, tmp_path):
    image = np.pad(linear_scene().astype(np.float16), ((5, 0), (3, 9), (0, 0))).astype(samples)
    command_line.relume("enhance", save_floats(tmp_path / "a.exr", image), "--device", "cpu")
    planes = np.frombuffer(decode(tmp_path / "a.enhanced.exr", "gbrpf32le"), np.float32)
    result = enhance(image)
    assert result.dtype == samples
    assert not np.array_equal(result, image)
    expected = planes.reshape(3, 61, 84)[[2, 0, 1]].transpose(1, 2, 0)
    np.testing.assert_array_equal(result, expected.astype(samples))


def test_floats_can_be_a_finished_picture():
    result = enhance((scene() / 255).astype(np.float32), encoding="display")
    assert np.abs(result * 255 - enhance(scene())).max() <= 0.51


def test_light_uses_depth_as_the_command_line_does(tmp_path):
    picture = tmp_path / "a.ppm"
    picture.write_bytes(b"P6 72 56 255\n" + scene().tobytes())
    depth = save_floats(tmp_path / "depth.exr", room_depth())
    options = ["--model", "light", "--model", "clarity", "--fov", "70", "--device", "cpu"]
    command_line.relume("enhance", picture, "--depth", depth, *options)
    models = ["light", relume.Model("clarity")]
    result = enhance(scene(), model=models, depth=room_depth().astype(np.float64), field_of_view=70)
    assert result.tobytes() == decode(tmp_path / "a.enhanced.png", "rgb24")
    assert not np.array_equal(result, enhance(scene()))

    facing = np.broadcast_to(np.float32([0, 0, 1]), (56, 72, 3))
    assert not np.array_equal(
        result, enhance(scene(), model=models, depth=room_depth(), field_of_view=70, normals=facing)
    )


def _unaligned(array):
    view = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda a: a[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
        lambda a: a.repeat(2, axis=1)[:, ::2],
        lambda a: a.astype(a.dtype.newbyteorder(">")),
        _unaligned,
    ],
)
def test_the_layout_in_memory_makes_no_difference(arrange):
    image, depth = scene(0, 24, 16).astype(np.uint16) * 257, room_depth(24, 16)[..., None]
    arranged = arrange(image)
    result = enhance(arranged, depth=arrange(depth), light=1)
    assert result.dtype == arranged.dtype
    np.testing.assert_array_equal(arranged, image)
    np.testing.assert_array_equal(result, enhance(image, depth=depth, light=1))


def test_another_librarys_array_comes_back_as_one():
    class Tensor:
        def __init__(self, array):
            self.array = array

        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

        def __dlpack_device__(self):
            return self.array.__dlpack_device__()

        from_dlpack = classmethod(lambda cls, array: cls(array))
        __array_namespace__ = classmethod(lambda cls: cls)

    result = enhance(Tensor(scene().copy()))
    assert isinstance(result, Tensor)
    np.testing.assert_array_equal(result.array, enhance(scene()))


def test_a_tensor_of_pytorch_comes_back_as_one():
    torch = pytest.importorskip("torch")
    planes = torch.nn.Parameter(torch.tensor(scene()).permute(2, 0, 1).contiguous(), requires_grad=False)
    result = enhance(planes.permute(1, 2, 0))
    assert result.permute(2, 0, 1).is_contiguous()
    np.testing.assert_array_equal(result.numpy(), enhance(scene()))


def test_settings_are_the_command_lines(noisy_model):
    result = enhance(
        scene(), model=noisy_model, head_scale=0.2, style="natural", auto_mask=False, skin="auto"
    )
    options = ["--model", noisy_model, "--head-scale", "0.2", "--style", "natural", "--auto-mask", "off"]
    np.testing.assert_array_equal(result, alone(scene(), *options))
    usage = command_line.relume("enhance", "--help").decode()
    assert len(relume.settings()) > 10
    assert all(f"--{each.name.replace('_', '-')} " in usage for each in relume.settings())


def test_a_mask_reaches_the_model(noisy_model):
    masked = enhance(scene(), model=noisy_model, mask=np.zeros((4, 4, 3), np.uint8))
    assert not np.array_equal(masked, enhance(scene(), model=noisy_model))


@pytest.mark.parametrize("is_noisy", [False, True])
def test_a_pass_gives_the_command_lines_clip(is_noisy, noisy_model):
    model = noisy_model if is_noisy else "clarity"
    frames = [scene(2 * number) for number in range(4)]
    with relume.Pass(device="cpu", model=model) as clip:
        results = [clip.enhance(frame) for frame in frames]
        np.testing.assert_array_equal(results, piped(frames, "--model", model))
        first = clip.enhance(frames[3], reset=True)
    assert not np.array_equal(first, results[3])
    np.testing.assert_array_equal(first, piped(frames[3:], "--model", model)[0])


def test_motion_says_where_the_history_lies():
    def second_frame(**options):
        clip = relume.Pass(device="cpu")
        clip.enhance(scene(0))
        return clip.enhance(scene(3), **options)

    motion = np.broadcast_to(np.float32([3, 0]), (56, 72, 2))
    right = second_frame(motion=motion)
    np.testing.assert_array_equal(
        right, second_frame(motion=(motion / -2).astype(np.float16), motion_scale=(-2, 1))
    )
    np.testing.assert_array_equal(second_frame(still=True), second_frame(motion=0 * motion))
    assert not np.array_equal(right, second_frame(still=True))


def test_a_refused_setting_changes_none():
    clip = relume.Pass(device="cpu", intensity=0)
    with pytest.raises(ValueError, match="passes"):
        clip.configure(intensity=1, passes=9)
    np.testing.assert_array_equal(clip.enhance(scene()), scene())
    clip.configure(intensity=1)
    assert not np.array_equal(clip.enhance(scene()), scene())


def test_what_does_nothing_is_warned_of():
    with pytest.warns(UserWarning, match="without depth"):
        np.testing.assert_array_equal(enhance(scene(), model="light"), scene())
    with pytest.warns(UserWarning, match="ignores tone"):
        relume.Pass(tone=2)


@pytest.mark.parametrize(
    ("image", "options", "error", "words"),
    [
        ([[0]], {}, TypeError, "image is a list"),
        (scene()[..., 0], {}, ValueError, r"not \(56, 72\)"),
        (scene().transpose(2, 0, 1), {}, ValueError, "height, width, 3 or 4"),
        (scene().astype(np.int32), {}, TypeError, "not int32"),
        (scene()[:0], {}, ValueError, "no pixels"),
        (np.broadcast_to(0.5, (10**5, 10**5, 3)), {}, ValueError, "past the limit"),
        (scene(), {"depth": scene()}, ValueError, "depth must have the shape"),
        (scene(), {"encoding": "srgb"}, ValueError, "encoding takes display"),
        (scene(), {"intensty": 1}, TypeError, "intensty.*intensity"),
        (scene(), {"intensity": 3}, ValueError, "intensity"),
        (scene(), {"intensity": float("nan")}, ValueError, "intensity"),
        (scene(), {"intensity": None}, TypeError, "a number or a word"),
        (scene(), {"style": "loud"}, ValueError, "default, natural, cinematic"),
        (scene(), {"model": "missing\udcff.safetensors"}, OSError, "missing"),
        (scene(), {"model": "clarity\0.dll"}, ValueError, "null"),
        (scene(), {"model": "README.md"}, ValueError, "README.md"),
        (scene(), {"model": []}, ValueError, "number of models"),
        (scene(), {"device": "cuda:99"}, relume.Error, "(?i)cuda"),
    ],
)
def test_bad_input_names_its_cause(image, options, error, words):
    with pytest.raises(error, match=words):
        relume.enhance(image, **options)


def test_devices_are_listed():
    assert any(each.id == "cpu" and not each.is_gpu and not each.unusable for each in relume.devices())


def test_the_example_runs(capsys):
    runpy.run_path("examples/arrays.py")
    assert re.search(r"frame 2: [1-9]\d+ pixels", capsys.readouterr().out)
