"""Helper processes for the command line. The library starts none, so that it is safe in any script."""

import ctypes.util
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from olsreport.errors import OlsReportError
from olsreport.imports import quietly_import
from olsreport.outputs.pdf.printing import load_weasyprint
from olsreport.parallel import MAX_THREADS, Later, cores, spare_the_collector

Result = TypeVar("Result")

_inbox: "multiprocessing.Queue[Any]"  # of a helper process: what follows a task that has already begun


class Workers(Executor):
    """One process runs the cross-checks, and others print PDFs.

    Most of a short run is spent loading libraries, so each starts on its own at once, while the caller loads the rest.
    """

    def __init__(self, printing: bool = True) -> None:
        self._others = set(multiprocessing.active_children())
        self._scratch = tempfile.TemporaryDirectory(prefix="olsreport-", ignore_cleanup_errors=True)
        self._printers: list[_Helper] = []
        self._checker = _Helper(self._scratch.name)
        try:
            loading = [self._free_printer().submit(_load_weasyprint)] if printing else []
            quietly_import("scipy.special")  # with NumPy. A forked checker then need not load them again
            self.submit(_load_statsmodels)
            if cores() == 2:  # the checker has most to load, so it keeps one core and the other two take turns
                wait(loading)
        except BaseException:
            self._stop()
            raise

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        return self._checker.submit(work, *arguments, **keywords)

    def print(self, printer: Callable[..., bytes], pages: Any, draw: Callable[[], Any]) -> Later[bytes]:
        """Another process lays out the pages while this one draws their charts, and sends them after."""
        helper = self._free_printer()
        printed = helper.submit(_print, printer, pages)
        helper.printing.add(printed)
        printed.add_done_callback(helper.printing.discard)
        charts = None
        try:
            charts = draw()
        finally:
            helper.inbox.put(charts)  # something must come, or it would wait for good
        return Later(printed.result)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._stop()
        if isinstance(error, BrokenProcessPool):
            raise OlsReportError("A helper process was stopped from outside, perhaps for lack of memory.") from error

    def _free_printer(self) -> "_Helper":
        """The one with least to do, or a new one if all are printing and a core is left."""
        all_are_printing = all(printer.printing for printer in self._printers)
        if all_are_printing and len(self._printers) < min(cores(), MAX_THREADS):
            self._printers.append(_Helper(self._scratch.name))
        return min(self._printers, key=lambda printer: len(printer.printing))

    def _stop(self) -> None:
        """Whatever they are still doing is no longer wanted."""
        for process in set(multiprocessing.active_children()) - self._others:
            process.kill()
        for helper in (self._checker, *self._printers):
            helper.shutdown(cancel_futures=True)
            helper.inbox.close()
        self._scratch.cleanup()


class _Helper(ProcessPoolExecutor):
    """One process. It is deaf to the terminal's signals from its first moment, and so prints no traceback."""

    def __init__(self, scratch: str) -> None:
        # Forking saves starting Python again. It is safe only on Linux, and only before Polars has its threads.
        may_fork = sys.platform == "linux" and "polars" not in sys.modules
        context: Any = multiprocessing.get_context("fork" if may_fork else "spawn")
        self.printing: set[Future[bytes]] = set()  # the PDFs that it has yet to finish
        with _signals_blocked():
            self.inbox = context.Queue()
            self.inbox.cancel_join_thread()  # nobody will read it once the process is killed
            super().__init__(1, context, _start, (scratch, self.inbox))

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        with _signals_blocked():  # this is where the process starts
            return super().submit(work, *arguments, **keywords)


@contextmanager
def _signals_blocked() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(scratch: str, inbox: "multiprocessing.Queue[Any]") -> None:
    global _inbox
    _inbox = inbox
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork has the parent's handler
    tempfile.tempdir = scratch  # the parent removes it, however this process ends
    spare_the_collector()
    threading.Thread(target=_exit_with_parent, args=(scratch,), daemon=True).start()


def _exit_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        for _ in range(3):  # the parent was killed before it could; a PDF under way may still be adding files
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def _print(printer: Callable[..., bytes], pages: Any) -> bytes:
    charts = Later(_inbox.get)
    try:
        return printer(pages, charts.get, more_to_come=True)
    finally:
        charts.get()  # even after a failure, or the next PDF would be given this one's charts


def _load_statsmodels() -> None:
    # pandas and statsmodels would load these if they could, and this process has no use for them.
    sys.modules.update(polars=None, pyarrow=None, formulaic=None)  # type: ignore[call-overload]
    quietly_import("olsreport.analysis.crosscheck.theirs").load_statsmodels()
    quietly_import("threadpoolctl").threadpool_limits(1, "blas")  # the main process is at work on the other cores


def _load_weasyprint() -> None:
    if sys.platform == "linux":
        ctypes.util.find_library = partial(_find_linux_library, ctypes.util.find_library)
    load_weasyprint()


def _find_linux_library(find: Callable[[str], str | None], name: str) -> str | None:
    """WeasyPrint tries other systems' names too, and each vain search would run ldconfig, gcc and ld.

    On Linux `find_library` wants a name without "lib", so one that has it is never found anyway.
    """
    return None if name.startswith("lib") or name.endswith(("-0", "-1")) else find(name)
