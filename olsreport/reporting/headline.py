"""The one sentence at the top of page 1."""

from collections.abc import Sequence

from olsreport.analysis.design import Predictor
from olsreport.analysis.effects import Slope, effect_of, no_better_than_average
from olsreport.analysis.scrutiny import LEADERS
from olsreport.analysis.verdicts import JOINT_P
from olsreport.reporting.catalogue import Phrase
from olsreport.reporting.context import Context

MOSTLY, SLIGHTLY = 0.5, 0.1  # shares explained
DOMINANT = 0.7  # of the firm predictors' Shapley shares
NOTABLE_BEND = 0.005  # of the total sum of squares
NAMED_WIDTH = 70  # characters of names that a headline can carry


def headline(context: Context) -> str:
    say = context.words
    rows = [finding.subject or "" for finding in context.found("unusual_row")]
    if len(rows) > 3 or sum(map(len, rows)) > NAMED_WIDTH:
        key = "headline.review_counted" if 1 < len(rows) < LEADERS else "headline.review_many"
        return say(key, claim=_claim(context), count=say.count(len(rows)))
    if rows:
        return say("headline.review", claim=_claim(context), which=say.rows(rows))
    return say("headline.plain", claim=_claim(context))


def firm_predictors(context: Context) -> list[Predictor]:
    """Those that page 1 may quote, the most important first."""
    analysis = context.analysis
    firm = [v.predictor for v in analysis.verdicts if v.code == "established"]
    if analysis.exact:  # a predictor whose coefficient is zero plays no part
        firm = [v.predictor for v in analysis.verdicts if v.unique_r_squared > 1e-20]
    return analysis.by_share(firm)


def source_names(context: Context, predictors: Sequence[Predictor], most: int = 3) -> Phrase:
    """The most important first, and as many as there is room for."""
    ranked = context.analysis.by_share(predictors)
    names = [context.words.name(source) for source in dict.fromkeys(s for p in ranked for s in p.sources)]
    return context.words.listing(
        names, most if sum(map(len, names[:most])) <= NAMED_WIDTH * most / 3 else 2, "list.more_indicators"
    )


def seems_strong(context: Context) -> bool:
    """Whether the best fit passes the classical test, but only by the grace of an influential row."""
    analysis = context.analysis
    test = analysis.verdict(analysis.ranking[0].predictors[0]).alone
    return test.classical_p * len(analysis.simple) < JOINT_P and bool(context.found("influential_row"))


def twins_lead(context: Context) -> bool:
    analysis = context.analysis
    twins = [p for group in analysis.inseparable for p in group.predictors]
    return bool(twins) and sum(map(analysis.share, twins)) > sum(map(analysis.share, firm_predictors(context)))


def bend_matters(context: Context) -> bool:
    """A bend can be a large part of the residuals and still be invisible beside a very close fit."""
    curvature, solution = context.analysis.checks.curvature, context.analysis.full.fit.solution
    total = context.analysis.moments.centred[-1, -1]
    return bool(curvature.failed and curvature.size * solution.ss_residual >= NOTABLE_BEND * total)


def _claim(context: Context) -> str:
    say, analysis, y = context.words, context.analysis, context.y
    firm = firm_predictors(context)
    if analysis.exact:
        return say("headline.exact", y=y, x=source_names(context, firm or analysis.design.predictors))
    if analysis.main and no_better_than_average(analysis):
        return say("headline.no_better", y=y, x=source_names(context, analysis.main.predictors))
    if twins_lead(context):
        twins = [p for group in analysis.inseparable for p in group.predictors]
        return say("headline.inseparable", y=y, x=source_names(context, twins))
    if firm:
        return _firm_claim(context, firm)
    if fragile := [v.predictor for v in analysis.verdicts if v.code == "fragile"]:
        return say("headline.fragile", y=y, x=source_names(context, fragile))
    if alone := [v.predictor for v in analysis.verdicts if v.code == "alone_only"]:
        return say("headline.alone_only", y=y, x=source_names(context, alone))
    if seems_strong(context):
        return say("headline.fragile", y=y, x=source_names(context, analysis.ranking[0].predictors))
    names = [say.name(source) for source in analysis.design.sources]
    x: str = say("headline.any_of", count=say.count(len(names)))
    if len(names) < 3:
        x = say("headline.either", first=names[0], second=names[1]) if names[1:] else names[0]
    return say("headline.only_curved" if analysis.checks.curvature.failed else "headline.nothing", y=y, x=x)


def _firm_claim(context: Context, firm: list[Predictor]) -> str:
    analysis = context.analysis
    assert analysis.main
    explained, shares = analysis.main.fit.r_squared, [analysis.share(p) for p in firm]
    alone = analysis.alone(firm[0]).fit.r_squared
    # A link that shows only beside the other predictors is not told as if it stood alone.
    stands_alone = alone >= explained / 2 and not analysis.verdict(firm[0]).reversed_by
    leading = firm[:1] if shares[0] >= DOMINANT * sum(shares) else firm
    if len(leading) == 1 and not stands_alone:
        leading = list(analysis.main.predictors)
    if len(leading) == 1:
        explained = min(explained, alone)
    if not analysis.design.basis.intercept:  # an uncentred R² is high even where the line is useless
        explained = min(1 - analysis.main.fit.solution.ss_residual / analysis.moments.centred[-1, -1], explained)
    shape = "several"
    if len(leading) == 1 and not any(p.kind == "interaction" for p in analysis.main.predictors):
        effect = effect_of(firm[0], analysis.main, analysis)
        shape = {"category": "category", "curve": "curve"}.get(firm[0].kind, shape)
        if isinstance(effect, Slope):
            up, down = ("rising", "falling") if context.words.is_year(effect.source) else ("up", "down")
            shape = "bent" if bend_matters(context) else up if effect.change.value > 0 else down
    strength = "mostly" if explained >= MOSTLY else "partly" if explained >= SLIGHTLY else "slightly"
    claim = context.words(
        f"headline.{shape}.{'mostly' if strength == 'mostly' else 'partly'}",
        y=context.y,
        x=source_names(context, leading),
    )
    return (
        context.words("headline.slightly_bent" if shape == "bent" else "headline.slightly", claim=claim)
        if strength == "slightly"
        else claim
    )
