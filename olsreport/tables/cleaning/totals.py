"""Tell total, subtotal and average rows from data, by their labels and their sums."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from olsreport.errors import InputError
from olsreport.tables import cells
from olsreport.tables.cleaning import sums
from olsreport.tables.cleaning.sums import Mask, Segments
from olsreport.tables.columns.number_style import NumberStyle
from olsreport.tables.columns.scan import Scan
from olsreport.tables.limits import MAX_SUMMARY_ROWS
from olsreport.tables.names import find
from olsreport.tables.table import LINE, RowLeftOut

# Labels, in lower case and without spaces or punctuation.
_SURE = re.compile(
    r"(grand|sub)totals?|zwischensumme|gesamtsumme|insgesamt|totalgeneral|totalgénéral|итого|합계|.*[合总總小][计計]"
).fullmatch
_TOTAL = re.compile(
    r"total[es]?|totaal|totaux|sum|summe|gesamt|suma|soma|somme|всего|[共累][计計]|[汇匯][总總]|总[和数额]"
).fullmatch
_TOTAL_OF = re.compile(r"(?:sub|grand )?totals?(?: for | of | ?[:：] ?\S)", re.I).match
_AVERAGE = re.compile(r"average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|média|平均|均值").search
_STATISTIC = re.compile(
    r"(overall|weighted|grand)?(averages?|avg|mean)|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde?|ø|median|min(imum)?"
    r"|max(imum)?|count|st(d|andard)?dev(iation)?|std|sd|总?平均[值数]?|均值|中位数|最[大小]值|标准差"
).fullmatch
_EVERY_ROW = 20_000  # up to here each row stands alone, so that subtotals without a label are found too
_LONGEST_FOOTER = 15
_NEAR_LABELS = 3  # a block may reach past this many other labelled rows
_MOST_LABELS_TRIED = 1000  # of a column that is full of them
_MOST_ROWS_TRIED = 50  # of those with one label
_AGREEING_SHARE = 0.6  # of the rows tried, to confirm their label
_HALF_TOLERANCE = 0.01
_PLAINLY_LARGER = 1.8  # times the mean of the other rows
_MANY_ROWS = 8  # for each labelled one
_SLACK = 0.06  # by which a published total of many rows may miss their sum


@dataclass(frozen=True)
class _Label:
    """The rows that bear one label in one column."""

    text: str
    segments: list[int]
    leading: bool  # no number stands before it on its rows
    among_numbers: bool  # the column has numbers otherwise

    @property
    def word(self) -> str:
        return _word(self.text)


def _word(label: str) -> str:
    """A label in lower case, without brackets, spaces or punctuation."""
    return re.sub(r"[(（].*[)）]|[\W_]", "", label).lower()


def find_summaries(scan: Scan, labels: pl.DataFrame | None, decimal: str | None, group: str | None) -> list[RowLeftOut]:
    """Find the summary rows, given the cells that might label one. A row that only its sums give away is refused."""
    found = _summaries(scan, labels, decimal, group)
    if scan.source.hidden_lines:  # a filtered sheet adds up only what it shows
        gone = [*scan.source.hidden_lines, *(row.line for row in found)]
        visible = scan.without(gone)
        if visible.rows:
            found += _summaries(
                visible, None if labels is None else labels.filter(~pl.col(LINE).is_in(gone)), decimal, group
            )
    return found


def _summaries(scan: Scan, labels: pl.DataFrame | None, decimal: str | None, group: str | None) -> list[RowLeftOut]:
    labels = _rare(labels)
    segments = _segments(scan, labels, decimal)
    if segments is None:
        return []
    with np.errstate(all="ignore"):
        found = {} if labels is None else _labelled(segments, _by_label(labels, segments, scan))
        data = np.ones(len(segments.lines), bool)
        data[list(found)] = False
        data[sums.count_rows(segments, data)] = False
        while len(layer := sums.layer_of_subtotals(segments, data)):
            if not _add_up_to_any(segments, layer, list(found)):
                break
            data[layer] = False
        _refuse_unlabelled(segments, data, scan)

    subjects = {int(segments.lines[segment]): found.get(int(segment), "") for segment in np.flatnonzero(~data)}
    subjects |= _labels_on(scan, [line for line, label in subjects.items() if not label])
    groups = {}
    if group and subjects and (name := find(group, scan.keys, scan.source.header.aliases)) is not None:
        groups = scan.texts(scan.keys[name], list(subjects))
    return [RowLeftOut(line, "summary", label, groups.get(line)) for line, label in subjects.items()]


def _add_up_to_any(segments: Segments, rows: np.ndarray, totals: list[int]) -> bool:
    """Whether these rows add up to one that is known to be a total."""
    added, counts = segments.sums[rows].sum(axis=0), segments.counts[rows].sum(axis=0)
    return any(_mostly(segments.is_sum(segments.sums[total], added, counts, _SLACK), counts) for total in totals)


def _segments(scan: Scan, labels: pl.DataFrame | None, decimal: str | None) -> Segments | None:
    """The table's numbers, with every row that could be a summary standing alone. None if no row could."""
    style = NumberStyle.of(scan.profiles.values(), scan.source.origin, decimal, None)
    marks = {key: style.likely_mark(profile) for key, profile in scan.profiles.items() if profile.numeric}
    if not marks:
        return None
    halves = {key: scan.profiles[key].total / 2 for key in marks if _may_hold_total(scan, key)}
    if scan.rows <= _EVERY_ROW:
        lines = None
    elif labels is not None:
        lines = labels[LINE].to_numpy()
    elif halves:
        lines = np.empty(0)
    else:
        return None
    chunks = scan.map(partial(_segments_of, marks, lines, halves))
    return Segments.joined([chunk for chunk in chunks if chunk])


def _rare(labels: pl.DataFrame | None) -> pl.DataFrame | None:
    """The labels, except where they fill a column of a large table, as the rating Average may."""
    if labels is None:
        return None
    is_rare = pl.len().over("key") <= MAX_SUMMARY_ROWS
    for label in labels.filter(~is_rare & pl.col("leading"))["label"].unique().head(_MOST_LABELS_TRIED):
        if _SURE(_word(label)):
            raise InputError(f"Over {MAX_SUMMARY_ROWS:,} rows have labels such as {label!r}. Remove the summary rows.")
    rare = labels.filter(is_rare)
    return rare if rare.height else None


def _may_hold_total(scan: Scan, key: str) -> bool:
    """Whether a column's largest or smallest value is half its sum, as a total of the other rows would be."""
    profile = scan.profiles[key]
    tolerance = _HALF_TOLERANCE * abs(profile.total)
    return any(abs(2 * value - profile.total) < tolerance for value in (profile.low, profile.high))


def _segments_of(
    marks: dict[str, str], lines: np.ndarray | None, halves: dict[str, float], chunk: pl.LazyFrame
) -> Segments | None:
    """The segments of one chunk. The rows on `lines` (None is all) stand alone, as do those near half a sum."""
    frame = chunk.select(LINE, *marks).collect()
    if frame.is_empty():
        return None
    columns = {key: cells.as_numbers(frame[key], mark).to_numpy() for key, mark in marks.items()}
    here = frame[LINE].to_numpy()
    alone = np.ones(len(here), bool) if lines is None else np.isin(here, lines)
    with np.errstate(all="ignore"):
        for key, half in halves.items():
            alone |= np.isclose(columns[key], half, rtol=_HALF_TOLERANCE, atol=0)
        return Segments.of(here, np.column_stack(list(columns.values())), alone)


def _by_label(labels: pl.DataFrame, segments: Segments, scan: Scan) -> list[_Label]:
    rows = defaultdict(list)
    for line, key, label, leading in labels.iter_rows():
        rows[key, label, leading].append(int(np.searchsorted(segments.lines, line)))
    return [_Label(text, found, leading, scan.profiles[key].numeric) for (key, text, leading), found in rows.items()]


def _labelled(segments: Segments, labels: list[_Label]) -> dict[int, str]:
    """The label of each summary, by segment."""
    labelled = np.unique(np.concatenate([label.segments for label in labels]))
    found: dict[int, str] = {}
    totals = []
    for label in labels:
        if _needs_no_sums(label, labelled, len(segments.lines)):
            found |= dict.fromkeys(label.segments, label.text)
        if _TOTAL(label.word) and label.leading:
            totals += label.segments
    for _ in range(2):  # subtotals are found in the first round, and their total in the second
        check = _SumCheck(segments, labelled, excluded=[*found, *totals])
        undecided = [label for label in labels if label.segments[0] not in found]
        for label in undecided:
            if check.confirms(label):
                found |= dict.fromkeys(label.segments, label.text)
    return dict.fromkeys(_footer(segments, labels), "") | found


def _footer(segments: Segments, labels: list[_Label]) -> range:
    """The block of statistics at the end, by any name. Two such as Mean and SD, close together, begin it."""
    end = len(segments.lines)
    earliest = max(end - _LONGEST_FOOTER, end / 3)
    words = {label.segments[0]: label.word for label in labels if len(label.segments) == 1 and label.leading}
    statistics = sorted(row for row, word in words.items() if _STATISTIC(word) and row >= earliest)
    start = next((row for row, following in pairwise(statistics) if following - row <= 2), end)
    is_sure = any(words[row] not in ("min", "max") for row in statistics if row >= start)  # those two are also names
    if is_sure and segments.alone[start:].all():
        return range(start, end)
    return range(0)


def _needs_no_sums(label: _Label, labelled: np.ndarray, count: int) -> bool:
    """Whether a label marks a summary by its word and place alone.

    Total is also a company and a kind of damage, and Average a rating, so those must stand above or below the data.
    """
    if _SURE(label.word) or (label.leading and (label.among_numbers or _TOTAL_OF(label.text))):
        return True
    if len(label.segments) > 1 or not (_TOTAL(label.word) or _STATISTIC(label.word)):
        return False
    segment = label.segments[0]
    labelled_above = int(np.searchsorted(labelled, segment))
    is_above_data = segment == labelled_above
    is_below_data = count - segment == len(labelled) - labelled_above
    return (is_above_data or is_below_data) and (label.leading or label.among_numbers)


class _SumCheck:
    """Compares labelled rows with the sums of the others."""

    def __init__(self, segments: Segments, labelled: np.ndarray, excluded: list[int]) -> None:
        self.segments = segments
        self.labelled = labelled
        self.data = np.ones(len(segments.lines), bool)
        self.data[excluded] = False
        # before[i] holds the sums and the counts of the data above segment i.
        stacked = np.stack([segments.sums, segments.counts], axis=1) * self.data[:, None, None]
        self.before = np.concatenate([np.zeros_like(stacked[:1]), stacked.cumsum(axis=0)])

    def confirms(self, label: _Label) -> bool:
        if self._sums_all(label):
            return True
        tried = label.segments[:_MOST_ROWS_TRIED]
        agreeing = sum(self._sums_block(label, segment) for segment in tried)
        return agreeing >= _AGREEING_SHARE * len(tried)

    def _sums_all(self, label: _Label) -> bool:
        """Whether a label's rows together are the sum or the mean of all the others."""
        segments = self.segments
        own = np.stack([segments.sums[label.segments], segments.counts[label.segments]], axis=1)
        total, counts = self.before[-1] - own[self.data[label.segments]].sum(axis=0)
        values, filled = own.sum(axis=0)
        if counts.max() < 2 * filled.max():
            return False
        if len(label.segments) == 1 and 2 * sums.is_mean(values, total, counts).sum() > filled.sum():
            return True
        own_means = values / np.maximum(filled, 1)
        other_means = total / np.maximum(counts, 1)
        is_larger = own_means > _PLAINLY_LARGER * np.abs(other_means)
        if _TOTAL(label.word) and label.leading and _mostly(is_larger, filled):
            return True  # plainly labelled and plainly larger, though some of its rows are gone

        # Small counts, and values of both signs, come near a sum by chance.
        informative = (segments.sums >= 0).all(axis=0) & segments.is_large(values)
        many = counts.max() >= _MANY_ROWS * filled.max()
        exact = segments.is_sum(values, total, counts)
        if many and (exact & informative).any():
            return True
        # A nation's figure is rarely just the sum of its provinces'.
        agreeing = informative & segments.is_sum(values, total, counts, slack=_SLACK if many else 0)
        if len(label.segments) == 1 and many and self._tops_subtotals(label.segments[0], total, counts):
            return True
        if exact.sum() > 1:
            agreeing |= exact
        return _mostly(agreeing, filled)

    def _tops_subtotals(self, segment: int, total: np.ndarray, counts: np.ndarray) -> bool:
        """Whether a row is half or a third of the others' `total`, because subtotals count each amount again."""
        segments, others = self.segments, self.data.copy()
        others[segment] = False
        values = segments.sums[segment]
        if not _mostly(values > total / 5, counts):
            return False
        if len(layer := sums.layer_of_subtotals(segments, others)):
            return _add_up_to_any(segments, layer, [segment])
        return any(segments.is_sum(values, total / layers, counts).sum() > 1 for layers in (2, 3))

    def _sums_block(self, label: _Label, segment: int) -> bool:
        """Whether one row is the sum, or the mean, of a block just above or below it."""
        place = int(np.searchsorted(self.labelled, segment))
        labelled_above = self.labelled[max(place - _NEAR_LABELS, 0) : place]
        labelled_below = self.labelled[place + 1 : place + 1 + _NEAR_LABELS]
        blocks_above = self.before[segment] - self.before[[0, *(labelled_above + 1)]]
        blocks_below = self.before[[*labelled_below, len(self.data)]] - self.before[segment + 1]
        blocks = np.concatenate([blocks_above, blocks_below])
        total, counts = blocks[:, 0], blocks[:, 1]
        values = self.segments.sums[segment]
        if _AVERAGE(label.word):
            agreeing = sums.is_mean(values, total, counts)
        else:
            agreeing = self.segments.is_sum(values, total, counts)
            # A total row gives the average of a price or a rate, often weighted, so one exact sum may be all there is.
            is_exact = sums.is_exact(values, total) & self.segments.is_large(values / 10) & (counts > 2)
            if "total" in label.word and is_exact.any():
                return True
        # One column that agrees among many could be chance, as could the only one that was tried.
        filled = self.segments.counts[segment].sum()
        columns_needed = max(min(2, filled), filled / 3, 1)
        return bool((agreeing.sum(axis=1) >= columns_needed).any())


def _mostly(agreeing: Mask, filled: np.ndarray) -> bool:
    """Whether at least half of the filled columns agree."""
    count = int(agreeing.sum())
    return count > 0 and 2 * count >= int(np.count_nonzero(filled))


def _labels_on(scan: Scan, lines: list[int]) -> dict[int, str]:
    """The cells on these lines of the first column with words, or else of the first column."""
    keys = list(scan.keys.values())  # refuses a column without a name, while its first line is still there
    if not lines:
        return {}
    worded = [key for key in keys if scan.profiles[key].words and not scan.profiles[key].nested]
    return scan.texts((worded or keys)[0], lines)


def _refuse_unlabelled(segments: Segments, data: Mask, scan: Scan) -> None:
    """Refuse a row among the `data` that is the sum or the mean of others."""
    if not data.any():
        return
    total = sums.unlabelled_total(segments, data)
    if total is None:
        total = sums.unlabelled_total(segments, data, layers=2)
    if total is None:
        total = sums.unlabelled_subtotal(segments, data)
    if total is not None:
        line = int(segments.lines[total])
        place = f"Line {line}" if scan.source.laid_out else f"Row {line}"
        if label := _labels_on(scan, [line]).get(line):
            place += f" ({label!r})"
        raise InputError(
            f"{place} equals the sum of other rows, so it seems to be a total, which would distort the fit. "
            "Delete it, or label it Total or Subtotal."
        )
    if len(layer := sums.layer_of_subtotals(segments, data)):
        first, last = (int(segments.lines[row]) for row in layer[[0, -1]])
        raise InputError(
            f"{'Lines' if scan.source.laid_out else 'Rows'} {first} to {last} add up to as much as the other rows, so "
            "they seem to be subtotals, which would distort the fit. Delete them, or label each Subtotal."
        )
    mean = sums.closing_mean(segments, data)
    if mean is not None:
        line = int(segments.lines[mean])
        if not _labels_on(scan, [line]).get(line):  # with a label it may be real, such as an experiment's centre point
            raise InputError(
                f"Line {line} has no label and equals the mean of the others. Delete it, or label it Mean."
            )
