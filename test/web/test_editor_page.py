"""The maze editor in Chromium. What is drawn is checked by downloading it."""

import re

import numpy as np
import pytest
from scipy import ndimage
from web_support import Served

from gridpilot import load_map, save_map
from gridpilot.formats.maps import find_map

expect = pytest.importorskip("playwright.sync_api").expect

MARGIN = 12  # px round a maze that fits its stage
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
COUNT_BYTES = """() => {
    const {send} = WebSocket.prototype;
    window.bytesSent = 0;
    WebSocket.prototype.send = function (data) {
        bytesSent += data.length;
        send.call(this, data);
    };
}"""


class Editor:
    """The page, as its user works it."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder
        self.title = page.locator(".editor-title")
        expect(self.title).to_contain_text("cells")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def field(self, name):
        return self.page.get_by_label(name, exact=True)

    def shows(self, words):
        expect(self.title).to_contain_text(words)

    def at(self, row, col):
        """Where a cell's centre is on the screen."""
        rows, cols = map(int, re.search(r"(\d+) . (\d+) cells", self.title.inner_text()).groups())
        canvas = self.page.get_by_role("application").first
        canvas.scroll_into_view_if_needed()
        left, top, width, height = map(canvas.bounding_box().get, ("x", "y", "width", "height"))
        scale = min((width - 2 * MARGIN) / cols, (height - 2 * MARGIN) / rows)
        x, y = (col + 0.5 - cols / 2) * scale, (row + 0.5 - rows / 2) * scale
        return left + width / 2 + x, top + height / 2 + y

    def drag(self, *cells):
        """Jumps from cell to cell, as a fast hand does."""
        first, *rest = [self.at(*cell) for cell in cells]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def blank(self, rows, cols):
        self.press("New maze")
        self.field("Rows").fill(str(rows))
        self.field("Columns").fill(str(cols))
        self.press("Blank")
        self.shows(f"blank-{rows}x{cols}")

    def drop(self, *paths):
        self.page.evaluate(DROP, [[path.name, list(path.read_bytes())] for path in paths])

    def saved(self, suffix="txt"):
        self.press("Download")
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=f"(.{suffix})").click()
        download.value.save_as(path := self._folder / download.value.suggested_filename)
        for notice in self.button("Dismiss").element_handles():
            notice.dispatch_event("click")
        return load_map(path)

    def walls(self):
        return {tuple(cell) for cell in np.argwhere(self.saved().blocked()).tolist()}


@pytest.fixture(scope="module")
def served():
    served = Served("open_6x6")
    yield served
    served.stop()
    assert "Traceback" not in served.errors, served.errors


@pytest.fixture
def editor(served, open_page, tmp_path):
    return Editor(open_page(served), tmp_path)


def test_strokes_and_marks_are_undone_and_redone_across_a_reload(editor):
    editor.drag((2, 0), (2, 4))
    editor.press("Erase")
    editor.drag((2, 1))
    editor.drag((0, 0), (1, 3))  # the start
    editor.press("Terrain")
    editor.field("Cost").fill("2.5")
    editor.drag((1, 2), (3, 2))
    editor.page.reload()
    grid = editor.saved()
    assert grid.start == (1, 3)
    assert grid.costs[1:4, :3].tolist() == [[1, 1, 2.5], [0, 1, 0], [1, 1, 2.5]]
    for _ in range(3):
        editor.page.keyboard.press("Control+z")
    grid = editor.saved()
    assert (grid.start, grid.costs, grid.blocked().sum()) == ((0, 0), None, 5)
    editor.press("Redo")
    editor.press("Revert edits")
    assert not editor.walls()
    editor.press("Undo")
    assert editor.walls() == {(2, 0), (2, 2), (2, 3), (2, 4)}


def test_a_fast_stroke_leaves_no_gap_and_buries_no_mark(editor):
    editor.blank(200, 200)
    editor.page.evaluate(COUNT_BYTES)
    editor.drag((-1, 150), (200, 40))
    assert 0 < editor.page.evaluate("bytesSent") < 200 * 200 / 5
    assert ndimage.label(~editor.saved().blocked(), np.ones((3, 3)))[1] == 2
    editor.press("Undo")
    editor.field("Brush").select_option("10")
    editor.drag((50, 25), (150, 25))
    grid = editor.saved()
    assert grid.start == (100, 25)
    assert np.argwhere(~grid.blocked()[50:151, 21:31]).tolist() == [[50, 4]]


def test_in_a_contest_maze_only_the_walls_between_rooms_change(editor):
    editor.field("Shipped mazes").select_option("contest")
    editor.shows("16 \u00d7 16")
    expected = load_map("contest").blocked()
    editor.drag((2.5, 1.5), (2.5, 6.5))  # in rooms, so from post to post
    expected[6, 5:14] = True
    editor.press("Erase")
    editor.drag((12, 3), (12, 17))
    expected[25, 8:32] = False
    editor.press("Goal")
    editor.drag((4, 9))
    grid = editor.saved()
    assert grid.thin_walls and grid.goals == ((9, 19),)
    assert np.array_equal(grid.blocked(), expected)


def test_by_touch_and_by_keyboard(served, open_page, tmp_path):
    editor = Editor(page := open_page(served, phone=True), tmp_path)
    page.touchscreen.tap(*editor.at(1, 4))
    session = page.context.new_cdp_session(page)

    def touch(kind, *cells):
        points = [dict(zip("xy", editor.at(*cell), strict=True)) for cell in cells]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    touch("Start", (2, 0))
    touch("Move", (2, 1))
    touch("End")
    touch("Start", (4, 1))
    touch("Start", (4, 1), (4, 3))  # a second finger makes it a pinch, which draws nothing
    touch("End")
    page.get_by_role("application").first.focus()
    for key in ("ArrowLeft", "Enter"):  # from the middle cell, (3, 3)
        page.keyboard.press(key)
    editor.field("Goal cell").fill("5,0; 4,4")
    page.keyboard.press("Enter")
    assert editor.walls() == {(1, 4), (2, 0), (2, 1), (3, 2)}
    assert editor.saved().goals == ((4, 4), (5, 0))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_question_is_answered_and_a_bad_file_loses_nothing(editor, tmp_path):
    editor.drag((2, 2))
    (bad := tmp_path / "<b>.txt").write_text("S..\n..\n..G\n")
    editor.drop(bad)
    expect(editor.page.get_by_text("<b>.txt: line 2: this row has 2 cells")).to_be_visible()
    with editor.page.expect_file_chooser() as chooser:
        editor.press("Open file")
    chooser.value.set_files(find_map("lot"))
    editor.press("0 is wall, 1 is floor, 9 is goal")
    editor.shows("lot.csv")
    editor.drag((0, 1))  # it marks no start, so that tool is chosen
    grid = editor.saved()
    assert (grid.start, grid.goals, grid.blocked().sum()) == ((0, 1), ((3, 6),), 7)
    editor.press("Undo")
    editor.press("Undo")
    editor.shows("open_6x6.txt")
    assert editor.walls() == {(2, 2)}


def test_a_picture_gives_the_grid_that_solve_reads(editor):
    editor.drop(find_map("printed"))
    editor.shows("printed.png")
    editor.field("Show the picture").check()
    grid, expected = editor.saved("png"), load_map("printed")
    assert np.array_equal(grid.occupancy, expected.occupancy)
    assert (grid.start, grid.goals) == (expected.start, expected.goals)


def test_a_map_is_asked_for_its_image_and_saved_with_it(editor, tmp_path):
    home = load_map('gridpilot {"resolution": 0.05, "origin": [1, -2, 0.5]}\nS.??\n.#.G\n')
    (folder := tmp_path / "in").mkdir()
    save_map(home, folder / "home.yaml")
    editor.drop(folder / "home.yaml")
    expect(editor.page.get_by_text("home.yaml needs its image, home.pgm")).to_be_visible()
    editor.drop(folder / "home.pgm")
    editor.shows("0.05 m")
    downloads = []
    editor.page.on("download", lambda download: downloads.append(download))
    editor.press("Download")
    with editor.page.expect_download(lambda _: len(downloads) == 2):
        editor.page.get_by_role("button", name="(.yaml)").click()
    for download in downloads:
        download.save_as(tmp_path / download.suggested_filename)
    back = load_map(tmp_path / "home.yaml")
    assert np.array_equal(back.occupancy, home.occupancy)
    assert (back.layout, back.start, back.goals) == (home.layout, home.start, home.goals)


def test_two_tabs_keep_their_own_work(served, editor, tmp_path):
    editor.drag((1, 1))
    new = editor.page.context.new_page()
    new.goto(served.url)
    with editor.page.expect_popup() as popup:  # it starts with a copy of the tab's storage
        editor.page.evaluate("open(location.href)")
    tabs = [editor, Editor(new, tmp_path), Editor(popup.value, tmp_path)]
    for col, tab in enumerate(tabs):
        tab.page.bring_to_front()
        tab.drag((3, col))
    for col, tab in enumerate(tabs):
        tab.page.bring_to_front()
        tab.page.reload()
        assert tab.walls() == {(1, 1), (3, col)}
    expect(editor.field("Recent work").get_by_text("2 edits")).to_have_count(2)
    editor.page.bring_to_front()
    editor.field("Recent work").select_option(index=1)
    assert editor.walls() == {(1, 1), (3, 2)}


def test_work_outlives_the_server_and_another_map(serve, open_page, tmp_path):
    first = serve("open_6x6")
    editor = Editor(page := open_page(first), tmp_path)
    editor.drag((1, 1))
    first.stop()
    expect(page.get_by_text("Connection lost")).to_be_visible()
    editor.drag((2, 2))
    second = serve("open_6x6", "--port", first.port)
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    assert editor.walls() == {(1, 1), (2, 2)}
    second.stop()
    third = serve("dead_end", "--port", first.port)
    editor.shows("dead_end.txt")
    assert editor.saved().shape == (5, 5)
    editor = Editor(page.context.new_page().goto(first.url).frame.page, tmp_path)
    editor.shows("dead_end.txt")
    expect(editor.field("Recent work")).to_contain_text("open_6x6.txt")
    third.stop()
    serve("open_6x6", "--port", first.port)
    editor.shows("open_6x6.txt")
    assert editor.walls() == {(1, 1), (2, 2)}


def test_a_browser_that_keeps_nothing_still_edits_and_says_so(served, open_page, tmp_path):
    page = open_page("about:blank")
    page.add_init_script("""for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, {get() { throw new DOMException("blocked"); }});
    }""")
    page.goto(served.url)
    editor = Editor(page, tmp_path)
    editor.drag((1, 1))
    expect(page.get_by_text("not keeping your work")).to_be_visible()
    editor.blank(9, 9)
    editor.press("Undo")
    editor.shows("open_6x6.txt")
    assert editor.walls() == {(1, 1)}


def test_opening_many_mazes_pushes_out_no_edited_one(editor):
    editor.drag((1, 1))
    for name in ["sealed", "dead_end"] * 12:
        editor.field("Shipped mazes").select_option(name)
        editor.shows(name)
    expect(editor.field("Recent work").locator("option")).to_have_count(21)
    editor.page.evaluate("""() => {
        for (let i = 0; i < 20; i++) document.querySelector("[aria-label=Undo]").click();
    }""")
    editor.shows("open_6x6.txt")
    assert editor.walls() == {(1, 1)}
