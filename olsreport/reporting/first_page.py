"""Page 1: what a manager needs, in the data's own units, with no jargon and no claim of cause."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from olsreport.analysis.design import Predictor, columns_of
from olsreport.analysis.effects import effect_of
from olsreport.analysis.scrutiny import LEADERS
from olsreport.analysis.verdicts import JOINT_P, TWIN_CORRELATION, VERDICT_P
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Figure, FirstPage
from olsreport.reporting.effects import tell
from olsreport.reporting.figures.fits import draw_fit, fit_kind
from olsreport.reporting.figures.style import MAX_POINTS
from olsreport.reporting.fonts import text_width
from olsreport.reporting.headline import firm_predictors, headline, seems_strong, source_names
from olsreport.reporting.sections.changes import change_line
from olsreport.reporting.words import clip

FEWEST, MOST = 3, 5
ESSENTIAL, IMPORTANT, USEFUL, FILLER = range(4)


class Point(NamedTuple):
    rank: int
    text: str


def first_page(context: Context) -> FirstPage:
    say, look = context.words, context.look
    lead = _firm(context) if context.analysis.main else _nothing_firm(context)
    points = [*_twins(context), *lead, *_doubtful(context), *_rows(context), *_others(context), *_background(context)]
    chosen = sorted(points, key=lambda point: point.rank)[:MOST]
    chosen = [point for at, point in enumerate(chosen) if point.rank < FILLER or at < FEWEST]
    return FirstPage(
        language=say.language,
        title=look.title or say("title", y=context.y),
        headline=headline(context),
        findings=tuple(point.text for point in points if point in chosen),
        change=change_line(context),
        comment=look.comment,
        limits=_limits(context),
    )


def first_chart(context: Context, page: FirstPage) -> Figure:
    """As tall as the text leaves room for."""
    say, analysis = context.words, context.analysis
    model = analysis.main or analysis.ranking[0]
    kind, x = fit_kind(context, model), source_names(context, model.predictors)
    caption = say(f"chart.{kind}", y=context.y, x=x, level=context.level)
    caption = say.sentences(
        caption,
        say("chart.marked") if context.found("unusual_row") else None,
        None if analysis.main else say("chart.not_established"),
        density_note(context),
    )
    body = [*page.findings, page.change or "", page.comment or "", page.limits, caption]
    text = 29 * (text_width(page.headline, 21) // 430 + 1) + sum(
        17 * (text_width(line, 10.5) // 430) + 26 for line in body if line
    )
    room = (615 if context.look.paper == "A4" else 565) - text - 30 * bool(context.look.logo) - 20 * bool(page.comment)
    return Figure(partial(draw_fit, context, model, True), caption, height=float(np.clip(room, 140, 350)))


def density_note(context: Context) -> str | None:
    view = context.analysis.view
    if view.sampled.sum() <= MAX_POINTS:
        return None
    return context.words("chart.density" if view.whole else "chart.sampled_density", count=int(view.sampled.sum()))


def _firm(context: Context) -> Iterator[Point]:
    say, analysis, firm = context.words, context.analysis, firm_predictors(context)
    assert analysis.main
    # Where predictors interact, the interaction speaks for them.
    speakers = [p for p in firm if not any(set(p.sources) < set(other.sources) for other in firm)]
    adjusted = len({s for p in analysis.main.predictors for s in p.sources}) > 1
    share = {
        "y": context.y,
        "x": source_names(context, analysis.main.predictors),
        "share": numbers.percent(analysis.main.fit.r_squared),
    }
    explained = say(
        "points.exact" if analysis.exact else "points.share_together" if adjusted else "points.share_alone", **share
    )
    for at, predictor in enumerate(speakers[:3]):
        interacts = any(set(predictor.sources) < set(other.sources) for other in analysis.main.predictors)
        effect = None if interacts else effect_of(predictor, analysis.main, analysis)
        held = adjusted and len(predictor.sources) < len({s for p in analysis.main.predictors for s in p.sources})
        text = (
            tell(effect, context, held)
            if effect
            else say("points.linked", y=context.y, x=source_names(context, [predictor]))
        )
        merged = len(speakers) == 1 and not analysis.exact
        yield Point((ESSENTIAL, IMPORTANT, IMPORTANT)[at], say.sentences(text, explained) if merged else text)
    if len(speakers) != 1 or analysis.exact:
        yield Point(ESSENTIAL, explained)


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
    if analysis.checks.curvature.failed:
        yield Point(ESSENTIAL, say("points.curved" if analysis.main else "points.only_curved"))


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
    if rest.predictors and analysis.main:
        others = source_names(context, rest.predictors) if len(rest.predictors) < 3 else None
        key = "points.adds_nothing" if rest.p >= JOINT_P else "points.unsettled"
        known = source_names(context, analysis.main.predictors)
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


def reversal(context: Context, predictor: Predictor) -> str:
    say, analysis = context.words, context.analysis
    verdict = analysis.verdict(predictor)
    assert verdict.reversed_by
    rising = analysis.alone(predictor).fit.solution.beta[-1] > 0
    names = {"x": say.name(predictor.name), "y": context.y, "other": say.name(verdict.reversed_by.name)}
    status = "points.reversal_firm" if verdict.code == "established" else "points.reversal_open"
    return say.sentences(
        say("points.reversal_up" if rising else "points.reversal_down", **names), say(status, x=names["x"])
    )


def _nothing_firm(context: Context) -> Iterator[Point]:
    say, analysis = context.words, context.analysis
    best = analysis.ranking[0]
    values = {"y": context.y, "x": source_names(context, best.predictors), "share": numbers.percent(best.fit.r_squared)}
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
    gaps = abs(rows.actual - rows.expected)[analysis.view.sampled]
    if analysis.main and np.isfinite(gaps).any():
        gap = float(np.nanmedian(gaps))
        yield Point(
            FILLER,
            say("points.typical_gap", gap=say.amount(numbers.rounded(gap, gap), context.response, difference=True)),
        )
    if len(actual):
        low, middle, high = np.quantile(actual, (0.25, 0.5, 0.75))
        texts = [say.amount(numbers.rounded(value, high - low), context.response) for value in (low, middle, high)]
        yield Point(FILLER, say("points.typical_value", y=context.y, low=texts[0], middle=texts[1], high=texts[2]))


def _limits(context: Context) -> str:
    say, analysis, view = context.words, context.analysis, context.analysis.view
    unusual = {finding.subject for finding in context.found("unusual_row")}
    heavy = [f.subject or "" for f in context.found("influential_row") if f.subject not in unusual]
    return say.sentences(
        say("limits.rows", count=analysis.n, noun=say.nouns),
        say("limits.audience", count=view.n, audience=clip(view.audience, 40)) if view.audience else None,
        say("limits.left_out", count=view.left_out_count) if view.left_out_count else None,
        say("limits.not_causes"),
        say("limits.small_sample" if analysis.n < 50 else "limits.crowded")
        if context.found("small_sample") and not analysis.exact
        else None,
        say("limits.influential", which=say.rows(heavy, 3)) if heavy and not analysis.exact else None,
        say("limits.unequal_variance") if analysis.checks.unequal_variance.failed else None,
        None if analysis.design.basis.intercept else say("limits.through_origin"),
    )


def ratio_text(context: Context, ratio: float) -> str:
    """A percentage where the two columns share a unit."""
    ratios, say = context.analysis.view.ratios, context.words
    assert ratios
    if say.unit(ratios.response) == say.unit(ratios.per) and abs(ratios.overall) < (
        1.5 if say.unit(ratios.per) else 0.25
    ):
        return numbers.number(100 * ratio, 3) + "%"
    return numbers.number(ratio, 3)
