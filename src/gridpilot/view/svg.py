"""Writes a Figure as SVG."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from html import escape

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from gridpilot.view.printable import printable
from gridpilot.view.raster import encoded, mosaic_image
from gridpilot.view.shapes import Disc, Figure, Label, Lines, Mosaic, Photo, Rectangle

MAX_RUNS = 10_000  # a mosaic with more runs of one colour is far smaller as an embedded PNG
MAX_PNG_BYTES = 150_000


def to_svg(figure: Figure) -> str:
    return "\n".join(svg_lines(figure)) + "\n"


def svg_lines(figure: Figure) -> Iterator[str]:
    """The document, an element to a line."""
    size = f'width="{figure.width}" height="{figure.height}"'
    yield (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {figure.width} {figure.height}" role="img" '
        'font-family="Helvetica, Arial, sans-serif">'
    )
    yield f"<title>{as_text(figure.description)}</title>"
    yield f'<rect {size} fill="#ffffff"/>'
    for shape in figure.shapes:
        match shape:
            case Mosaic():
                yield from _mosaic(shape)
            case Photo(x, y, image):
                yield _image(x, y, image)
            case Lines(paths, colour, width):
                yield (
                    f'<path d="{"".join(map(_polyline, paths))}" fill="none" stroke="{colour}" '
                    f'stroke-width="{width:.3g}" stroke-linejoin="round" stroke-linecap="round"/>'
                )
            case Rectangle(x, y, width, height, colour, border):
                stroke = f'fill="none" stroke-width="{border}" stroke' if border else "fill"
                yield (
                    f'<rect x="{x + border / 2:g}" y="{y + border / 2:g}" width="{width - border}" '
                    f'height="{height - border}" {stroke}="{colour}"/>'
                )
            case Disc(x, y, radius, colour):
                yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{colour}"/>'
            case Label(x, _, text, font_size, colour, anchor, bold):
                weight = ' font-weight="bold"' * bold
                yield (
                    f'<text x="{x:.1f}" y="{shape.baseline:.1f}" font-size="{font_size}" '
                    f'fill="{colour}" text-anchor="{anchor}"{weight}>{as_text(text)}</text>'
                )
    yield "</svg>"


def as_text(text: str) -> str:
    """`text` for XML or HTML, which have no way to write most control characters."""
    return escape(printable(text))


def data_address(image: Image) -> str:
    """An image as a URL: a PNG, or a JPEG if it is a photo that would be a large PNG."""
    kind, data = "png", encoded(image, "PNG")
    if image.mode == "RGB" and len(data) > MAX_PNG_BYTES:
        kind, data = min((kind, data), ("jpeg", encoded(image, "JPEG")), key=lambda it: len(it[1]))
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _image(x: int, y: int, image: Image) -> str:
    sharp = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '
    return (
        f'<image x="{x}" y="{y}" width="{image.width}" height="{image.height}" '
        f'{sharp * (image.mode == "P")}xlink:href="{data_address(image)}"/>'
    )


def _polyline(points: NDArray[np.float64]) -> str:
    """Path data in steps from point to point, which are shorter to write than positions."""
    points = np.round(points * 2) / 2
    steps = (
        f"l{dx:g} {dy:g}" if dx and dy else f"h{dx:g}" if dx else f"v{dy:g}"
        for dx, dy in np.diff(points, axis=0).tolist()
    )
    return f"M{points[0, 0]:g} {points[0, 1]:g}{''.join(steps)}"


def _mosaic(mosaic: Mosaic) -> Iterator[str]:
    """A path for each colour, made of that colour's runs along the rows."""
    xs, ys, indexes, palette = mosaic
    begins = np.ones(indexes.shape, bool)
    begins[:, 1:] = indexes[:, 1:] != indexes[:, :-1]
    if np.count_nonzero(begins) > MAX_RUNS:
        yield _image(xs[0], ys[0], mosaic_image(mosaic))
        return
    rows, firsts = np.nonzero(begins)
    ends = np.roll(firsts, -1)
    ends[ends == 0] = indexes.shape[1]
    widths, colours = xs[ends] - xs[firsts], indexes[rows, firsts]
    runs = np.column_stack((xs[firsts], ys[rows], widths, ys[rows + 1] - ys[rows], widths))
    for index in np.unique(colours):
        own = runs[colours == index]
        data = "M%d %dh%dv%dh-%dz" * len(own) % tuple(own.ravel().tolist())
        colour = palette[index].tobytes().hex()
        yield f'<path d="{data}" fill="#{colour}" shape-rendering="crispEdges"/>'
