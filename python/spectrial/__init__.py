"""Which decomposition of a cohort's spectra best tells diagnoses apart.

`run` makes a study and needs xarray and netCDF4. `Decomposition` and `Classifier` are scikit-learn
estimators. Each is imported on first use, so that neither needs the other's packages.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._library import SpectrialWarning, lib

if TYPE_CHECKING:
    from ._estimators import Classifier, Decomposition
    from ._study import Results, run

__all__ = ["Classifier", "Decomposition", "Results", "SpectrialWarning", "run"]
__version__: str = lib.spectrial_version().decode()

_MODULES = {"Classifier": "._estimators", "Decomposition": "._estimators", "Results": "._study",
            "run": "._study"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'spectrial' has no attribute '{name}'")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
