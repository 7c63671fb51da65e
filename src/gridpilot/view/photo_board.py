"""A search drawn on the picture that its maze was read from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from gridpilot.view import shading
from gridpilot.view.board import Board
from gridpilot.view.on_picture import OnPicture
from gridpilot.view.raster import mosaic_image
from gridpilot.view.scale import Scale, page_box
from gridpilot.view.scene import Moment, Scene
from gridpilot.view.shapes import Mosaic, Photo, Shape

TINT = 150  # of 255: how strongly the search's colours cover the picture


class PhotoBoard(Board):
    """The picture is turned upright, and the line keeps to the middle of the corridors."""

    def __init__(self, scene: Scene, scale: Scale, em: int, values: bool, tinted: bool) -> None:
        """Unless it is `tinted`, the picture does not show what was explored."""
        super().__init__(scene, scale, em, values)
        assert scene.grid.picture
        self._picture, self._on, self._tinted = scene.grid.picture, OnPicture(scene.grid), tinted
        self._box = page_box(scene)
        self._zoom = np.divide((scale.width, scale.height), [side.stop for side in self._box[::-1]])
        upright = Image.fromarray(self._picture.upright(np.asarray(self._on.image())))
        nearest, lanczos = 0, 1  # Pillow 9 and 10 name these differently
        filtering = nearest if scale.cell >= 2 and self._on.corridor < 8 else lanczos
        self._image = upright.resize((scale.width, scale.height), filtering)

    def cells(self, moment: Moment) -> Iterator[Shape]:
        scale, image = self.scale, self._image
        if self._tinted and moment.states is not None:
            hues = shading.hues(self._picture.upright(moment.states), scale.step)
            tint = mosaic_image(Mosaic(scale.xs, scale.ys, hues, shading.PALETTE))
            cover = Image.fromarray((np.asarray(tint) > 0) * np.uint8(TINT))
            image = Image.composite(tint.convert("RGB"), image, cover)
        yield Photo(scale.left, scale.top, image)

    def _centres(self, cells: ArrayLike) -> NDArray[np.float64]:
        upright = self._picture.upright_cells(np.asarray(cells, np.float64).reshape(-1, 2))
        return (upright[:, ::-1] + 0.5) * self._zoom + (self.scale.left, self.scale.top)

    def _line(self, path: np.ndarray) -> NDArray[np.float64]:
        return self._centres(self._on.middle_line(path))

    @property
    def _mark_radius(self) -> float:
        return super()._mark_radius if self.values else max(0.3 * self._corridor, 0.5 * self.em)

    @cached_property
    def _line_width(self) -> float:
        return max(2.0, min(0.7 * self._corridor, 4), min(self._corridor / 4, self.em / 2))

    @property
    def _corridor(self) -> float:
        """In the pixels that are drawn. Where it is wide, it is no measure for the marks."""
        usual = self._on.corridor * self._zoom[0] if self._picture.corridor else 0.7 * self.em
        return float(min(usual, 3 * self.em))
