import pytest
from tables.saving import Desk

from olsreport.tables.chunks import storage
from olsreport.tables.sources import delimited


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def tiny_chunks(monkeypatch):
    """A few rows to a chunk, all kept on disk, so that a small table takes the path of a large one."""

    def shrink(size=64):
        monkeypatch.setattr(delimited, "CHUNK_BYTES", size)
        monkeypatch.setattr(delimited, "ENCODING_BYTES", size)
        monkeypatch.setattr(storage, "CHUNK_ROWS", max(size // 20, 1))
        monkeypatch.setattr(storage, "MEMORY_BYTES", 0)

    return shrink
