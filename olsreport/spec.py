"""What a user asks for. Flags, the job file and the API all build the same frozen Spec."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from olsreport.errors import InputError

MAX_DEGREE = 10


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of choices."""


class Reading(Options, frozen=True):
    """Overrides for how a file is read. What is left open is worked out from the file."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    transpose: bool = False
    scheduler: str | None = None


class Model(Options, frozen=True):
    """Column roles and the shape of the model."""

    response: str | None = None
    predictors: tuple[str, ...] = ()
    id: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    formula: str | None = None
    degree: int = 1
    intercept: bool = True
    per: str | None = None
    confidence: float = 0.95

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= MAX_DEGREE:
            raise InputError(f"The degree must be from 1 to {MAX_DEGREE}, not {self.degree}.")
        if not 0.5 <= self.confidence < 1:
            raise InputError(f"The confidence must be at least 0.5 and below 1, such as 0.95, not {self.confidence:g}.")
        if self.formula is not None and self.degree > 1:
            raise InputError("A formula cannot be combined with a degree. Write the powers in it: y ~ x + I(x**2).")


class Look(Options, frozen=True):
    """Language, branding and the choice of sections."""

    lang: Literal["en", "zh"] | None = None
    title: str | None = None
    organisation: str | None = None
    logo: Path | None = None
    accent: str = "#14507a"
    footer: str | None = None
    paper: Literal["A4", "Letter"] = "A4"
    comment: str | None = None
    row_name: str | None = None
    names: dict[str, str] = {}
    units: dict[str, str] = {}
    sections: tuple[str, ...] | None = None
    plugins: tuple[str, ...] = ()
    font: Path | None = None
    template: Path | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.accent):
            raise InputError(f"The accent must be a colour such as #14507a, not {self.accent!r}.")


class Spec(Options, frozen=True):
    """Everything about a report but its data."""

    reading: Reading = Reading()
    model: Model = Model()
    look: Look = Look()
