"""A fitted model written out."""

from olsreport.analysis.regression import Regression, Term
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Paragraph

MAX_TERMS = 11
ROUNDING = 1e-26  # of the total sum of squares


def shown_terms(context: Context, model: Regression) -> list[Term]:
    """In an exact fit, a coefficient that is nothing but rounding is shown as 0."""
    if not model.fit.solution.exact:
        return list(model.terms)
    analysis, floor = context.analysis, ROUNDING * model.fit.solution.ss_total
    squares = analysis.moments.gram.high.diagonal()
    plain = analysis.design.encoder.power.max() == 1  # powers are summed on another scale than they are quoted
    return [
        term._replace(estimate=0.0) if plain and term.estimate**2 * squares[term.column] < floor else term
        for term in model.terms
    ]


def equation(context: Context, model: Regression) -> list[Paragraph]:
    """Nothing when the equation would be too long to read, or has withheld terms."""
    if len(model.terms) > MAX_TERMS or not model.complete:
        return []
    say, design = context.words, context.analysis.design
    # Powers, and slopes far from zero, cancel each other, so they need more digits to be of use.
    digits = 10 if design.basis.origin[[*model.fit.solution.columns, -1]].any() else 5
    right = ""
    for term in shown_terms(context, model):
        sign = "−" if term.estimate < 0 else "+"
        size = numbers.short(abs(term.estimate), digits) + (f"\xa0×\xa0{say.label(term.name)}" if term.column else "")
        right += f" {sign}\xa0{size}" if right else sign.strip("+") + size
    return [Paragraph(f"{say.label(design.response.name)} = {right}", "formula")]
