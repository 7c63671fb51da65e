"""A whole picture: one search or several side by side, their results or their replay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gridpilot.errors import BadInput
from gridpilot.view.board import FAINT, GRID_LINE, TEXT, Board
from gridpilot.view.layout import (
    FRONTIER_EMS,
    Contents,
    Panel,
    bare_layout,
    caption_lines,
    small_text,
)
from gridpilot.view.legend import keys_for, legend_shapes
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.picture_settings import PictureSettings
from gridpilot.view.scene import Moment, Scene, evenly_spaced
from gridpilot.view.shapes import LINE_SPACING, Figure, Label, Rectangle, Shape, text_width
from gridpilot.view.workings import waiting_at


class Sheet:
    """Draws scenes as Figures. A sheet for a replay has room for the caption of any step.

    Raises BadInput if the settings need a trace that is missing, or cannot be legible.
    """

    def __init__(
        self,
        scenes: Sequence[Scene],
        settings: PictureSettings,
        usual_side: int,
        replay: bool,
        bare: bool = False,
    ) -> None:
        """A `bare` sheet is the picture that one maze was read from, with its route and no text."""
        self.scenes, self.settings, self._bare = scenes, settings, bare
        self.steps = max(scene.steps for scene in scenes)
        if (replay or settings.needs_trace) and not any(scene.trace for scene in scenes):
            what = "be replayed" if replay else "show a step, its values or its frontier"
            raise BadInput(f"only a traced search can {what}: plan with trace=True")
        if settings.at_step > self.steps:
            raise BadInput(f"there is no step {settings.at_step:,}: the last is {self.steps:,}")
        in_progress = replay or bool(settings.at_step)
        captions = [scene.summary for scene in scenes]
        captions += [scene.longest_caption for scene in scenes if in_progress and scene.steps]
        keys = [] if bare else keys_for(scenes, in_progress, settings.values)
        contents = Contents(scenes, settings, captions, keys)
        self.layout = layout = bare_layout(scenes[0]) if bare else contents.layout(usual_side)
        self._legend = [*legend_shapes(keys, layout.width, layout.legend_top, layout.em)]
        self._boards = [
            self._board(scene, panel) for scene, panel in zip(scenes, layout.panels, strict=True)
        ]

    def still(self) -> Figure:
        """The step that the settings name, or else the result."""
        step = self.settings.at_step
        return next(self._steps([step])) if step else self.result()

    def result(self) -> Figure:
        return self._figure([scene.ending for scene in self.scenes])

    def replay(self, frames: int) -> Iterator[Figure]:
        """So many evenly spaced steps, and then the result."""
        yield from self._steps(evenly_spaced(self.steps, frames))
        yield self.result()

    def _board(self, scene: Scene, panel: Panel) -> Board:
        settings, picture = self.settings, scene.grid.picture
        if picture is None:
            return Board(scene, panel.scale, self.layout.em, settings.values)
        from gridpilot.view.photo_board import PhotoBoard  # SciPy is slow to import

        if settings.coordinates and picture.orientation != 1:
            raise BadInput("--coordinates cannot be shown on a photo that is stored turned")
        return PhotoBoard(scene, panel.scale, self.layout.em, settings.values, not self._bare)

    def _steps(self, steps: Sequence[int]) -> Iterator[Figure]:
        """The searches keep pace, and one that has finished shows its result."""
        replays = [
            (scene, scene.moments([step for step in steps if step <= scene.steps]))
            for scene in self.scenes
        ]
        for _ in steps:
            yield self._figure([next(moments, None) or scene.ending for scene, moments in replays])

    def _figure(self, moments: Sequence[Moment]) -> Figure:
        layout, settings = self.layout, self.settings
        shapes, words = [*self._legend], []
        for board, panel, moment in zip(self._boards, layout.panels, moments, strict=True):
            if not self._bare:
                shapes += self._heading(panel, board.scene.title, moment.caption)
            shapes += board.cells(moment)
            if settings.grid or settings.values:
                shapes += board.grid_lines
            if settings.coordinates:
                shapes += board.coordinates(small_text(layout.em))
            shapes += board.path(moment)
            shapes += board.numbers(moment)
            if settings.frontier:
                shapes += self._frontier(panel, board.scene, moment)
            words.append(board.scene.titled(moment.caption))
        return Figure(layout.width, layout.height, shapes, "; ".join(words) or "a maze")

    def _heading(self, panel: Panel, title: str, caption: str) -> Iterator[Shape]:
        em, line = self.layout.em, round(LINE_SPACING * self.layout.em)
        x, y = panel.left + panel.width / 2, panel.top + line / 2
        if title:
            yield Label(x, y, _shortened(title, panel.width / 1.1, em), em, TEXT, "middle", True)
        for number, text in enumerate(caption_lines(caption, panel.width, em), bool(title)):
            yield Label(x, y + number * line, _shortened(text, panel.width, em), em, TEXT, "middle")

    def _frontier(self, panel: Panel, scene: Scene, moment: Moment) -> Iterator[Shape]:
        """A box for each waiting cell, with the next to be taken at the top."""
        em, scale = self.layout.em, panel.scale
        size, width = small_text(em), round((FRONTIER_EMS - 1) * em)
        left, line = scale.left + scale.width + em, round(1.6 * size)
        room = (panel.top + panel.height - scale.top) // line - 3
        waiting = waiting_at(scene, moment, room)
        y = scale.top + line // 2
        if waiting is None:
            yield Label(left, y, "no queue or stack", size, FAINT)
            return
        yield Label(left, y, f"{waiting.kind}: {waiting.total:,}", size, TEXT, bold=True)
        yield Label(left, y + line, waiting.order if waiting.total else "empty", size, FAINT)
        colour = COLOURS[Ink.FRONTIER if waiting.is_frontier else Ink.EXPLORED]
        for number, (cell, priority) in enumerate(waiting.entries, 2):
            top, middle = scale.top + number * line, y + number * line
            yield Rectangle(left, top, width, line + 1, colour)
            yield Rectangle(left, top, width, line + 1, GRID_LINE, border=1)
            fitting = min(size, int((width - size) / text_width(f"{cell} {priority}", 1)))
            yield Label(left + size / 3, middle, cell, fitting, TEXT)
            if priority:
                yield Label(left + width - size / 3, middle, priority, fitting, TEXT, "end", True)
        if more := waiting.total - len(waiting.entries):
            yield Label(left, y + (room + 2) * line, f"and {more:,} more", size, FAINT)


def _shortened(text: str, width: float, em: int) -> str:
    """A text that is too wide loses its start, which in a file's name matters least."""
    if text_width(text, em) <= width + 1:
        return text
    endings = (f"...{text[-length:]}" for length in range(min(len(text), 200), 0, -1))
    return next((each for each in endings if text_width(each, em) <= width), "...")
