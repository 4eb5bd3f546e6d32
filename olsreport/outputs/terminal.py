"""The short summary for a terminal."""

import re

from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import FirstPage
from olsreport.reporting.equations import equation
from olsreport.reporting.left_out import accounting, column_reason, roles, rows_by_reason

MAX_LISTED = 12
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # users' text must not steer the terminal


def summary_text(context: Context, page: FirstPage) -> str:
    say, analysis = context.words, context.analysis
    fit, sheet = analysis.full.fit, analysis.view.table.origin.sheet
    left_out = [
        say("terminal.rows_left_out", count=n, lines=at, reason=why) for why, n, at in rows_by_reason(context, 15)
    ]
    left_out += [
        say("terminal.column_left_out", name=c.name or say("left_out.unnamed"), reason=column_reason(context, c))
        for c in sorted(analysis.columns_left_out, key=lambda column: column.reason == "not_named")
    ]
    figures = {"r_squared": numbers.r_squared(fit.r_squared), "loo": numbers.r_squared(fit.loo_r_squared)}
    lines = [
        page.headline,
        *(f"- {finding}" for finding in page.findings),
        *filter(None, [page.change]),
        page.limits,
        "",
        say.sentences(say("terminal.sheet", name=sheet) if sheet else None, roles(context), accounting(context)),
        *left_out[:MAX_LISTED],
        *([say("terminal.more", count=len(left_out) - MAX_LISTED)] if len(left_out) > MAX_LISTED else []),
        *(paragraph.text.replace("\xa0", " ") for paragraph in equation(context, analysis.full)),
        say("terminal.fit", count=analysis.crosscheck.get().compared, **figures),
    ]
    return CONTROL.sub(" ", "\n".join(lines))
