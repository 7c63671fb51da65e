"""Seeded pictures of mazes whose true walls are known. They share no code with the reader."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import true_mazes
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from gridpilot import BadInput, NoPath, Planner, load_map

# Each kind names what it changes. Sizes are ranges, in pixels or in cells.
USUAL = {
    "shape": "squares",
    "cells": (5, 22),
    "pitch": (12, 36),
    "wall": (0.06, 0.2),
    "margin": (0.5, 3),
    "ends": "openings",
    "ink": [(0, 0, 0)],
    "paper": [(255, 255, 255)],
    "smooth": 1,
}
PHOTO = {"photo": True, "pitch": (24, 44), "margin": (1.5, 3), "smooth": 2, "jpeg": (60, 90)}
LIGHT = {"ink": [(255, 255, 255), (90, 220, 255)], "paper": [(0, 0, 0), (20, 30, 70)]}
KINDS = {
    "thin": {},
    "thick": {"wall": (0.3, 0.55)},
    "no margin": {"margin": (0, 0), "wall": (0.06, 0.5)},
    "no margin, faint": {
        "margin": (0, 0),
        "wall": (0.04, 0.08),
        "smooth": 3,
        "jpeg": (60, 90),
        "ink": [(110, 110, 110)],
    },
    "hairlines": {"wall": (0, 0), "ink": [(0, 0, 0), (130, 130, 130), (200, 200, 200)]},
    "slanted hairlines": {"wall": (0, 0), "turn": 45, "ink": [(0, 0, 0), (150, 150, 150)]},
    "anti-aliased": {"smooth": 3, "wall": (0.03, 0.2), "turn": 5, "pitch": (8, 30)},
    "JPEG": {"jpeg": (25, 85), "smooth": 2},
    "transparent": {"clear": True, "smooth": 2, "ink": [(0, 0, 0), (255, 255, 255)]},
    "white on black": LIGHT | {"wall": (0.06, 0.5), "margin": (0, 3)},
    "coloured": {
        "ink": [(200, 0, 0), (0, 130, 0), (20, 40, 200), (240, 150, 0)],
        "paper": [(255, 255, 255), (255, 245, 190), (190, 225, 255)],
        "jpeg": (75, 95),
    },
    "marks": {"ends": "cells", "marks": (0.2, 0.38), "smooth": 2, "jpeg": (60, 95)},
    "marks over walls": {
        "ends": "cells",
        "marks": (0.45, 0.65),
        "pitch": (24, 40),
        "wall": (0.06, 0.1),
    },
    "marks on black": LIGHT | {"ends": "cells", "marks": (0.2, 0.35), "smooth": 2},
    "marks in openings": {"marks": (0.2, 0.4), "smooth": 2},
    "caption": {"caption": True, "margin": (3, 4), "smooth": 2},
    "labels and arrows": {"labels": True, "margin": (4, 5), "smooth": 2},
    "frame": {"frame": True, "caption": True, "margin": (3, 5)},
    "corner openings": {"ends": "corners"},
    "loops": {"loops": 0.25},
    "round": {"shape": "rings", "smooth": 2},
    "hexagonal": {"shape": "hexagons", "smooth": 2, "cells": (4, 14), "pitch": (10, 22)},
    "concave": {"shape": "cross"},
    "photo": PHOTO | {"cells": (5, 16), "caption": True, "turn": 25},
    "photo with marks": PHOTO | {"cells": (5, 16), "ends": "cells", "marks": (0.2, 0.33)},
    "photo, stored sideways": PHOTO | {"cells": (5, 14), "exif": 6, "shape": "rings"},
    "12 megapixels": PHOTO | {"cells": (10, 30), "size": (4000, 3000), "turn": 15},
}


@dataclass
class Sample:
    path: Path
    maze: true_mazes.TrueMaze
    to_maze: np.ndarray  # the homography from the file's x and y to the maze's
    is_marked: bool

    def pixel(self, point):
        x, y = transformed(np.linalg.inv(self.to_maze), [point])[0]
        return int(y), int(x)

    def fault(self, cells, slack=0.0):
        points = transformed(self.to_maze, np.asarray(cells)[:, ::-1] + 0.5)
        return self.maze.fault(points, not self.is_marked, slack)

    def verdict(self, **search):
        """With no ends given: "solved", "asked", or what went wrong."""
        try:
            grid = load_map(self.path)
            if grid.start is None or not grid.goals:
                return "asked"
            return (
                self.fault(Planner(grid, **search).plan(grid.start, grid.goals).cells) or "solved"
            )
        except BadInput:
            return "asked"
        except NoPath:
            return "no route"


def transformed(matrix, points):
    points = np.column_stack((points, np.ones(len(points)))) @ matrix.T
    return points[:, :2] / points[:, 2:]


def make_picture(folder, kind, seed, **changes):
    style = USUAL | KINDS[kind] | changes
    random = np.random.default_rng([seed, *kind.encode()])
    rows = int(random.integers(*style["cells"]))
    cells = getattr(true_mazes, style["shape"])(rows, round(rows * random.uniform(0.8, 1.3)))
    maze = true_mazes.make_maze(random, cells, style["ends"], style.get("loops", 0))
    image, to_page = _draw(random, maze, style)
    if style.get("photo"):
        image, to_photo = _photograph(random, image, style.get("size"))
        to_page = to_photo @ to_page
    path = Path(folder) / f"{kind} {seed}.{'jpg' if 'jpeg' in style else 'png'}"
    exif = Image.Exif()
    if "exif" in style:
        exif[274] = 6
        to_page = np.array([[0, 1, 0], [-1, 0, image.width], [0, 0, 1]]) @ to_page
        image = image.transpose(Image.ROTATE_90)
    image.save(path, quality=int(random.uniform(*style.get("jpeg", (0, 0)))), exif=exif)
    return Sample(path, maze, np.linalg.inv(to_page), "marks" in style)


def _draw(random, maze, style):
    """The page, and the matrix from the maze to its pixels."""
    smooth = style["smooth"]
    pitch = int(random.integers(*style["pitch"])) * smooth
    wall = max(1, round(pitch * random.uniform(*style["wall"])))
    turn = math.radians(random.uniform(-1, 1) * style.get("turn", 0)) * (not style.get("photo"))
    cos, sin = pitch * math.cos(turn), pitch * math.sin(turn)
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    corners = transformed(matrix, maze.outline.reshape(-1, 2))
    margin = round(pitch * random.uniform(*style["margin"]))
    matrix[:2, 2] = margin + wall / 2 - corners.min(axis=0)
    size = np.ceil((np.ptp(corners, axis=0) + 2 * margin + wall) / smooth).astype(int)
    ink, paper = (style[key][random.integers(len(style[key]))] for key in ("ink", "paper"))
    image = Image.new("RGBA", tuple(size * smooth), (0, 0, 0, 0) if "clear" in style else paper)
    draw = ImageDraw.Draw(image)
    for ends in transformed(matrix, maze.walls.reshape(-1, 2)).reshape(-1, 2, 2):
        if wall == 1:
            draw.line(np.floor(ends).ravel().tolist(), ink)
            continue
        along = (ends[1] - ends[0]) / math.dist(*ends) * (wall - 1) / 2
        across = along[::-1] * (1, -1)
        a, b = ends[0] - along - 0.499, ends[1] + along - 0.499
        draw.polygon(
            np.rint([a - across, a + across, b + across, b - across]).ravel().tolist(), ink
        )
    ends = transformed(matrix, maze.ends)
    if "marks" in style:
        radius = pitch * random.uniform(*style["marks"])
        shape = draw.ellipse if random.random() < 0.7 or radius > 0.4 * pitch else draw.rectangle
        colours = [((0, 200, 0), (255, 0, 0)), ((34, 139, 60), (200, 40, 45))][random.integers(2)]
        for end, colour in zip(ends, colours, strict=True):
            shape([*(end - radius), *(end + radius)], colour)
    if "labels" in style:
        colours = [(ink, ink), ((0, 150, 0), (220, 0, 0))][random.integers(2)]
        for end, out, word, colour in zip(
            ends, maze.outwards, ("Start", "Finish"), colours, strict=True
        ):
            tip, out = end + out * pitch * random.uniform(-0.2, 0.5), out * pitch
            side = out[::-1] * (0.2, -0.2)
            draw.line([*(tip + 0.3 * out), *(tip + out)], colour, max(2, pitch // 10))
            draw.polygon([*tip, *(tip + 0.4 * out + side), *(tip + 0.4 * out - side)], colour)
            _write(image, word, tip + 2.3 * out, 0.7 * pitch, colour)
    if "caption" in style:
        top = margin - pitch * random.uniform(0.8, 1.2)
        _write(
            image, "A maze for Monday", (image.width / 2, top), min(pitch, image.width / 12), ink
        )
        _write(image, "20 by 20, (c) nobody", (image.width / 2, image.height - top), pitch / 2, ink)
    if "frame" in style:
        inset = random.choice([0, 0.5 * pitch, margin - 2 * pitch])
        draw.rectangle(
            [inset, inset, image.width - 1 - inset, image.height - 1 - inset], None, ink, wall
        )
    image = image.resize(tuple(size), Image.LANCZOS)
    scale = np.diag([1 / smooth, 1 / smooth, 1])
    return image if "clear" in style else image.convert("RGB"), scale @ matrix


def _write(image, words, centre, height, colour):
    """Pillow's bitmap font, enlarged, which every version of Pillow has."""
    line = Image.new("L", (300, 24))
    ImageDraw.Draw(line).text((2, 2), words, 255, ImageFont.load_default())
    line = line.crop(line.getbbox())
    line = line.resize((round(line.width * height / line.height), round(height)), Image.BICUBIC)
    image.paste(colour, tuple(int(c - s / 2) for c, s in zip(centre, line.size, strict=True)), line)


def _photograph(random, page, size):
    """The page on a grained table, seen at an angle, in uneven light, blurred and noisy."""
    width, height = size or (round(side * random.uniform(1.3, 1.6)) for side in page.size)
    zoom = random.uniform(0.7, 0.85) * min(width / page.width, height / page.height)
    turn, tilt = math.radians(random.uniform(-15, 15)), random.uniform(-0.25, 0.25, 2) / page.size
    cos, sin = zoom * math.cos(turn), zoom * math.sin(turn)
    matrix = np.array([[1, 0, width / 2], [0, 1, height / 2], [0, 0, 1]])
    matrix = matrix @ [[cos, -sin, 0], [sin, cos, 0], [*tilt, 1]]
    matrix = matrix @ [[1, 0, -page.width / 2], [0, 1, -page.height / 2], [0, 0, 1]]
    back = np.linalg.inv(matrix)
    back = (back / back[2, 2]).ravel()[:8]
    sheet = page.convert("RGBA").transform((width, height), Image.PERSPECTIVE, back, Image.BICUBIC)
    wood = [(150, 95, 50), (45, 40, 40), (200, 200, 195), (60, 90, 130)][random.integers(4)]
    grain = np.clip(random.normal(1, 0.1, (90, 8, 1)) * wood, 0, 255).astype(np.uint8)
    table = Image.fromarray(grain).resize((width, height), Image.BICUBIC)
    table.paste(sheet, mask=sheet)
    light = Image.fromarray(random.uniform(0.5, 0.9, (3, 3)).astype(np.float32))
    light = np.array(light.resize((width, height), Image.BICUBIC))
    if random.random() < 0.5:  # a hand's shadow
        light[:, : int(width * random.uniform(0.3, 0.6))] *= 0.7
    pixels = np.asarray(table, np.float32) * 0.88 + 25
    pixels *= light[..., None] * np.array([1, random.uniform(0.9, 1), random.uniform(0.75, 1)], "f")
    table = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    pixels = np.asarray(table.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1) * zoom)), "f")
    pixels = pixels + random.standard_normal(pixels.shape, "f") * np.float32(random.uniform(2, 7))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), matrix
