"""Put a Document together from the built-in sections and the plugins that a run names."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from olsreport.errors import InputError, RenderError
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Columns, Document, Figure, FirstPage, Section, Table
from olsreport.reporting.first_page import first_chart
from olsreport.reporting.sections import alone, changes, checks, data, method, predictions, review, together, variance
from olsreport.reporting.words import clip
from olsreport.spec import Look

if TYPE_CHECKING:
    from olsreport.reporting.figures.chart import Chart

PLUGIN_GROUP = "olsreport.sections.v1"

Builder = Callable[[Context], Section | None]

BODY: dict[str, Builder] = {
    "changes": changes.changes,
    "review": review.review,
    "alone": alone.alone,
    "variance": variance.variance,
    "together": together.together,
    "checks": checks.checks,
    "predictions": predictions.predictions,
}
APPENDIX: dict[str, Builder] = {"data": data.data, "method": method.method}


def compose(context: Context, page: FirstPage) -> Document:
    view = context.analysis.view
    byline = [view.audience, context.group, context.period, view.table.origin.name]
    sections = {name: build(context) for name, build in choose_sections(context.look).items()}
    return Document(
        page,
        " · ".join(clip(part, 50) for part in byline if part),
        first_chart(context, page),
        {name: section for name, section in sections.items() if section},
    )


def choose_sections(look: Look) -> dict[str, Builder]:
    """Plugins come before the appendix, unless `sections` gives them a place."""
    built_in = BODY | APPENDIX
    names = [*BODY, *look.plugins, *APPENDIX] if look.sections is None else [*look.sections, *look.plugins]
    return {name: built_in.get(name) or _plugin(name) for name in names}


def _plugin(name: str) -> Builder:
    from importlib.metadata import entry_points

    installed = entry_points(group=PLUGIN_GROUP)
    if name not in installed.names:
        known = ", ".join([*BODY, *APPENDIX, *sorted(installed.names)])
        raise InputError(f"There is no section called {name!r}. Install its plugin, or choose from: {known}.")
    return partial(_guarded, name, lambda context: _checked(name, installed[name].load()(context)))


def _guarded(name: str, work: Callable, argument: "Context | Chart") -> Section | None:
    try:
        return work(argument)
    except (Exception, SystemExit) as error:
        raise RenderError(f"The section plugin {name!r} failed: {type(error).__name__}: {error}") from error


def _checked(name: str, section: Section | None) -> Section | None:
    if section is None:
        return None
    if not isinstance(section, Section):
        raise TypeError(f"it returned {type(section).__name__}, not a Section")
    return Section(str(section.title), [_checked_block(name, block) for block in section.blocks])


def _checked_block(name: str, block: Block) -> Block:
    """Figures are drawn later, and must still fail by the plugin's name."""
    match block:
        case Figure():
            return replace(block, draw=partial(_guarded, name, block.draw))  # type: ignore[arg-type]
        case Columns():
            return Columns(*([_checked_block(name, inner) for inner in side] for side in (block.left, block.right)))
        case Table():
            head, rows = list(map(str, block.head)), [list(map(str, row)) for row in block.rows]
            if len({len(row) for row in (head, *rows) if row}) != 1:
                raise ValueError("a Table needs the same number of cells in its head and in every row")
            return replace(block, head=head, rows=rows)
    if not isinstance(block, Block):
        raise TypeError(f"a section cannot hold {type(block).__name__}")
    return replace(block, text=str(block.text))
