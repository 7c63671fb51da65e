"""Writes an animated GIF a frame at a time, so that memory does not grow with its length."""

from __future__ import annotations

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from gridpilot.grid.grid import box_of

UNCHANGED = 255  # the transparent index, which lets the frame before show through
KEEP_FRAME = 1  # the GIF disposal method
TRAILER = b";"


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[Image.Image, int]], colours: NDArray[np.uint8]
) -> None:
    """Write RGB frames, each with its milliseconds, as a looping GIF.

    All frames use the same `colours`, (n, 3) with n < 256, so that none flickers. A frame holds
    only the pixels that have changed.
    """
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    before = None
    for image, ms in frames:
        indexed = image.quantize(palette=palette, dither=0)  # type: ignore[arg-type]
        pixels = np.asarray(indexed)
        if before is None:
            indexed.putpalette(colours.tobytes().ljust(3 * 256, b"\0"))
            file.writelines(GifImagePlugin.getheader(indexed, info={"loop": 0, "duration": ms})[0])
            file.writelines(GifImagePlugin.getdata(indexed, duration=ms, disposal=KEEP_FRAME))
        else:
            changed = pixels != before
            box = box_of(changed) or np.s_[0:1, 0:1]
            patch = Image.fromarray(np.where(changed[box], pixels[box], np.uint8(UNCHANGED)))
            options = {"duration": ms, "disposal": KEEP_FRAME, "transparency": UNCHANGED}
            file.writelines(GifImagePlugin.getdata(patch, (box[1].start, box[0].start), **options))
        before = pixels
    file.write(TRAILER)
