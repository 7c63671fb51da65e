"""Writes an animated GIF a frame at a time, so that memory does not grow with its length."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from gridpilot.formats.files import whole_file
from gridpilot.grid.grid import box_of
from gridpilot.view.picture_files import File, check_picture

UNCHANGED = 255  # the transparent index, which lets the frame before show through
KEEP_FRAME = 1  # the GIF disposal method
TRAILER = b";"
LAST_FRAME_MS = 2000  # at least


def save_gif(
    file: File, frames: Iterable[Image.Image], frame_ms: int, colours: NDArray[np.uint8]
) -> None:
    """Save RGB frames as a looping GIF that pauses on the last.

    All frames use the same `colours`, (n, 3) with n < 256, so that none flickers.
    """
    path = check_picture(file, (".gif",))
    with whole_file(path, overwrite=True) as draft, draft.open("wb") as output:
        output.writelines(_blocks(frames, frame_ms, colours))


def _blocks(
    frames: Iterable[Image.Image], frame_ms: int, colours: NDArray[np.uint8]
) -> Iterator[bytes]:
    """The file's bytes. After the first, a frame holds only the pixels that have changed."""
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    quantised = (each.quantize(palette=palette, dither=0) for each in frames)  # type: ignore[arg-type]
    before = None
    for image, following in pairwise(chain(quantised, [None])):
        assert image
        ms = frame_ms if following else max(frame_ms, LAST_FRAME_MS)
        pixels = np.asarray(image)
        if before is None:
            image.putpalette(colours.tobytes().ljust(3 * 256, b"\0"))
            yield from GifImagePlugin.getheader(image, info={"loop": 0, "duration": ms})[0]
            yield from GifImagePlugin.getdata(image, duration=ms, disposal=KEEP_FRAME)
        else:
            changed = pixels != before
            box = box_of(changed) or np.s_[0:1, 0:1]
            patch = Image.fromarray(np.where(changed[box], pixels[box], np.uint8(UNCHANGED)))
            options = {"duration": ms, "disposal": KEEP_FRAME, "transparency": UNCHANGED}
            yield from GifImagePlugin.getdata(patch, (box[1].start, box[0].start), **options)
        before = pixels
    yield TRAILER
