"""A finished chart, in points from its top left corner, for any format to write."""

from typing import NamedTuple

DOT_LENGTH = 0.01  # some viewers leave out a stroke with no length at all


class Shape(NamedTuple):
    """Straight segments in one opaque colour. Without a width it is filled. A dot is a very short, round stroke."""

    steps: list[tuple[float, float, bool]]  # x, y, and whether a new line starts there
    colour: str
    width: float = 0
    round_ends: bool = False
    dashes: tuple[float, ...] = ()  # the lengths of dash and gap in turn


class Label(NamedTuple):
    """One line of text, which starts at x and has its baseline at y."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    bold: bool
    angle: float = 0  # degrees anticlockwise, about x and y


class Drawing(NamedTuple):
    """Marks in the order in which they are painted."""

    width: float
    height: float
    marks: list[Shape | Label]
