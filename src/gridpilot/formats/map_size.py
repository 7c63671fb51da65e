"""Refuses a text map that has too many cells, before it is held in memory."""

from __future__ import annotations

import re

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats import movingai
from gridpilot.formats.files import TextCheck
from gridpilot.formats.lines import HEADER_CHARS, check_size_line
from gridpilot.grid.grid import MAX_SIDE

SAMPLE_BYTES = 200  # from the middle of a block, which show how its cells are written
SPACED = re.compile(rb"\d +[-\d]|( [!-~]){20}")  # as in `0  -1 100` or `# . . #`
LOWEST_FIRST_BYTE = -64  # as an int8; in UTF-8, a lower byte continues a character
SPARE_CELLS = 2 * MAX_SIDE  # titles and row labels, which the count mistakes for cells


class MapCheck(TextCheck):
    """Also checks the size that a header states, and keeps a rough count of the cells.

    The count errs on the low side. The exact size is checked once the text has been parsed.
    """

    _cells = 0

    def add(self, block: bytes) -> None:
        is_first, lines_before = not self.size, self.lines
        super().add(block)
        if is_first:
            head = block[:HEADER_CHARS].decode("utf-8-sig", "ignore").replace("\r", "\n")
            movingai.declared_size(head)
            check_size_line(head)
        self._cells += _cells_in(block, self.lines - lines_before)
        if self._cells > MAX_SIDE**2 + SPARE_CELLS:
            raise BadInput(f"the map is over the limit of {MAX_SIDE} x {MAX_SIDE} cells")


def _cells_in(block: bytes, line_ends: int) -> int:
    """One cell for each separator or, where cells are not separated, for each character."""
    middle, codes = len(block) // 2, np.frombuffer(block, np.int8)
    sample = block[middle : middle + SAMPLE_BYTES]
    for separator in b";\t,":
        if separator in sample:
            return int(np.count_nonzero(codes == separator))
    if SPACED.search(sample):  # several spaces may align the columns, and count as one
        is_space = codes == ord(" ")
        return int(np.count_nonzero(is_space[1:] > is_space[:-1]))
    row = block[block.rfind(b"\n", 0, middle) + 1 : block.find(b"\n", middle)]
    margin = len(row) - len(row.strip() or row)  # its indentation, trailing spaces and CR
    return int(np.count_nonzero(codes >= LOWEST_FIRST_BYTE)) - line_ends * (1 + margin)
