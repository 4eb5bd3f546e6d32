"""Helper processes for the command line. The library starts none, so that it is safe in any script."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from olsreport.errors import OlsReportError
from olsreport.imports import quietly_import
from olsreport.outputs.pdf import Printable, load_weasyprint, pdf_bytes
from olsreport.parallel import MAX_THREADS, cores, spare_the_collector

Result = TypeVar("Result")


class Workers(Executor):
    """One process runs the cross-checks, and others print PDFs. They are spawned, never forked.

    Most of a short run is spent loading libraries, so each starts on its own at once, while the caller loads the rest.
    """

    def __init__(self, printing: bool = True) -> None:
        self._others = set(multiprocessing.active_children())
        self._scratch = tempfile.TemporaryDirectory(prefix="olsreport-", ignore_cleanup_errors=True)
        with _shielded():
            self._checker, self._printers = self._pool(1), self._pool(min(cores(), MAX_THREADS))
        try:
            self.submit(_load_statsmodels)
            if printing:
                with _shielded():
                    self._printers.submit(_load_weasyprint)
        except BaseException:
            self._stop()
            raise

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        with _shielded():
            return self._checker.submit(work, *arguments, **keywords)

    def print(self, page: Printable) -> Future[bytes]:
        with _shielded():
            return self._printers.submit(pdf_bytes, page)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._stop()
        if isinstance(error, BrokenProcessPool):
            raise OlsReportError("A helper process was stopped from outside, perhaps for lack of memory.") from error

    def _stop(self) -> None:
        """Whatever they are still doing is no longer wanted."""
        for process in set(multiprocessing.active_children()) - self._others:
            process.kill()
        for pool in (self._checker, self._printers):
            pool.shutdown(cancel_futures=True)
        self._scratch.cleanup()

    def _pool(self, size: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (self._scratch.name,))


@contextmanager
def _shielded() -> Iterator[None]:
    """A process started within is deaf to the terminal's signals from its first moment, and so prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    tempfile.tempdir = scratch  # the parent removes it, however this process ends
    spare_the_collector()
    threading.Thread(target=_exit_with_parent, args=(scratch,), daemon=True).start()


def _exit_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        for _ in range(3):  # the parent was killed before it could; a PDF under way may still be adding files
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def _load_statsmodels() -> None:
    # pandas and formulaic would load these if they could, and this process has no use for them.
    sys.modules.update(polars=None, pyarrow=None)  # type: ignore[call-overload]
    quietly_import("olsreport.analysis.reference").load_statsmodels()


def _load_weasyprint() -> None:
    load_weasyprint()
