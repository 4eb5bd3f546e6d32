"""The three to five findings of page 1: all that could be said, ranked by how much it matters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from olsreport.analysis.design import Predictor, columns_of
from olsreport.analysis.effects import effect_of, no_better_than_average, through_origin
from olsreport.analysis.regression import Regression
from olsreport.analysis.scrutiny import LEADERS
from olsreport.analysis.verdicts import JOINT_P, TWIN_CORRELATION, VERDICT_P
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.effects import reversal, tell
from olsreport.reporting.headline import bend_matters, firm_predictors, seems_strong, source_names, twins_lead
from olsreport.reporting.sections.review import ratio_text

FEWEST, MOST = 3, 5
QUARTILE_ROWS = 8  # "half lie between" says nothing of fewer
ESSENTIAL, IMPORTANT, USEFUL, FILLER = range(4)


class Point(NamedTuple):
    rank: int
    text: str


def chosen_points(context: Context) -> tuple[str, ...]:
    points = [*_links(context), *_rows(context), *_others(context), *_background(context)]
    chosen = sorted(points, key=lambda point: point.rank)[:MOST]
    chosen = [point for at, point in enumerate(chosen) if point.rank < FILLER or at < FEWEST]
    return tuple(point.text for point in points if point in chosen)


def _links(context: Context) -> list[Point]:
    """What the headline speaks of comes first."""
    say, analysis = context.words, context.analysis
    if not analysis.main:
        return [*_nothing_firm(context), *_doubtful(context)]
    if no_better_than_average(analysis):
        return [Point(ESSENTIAL, say(f"points.{key}", y=context.y)) for key in ("no_better", "no_better_advice")]
    first, second = (_twins, _firm) if twins_lead(context) else (_firm, _twins)
    return [*first(context), *second(context), *_doubtful(context)]


def _firm(context: Context) -> Iterator[Point]:
    say, analysis, firm = context.words, context.analysis, firm_predictors(context)
    assert analysis.main
    # Where predictors interact, the interaction speaks for them.
    speakers = [p for p in firm if not _interacts(p, firm)]
    explained = _explained(context, analysis.main)
    merged = len(speakers) == 1 and not analysis.exact
    for at, predictor in enumerate(speakers[:3]):
        effect = (
            None if _interacts(predictor, analysis.main.predictors) else effect_of(predictor, analysis.main, analysis)
        )
        held = [s for p in (firm if analysis.exact else analysis.main.predictors) for s in p.sources]
        text = (
            tell(effect, context, [source for source in dict.fromkeys(held) if source not in predictor.sources])
            if effect
            else say("points.linked", y=context.y, x=source_names(context, [predictor]))
        )
        yield Point(IMPORTANT if at else ESSENTIAL, say.sentences(text, explained) if merged else text)
    if not merged:
        yield Point(ESSENTIAL, explained)


def _interacts(predictor: Predictor, others: Sequence[Predictor]) -> bool:
    return any(set(predictor.sources) < set(other.sources) for other in others)


def _explained(context: Context, model: Regression) -> str:
    say, analysis = context.words, context.analysis
    if analysis.exact:
        used = {source for p in firm_predictors(context) for source in p.sources}
        idle = [p for p in model.predictors if used and used.isdisjoint(p.sources)]
        return say.sentences(
            say("points.exact", y=context.y), say("points.idle", x=source_names(context, idle)) if idle else None
        )
    if not analysis.design.basis.intercept and not through_origin(analysis, model):
        return say("points.no_share")
    several = len({source for p in model.predictors for source in p.sources}) > 1
    return say("points.share_together" if several else "points.share_alone", **_share(context, model))


def _share(context: Context, model: Regression) -> dict[str, str]:
    """A share of the variance of a logarithm is one of relative differences."""
    logged = context.analysis.design.response.log_base is not None
    return {
        "y": context.y,
        "x": source_names(context, model.predictors),
        "share": numbers.percent(model.fit.r_squared),
        "differences": context.words("points.relative_differences" if logged else "points.differences"),
    }


def _twins(context: Context) -> Iterator[Point]:
    say, analysis = context.words, context.analysis
    for at, group in enumerate(analysis.inseparable[:2]):
        key, columns = "points.inseparable", columns_of(group.predictors)
        plain = all(p.kind in ("number", "log") for p in group.predictors)
        if plain and analysis.correlation[np.ix_(columns, columns)].min() >= TWIN_CORRELATION:
            slopes = {
                v.alone.p < VERDICT_P and np.sign(analysis.alone(v.predictor).fit.solution.beta[-1])
                for v in map(analysis.verdict, group.predictors)
            }
            key = "points.twins_up" if slopes == {1} else "points.twins_down" if slopes == {-1} else key
        yield Point(IMPORTANT if at else ESSENTIAL, say(key, y=context.y, x=source_names(context, group.predictors, 4)))


def _doubtful(context: Context) -> Iterator[Point]:
    say, analysis = context.words, context.analysis
    for finding in context.found("fragile")[:2]:
        rows = finding.numbers["rows"]
        key = "points.fragile_unnamed" if not rows else "points.fragile" if len(rows) == 1 else "points.fragile_several"
        which = say.rows(rows, 3) if rows else ""
        yield Point(IMPORTANT, say(key, y=context.y, x=say.name(finding.subject or ""), which=which))
    if analysis.main and analysis.checks.curvature.failed:
        yield (
            Point(ESSENTIAL, say("points.curved"))
            if bend_matters(context)
            else Point(USEFUL, say("points.slight_bend"))
        )
    elif analysis.checks.curvature.failed and not seems_strong(context):  # one far row looks like a bend
        yield Point(ESSENTIAL, say("points.only_curved"))


def _rows(context: Context) -> Iterator[Point]:
    say, unusual = context.words, context.found("unusual_row")
    told = []
    for finding in unusual[: 1 if len(unusual) > 2 else 2]:
        actual, expected = finding.numbers["actual"], finding.numbers["expected"]
        gap = min(abs(actual - expected), max(abs(actual), abs(expected)))
        texts = [min(numbers.short(actual), numbers.rounded(actual, gap, 4), key=len), numbers.rounded(expected, gap)]
        if not say.bracketed(context.response):
            texts = [say.amount(text, context.response) for text in texts]
        told.append(
            say("points.unusual", which=say.row(finding.subject or ""), y=context.y, actual=texts[0], expected=texts[1])
        )
    if len(unusual) > 2:
        more = say.rows([finding.subject or "" for finding in unusual[1:]])
        told.append(
            say("points.unusual_many" if len(unusual) == LEADERS else "points.unusual_more", which=more, count=LEADERS)
        )
    if told:
        yield Point(ESSENTIAL, say.sentences(*told))
    elif not context.analysis.exact and context.analysis.full.fit.solution.df_residual > 1:
        yield Point(USEFUL, say("points.none_unusual" + "_own" * bool(context.analysis.view.audience)))
    for finding in context.found("highest_ratio"):
        found = finding.numbers
        yield Point(
            ESSENTIAL,
            say(
                "points.ratio_small" if found["small"] else "points.ratio",
                y=say.name(context.analysis.design.response.source),
                per=say.name(found["per"]),
                overall=ratio_text(context, found["overall"]),
                which=say.row(finding.subject or ""),
                ratio=ratio_text(context, found["ratio"]),
            ),
        )


def _others(context: Context) -> Iterator[Point]:
    say, analysis, rest = context.words, context.analysis, context.analysis.rest
    if no_better_than_average(analysis):
        return
    if rest.predictors and analysis.main:
        others = source_names(context, rest.predictors) if len(rest.predictors) < 3 else None
        key = "points.adds_nothing" if rest.p >= JOINT_P else "points.unsettled"
        # The test holds every other predictor equal, the fragile ones too.
        known = source_names(context, [p for p in analysis.design.predictors if p not in rest.predictors])
        yield Point(
            IMPORTANT,
            say(
                key,
                known=known,
                others=others or say.plural("points.other_indicators", count=say.count(len(rest.predictors))),
            ),
        )
    # Twins trade signs by their nature, and have been spoken of already.
    twins = {p for group in analysis.inseparable for p in group.predictors}
    for verdict in [v for v in analysis.verdicts if v.reversed_by and v.predictor not in twins][:1]:
        yield Point(IMPORTANT, reversal(context, verdict.predictor))


def _nothing_firm(context: Context) -> Iterator[Point]:
    say, analysis = context.words, context.analysis
    best = analysis.ranking[0]
    values = _share(context, best)
    code = analysis.verdict(best.predictors[0]).code
    if code == "alone_only":
        yield Point(ESSENTIAL, say("points.alone_only", **values))
    elif code == "not_established" and seems_strong(context):
        which = say.rows([finding.subject or "" for finding in context.found("influential_row")], 3)
        yield Point(ESSENTIAL, say("points.seems_strong", which=which, **values))
    elif code == "not_established" and not analysis.checks.curvature.failed:
        yield Point(ESSENTIAL, say("points.chance" if len(analysis.simple) == 1 else "points.chance_best", **values))
        yield Point(IMPORTANT, say("points.not_disproved"))


def _background(context: Context) -> Iterator[Point]:
    say, analysis, rows = context.words, context.analysis, context.rows
    if analysis.exact:
        yield Point(IMPORTANT, say("points.exact_warning", y=context.y))
        return
    actual = rows.actual[analysis.view.sampled]
    logged = analysis.design.response.log_base is not None
    gaps = abs(rows.actual / rows.expected - 1 if logged else rows.actual - rows.expected)[analysis.view.sampled]
    if analysis.main and np.isfinite(gaps).any():
        gap = float(np.nanmedian(gaps))
        size = (
            numbers.percent(gap) if logged else say.amount(numbers.rounded(gap, gap), context.response, difference=True)
        )
        yield Point(FILLER, say("points.typical_gap", gap=size))
    if 0 < len(actual) < QUARTILE_ROWS:
        ends = [say.amount(text, context.response) for text in numbers.as_typed([actual.min(), actual.max()])]
        yield Point(FILLER, say("points.value_range", y=context.y, low=ends[0], high=ends[1]))
    elif len(actual):
        low, middle, high = np.quantile(actual, (0.25, 0.5, 0.75))
        texts = [say.amount(numbers.rounded(value, high - low), context.response) for value in (low, middle, high)]
        yield Point(FILLER, say("points.typical_value", y=context.y, low=texts[0], middle=texts[1], high=texts[2]))
