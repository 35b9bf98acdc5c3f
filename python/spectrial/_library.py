"""spectrial.h through ctypes: its types, its errors, and calls that Ctrl-C can stop."""

import ctypes
import os
import threading
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

SONAME = "libspectrial.so.0"


class SpectrialWarning(UserWarning):
    """A remark of the library on the data, such as a spectrum that it left out."""


class Error(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", ctypes.c_char * 4096)]


Note = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
Progress = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_size_t, c_double)


class Monitor(ctypes.Structure):
    _fields_ = [("note", Note), ("progress", Progress), ("stop", c_void_p), ("user", c_void_p)]


class Setting(ctypes.Structure):
    _fields_ = [(name, c_char_p)
                for name in ("key", "help", "section", "kind", "values", "fallback")]


class Predictions(ctypes.Structure):
    _fields_ = [(name, c_void_p) for name in (
        "predicted", "posteriors", "features", "proportions", "novelty", "harmonised")]


def _load() -> ctypes.CDLL:
    """An installed package holds a link to its library; a checkout has it in its build folder."""
    package = Path(__file__).resolve().parent
    build = Path(os.environ.get("SPECTRIAL_BUILD", package.parents[1] / "build"))
    for folder in (package, build):
        if (folder / SONAME).exists():
            return ctypes.CDLL(str(folder / SONAME))
    raise ImportError(f"{SONAME} is in neither {package} nor {build}; run `make` in the checkout")


lib = _load()
_P = c_void_p
_PROTOTYPES: dict[str, list[Any]] = {  # the result, then the arguments
    "version": [c_char_p],
    "text_free": [None, _P],
    "settings_new": [_P],
    "settings_free": [None, _P],
    "settings_set": [c_bool, _P, c_char_p, c_char_p, _P],
    "settings_set_list": [c_bool, _P, c_char_p, _P, _P],
    "setting_at": [POINTER(Setting), c_size_t],
    "setting_find": [POINTER(Setting), c_char_p],
    "method_at": [POINTER(Setting), c_size_t],
    "cohort_wrap": [_P, _P, c_size_t, c_size_t, _P, _P],
    "cohort_set_labels": [c_bool, _P, c_char_p, _P, _P],
    "cohort_free": [None, _P],
    "run": [c_bool, _P, _P, _P, c_char_p, _P, _P, _P],
    "model_fit": [c_bool, _P, _P, _P, _P, _P, _P],
    "model_save": [c_bool, _P, c_char_p, _P],
    "model_load": [_P, c_char_p, _P],
    "model_free": [None, _P],
    "model_classes": [c_size_t, _P],
    "model_class": [c_char_p, _P, c_size_t],
    "model_features": [c_size_t, _P],
    "model_points": [c_size_t, _P],
    "model_source": [POINTER(c_double), _P, c_size_t],
    "model_predict": [c_bool, _P, _P, _P, _P],
}
for _name, (_result, *_arguments) in _PROTOTYPES.items():
    _function = getattr(lib, f"spectrial_{_name}")
    _function.restype, _function.argtypes = _result, _arguments

_EXCEPTIONS = {1: ValueError, 2: OSError, 3: ArithmeticError}  # by spectrial_status


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Adds the last argument, a spectrial_error, and raises it if the function fails."""
    error = Error()
    if result := function(*arguments, ctypes.byref(error)):
        return result
    raise _EXCEPTIONS.get(error.code, RuntimeError)(error.message.decode(errors="replace"))


def call_monitored(work: Callable[[Any], object],
                   show: Callable[[float], None] | None = None) -> list[str]:
    """Runs work(monitor) and returns the library's notes. `show` is told the share that is done.

    Python handles Ctrl-C only in its main thread and outside C, so the work gets a thread of its
    own. The library polls a flag through a C function, which needs no interpreter lock.
    """
    notes: list[str] = []
    failures: list[BaseException] = []
    share, stop, ended = c_double(), c_int(), threading.Event()
    monitor = Monitor(Note(lambda _, text: notes.append(text.decode(errors="replace"))),
                      Progress(lambda _, done, total, part: setattr(share, "value", part)),
                      ctypes.cast(lib.spectrial_stop_if_set, c_void_p), ctypes.addressof(stop))

    def run() -> None:
        try:
            work(ctypes.byref(monitor))
        except BaseException as failure:
            failures.append(failure)
        finally:
            ended.set()

    thread = threading.Thread(target=run, name="spectrial")
    try:
        thread.start()
        while not ended.wait(0.25):
            if show:
                show(share.value)
    finally:
        stop.value = 1
        if thread.ident:
            ended.wait()
    if failures:
        raise failures.pop()
    return notes
