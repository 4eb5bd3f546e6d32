"""A predictor's effect as a sentence that a manager can use."""

from collections.abc import Sequence

import numpy as np

from olsreport.analysis.design import Predictor
from olsreport.analysis.effects import Curve, Difference, Effect, Gap, Interplay, Slope
from olsreport.reporting import numbers
from olsreport.reporting.catalogue import Phrase
from olsreport.reporting.context import Context
from olsreport.reporting.words import LONGEST_ID, clip

HELD_WIDTH = 40  # characters of names that fit into "for the same …"


def tell(effect: Effect, context: Context, held: Sequence[str]) -> str:
    """`held` are the other columns of the model, which are held equal."""
    say = context.words
    values = {"y": context.y, "alike": _alike(context, held)}
    match effect:
        case Slope():
            return _slope(effect, context, values)
        case Gap():
            return _gap(effect, context, values)
        case Curve():
            x_step, y_step = np.ptp(effect.at), np.ptp(effect.expected)
            at = {f"x{i}": say.amount(numbers.rounded(x, x_step), effect.source) for i, x in enumerate(effect.at)}
            to = {
                f"y{i}": say.amount(numbers.rounded(y, y_step), context.response) for i, y in enumerate(effect.expected)
            }
            shape = "curve" if not effect.turns else "peak" if effect.expected[1] > effect.expected[0] else "dip"
            return say(f"effect.{shape}", x=say.name(effect.source), **at, **to, **values)
        case Interplay():
            cases = {}
            for i, (setting, slope) in enumerate(zip(effect.settings, effect.slopes, strict=True)):
                cases[f"at{i}"] = (
                    clip(setting, LONGEST_ID)
                    if isinstance(setting, str)
                    else say.amount(numbers.short(setting, 3), effect.other)
                )
                unclear = slope.change.low < 0 < slope.change.high
                key = "effect.unclear" if unclear else _direction(slope.change)
                cases[f"change{i}"] = say(key, size=_sizes(slope.change, context)[0])
            x = say.name(effect.slopes[0].source)
            return say(
                "effect.interplay",
                x=x,
                other=say.name(effect.other),
                step=_step(effect.slopes[0], context),
                **cases,
                **values,
            )


def _alike(context: Context, held: Sequence[str]) -> str:
    say = context.words
    names = [say.name(source) for source in held]
    if len(names) > 2 or sum(map(len, names)) > HELD_WIDTH:
        return say("effect.alike")
    return say("effect.same", others=say.listing(names)) if names else ""


def _gap(gap: Gap, context: Context, values: dict[str, str]) -> str:
    say = context.words
    high, low = (" / ".join(clip(level, LONGEST_ID) for level in levels) for levels in (gap.highest, gap.lowest))
    size, span = _sizes(gap.change, context)
    # The range of a gap that was picked for being the widest would be too narrow.
    many = len(context.analysis.design.levels[gap.sources[0]]) > 2
    key = "effect.combined_gap" if gap.sources[1:] else "effect.widest_gap" if many else "effect.gap"
    x = say.listing([say.name(source) for source in gap.sources])
    return say(key, x=x, high=high, low=low, size=size, range=span, **values)


def _slope(slope: Slope, context: Context, values: dict[str, str]) -> str:
    say, response = context.words, context.response
    logged = context.analysis.design.response.log_base is not None
    # An awkward unit that both columns share is given once, at the end.
    shared = say.bracketed(response) and say.unit(response) == say.unit(slope.source)
    shared = shared and not (logged or slope.relative_step or slope.switch or context.analysis.exact)
    size, span = _sizes(slope.change, context, say.unit(response) if shared else None)
    step = numbers.short(slope.step) if shared else _step(slope, context)
    change = say(_direction(slope.change) + "_exactly" * context.analysis.exact, size=size)
    dated = say.is_year(slope.source) and not slope.relative_step
    key = "effect.switch" if slope.switch else "effect.later" if dated else "effect.slope"
    return say(
        key, x=say.name(slope.source), step=Phrase(step, plural=slope.step != 1), change=change, range=span, **values
    )


def _direction(change: Difference) -> str:
    return "effect.higher" if change.value >= 0 else "effect.lower"


def _step(slope: Slope, context: Context) -> str:
    if slope.relative_step:
        return numbers.percent(slope.step)
    return context.words.amount(numbers.short(slope.step), slope.source, difference=True)


def _sizes(change: Difference, context: Context, shared_unit: str | None = None) -> tuple[str, str]:
    """The size of a difference without its sign, and its range in brackets."""
    say, logged = context.words, context.analysis.design.response.log_base is not None
    scale = (100 if logged else 1) * (1 if change.value >= 0 else -1)
    value, (low, high) = scale * change.value, sorted((scale * change.low, scale * change.high))
    known = bool(np.isfinite(low))
    resolution = min(value, max(5 * (high - low), value / 100))
    value_text, low_text, high_text = (numbers.rounded(v, resolution) + "%" * logged for v in (value, low, high))
    if not known:
        value_text = numbers.short(value, 6) + "%" * logged
    size = value_text if logged or shared_unit else say.amount(value_text, context.response, difference=True)
    key = "effect.range_both" if shared_unit else "effect.range"
    return size, say(key, level=context.level, low=low_text, high=high_text, unit=shared_unit) if known else ""


def reversal(context: Context, predictor: Predictor) -> str:
    say, analysis = context.words, context.analysis
    verdict = analysis.verdict(predictor)
    assert verdict.reversed_by
    rising = analysis.alone(predictor).fit.solution.beta[-1] > 0
    other = verdict.reversed_by
    tie = "tied"
    if other.kind in ("number", "log"):
        tie = "with" if analysis.correlation[predictor.columns[0], other.columns[0]] > 0 else "against"
    names = {"x": say.name(predictor.name), "y": context.y, "other": say.name(other.name)}
    reason = say(f"points.reason_{tie}", **names)
    status = "points.reversal_firm" if verdict.code == "established" else "points.reversal_open"
    return say.sentences(
        say("points.reversal_up" if rising else "points.reversal_down", reason=reason, **names),
        say(status, x=names["x"]),
    )
