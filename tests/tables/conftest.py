import pytest
from tables.saving import Desk

from olsreport.tables import delimited, parts


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def tiny_chunks(monkeypatch):
    """A few rows to a chunk, all kept on disk, so that a small table takes the path of a large one."""

    def shrink(size=64):
        monkeypatch.setattr(delimited, "PIECE_BYTES", size)
        monkeypatch.setattr(parts, "CHUNK_ROWS", max(size // 20, 1))
        monkeypatch.setattr(parts, "MEMORY_BYTES", 0)

    return shrink
