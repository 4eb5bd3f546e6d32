"""Helper processes for the command line. The library starts none, so that it is safe in any script."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

from olsreport.imports import quietly_import
from olsreport.parallel import MAX_THREADS, cores, spare_the_collector


class Workers(ProcessPoolExecutor):
    """Spawned, never forked. The first one loads statsmodels while the caller loads everything else."""

    def __init__(self) -> None:
        self.count = min(max(cores() - 1, 1), MAX_THREADS)
        self._others = set(multiprocessing.active_children())
        super().__init__(self.count, multiprocessing.get_context("spawn"), _start_worker)
        self.submit(_preload, "statsmodels.regression.linear_model", "statsmodels.stats.outliers_influence")

    def __exit__(self, *_: object) -> None:
        """Whatever they are still doing is no longer wanted."""
        for process in set(multiprocessing.active_children()) - self._others:
            process.kill()
        self.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    spare_the_collector()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _preload(*modules: str) -> None:
    for module in modules:
        quietly_import(module)
