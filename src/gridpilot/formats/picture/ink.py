"""Tells ink from paper, whatever their colours and the lighting."""

from __future__ import annotations

from functools import reduce
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

EIGHT = np.ones((3, 3), bool)  # pixels that touch at a corner are connected
PAPER_SAMPLES = 256  # the paper's colour is estimated at this many points along the picture
WIDE_WALL, NARROW_WALL = 1 / 7, 1 / 25  # of the picture; what is wider is a shadow or the table
DEEPEST_SHADOW = 0.3  # the share of the light that it leaves; what is darker is ink
BLACK = 0.45  # the share of the light that a thick wall in a photo leaves, at most
GREY = 0.8  # the share of the light below which a shade is clearly darker than the paper
BILINEAR = 2  # Pillow's name for it differs between versions
FAINTEST = 14  # the least contrast that can be ink, of 255
LEVELS = (0.08, 0.15, 0.27, 0.45, 0.62)  # thresholds, as shares of the strongest ink's contrast
SAMPLE_LINES = 300


def pixels_of(image: Image.Image) -> Pixels:
    """(rows, cols, 1 or 3). What is transparent becomes white, or black behind white lines."""
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these, and not scale
        values = np.asarray(image, np.float32)
        image = Image.fromarray((values * (255 / max(values.max(), 1e-9))).astype(np.uint8))
    elif image.mode.endswith("A") or "transparency" in image.info:
        image = image.convert("RGBA")
        sample = sample_of(np.asarray(image))
        opaque = sample[sample[:, 3] > sample[:, 3].max() // 2, :3]
        white = (opaque.min(axis=1, initial=255) > 190).sum()
        dark = (opaque.max(axis=1, initial=0) < 120).sum()
        light_lines = 2 * white > len(opaque) and 50 * dark < len(opaque)
        paper = Image.new("RGBA", image.size, "black" if light_lines else "white")
        image = Image.alpha_composite(paper, image)
    if image.mode in ("1", "L") or (image.mode == "P" and _has_grey_palette(image)):
        return np.asarray(image.convert("L"))[..., None]
    pixels = np.asarray(image.convert("RGB"))
    is_grey = all(np.array_equal(pixels[..., 0], pixels[..., channel]) for channel in (1, 2))
    return pixels[..., :1].copy() if is_grey else pixels


def _has_grey_palette(image: Image.Image) -> bool:
    return not np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any()


def sample_of(array: np.ndarray) -> np.ndarray:
    """Up to some 200,000 pixels, at a stride that is unlikely to be the maze's own."""
    flat = array.reshape(-1, *array.shape[2:])
    return flat[:: next((n for n in (1, 7, 61) if len(flat) < 200_000 * n), 997)]


def two_tones(pixels: Pixels) -> Mask | None:
    """The dark pixels of a grey picture that has just two shades; None for any other."""
    if pixels.shape[2] > 1:
        return None
    shades = np.flatnonzero(Image.fromarray(pixels[..., 0]).histogram())
    return pixels[..., 0] == shades[0] if len(shades) == 2 else None


def contrast_of(pixels: Pixels, light: bool) -> Pixels:
    """How much darker, or lighter, each pixel is than the paper round it, from 0 to 255.

    The channel that differs most counts, so yellow on white is ink.
    """
    rows, cols = pixels.shape[:2]
    step = max(1, max(rows, cols) // PAPER_SAMPLES)
    flat = _flat_colour(~sample_of(pixels) if light else sample_of(pixels))
    planes = [~p if light else np.ascontiguousarray(p) for p in np.moveaxis(pixels, 2, 0)]
    small = np.stack([np.asarray(Image.fromarray(plane).reduce(step)) for plane in planes])
    papers = _paper(small, flat)
    gain = 255 / np.maximum(papers.max(axis=0), 1).astype(np.float32)

    def enlarged(array: np.ndarray) -> np.ndarray:
        box = 0, 0, cols / step, rows / step
        return np.asarray(Image.fromarray(array).resize((cols, rows), BILINEAR, box))

    drops = [
        paper - np.minimum(paper, p) for p, paper in zip(planes, map(enlarged, papers), strict=True)
    ]
    # A channel in which the ink is no darker has only JPEG's coloured haloes to show.
    depths = np.array([np.percentile(sample_of(drop), 99.8) for drop in drops])
    difference = reduce(np.maximum, compress(drops, depths >= depths.max() / 2))
    return np.minimum(difference * enlarged(gain), 255).astype(np.uint8)


def _flat_colour(sample: Pixels) -> Pixels | None:
    """The one colour that fills a third of a drawing. A photo has none."""
    shades = sample.sum(axis=1, dtype=int) // sample.shape[1]
    counts = np.convolve(np.bincount(shades, minlength=256), np.ones(5), "same")
    if 3 * counts.max() < len(shades):
        return None
    return np.median(sample[abs(shades - counts.argmax()) <= 2], axis=0).astype(np.uint8)


def _paper(planes: Pixels, flat: Pixels | None) -> Pixels:
    """The picture with its lines wiped out by a morphological closing, which keeps wide shadows.

    In a photo a narrow closing follows the light better, and a wide one serves only for black.
    """

    def closed(share: float) -> Pixels:
        size = max(9, int(share * min(planes.shape[1:])) | 1)
        # Mirrored at the picture's edge, an outer wall there stays thin, and so is wiped out.
        padded = np.pad(planes, ((0, 0), (size, size), (size, size)), "symmetric")
        return ndimage.grey_closing(padded, (1, size, size))[:, size:-size, size:-size]

    wide = closed(WIDE_WALL)
    wide = np.maximum(
        wide, (DEEPEST_SHADOW * wide.max(axis=(1, 2), keepdims=True)).astype(np.uint8)
    )
    if flat is not None:
        if flat.max() > GREY * wide.max():  # it is the paper, and what is brighter is a halo
            wide = np.minimum(wide, flat[:, None, None])
        # A wide grey patch with no lines on it is an obstacle, and no shadow.
        patches, count = ndimage.label(wide.max(axis=0) < GREY * wide.max())
        lines = (planes < GREY * wide).any(axis=0) & (ndimage.minimum_filter(patches, 3) > 0)
        plain = np.append(False, ndimage.mean(lines, patches, np.arange(count) + 1) < 0.01)
        return np.where(plain[patches], wide.max(axis=(1, 2), keepdims=True), wide)
    narrow = closed(NARROW_WALL)
    darker = ndimage.grey_erosion(narrow, (1, 3, 3))
    narrow = np.where(darker < 0.94 * narrow, darker, narrow)  # or a shadow's edge would be a line
    return np.where((narrow < BLACK * wide).any(axis=0), wide, narrow)


def thresholds_of(contrast: Pixels) -> list[int]:
    """Contrasts above which a pixel may be ink, from the most cautious, just above the noise."""
    sample = sample_of(contrast)
    low, high = np.percentile(sample, (10, 30))
    noise = max(FAINTEST, high + 4 * (high - low))
    strong = np.percentile(sample[sample > noise], 90) if (sample > noise).any() else sample.max()
    noise = max(FAINTEST, min(noise, strong / 2))
    return sorted({int(max(noise, share * strong)) for share in LEVELS})


def ink_of(contrast: Pixels, threshold: int) -> Mask:
    """The pixels above the threshold, less the faint specks that noise and JPEG leave."""
    ink = contrast > threshold
    labels, count = ndimage.label(ink, EIGHT)
    owners = labels[ink]
    keep = np.bincount(owners, minlength=count + 1) > 12 + max(ink.shape) // 100
    keep[owners[contrast[ink] > max(2 * threshold, 110)]] = True
    ink[ink] = keep[owners]
    return ink


def run_length(mask: Mask) -> float:
    """The usual width of the mask's strips: a short one among its runs along rows and columns.

    Long runs go along a strip. Counting a run by its pixels keeps ragged edges from mattering.
    """
    runs = []
    for lines in (mask, mask.T):
        lines = lines[:: max(1, len(lines) // SAMPLE_LINES) | 1]
        line, at = np.nonzero(lines[:, 1:] != lines[:, :-1])
        bounded = (line[1:] == line[:-1]) & lines[line[:-1], at[:-1] + 1]
        runs.append(np.diff(at)[bounded])
    lengths = np.sort(np.concatenate(runs))
    total = lengths.cumsum()
    return float(lengths[np.searchsorted(total, 0.15 * total[-1])]) if len(total) else 0.0


def grown(mask: Mask, by: int) -> Mask:
    """The mask with `by` more pixels on every side. It is far quicker than SciPy's dilation."""
    mask = mask.copy()
    for lines in (mask, mask.T):
        done = 0
        while done < by:
            shift = min(done + 1, by - done)
            lines[shift:] |= lines[:-shift]
            lines[:-shift] |= lines[shift:]
            done += shift
    return mask


def beside(mask: Mask) -> Mask:
    """The pixels that share a side with the mask. A diagonal line keeps its two sides apart."""
    near = np.zeros_like(mask)
    for source, target in ((mask, near), (mask.T, near.T)):
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return near & ~mask


def without_cracks(ink: Mask, reach: int) -> Mask:
    """Ink in which breaks of up to twice `reach` pixels are filled: a morphological closing."""
    if not reach:
        return ink
    return ~grown(~grown(np.pad(ink, reach), reach), reach)[reach:-reach, reach:-reach]
