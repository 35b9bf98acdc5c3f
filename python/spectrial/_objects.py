"""The library's settings, cohorts and models, each freed with its Python object."""

import ctypes
import itertools
import json
import os
import tempfile
import textwrap
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import Predictions, Setting, call, lib

Floats = NDArray[np.float64]


def table(row_at: Callable[[int], Any]) -> list[dict[str, str]]:
    rows = itertools.takewhile(bool, map(row_at, itertools.count()))
    return [{field[0]: getattr(row.contents, field[0]).decode() for field in Setting._fields_}
            for row in rows]


SETTINGS = {row["key"].replace("-", "_"): row for row in table(lib.spectrial_setting_at)}
METHODS = table(lib.spectrial_method_at)


def describe(names: Mapping[str, str]) -> str:
    """Entries of a docstring, for parameters and their settings."""
    entries = []
    for name, key in names.items():
        row = SETTINGS[key]
        values = "bool" if row["kind"] == "switch" else row["values"].replace("|", ", ")
        entries.append(f"{name} : {values}" + (row["fallback"] and f", default {row['fallback']}"))
        entries.append(textwrap.indent(textwrap.fill(row["help"] + ".", 84), "    "))
    return "\n".join(entries)


class Owned:
    """ctypes passes it as its pointer."""

    def __init__(self, pointer: int | None, free: Callable[[Any], None]) -> None:
        self._as_parameter_ = ctypes.c_void_p(pointer)
        weakref.finalize(self, free, self._as_parameter_).atexit = False


def _texts(values: Iterable[bytes]) -> Any:
    items = list(values)
    return (ctypes.c_char_p * (len(items) + 1))(*items)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


class Settings(Owned):
    """None leaves a setting at its default."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__(lib.spectrial_settings_new(), lib.spectrial_settings_free)
        for name, value in values.items():
            if value is None:
                continue
            key, row = name.replace("_", "-").encode(), SETTINGS.get(name, {})
            single = isinstance(value, str) or not isinstance(value, Iterable)
            if row.get("kind") == "list" and not single:
                call(lib.spectrial_settings_set_list, self, key, _texts(map(os.fsencode, value)))
                continue
            text = (str(value) if single
                    else "..".join(map(str, value)) if row.get("values") == "LOW..HIGH"
                    else json.dumps(value, default=_plain, ensure_ascii=False))
            call(lib.spectrial_settings_set, self, key, text.encode())


def _label(value: Any) -> bytes:
    text = str(value)
    missing = not isinstance(value, str) and text in ("None", "nan", "NaT", "<NA>")
    return b"" if missing else text.encode()


class Cohort(Owned):
    """Borrows the spectra if they are C-ordered doubles."""

    def __init__(self, spectra: ArrayLike, axis: ArrayLike | None = None,
                 labels: Mapping[str, ArrayLike | None] | None = None) -> None:
        self.spectra = np.require(spectra, np.float64, ["C", "A", "E"])
        if self.spectra.ndim != 2:
            raise ValueError(f"X needs one row per spectrum, but has shape {self.spectra.shape}")
        count, points = self.spectra.shape
        values = None if axis is None else np.require(axis, np.float64, ["C", "A", "E"])
        if values is not None and values.shape != (points,):
            raise ValueError(f"axis has shape {values.shape}, but X has {points} points")
        super().__init__(call(lib.spectrial_cohort_wrap, self.spectra.ctypes.data, count, points,
                              None if values is None else values.ctypes.data),
                         lib.spectrial_cohort_free)
        for name, given in (labels or {}).items():
            if given is None:
                continue
            column = np.asarray(given, dtype=object)
            if column.shape != (count,):
                raise ValueError(f"{name} has shape {column.shape}, but X has {count} spectra")
            call(lib.spectrial_cohort_set_labels, self, name.encode(), _texts(map(_label, column)))


class Model(Owned):
    """It is pickled as the bytes of its model.nc."""

    def __init__(self, pointer: int | None) -> None:
        super().__init__(pointer, lib.spectrial_model_free)
        self.features: int = lib.spectrial_model_features(self)
        self.classes: list[str] = [lib.spectrial_model_class(self, index).decode()
                                   for index in range(lib.spectrial_model_classes(self))]

    def sources(self) -> Floats:
        points = lib.spectrial_model_points(self)
        each = (lib.spectrial_model_source(self, index) for index in itertools.count())
        return np.array([np.ctypeslib.as_array(source, (points,))
                         for source in itertools.takewhile(bool, each)]).reshape(-1, points)

    def predict(self, cases: Cohort, part: str, *shape: int, dtype: Any = np.float64) -> Any:
        """One member of spectrial_predictions, of this shape for each case."""
        values = np.empty((len(cases.spectra), *shape), dtype)
        into = Predictions(**{part: values.ctypes.data})
        call(lib.spectrial_model_predict, self, cases, ctypes.byref(into))
        return values

    def save(self, path: str | os.PathLike[str]) -> None:
        call(lib.spectrial_model_save, self, os.fsencode(path))

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "model.nc"))
            return Path(folder, "model.nc").read_bytes()

    def __setstate__(self, content: bytes) -> None:
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            Path(file.name).write_bytes(content)
            Model.__init__(self, call(lib.spectrial_model_load, os.fsencode(file.name)))
