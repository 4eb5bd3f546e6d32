"""A fitted model written out."""

from olsreport.analysis.regression import Regression
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Paragraph

MAX_TERMS = 11


def equation(context: Context, model: Regression) -> list[Paragraph]:
    """Nothing when the equation would be too long to read, or has withheld terms."""
    if len(model.terms) > MAX_TERMS or not model.complete:
        return []
    say, design = context.words, context.analysis.design
    # Powers, and slopes far from zero, cancel each other, so they need more digits to be of use.
    digits = 10 if design.basis.origin.any() else 5
    right = ""
    for term in model.terms:
        sign = "−" if term.estimate < 0 else "+"
        size = numbers.short(abs(term.estimate), digits) + (f"\xa0×\xa0{say.label(term.name)}" if term.column else "")
        right += f" {sign}\xa0{size}" if right else sign.strip("+") + size
    return [Paragraph(f"{say.label(design.response.name)} = {right}", "formula")]
