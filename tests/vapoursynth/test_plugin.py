import json
import os
import subprocess

import numpy as np
import pytest

from tests.support.command_line import BUILD, decibels, decode, piped, relume, room_depth, save_floats, scene

# Aliased, and moving by half pixels, so that history has something to add.
FRAMES = np.array([scene(3 * number, 144, 112)[::2, ::2] for number in range(24)])
FEW = FRAMES[:4]


@pytest.fixture(scope="module")
def in_order():
    return piped(FRAMES)


@pytest.fixture
def vspipe(tmp_path):
    def run(code, *options, **clips):
        """Each clip is a format's name and an array of (frame, y, x, channel)."""
        described = {}
        for name, (format_name, frames) in ({"clip": ("RGB24", FRAMES)} | clips).items():
            (tmp_path / name).write_bytes(frames.transpose(0, 3, 1, 2).tobytes())
            described[name] = format_name, frames.shape[2], frames.shape[1], len(frames)
        values = {"plugin": BUILD / "lib/vapoursynth/libvsrelume.so", "folder": tmp_path, "code": code}
        values["clips"] = json.dumps(described)
        words = [word for name, value in values.items() for word in ("--arg", f"{name}={value}")]
        command = [os.environ["RELUME_VSPIPE"], *words, *options, "tests/vapoursynth/script.vpy", "-"]
        done = subprocess.run(command, capture_output=True, check=False, timeout=300)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode())
        samples = clips["clip"][1].dtype if "clip" in clips else np.uint8
        planes = np.frombuffer(done.stdout, samples).reshape(-1, 3, *FRAMES.shape[1:3])
        return planes[:, [2, 0, 1]].transpose(0, 2, 3, 1)  # vspipe writes green first

    return run


def test_in_order_it_gives_the_command_lines_frames(vspipe, in_order):
    assert not np.array_equal(in_order, FRAMES)
    np.testing.assert_array_equal(vspipe("out = Enhance(clip)", "--requests", "1"), in_order)


def test_so_it_does_when_frames_become_ready_in_any_order(vspipe, in_order):
    code = """
import time
core.num_threads = 12
late = lambda: core.std.ModifyFrame(clip, clip, lambda n, f: time.sleep(0.3) or f)
slow = [late() if n % 7 == 0 else clip for n in range(24)]
out = Enhance(core.std.FrameEval(clip, lambda n: slow[n]), warmup=1)
"""
    np.testing.assert_array_equal(vspipe(code, "--requests", "12"), in_order)


def test_after_a_seek_the_history_is_warm(vspipe, in_order):
    warm, cold = (vspipe(f"out = Enhance(clip{more})[20:]", "--requests", "1") for more in ("", ", warmup=0"))
    assert min(map(decibels, warm, in_order[20:])) >= 42
    assert decibels(warm[0], in_order[20]) > decibels(cold[0], in_order[20]) + 3


def test_a_clip_can_be_read_backward(vspipe, in_order):
    results = vspipe("core.num_threads = 4; out = Enhance(clip)[17:][::-1]")
    assert min(map(decibels, results, in_order[17:][::-1])) >= 42


@pytest.mark.parametrize("mark", ["2, _SceneChangePrev=1", "1, _SceneChangeNext=1"])
def test_a_scene_change_forgets_the_history(vspipe, in_order, mark):
    results = vspipe(f"out = Enhance(marked(clip, {mark}))[:4]")
    np.testing.assert_array_equal(results, [*in_order[:2], *piped(FEW[2:])])
    assert not np.array_equal(results[2], in_order[2])


def test_every_depth_of_sample_works(vspipe):
    wide = FEW.astype(np.uint16) * 257
    expected = piped(wide)
    np.testing.assert_array_equal(vspipe("out = Enhance(clip)", clip=("RGB48", wide)), expected)
    for name, samples, most in [("RGB30", np.uint16, 1023), ("RGBH", np.float16, 1), ("RGBS", np.float32, 1)]:
        frames = (wide / 65535 * most + (0.5 if most > 1 else 0)).astype(samples)
        result = vspipe("out = Enhance(clip)", clip=(name, frames)).astype(float) / most * 65535
        assert decibels(expected, result) > decibels(expected, wide) + 6, name
        np.testing.assert_array_equal(vspipe("out = Enhance(clip, intensity=0)", clip=(name, frames)), frames)


@pytest.mark.parametrize(("transfer", "name"), [(8, "linear"), (16, "smpte2084")])
def test_the_transfer_is_heeded_as_in_a_file(vspipe, tmp_path, transfer, name):
    wide = FEW[:1].astype(np.uint16) * 200
    words = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb48le",
        "-s",
        "72x56",
        "-i",
        "-",
        "-c:v",
        "ffv1",
        "-color_trc",
        name,
    ]
    subprocess.run(["ffmpeg", "-v", "error", *words, tmp_path / "a.mkv"], input=wide.tobytes(), check=True)
    relume(
        "enhance",
        tmp_path / "a.mkv",
        "--codec",
        "ffv1",
        "--device",
        "cpu",
        "--quiet",
        "-o",
        tmp_path / "b.mkv",
    )
    result = vspipe(f"out = Enhance(clip.std.SetFrameProps(_Transfer={transfer}))", clip=("RGB48", wide))
    assert result.tobytes() == decode(tmp_path / "b.mkv", "rgb48le")
    assert not np.array_equal(result, piped(wide))


def test_depth_motion_and_settings_are_the_command_lines(vspipe, tmp_path):
    depth = np.array([room_depth()[..., None]] * 3)
    motion = np.broadcast_to(np.float32([1, 0, 0]), FEW[:3].shape)
    for number in range(3):
        (tmp_path / f"in_{number:04}.ppm").write_bytes(b"P6 72 56 255\n" + FEW[number].tobytes())
        save_floats(tmp_path / f"depth_{number:04}.exr", depth[number])
        save_floats(tmp_path / f"motion_{number:04}.exr", motion[number])
    options = [
        "--depth",
        tmp_path / "depth_####.exr",
        "--motion",
        tmp_path / "motion_####.exr",
        "--motion-scale",
        "2,1",
    ]
    options += ["--light", "1.5", "--fov", "70", "--off-screen", "clamp", "--device", "cpu"]
    relume("enhance", *sorted(tmp_path.glob("in_*")), *options, "-o", tmp_path / "out_####.png")
    code = "out = Enhance(clip, depth, motion, motion_scale=[2, 1], light=1.5, field_of_view=70, "
    code += "off_screen='clamp')"
    result = vspipe(code, clip=("RGB24", FEW[:3]), depth=("GRAYS", depth), motion=("RGBS", motion))
    assert result.tobytes() == decode(tmp_path / "out_%04d.png", "rgb24")


def test_without_history_each_frame_stands_alone(vspipe):
    result = vspipe("out = Enhance(clip, history=False)[2:4]")
    np.testing.assert_array_equal(result, piped(FEW[2:], "--history", "off"))


def test_properties_are_kept(vspipe):
    assert (
        len(
            vspipe(
                "out = Enhance(clip.std.SetFrameProps(Mine=7))[0]; assert out.get_frame(0).props.Mine == 7"
            )
        )
        == 1
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("core.std.BlankClip(format=vs.YUV420P8)", "clip must be RGB"),
        ("clip, depth=clip", "depth must be GRAY"),
        ("clip, depth=core.std.BlankClip(format=vs.GRAYS, length=3)", "depth has 3 frames, and the clip 24"),
        ("clip, style='loud'", "default, natural, cinematic"),
        ("clip, intensity=3", "intensity"),
        ("clip, warmup=-1", "warmup"),
        ("clip, model='missing.dll'", "missing.dll"),
        ("marked(clip, 1, _FieldBased=2)", "frame 1 is marked as interlaced"),
    ],
)
def test_bad_input_names_its_cause(vspipe, call, words):
    with pytest.raises(RuntimeError, match=f"relume: .*{words}"):
        vspipe(f"out = Enhance({call})")
