"""Tables of many chunks: the same result at any chunk size, groups, and temporary data."""

import errno
import io
import pickle
import random
import tempfile

import numpy as np
import polars as pl
import pytest
from tables.saving import HEADER, ROWS, VALUES, column, rows_of, text, total, values

from olsreport.errors import RenderError
from olsreport.spec import Model, Reading
from olsreport.tables import GROUP, ID, LINE, POSITION, cells, read, split, ungrouped
from olsreport.tables.chunks import progress, storage


def many(count=400):
    rng = random.Random(1)
    zones = ["10", "9", "East", ""]
    rows = [[f"{n:04}", round(rng.gauss(50, 9), 2), rng.randint(1, 99), zones[n % 4]] for n in range(count)]
    return [["Branch", "y", "x", "zone"], *rows]


@pytest.mark.parametrize("size", [1, 50, 700])
def test_the_chunk_size_changes_nothing(desk, tiny_chunks, size):
    rows = many(120)
    rows[30][3], rows[31][3], rows[90][2] = 'two\nlines, "quoted"', "\n\nEast\n", "n/a"
    rows[60:60] = [[], rows[0]]
    content = text([["Title"], *rows, ["Total", 1, 2], ["Note: none"]], lineterminator="\r\n")
    whole = desk.read(content, group="zone")
    tiny_chunks(size)
    chunked = desk.read(content, group="zone")
    assert len(chunked.chunks) > 2
    assert rows_of(chunked).equals(rows_of(whole))
    assert column(chunked, ID) == [f"{n:04}" for n in range(120)]
    assert column(chunked, LINE)[-1] == content.count("\n") - 2
    for fact in ("roles", "columns", "origin", "rows_read", "rows_left_out", "columns_left_out"):
        assert getattr(chunked, fact) == getattr(whole, fact)


def test_a_late_typo_is_refused(desk, tiny_chunks):
    tiny_chunks(500)
    rows = many()
    rows[390][2] = "12.5o"
    assert "Line 391, column 'x': '12.5o'" in desk.refusal(rows)


def test_a_late_cell_settles_the_decimal_mark(desk, tiny_chunks):
    tiny_chunks(500)
    rows = [["y", "x"], *([n % 13, f"{n % 9 + 1}.500"] for n in range(400)), [1, "2.000,5"]]
    assert column(desk.read(text(rows, ";")), "x")[::400] == [1500, 2000.5]


def test_codes_that_turn_to_text_keep_their_zeros(desk, tiny_chunks):
    tiny_chunks(100)
    rows = [["y", "kind"], *([n % 13, f"0{n % 3}" if n < 50 else "ab"[n % 2]] for n in range(400))]
    assert set(column(desk.read(rows, predictors=("kind",)), "kind")) == {"00", "01", "02", "a", "b"}


def test_a_late_duplicate_makes_text_no_identifier(desk, tiny_chunks):
    tiny_chunks()
    assert desk.read([HEADER, *ROWS, ["Aston", 1, 2, 3]]).roles.id is None


def test_late_bytes_in_another_encoding_are_refused(desk, tiny_chunks):
    tiny_chunks(500)
    assert "Line 402 is not text" in desk.refusal(text([*many(), ["0400", 1, 2, "Zürich"]]).encode("cp1252"))


def test_temporary_data_has_no_name(desk, tiny_chunks, tmp_path, monkeypatch):
    tiny_chunks()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    table = desk.read([HEADER, *ROWS])
    assert (list(tmp_path.iterdir()), values(table)) == ([desk.path], VALUES)


def test_a_full_disk_is_explained(desk, tiny_chunks, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    tiny_chunks()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(RenderError, match=r"No space left.*TMPDIR"):
        desk.read([HEADER, *ROWS])


@pytest.mark.parametrize("shown", [False, True])
def test_progress_is_shown_only_when_asked_for(desk, tiny_chunks, monkeypatch, capsys, shown):
    tiny_chunks()
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    table = read(desk.save([HEADER, *ROWS]), Reading(), Model(), progress=shown)
    capsys.readouterr()
    assert values(table) == VALUES
    assert ("chunk" in capsys.readouterr().err) == shown


@pytest.mark.parametrize("chunked", [False, True])
def test_split(desk, tiny_chunks, chunked):
    if chunked:
        tiny_chunks(500)
    rows = many()
    table = desk.read([*rows, ["Subtotal", 1, 2, "East"], total("Total", [row[:3] for row in rows[1:]])], group="zone")
    groups = pickle.loads(pickle.dumps(split(table)))
    assert list(groups) == ["9", "10", "East"]
    for name, group in groups.items():
        places = [place for place, row in enumerate(rows) if row[3] == name]
        assert values(group) == [tuple(rows[place][1:3]) for place in places]
        assert (column(group, POSITION), column(group, LINE)) == (places, [place + 1 for place in places])
        assert set(column(group, GROUP)) == {name}
    assert [group.rows_read for group in groups.values()] == [100, 100, 101]
    assert [row.reason for row in ungrouped(table)] == ["no_group"] * 100 + ["summary"]
    assert table.rows_read == 402


def test_a_long_note_is_not_repeated_behind_the_gaps_below_it():
    notes = pl.Series([None if row % 100 else f" {row} " + "word " * 200 for row in range(20_000)])
    text = cells.text_of(notes)
    assert text.to_list() == [note and note.strip() for note in notes]
    views = text.to_arrow(compat_level=pl.CompatLevel.newest()).buffers()[1]
    assert np.frombuffer(views, np.uint32)[::4].sum() == text.str.len_bytes().sum()  # each view starts with its length


def test_a_pass_over_one_column_reads_no_other(desk, tiny_chunks, monkeypatch):
    def bytes_read(width):
        draw = random.Random(2)
        rows = [[f"S{row}", *(draw.randrange(100, 999) for _ in range(width))] for row in range(100)]
        rows[5][1:] = [999] * width  # might be a code for a gap, which takes a look at each column
        sizes.clear()
        desk.read([["Shop", *(f"v{place}" for place in range(width))], *rows])
        return sum(sizes)

    sizes, read_place = [], storage.ChunkStore.read
    monkeypatch.setattr(storage.ChunkStore, "read", lambda store, at: sizes.append(at.size) or read_place(store, at))
    tiny_chunks(6000)
    assert 0 < bytes_read(40) < 2.5 * bytes_read(20)
