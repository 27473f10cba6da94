"""Examples for clarity: the last frame of a short clip as a game shows it, its history, and its truth."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import compression, degrade, neighbours
from .chance import coin, log_uniform, uniform
from .frame import Batch
from .hud import make_huds
from .pictures import to_bytes
from .views import Views, choose_views, draw, set_moving
from .world import World

SHARES = {
    "aliased": 0.25, "taa": 0.26, "upscaled": 0.09, "taa_upscaled": 0.08, "soft": 0.08, "clean": 0.1,
    "defocused": 0.14,
}  # fmt: skip
KINDS = tuple(SHARES)
FRAMES = 8  # that relume sees
WARM_UP = 18  # frames that the game's own history has before those
MARGIN = 12  # drawn around a crop, so that things can move into it
CLEAN_SAMPLES = 34
EXAMPLES_FROM_A_VIEW = 5
SHARE_WITHOUT_HISTORY = 0.38


class Clips(NamedTuple):
    """Each [clip, frame, channel, y, x]; the truth is that of the last frame alone."""

    colour: Tensor
    motion: Tensor
    truth: Tensor


def lively_views(world: World, count: int, side: int) -> Views:
    """Crops of frames from about 200 to 1200 pixels high. Empty ones are mostly left out."""
    views = choose_views(world, 3 * count // 2)
    pixel_slope = 1 / (190 * 6 ** (torch.rand_like(views.fog) ** 2))
    views = set_moving(views.zoomed(pixel_slope * side / 2, 1), pixel_slope)
    colour = draw(world, views, 1, (side // 2, side // 2), 1).colour
    detail = colour.diff(dim=3).square().mean((1, 2, 3, 4)).sqrt()
    return views.pick((detail * log_uniform(0.3, 1, len(detail))).topk(count).indices[torch.randperm(count)])


def draw_clips(world: World, count: int, side: int) -> dict[str, Clips]:
    """The same views with each kind of fault."""
    drawn, each = side + 2 * MARGIN, (count, 1, 1, 1, 1)
    views = lively_views(world, count, drawn)
    # Every frame as well as the last: a poorer history would give a clean frame away.
    best = draw(world, views, FRAMES, (drawn, drawn), CLEAN_SAMPLES)
    clean, truth = best.colour, best.colour[:, -1:]
    motion = torch.where(coin(0.5, *each), degrade.nearest_motion(best), best.motion)

    # Before an upscaler frames are jittered. The truth is on the last one's grid, so the jitter stays.
    jitter = degrade.jitters(count, FRAMES) * coin(0.35, count, 1, 1)
    jitter = jitter - jitter[:, -1:]
    aliased = draw(world, views, FRAMES, (drawn, drawn), 1, jitter).colour
    jittered_motion = motion + (jitter - jitter.roll(1, 1))[..., None, None]

    def anti_aliased(size: int) -> Tensor:
        offsets = degrade.jitters(count, WARM_UP + FRAMES)
        frames = draw(world, views, WARM_UP + FRAMES, (size, size), 1, offsets)
        return degrade.temporal_anti_aliasing(frames, offsets, views.blend_power, FRAMES)

    def sometimes_sharpened(clips: Tensor) -> Tensor:
        return degrade.sharpened(clips, uniform(0.2, 1, *each) * coin(0.1, *each))

    scales = torch.tensor([1 / 2, 1 / 2, 0.59, 2 / 3, 2 / 3, 2 / 3, 0.77])
    small = round(drawn * float(scales[torch.randint(len(scales), ())]))
    taa = anti_aliased(drawn)
    in_focus = torch.where(coin(0.75, *each), clean, taa)
    defocused = degrade.defocused(torch.cat([in_focus, truth], 1), best.distance[:, -1:])
    kinds = {
        "aliased": Clips(aliased, jittered_motion, truth),
        "taa": Clips(sometimes_sharpened(taa), motion, truth),
        "upscaled": Clips(
            degrade.upscaled(draw(world, views, FRAMES, (small, small), 1).colour, drawn), motion, truth
        ),
        "taa_upscaled": Clips(
            sometimes_sharpened(degrade.upscaled(anti_aliased(small), drawn)), motion, truth
        ),
        "soft": Clips(degrade.blur(clean, uniform(0.6, 1, *each)), motion, truth),
        "clean": Clips(clean, motion, truth),
        "defocused": Clips(defocused[:, :-1], motion, defocused[:, -1:]),
    }
    inside = slice(MARGIN, MARGIN + side)
    return {kind: Clips(*(field[..., inside, inside] for field in clips)) for kind, clips in kinds.items()}


def finished(clips: Clips, kinds: Tensor, huds: Tensor) -> Clips:
    """Grain and a HUD belong to the truth as well. Compression and poor motion vectors do not."""
    colour, motion, truth = clips
    count = len(colour)
    each = (count, 1, 1, 1, 1)
    grain = degrade.grain(colour) * coin(0.1, *each)
    ink, alpha = huds[torch.randint(len(huds), (count,)), None].split([3, 1], 2)
    alpha = alpha * coin(0.3, *each)
    colour, truth = (
        torch.lerp(pictures.clamp(0, 1), ink, alpha) for pictures in (colour + grain, truth + grain[:, -1:])
    )

    chances = torch.tensor([{"soft": 0.5, "taa": 0.27, "aliased": 0.06}.get(kind, 0.1) for kind in KINDS])
    compressed, as_video = torch.rand(count) < chances[kinds], coin(0.5, count)
    if (which := compressed & as_video).any():
        colour[which] = compression.video(colour[which], motion[which])
    if (which := compressed & ~as_video).any():
        colour[which] = compression.jpeg(colour[which])

    # Motion that relume has to estimate is smooth and a little off. Some games give none for objects.
    coarse = functional.avg_pool2d(motion.flatten(0, 1), 8).unflatten(0, (count, -1))
    coarse = coarse + torch.randn_like(coarse) * log_uniform(0.03, 0.5, *each)
    estimated = functional.interpolate(coarse.flatten(0, 1), scale_factor=8, mode="bilinear").view(
        motion.shape
    )
    motion = torch.where(coin(0.15, *each) | (compressed & as_video).view(each), estimated, motion)
    return Clips(colour, motion * coin(0.97, *each), truth)


def last_frame(clips: Clips, first_frames: Tensor) -> Tensor:
    """[clip, input or history or truth, y, x, 3], for a history that starts at `first_frames`."""
    colour = to_bytes(clips.colour).movedim(2, 4) / 255
    average = recalled = colour[:, 0]
    for index in range(1, colour.shape[1]):
        now = colour[:, index]
        recalled = neighbours.recall(average, clips.motion[:, index].movedim(1, 3), now)
        recalled = torch.where(first_frames.view(-1, 1, 1, 1) < index, recalled, now)
        average = neighbours.next_average(now, recalled)
    return torch.stack([colour[:, -1], recalled, to_bytes(clips.truth[:, 0]).movedim(1, 3) / 255], 1)


class ClarityExamples:
    kinds = (*KINDS, *(f"{kind}+history" for kind in KINDS))

    def __init__(self, world: World, count: int, side: int) -> None:
        huds = make_huds(min(1500, count), side)
        views_at_once = min(256, -(-count // EXAMPLES_FROM_A_VIEW))
        parts = [
            self._draw(world, views_at_once, side, huds)
            for _ in range(0, count, views_at_once * EXAMPLES_FROM_A_VIEW)
        ]
        self.pictures, self.faults = (torch.cat(field) for field in zip(*parts, strict=True))

    @staticmethod
    def _draw(world: World, views: int, side: int, huds: Tensor) -> tuple[Tensor, Tensor]:
        count = views * EXAMPLES_FROM_A_VIEW
        kinds = torch.multinomial(torch.tensor(list(SHARES.values())), count, replacement=True)
        fields = zip(*draw_clips(world, views, side).values(), strict=True)
        clips = Clips(*(torch.stack(field)[kinds, torch.arange(count) % views] for field in fields))
        first_frames = torch.randint(FRAMES - 1, (count,)) * coin(0.15, count)
        return last_frame(finished(clips, kinds, huds), first_frames).half(), kinds

    def __len__(self) -> int:
        return len(self.pictures)

    def batch(self, numbers: Tensor) -> Batch:
        pictures, each = self.pictures[numbers].float(), (len(numbers), 1, 1, 1, 1)
        for turned in (lambda x: x.flip(3), lambda x: x.transpose(2, 3), lambda x: x.flip(4)):
            pictures = torch.where(coin(0.3, *each), turned(pictures), pictures)
        pairs, place = int(len(numbers) * SHARE_WITHOUT_HISTORY), torch.arange(len(numbers))
        has_history = (place % 2 == 1) | (place >= 2 * pairs)
        source = torch.where(has_history, place, place + 1)
        (colour, recalled, truth), faults = pictures[source].unbind(1), self.faults[numbers[source]]
        recalled = torch.where(has_history.view(-1, 1, 1, 1), recalled, colour)

        def on_black(kept: Tensor) -> Tensor:
            return neighbours.task(colour[: len(kept)] * kept, recalled[: len(kept)] * kept).lanes

        kinds = faults + len(KINDS) * has_history
        return Batch(neighbours.task(colour, recalled), colour, truth, kinds, on_black, pairs)
