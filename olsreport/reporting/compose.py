"""Put a Document together from the built-in sections and the plugins that a run names."""

from collections.abc import Sequence

from olsreport.reporting.clean_text import kept_apart
from olsreport.reporting.context import Context
from olsreport.reporting.document import Document, FirstPage
from olsreport.reporting.first_page.page import first_chart, overflow
from olsreport.reporting.page_limit import within_the_limit
from olsreport.reporting.plugins import Builder, find_plugin
from olsreport.reporting.sections import (
    alone,
    brief,
    changes,
    checks,
    data,
    method,
    monthly,
    predictions,
    review,
    time,
    together,
    validation,
    variance,
)
from olsreport.reporting.wording.grammar import clip
from olsreport.spec import Look

BODY: dict[str, Builder] = {
    "monthly": monthly.monthly,
    "rollup": monthly.rollup,
    "changes": changes.changes,
    "review": review.review,
    "time": time.time,
    "alone": alone.alone,
    "variance": variance.variance,
    "together": together.together,
    "validation": validation.validation,
    "checks": checks.checks,
    "predictions": predictions.predictions,
}
APPENDIX: dict[str, Builder] = {"data": data.data, "method": method.method}
# The simple regressions and the decomposition would mostly show a trend, or lasting differences between entities.
OF_DEPENDENT_ROWS = (
    "monthly",
    "rollup",
    "changes",
    "predictions",
    "review",
    "time",
    "together",
    "validation",
    "checks",
)
BRIEF: dict[str, Builder] = {
    "monthly": brief.moved,
    "rollup": brief.rollup,
    "predictions": brief.outlook,
    "review": brief.standing_out,
}
# The others are made of shared figures, which an audience is not given.
OF_AN_AUDIENCE = ("monthly", "rollup", "changes", "review", "data")


def compose(context: Context, page: FirstPage) -> Document:
    used = context.conclusions.data
    byline = [used.audience, context.group, context.period, used.origin.name]
    body = tuple(BODY) if context.conclusions.plain_fit_decides else OF_DEPENDENT_ROWS
    chosen = choose_sections(context.look, body)
    if context.conclusions.coarse:
        chosen = {
            name: build for name, build in chosen.items() if name in OF_AN_AUDIENCE or name not in BODY | APPENDIX
        }
    sections = {name: section for name, build in chosen.items() if (section := build(context))}
    chart = first_chart(context, page)
    if context.look.brief:
        ours = {name: section for name, section in sections.items() if name in BRIEF}
        plugins = {name: section for name, section in sections.items() if name not in BRIEF}
        sections = within_the_limit(ours, context.look.paper, overflow(context, page, chart)) | plugins
    return Document(page, " · ".join(kept_apart(clip(part, 50)) for part in byline if part), chart, sections)


def has_plugins(document: Document) -> bool:
    return any(name not in BODY | APPENDIX for name in document.sections)


def choose_sections(look: Look, body: Sequence[str] = ()) -> dict[str, Builder]:
    """Plugins come before the appendix, unless `sections` gives them a place."""
    built_in = BODY | APPENDIX
    if look.brief:
        return BRIEF | {name: find_plugin(name, built_in) for name in look.plugins}
    names = [*body, *look.plugins, *APPENDIX] if look.sections is None else [*look.sections, *look.plugins]
    return {name: built_in.get(name) or find_plugin(name, built_in) for name in names}
