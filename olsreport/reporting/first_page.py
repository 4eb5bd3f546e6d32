"""Page 1: what a manager needs, in the data's own units, with no jargon and no claim of cause."""

from functools import partial

import numpy as np

from olsreport.analysis.effects import no_better_than_average, through_origin
from olsreport.reporting.context import Context
from olsreport.reporting.document import Figure, FirstPage
from olsreport.reporting.figures.fits import density_note, draw_fit, fit_kind
from olsreport.reporting.fonts import text_width
from olsreport.reporting.headline import headline, source_names
from olsreport.reporting.points import chosen_points
from olsreport.reporting.sections.changes import change_line
from olsreport.reporting.words import clip

TINY_TABLE, SMALL_TABLE = 10, 50  # rows


def first_page(context: Context) -> FirstPage:
    say, look = context.words, context.look
    return FirstPage(
        language=say.language,
        title=look.title or say("title", y=context.y),
        headline=headline(context),
        findings=chosen_points(context),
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
        None if analysis.main and not no_better_than_average(analysis) else say("chart.not_established"),
        density_note(context),
    )
    body = [*page.findings, page.change or "", page.comment or "", page.limits, caption]
    text = 29 * (text_width(page.headline, 21) // 430 + 1) + sum(
        17 * (text_width(line, 10.5) // 430) + 26 for line in body if line
    )
    room = (615 if context.look.paper == "A4" else 565) - text - 30 * bool(context.look.logo) - 20 * bool(page.comment)
    return Figure(partial(draw_fit, context, model, True), caption, height=float(np.clip(room, 140, 350)))


def _limits(context: Context) -> str:
    say, analysis, view = context.words, context.analysis, context.analysis.view
    unusual = {finding.subject for finding in context.found("unusual_row")}
    heavy = [f.subject or "" for f in context.found("influential_row") if f.subject not in unusual]
    size = "tiny_sample" if analysis.n < TINY_TABLE else "small_sample" if analysis.n < SMALL_TABLE else "crowded"
    return say.sentences(
        say("limits.rows", count=analysis.n, noun=say.nouns),
        say("limits.audience", count=view.n, audience=clip(view.audience, 40)) if view.audience else None,
        say("limits.left_out", count=view.left_out_count) if view.left_out_count else None,
        say("limits.not_causes"),
        say(f"limits.{size}") if context.found("small_sample") and not analysis.exact else None,
        say("limits.influential", which=say.rows(heavy, 3)) if heavy and not analysis.exact else None,
        say("limits.unequal_variance") if analysis.checks.unequal_variance.failed else None,
        say("limits.through_origin") if through_origin(analysis, analysis.main or analysis.full) else None,
    )
