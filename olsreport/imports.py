"""Load heavy libraries when they are needed, without letting them change the caller's warning filters."""

import importlib
import threading
import warnings
from functools import cache
from typing import Any

_lock = threading.RLock()


@cache
def quietly_import(module: str) -> Any:
    with _lock, warnings.catch_warnings():
        return importlib.import_module(module)
