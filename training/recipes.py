"""The kinds of model that can be trained, with their defaults."""

from typing import NamedTuple

from . import neighbours, pairs, surroundings
from .network import Form


class Recipe(NamedTuple):
    form: Form
    topology: str
    examples: int
    batch: int
    side: int  # of a crop; for light, the height of a whole view
    error_floor: float  # errors well below it stop gaining weight in the loss
    twin_share: float  # of a batch, that also runs shifted


RECIPES = {
    "clarity": Recipe(neighbours.FORM, "1,2,3,1,1", 80_000, 56, 96, 1.5 / 255, 0.29),
    "light": Recipe(surroundings.FORM, "1,2,2,2,2,1,2,1,1", 28_000, 6, surroundings.HEIGHT, 2.5 / 255, 0.34),
    "pairs": Recipe(pairs.FORM, "2,1,4,1,3", 24_576, 48, 96, 1.5 / 255, 0),
}


def kind_of(metadata: dict[str, str]) -> str:
    lanes = metadata.get("lanes", "colour")
    for kind, recipe in RECIPES.items():
        if recipe.form.metadata["lanes"] == lanes:
            return kind
    raise ValueError(f"no recipe has the lanes {lanes!r}")
