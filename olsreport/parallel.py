"""Work on every core, in threads: NumPy and Polars release the interpreter lock."""

import ctypes
import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8  # each thread holds a chunk, so this bounds memory
LONG = 100_000  # rows
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_the_collector() -> None:
    """For a process of our own. Importing and laying out make millions of objects, and little garbage."""
    gc.set_threshold(1_000_000, 20, 100)


def share_freed_memory() -> None:
    """For a process of our own, before Polars loads. A pool of freed memory for each thread would cost 200 MB more."""
    pools = cores() // 4 + 1
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{pools}")  # for Polars' allocator
    _call_glibc("mallopt", _M_ARENA_MAX, pools)  # and for NumPy's
    # Each chunk reuses the memory of the last. Fresh pages from the system would be a tenth of a long pass's time.
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 32 * 2**20)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 128 * 2**20)


def _call_glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack these functions, and nothing depends on them."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


class _SharedSetting(ContextDecorator):
    """Of the whole process. The first user to enter applies it, and the last to leave restores the caller's."""

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply = apply
        self._lock, self._applied, self._users = threading.Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._applied.enter_context(self._apply())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._applied.close()


def _limited_blas() -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


@contextmanager
def _spared_collector() -> Iterator[None]:
    before = gc.get_threshold()
    if before[0]:  # at 0 the caller has turned it off
        spare_the_collector()
    try:
        yield
    finally:
        gc.set_threshold(*before)


_blas, _collector = _SharedSetting(_limited_blas), _SharedSetting(_spared_collector)


def one_blas_thread() -> _SharedSetting:
    """Keep BLAS from competing with our threads."""
    return _blas


def collecting_rarely() -> _SharedSetting:
    """`spare_the_collector` for a while, in a process that is the caller's."""
    return _collector


@contextmanager
def long_step(rows: int) -> Iterator[None]:
    """Around a step that works on many rows of few terms. BLAS's threads only wait for each other on those."""
    if rows < LONG:
        yield
        return
    _release_freed_memory()
    with one_blas_thread():
        yield
    _release_freed_memory()


def _release_freed_memory() -> None:
    """glibc keeps what was freed among blocks in use, where neither Polars nor another thread can have it."""
    _call_glibc("malloc_trim", 0)


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in order, with only a few items under way at once so that memory stays flat."""
    if isinstance(items, list | tuple) and len(items) < 2:
        yield from map(work, items)
        return
    threads = min(cores(), MAX_THREADS)
    pending: deque[Future[Result]] = deque()
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class Later(Generic[Result]):
    """A value that is worked out when it is first read."""

    def __init__(self, finish: Callable[[], Result]) -> None:
        self._finish: Callable[[], Result] | None = finish

    def get(self) -> Result:
        if finish := self._finish:
            self._value, self._finish = finish(), None
        return self._value
