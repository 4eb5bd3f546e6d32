"""The colours and sizes that every chart shares."""

INK, GREY, PALE, RULE, WHITE = "#1d232a", "#5c6670", "#a9b1b9", "#e3e6e9", "#ffffff"
TEXT = 7.5  # points
LINE_HEIGHT = 9.0  # points, from one line of text to the next
TICK_PAD = 4.0  # points, between the plot and the labels at its left
TICK_LENGTH = 2.5  # points
AXIS_WIDTH, RULE_WIDTH = 0.6, 0.5  # points
DASHES = (3.0, 2.0)  # points: a dash, and the gap after it
MAX_POINTS = 1500  # more than this become a density


def tint(colour: str, strength: float) -> str:
    """A `#RRGGBB` colour mixed with white: strength 1 is the colour itself, and 0 is white."""
    parts = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - strength * (255 - part)) for part in parts).hex()
