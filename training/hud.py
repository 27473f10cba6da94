"""Random head-up displays: text, panels, bars, icons and sights, some smooth and some pixel-sharp."""

import string
from functools import cache
from random import Random
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

_LETTERS = string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits * 2 + "/:%.,-+[]" + " " * 18
Colour = tuple[int, int, int]


def make_huds(count: int, side: int) -> Tensor:
    """[hud, RGBA, y, x] in [0, 1]; colour is not multiplied by alpha."""
    random = Random(int(torch.randint(2**31, ())))
    return (
        torch.tensor(np.stack([np.array(_Hud(random, side).layer) for _ in range(count)])).movedim(3, 1) / 255
    )


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


class _Hud:
    def __init__(self, random: Random, side: int) -> None:
        self.random, self.side = random, side
        self.layer = Image.new("RGBA", (side, side))
        for draw, most in ((self.panel, 2), (self.bar, 2), (self.icon, 3), (self.text, 3)):
            for _ in range(random.randint(0, most)):
                draw(random.randint(-10, side - 15), random.randint(-4, side - 8))

    def ink(self) -> Colour:
        if self.random.random() < 0.5:
            level = self.random.choice([255, 255, self.random.randint(190, 255)])
            return level, level, level
        return self.random.randint(30, 255), self.random.randint(30, 255), self.random.randint(30, 255)

    def dark(self) -> Colour:
        level = self.random.choice([0, self.random.randint(0, 50)])
        return level, level + self.random.randint(0, level // 3), level + self.random.randint(0, level // 2)

    def mask(self, scale: int = 1) -> tuple[Any, Any]:
        mask = Image.new("L", (self.side * scale, self.side * scale))
        return mask, ImageDraw.Draw(mask)

    def paint(self, mask: Any, colour: Colour) -> None:
        paint = Image.new("RGBA", self.layer.size, colour)
        paint.putalpha(mask.resize(self.layer.size, Image.Resampling.BOX))
        self.layer.alpha_composite(paint)

    def panel(self, x: int, y: int) -> None:
        box = (x, y, x + self.random.randint(16, 120), y + self.random.randint(12, 60))
        fill = (*self.dark(), self.random.choice([255, self.random.randint(110, 230)]))
        outline, radius = self.random.choice([None, self.ink()]), self.random.choice([0, 0, 3, 5])
        ImageDraw.Draw(self.layer).rounded_rectangle(box, radius, fill, outline, self.random.randint(1, 2))
        if self.random.random() < 0.6:
            self.text(x + 3, y + 1)

    def bar(self, x: int, y: int) -> None:
        pen, width, height = (
            ImageDraw.Draw(self.layer),
            self.random.randint(20, 90),
            self.random.randint(4, 10),
        )
        pen.rectangle((x, y, x + width, y + height), self.dark(), self.random.choice([None, self.ink()]))
        inset = self.random.randint(1, 2)
        pen.rectangle(
            (x + inset, y + inset, x + self.random.randint(4, width), y + height - inset), self.ink()
        )

    def icon(self, x: int, y: int) -> None:
        random, scale = self.random, self.random.choice([1, 1, 4])
        size, x, y = random.randint(6, 30) * scale, x * scale, y * scale
        for _ in range(random.randint(1, 3)):
            mask, pen = self.mask(scale)
            width, form = random.randint(1, 2) * scale, random.randrange(5)
            points = [(x + random.randint(0, size), y + random.randint(0, size)) for _ in range(5)]
            if form == 0:
                pen.ellipse((x, y, x + size, y + size), random.choice([None, 255]), 255, width)
            elif form == 1:
                pen.line((x, y + size // 2, x + size, y + size // 2), 255, width)
                pen.line((x + size // 2, y, x + size // 2, y + size), 255, width)
            elif form == 2:
                pen.polygon(points[:4], 255)
            else:
                for left, top in points:
                    pen.rectangle(
                        (left, top, left + random.randint(0, size // 3), top + random.randint(0, size // 3)),
                        255,
                    )
            self.paint(mask, self.ink() if random.random() < 0.8 else self.dark())

    def text(self, x: int, y: int) -> None:
        random = self.random
        words = "".join(random.choices(_LETTERS, k=random.randint(2, 22)))
        size, smooth = int(8 * 2.8 ** random.random()), random.random() < 0.8
        # Drawn large and reduced, letters can have any weight; drawn at their size, they are hinted.
        scale = random.choice([1, 4]) if smooth else 1
        weight = random.randint(0, size // 4) if scale > 1 else 0
        backings: list[list[tuple[int, int, Colour]]] = [[], [(0, 1, self.dark())], [(scale, 0, self.dark())]]
        for outline, drop, colour in [*random.choice(backings), (0, 0, self.ink())]:
            mask, pen = self.mask(scale)
            pen.fontmode = "L" if smooth else "1"
            place = ((x + drop) * scale, (y + drop) * scale)
            pen.text(place, words, 255, _font(size * scale), stroke_width=weight + outline)
            self.paint(mask, colour)
