"""Why rows and columns were left out, in words."""

from olsreport.reporting.context import Context
from olsreport.reporting.words import LONGEST_NAME, clip
from olsreport.tables import ColumnLeftOut, RowLeftOut


def row_reason(context: Context, row: RowLeftOut) -> str:
    return context.words(f"left_out.row.{row.reason}", subject=clip(row.subject, LONGEST_NAME))


def column_reason(context: Context, column: ColumnLeftOut) -> str:
    say = context.words
    parts = (
        say.listing([say.label(name) for name in column.depends_on], 6) if column.depends_on else say("left_out.others")
    )
    return say(f"left_out.column.{column.reason}", parts=parts)


def rows_by_reason(context: Context, most_lines: int) -> list[tuple[str, int, str]]:
    """Each reason, with its count and its lines."""
    lines: dict[RowLeftOut, list[int]] = {}
    for row in context.analysis.view.left_out:
        lines.setdefault(RowLeftOut(0, row.reason, row.subject), []).append(row.line)
    return [
        (row_reason(context, row), len(at), ", ".join(map(str, at[:most_lines])) + ", …" * (len(at) > most_lines))
        for row, at in lines.items()
    ]


def accounting(context: Context) -> str:
    view = context.analysis.view
    return context.words("left_out.sum", read=view.table.rows_read, used=view.n, out=view.left_out_count)


def roles(context: Context) -> str:
    say, analysis = context.words, context.analysis
    identifier = analysis.view.table.roles.id
    return say.sentences(
        say("roles.response", y=clip(analysis.design.response.name, LONGEST_NAME)),
        say(
            "roles.predictors",
            x=say.listing([clip(p.name, LONGEST_NAME) for p in analysis.design.predictors], 12),
            count=len(analysis.simple),
        ),
        say("roles.id", id=clip(identifier, LONGEST_NAME))
        if identifier
        else say("roles.no_id" if identifier is None else "roles.unnamed_id"),
    )
