"""The colours of a mouse's maze. The floor is dark, since programs choose theirs for that."""

FLOOR, TEXT, DARK_TEXT = "#000000", "#f0e442", "#101010"
MOUSE, GOAL, TRAIL, BEST_RUN = "#ff7f2a", "#56b4e9", "#8a8f98", "#e69f00"
# A wall, by whether it is there and whether the program has set it.
WALLS = {(True, True): "#ffffff", (True, False): "#9a4a42", (False, True): "#ff4fd8"}
WALL_NAMES = {(True, True): "wall set", (True, False): "not set", (False, True): "set wrongly"}
CELLS = {
    "k": "#000000",
    "b": "#1030c0",
    "a": "#989898",
    "c": "#007878",
    "g": "#109a30",
    "o": "#b86a00",
    "r": "#c81818",
    "w": "#cccccc",
    "y": "#b8b000",
    "B": "#0c1450",
    "C": "#003c40",
    "A": "#282828",
    "G": "#064c14",
    "O": "#482600",
    "R": "#540808",
    "V": "#3e0c48",
    "Y": "#444000",
}


def text_colour(letter: str) -> str:
    """For text on a cell of this colour."""
    return DARK_TEXT if letter in ("a", "w", "y") else TEXT
