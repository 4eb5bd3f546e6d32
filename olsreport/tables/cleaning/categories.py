"""Categories as people type them: a label only at the top of its block, and one level in several spellings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from olsreport.tables.cells import text_in
from olsreport.tables.chunks.storage import Derived
from olsreport.tables.columns.scan import Scan

_ANSWERS = {"yes", "no", "y", "n", "ja", "nein", "oui", "non"}
_MOST_LEVELS = 100  # that are searched for answers


def tidy_categories(scan: Scan, keys: Iterable[str]) -> Scan:
    """The scan with these columns rewritten in its chunks. Its profiles stay those of the file."""
    if not scan.source.laid_out:
        return scan
    for key in keys:
        if spellings := _spellings(scan, key):
            scan = _rewritten(scan, [partial(_respelt, key, spellings)] * len(scan.chunks))
        elif above := _labels_above(scan, key):
            scan = _rewritten(scan, [partial(_filled_down, key, label) for label in above])
    return scan


def with_one_spelling(scan: Scan, keys: Iterable[str]) -> Scan:
    """The scan with "north", "North." and "Ｎｏｒｔｈ" in these columns all written as most of their rows write it."""
    if not scan.source.laid_out:
        return scan
    for key in keys:
        levels = scan.levels(key, _MOST_LEVELS)
        if len(levels) > _MOST_LEVELS or len(set(map(_gist, levels))) == len(levels):
            continue
        counts = sum(scan.map_column(key, partial(_counts, key)), Counter[str]())
        commonest = {_gist(level): level for level in sorted(counts, key=lambda level: (counts[level], level))}
        spellings = {level: commonest[_gist(level)] for level in counts}
        scan = _rewritten(scan, [partial(_respelt, key, spellings)] * len(scan.chunks))
    return scan


def _gist(level: str) -> str:
    """A level without accidents of typing. In a short code, such as the genotype AaBb, case is no accident."""
    plain = unicodedata.normalize("NFKC", level)
    is_word = re.search(r"[^\W\d_]{4}", plain) and not re.fullmatch(r"(?i)(?:([a-z])\1)+", plain)
    return plain.removesuffix(".").casefold() if is_word else plain


def _counts(key: str, chunk: pl.LazyFrame) -> Counter[str]:
    return Counter(dict(chunk.group_by(text_in(key, chunk)).len().drop_nulls().collect().iter_rows()))


def filled_down(scan: Scan, keys: Iterable[str]) -> Scan:
    """The scan with these columns filled down where they are written once for each block, and counted as full."""
    if not scan.source.laid_out:
        return scan
    for key in keys:
        if not scan.profiles[key].filled or not (above := _labels_above(scan, key)):
            continue
        chunks = []
        for chunk in _rewritten(scan, [partial(_filled_down, key, label) for label in above]).chunks:
            profile = chunk.profiles[key]
            added = chunk.rows - profile.filled
            if scan.profiles[key].numeric:
                profile = replace(profile, numbers=profile.numbers + added)
            else:
                profile = replace(profile, words=replace(profile.words, count=profile.words.count + added))
            chunks.append(replace(chunk, profiles=chunk.profiles | {key: profile}))
        scan = Scan(scan.source, tuple(chunks))
    return scan


def _spellings(scan: Scan, key: str) -> dict[str, str]:
    """The spelling to use for each variant of yes and no. Elsewhere case may tell levels apart, as in AA and Aa."""
    if not any(word.lower() in _ANSWERS for word in scan.profiles[key].extremes):
        return {}
    levels = sorted(level for level in scan.levels(key, _MOST_LEVELS) if level.lower() in _ANSWERS)
    kept = {level.lower(): level for level in levels}
    return {level: kept[level.lower()] for level in levels if level not in kept.values()}


def _labels_above(scan: Scan, key: str) -> list[str | None]:
    """For each chunk, the label that it starts under; or nothing if the column is not to be filled down.

    Pivot tables, and merged cells saved as CSV, give each label once.
    """
    if scan.source.owner is not None and key == scan.keys.get(scan.source.owner):
        return []
    profile = scan.profiles[key]
    is_mostly_filled = 2 * (profile.filled + profile.missing_marks) > scan.rows
    if is_mostly_filled or not scan.is_distinct(key):
        return []
    edges = list(scan.map(partial(_first_cell_and_last_label, key)))
    first_cells = [first for (first, _), chunk in zip(edges, scan.chunks, strict=True) if chunk.rows]
    if first_cells[0] is None:
        return []
    labels: list[str | None] = [None]
    for _, last in edges[:-1]:
        labels.append(last or labels[-1])
    return labels


def _rewritten(scan: Scan, rewrites: Sequence[Callable[..., pl.LazyFrame]]) -> Scan:
    """The scan with one function applied to each chunk as it is loaded."""
    chunks = []
    for chunk, rewrite in zip(scan.chunks, rewrites, strict=True):
        chunks.append(replace(chunk, load=Derived(rewrite, chunk.load)))
    return Scan(scan.source, tuple(chunks))


def _first_cell_and_last_label(key: str, chunk: pl.LazyFrame) -> tuple[str | None, ...]:
    text = text_in(key, chunk)
    return chunk.select(first=text.first(), last=text.drop_nulls().last()).collect().row(0)


def _respelt(key: str, spellings: dict[str, str], chunk: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
    return chunk.lazy().with_columns(text_in(key, chunk).replace(spellings))


def _filled_down(key: str, above: str | None, chunk: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
    return chunk.lazy().with_columns(text_in(key, chunk).forward_fill().fill_null(pl.lit(above, pl.String)))
