"""Müller, Eickeler and Rigoll's crane signals: block DCT of frames and their differences, and pseudo-3D HMMs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gesteme.errors import GestemeError
from gesteme.features import Standardize
from gesteme.features.block_dct import HIGHEST_ORDER, BlockDCT
from gesteme.features.crops import Crop
from gesteme.features.finders import Finder, MovementFinder
from gesteme.hmm import map_blocks
from gesteme.model import ClipLike, Intake
from gesteme.model.pseudo_hmm import PseudoHMM, flat_blocks
from gesteme.model.pseudo_models import PseudoModels, scaled_blocks
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.parameters import check_choice, check_count, check_number
from gesteme.recipes.pixels import FRAMINGS, are_stills, choose_finder, fit_stream_features, pixel_intake
from gesteme.recipes.pseudo_training import even_start, reestimate
from gesteme.recipes.recipe import Recipe

_FOR_VIDEO = {"across": 5, "down": 5, "size": 32, "step": 2, "floor": 0.3, "static_weight": 1.0}
_FOR_ROOMS = _FOR_VIDEO | {"static_weight": 0.2}
_FOR_STILLS = {"across": 7, "down": 7, "size": 112, "step": 4, "floor": 0.1}
_MARGIN = 1.4
_LEAST_SPREAD = 1.0  # in grey levels; what varies less is a codec's rounding
_MAX_CELLS = 2**22  # blocks in a frame, times a model's Gaussians


@dataclass(eq=False, repr=False)
class Pseudo3D(Recipe):
    """A chain in time of pseudo-2D HMMs for each class. Still images get one pseudo-2D HMM and no differences.

    A parameter left at None takes a value that suits the input.
    """

    superstates: int = 6
    """States in time. The paper has 4."""
    across: int | None = None
    """States from left to right: 5, or 7 for stills."""
    down: int | None = None
    """States from top to bottom: 5, or 7 for stills."""
    components: int = 1
    """Gaussians in each state and stream."""
    static_weight: float | None = None
    """The weight of the frame against its difference: 1, or 0.2 where the crop is full of a room."""
    dynamic_weight: float = 1.0
    framing: str = "auto"
    """Crop to the "silhouette" or the "movement", or take the whole picture as the paper does with "none"."""
    size: int | None = None
    """The crop's height in pixels: 32, or 112 for stills."""
    window: int = 8
    step: int | None = None
    """Pixels between blocks: 2, or 4 for stills."""
    floor: float | None = None
    """The lowest variance, as a share of the data's: 0.3, or 0.1 for stills."""
    iterations: int = 4
    """Rounds of segmental k-means."""
    baum_welch: int = 0
    """Rounds of Baum-Welch after those."""
    frame_rate: float = 10.0
    """About how many frames a second to look at."""

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        given = self._filled(_FOR_VIDEO)
        for name in ("superstates", "across", "down", "components", "step"):
            check_count(name, getattr(given, name), 1, 32)
        for name in ("iterations", "baum_welch"):
            check_count(name, getattr(given, name), 0, 1000)
        for name in ("static_weight", "dynamic_weight"):
            check_number(name, getattr(given, name), 0, 100)
        if given.static_weight == self.dynamic_weight == 0:
            raise GestemeError("static_weight and dynamic_weight are both zero; give one of them some weight")
        check_choice("framing", self.framing, *FRAMINGS)
        check_count("window", self.window, HIGHEST_ORDER + 1, 64)
        check_count("size", given.size, 8, 256)
        check_number("floor", given.floor, 1e-6, 10)
        check_number("frame_rate", self.frame_rate, 0.1, 1000)
        return pixel_intake(clips, array_rate, self.frame_rate)

    def fit_classifier(self, lesson: Lesson) -> PseudoModels:
        stills, finder = are_stills(lesson), choose_finder(lesson, self.framing, _MARGIN)
        given = self._filled(
            _FOR_STILLS if stills else _FOR_ROOMS if isinstance(finder, MovementFinder) else _FOR_VIDEO
        )
        assert given.across and given.down and given.size and given.step and given.floor  # noqa: PT018
        floor, shape = given.floor, (1 if stills else self.superstates, given.across, given.down)
        height, width = lesson.intake.shape if type(finder) is Finder else (1, 1)
        crop = Crop(finder, given.size, round(given.size * width / height))
        transform = BlockDCT(self.window, given.step, differences=not stills)
        self._check_room(transform.grid(crop.height, crop.width), shape)
        blocks = map_blocks(lambda frames: transform(crop(frames)), lesson.examples)
        scale = Standardize.fit(flat_blocks([clip[:: 1 + len(blocks) // 32] for clip in blocks]))
        scale = Standardize(scale.mean.astype(np.float32), scale.spread.clip(_LEAST_SPREAD).astype(np.float32))
        weights = [1.0] if stills else [given.static_weight or 0.0, self.dynamic_weight]

        def fit(target: int) -> PseudoHMM:
            clips = [scaled_blocks(blocks[number], scale, shape[0]) for number in lesson.of_class(target)]
            hmm = even_start(clips, shape, weights, self.components, floor, lesson.seed)
            for best in [True] * self.iterations + [False] * self.baum_welch:
                hmm = reestimate(hmm, clips, floor, best=best)[0]
            return hmm

        hmms = tuple(map_blocks(fit, range(len(lesson.classes))))
        return PseudoModels(fit_stream_features(lesson, finder), crop, transform, scale, hmms)

    def _filled(self, defaults: dict[str, float]) -> "Pseudo3D":
        return replace(self, **{name: value for name, value in defaults.items() if getattr(self, name) is None})  # type: ignore[arg-type]

    def _check_room(self, grid: tuple[int, int], shape: tuple[int, int, int]) -> None:
        blocks = f"size, window and step give {max(grid[0], 0)} by {max(grid[1], 0)} blocks"
        if grid[0] < shape[1] or grid[1] < shape[2]:
            raise GestemeError(f"{blocks}, too few for {shape[1]} by {shape[2]} states; raise size or lower step")
        if np.prod([*grid, *shape, self.components]) > _MAX_CELLS:
            raise GestemeError(f"{blocks}, too many for so many states; raise step, or use fewer states")
