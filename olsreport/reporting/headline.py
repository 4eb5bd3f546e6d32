"""The one sentence at the top of page 1."""

from collections.abc import Sequence

from olsreport.analysis.design import Predictor
from olsreport.analysis.effects import Slope, effect_of
from olsreport.analysis.verdicts import JOINT_P
from olsreport.reporting.catalogue import Phrase
from olsreport.reporting.context import Context

MOSTLY, SLIGHTLY = 0.5, 0.1  # shares explained
DOMINANT = 0.7  # of the firm predictors' Shapley shares
NAMED_WIDTH = 70  # characters of names that a headline can carry


def headline(context: Context) -> str:
    say = context.words
    rows = [finding.subject or "" for finding in context.found("unusual_row")]
    if len(rows) > 3 or sum(map(len, rows)) > NAMED_WIDTH:
        return say("headline.review_many", claim=_claim(context), count=len(rows))
    if rows:
        return say("headline.review", claim=_claim(context), which=say.rows(rows))
    return say("headline.plain", claim=_claim(context))


def firm_predictors(context: Context) -> list[Predictor]:
    """Those that page 1 may quote, the most important first."""
    analysis = context.analysis
    firm = [v.predictor for v in analysis.verdicts if v.code == "established"]
    if analysis.exact:  # a predictor whose coefficient is zero plays no part
        firm = [v.predictor for v in analysis.verdicts if v.unique_r_squared > 1e-20]
    return sorted(firm, key=lambda predictor: -analysis.share(predictor))


def source_names(context: Context, predictors: Sequence[Predictor], most: int = 3) -> Phrase:
    """The most important first, and as many as there is room for."""
    ranked = sorted(predictors, key=lambda predictor: -context.analysis.share(predictor))
    names = [context.words.name(source) for source in dict.fromkeys(s for p in ranked for s in p.sources)]
    return context.words.listing(
        names, most if sum(map(len, names[:most])) <= NAMED_WIDTH * most / 3 else 2, "list.more_indicators"
    )


def seems_strong(context: Context) -> bool:
    """Whether the best fit passes the classical test, but only by the grace of an influential row."""
    analysis = context.analysis
    test = analysis.verdict(analysis.ranking[0].predictors[0]).alone
    return test.classical_p * len(analysis.simple) < JOINT_P and bool(context.found("influential_row"))


def _claim(context: Context) -> str:
    say, analysis, y = context.words, context.analysis, context.y
    firm = firm_predictors(context)
    if analysis.exact:
        return say("headline.exact", y=y, x=source_names(context, firm or analysis.design.predictors))
    twins = [p for group in analysis.inseparable for p in group.predictors]
    if twins and sum(map(analysis.share, twins)) > sum(map(analysis.share, firm)):
        return say("headline.inseparable", y=y, x=source_names(context, twins))
    if firm:
        return _firm_claim(context, firm)
    if fragile := [v.predictor for v in analysis.verdicts if v.code == "fragile"]:
        return say("headline.fragile", y=y, x=source_names(context, fragile))
    if alone := [v.predictor for v in analysis.verdicts if v.code == "alone_only"]:
        return say("headline.alone_only", y=y, x=source_names(context, alone))
    if seems_strong(context):
        return say("headline.fragile", y=y, x=source_names(context, analysis.ranking[0].predictors))
    everyone = analysis.design.predictors
    x = source_names(context, everyone) if len(everyone) < 3 else say("headline.any_of", count=say.count(len(everyone)))
    return say("headline.only_curved" if analysis.checks.curvature.failed else "headline.nothing", y=y, x=x)


def _firm_claim(context: Context, firm: list[Predictor]) -> str:
    analysis = context.analysis
    assert analysis.main
    explained, shares = analysis.main.fit.r_squared, [analysis.share(p) for p in firm]
    leading = firm[:1] if shares[0] >= DOMINANT * sum(shares) else firm
    if len(leading) == 1:
        explained = min(explained, analysis.alone(firm[0]).fit.r_squared)
    if not analysis.design.basis.intercept:  # an uncentred R² is high even where the line is useless
        explained = min(1 - analysis.main.fit.solution.ss_residual / analysis.moments.centred[-1, -1], explained)
    shape = "several"
    if len(leading) == 1 and not any(p.kind == "interaction" for p in analysis.main.predictors):
        effect = effect_of(firm[0], analysis.main, analysis)
        shape = {"category": "category", "curve": "curve"}.get(firm[0].kind, shape)
        if isinstance(effect, Slope):
            shape = "bent" if analysis.checks.curvature.failed else "up" if effect.change.value > 0 else "down"
    strength = "mostly" if explained >= MOSTLY else "partly" if explained >= SLIGHTLY else "slightly"
    claim = context.words(
        f"headline.{shape}.{'mostly' if strength == 'mostly' else 'partly'}",
        y=context.y,
        x=source_names(context, leading),
    )
    return context.words("headline.slightly", claim=claim) if strength == "slightly" else claim
