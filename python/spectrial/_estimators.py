"""The library's models as scikit-learn estimators."""

import ctypes
import inspect
import os
import warnings
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import validation
from sklearn.utils.multiclass import check_classification_targets

from ._library import SpectrialWarning, call, call_monitored, lib
from ._objects import METHODS, SETTINGS, Cohort, Floats, Model, Settings, describe

Labels = ArrayLike | None
Fitted = TypeVar("Fitted", bound="Estimator")

# The first two have scikit-learn's names here; the rest choose among classes or recipes.
NOT_PARAMETERS = {"methods", "sources", "merge", "problems", "problem", "recipes"}
# By parameter, its setting. A parameter named `transform` would hide the method.
PARAMETERS = {"intensity_transform" if name == "transform" else name: name
              for name, row in SETTINGS.items() if name not in NOT_PARAMETERS
              and row["section"] in ("Preprocessing", "Models", "Resources")}
SUPERVISED = {row["key"] for row in METHODS if row["values"] == "supervised"}

DOCSTRING = """
Parameters
----------
method : str
    One of the methods below.
n_components : int
    The number of sources, components or peaks. The method "none" has no use for it.
options : dict
    The method's options, such as ``{{"sparsity": 0.2}}``.
random_state : int
    The seed of every random choice. Without one, the seed is 1.
{settings}

Methods of decomposition
------------------------
{methods}
""".format(settings=describe(PARAMETERS), methods="\n".join(
    f"    {row['key']} ({row['values']}, default {row['fallback']}): {row['help']}"
    if row["kind"] == "option" else f"{row['key']} : {row['help']}" for row in METHODS))


def with_settings(cls: type[Fitted]) -> type[Fitted]:
    """Spells out `**settings`, since scikit-learn finds parameters in the signature."""
    own = list(inspect.signature(cls.__init__).parameters.values())[:-1]
    cls.__init__.__signature__ = inspect.Signature(own + [  # type: ignore[attr-defined]
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in PARAMETERS])
    cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n{DOCSTRING}"
    return cls


class Estimator(BaseEstimator):
    def _keep(self, settings: dict[str, Any], **own: Any) -> None:
        if unknown := settings.keys() - set(PARAMETERS):
            raise TypeError(f"{type(self).__name__} has no parameter '{unknown.pop()}'")
        for name, value in {**dict.fromkeys(PARAMETERS), **settings, **own}.items():
            setattr(self, name, value)

    def _validate(self, *arrays: Any, **checks: Any) -> Any:
        # A method until scikit-learn 1.6.
        validate = getattr(validation, "validate_data", None) or type(self)._validate_data
        return validate(self, *arrays, dtype=np.float64, order="C", **checks)

    def _fit(self, spectra: Floats, labels: dict[str, Labels]) -> None:
        seed = self.random_state
        settings = Settings({
            "methods": [{self.method: self.options}] if self.options else self.method,
            "sources": self.n_components,
            "seed": seed.randint(2**31 - 1) if isinstance(seed, np.random.RandomState) else seed,
            **{key: getattr(self, name) for name, key in PARAMETERS.items()}})
        cohort, pointer = Cohort(spectra, labels=labels), ctypes.c_void_p()
        notes = call_monitored(lambda monitor: call(
            lib.spectrial_model_fit, None, settings, cohort, monitor, ctypes.byref(pointer)))
        self._model = Model(pointer.value)
        self.components_ = self._model.sources()
        for note in notes:
            warnings.warn(note, SpectrialWarning, stacklevel=3)

    def _cases(self, X: ArrayLike, centre: Labels, batch: Labels) -> Cohort:
        validation.check_is_fitted(self, "components_")
        return Cohort(self._validate(X, reset=False), labels={"centre": centre, "batch": batch})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fitted model as a model.nc, whose points are numbered from 1."""
        validation.check_is_fitted(self, "components_")
        self._model.save(path)


@with_settings
class Decomposition(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Preprocesses spectra, one per row, and gives their coefficients on fitted sources.

    After `fit`, `components_` has one source per row, or no rows if the method has no sources.
    """

    def __init__(self, method: str = "c-nmf", n_components: int = 2, *,
                 options: dict[str, Any] | None = None, random_state: Any = None,
                 **settings: Any) -> None:
        self._keep(settings, method=method, n_components=n_components, options=options,
                   random_state=random_state)

    def fit(self, X: ArrayLike, y: Labels = None, *, patient: Labels = None, centre: Labels = None,
            batch: Labels = None) -> "Decomposition":
        """Only supervised methods use `y`, and only `harmonise` uses `centre` and `batch`."""
        classes = y if str(self.method).lower() in SUPERVISED else None
        self._fit(self._validate(X, ensure_min_samples=2, ensure_min_features=2),
                  {"class": classes, "patient": patient, "centre": centre, "batch": batch})
        self._n_features_out = self._model.features
        return self

    def transform(self, X: ArrayLike, *, centre: Labels = None, batch: Labels = None) -> Floats:
        """One row of features per spectrum; NaN for a spectrum that is all zero."""
        cases = self._cases(X, centre, batch)
        features: Floats = self._model.predict(cases, "features", self._model.features)
        return features

    def fit_transform(self, X: ArrayLike, y: Labels = None, *, patient: Labels = None,
                      centre: Labels = None, batch: Labels = None) -> Floats:
        """Unlike scikit-learn's own, it passes `centre` and `batch` on to `transform`."""
        self.fit(X, y, patient=patient, centre=centre, batch=batch)
        return self.transform(X, centre=centre, batch=batch)


@with_settings
class Classifier(ClassifierMixin, Estimator):
    """Preprocesses and decomposes spectra, one per row, and classifies them by LDA.

    After `fit`, `classes_` names the classes and `components_` has one source per row.
    """

    def __init__(self, method: str = "pca", n_components: int = 2, *,
                 options: dict[str, Any] | None = None, random_state: Any = None,
                 **settings: Any) -> None:
        self._keep(settings, method=method, n_components=n_components, options=options,
                   random_state=random_state)

    def fit(self, X: ArrayLike, y: ArrayLike, *, patient: Labels = None, centre: Labels = None,
            batch: Labels = None) -> "Classifier":
        """Give `patient` if any has several spectra: posteriors are calibrated by patient."""
        spectra, classes = self._validate(X, y, ensure_min_samples=2, ensure_min_features=2)
        check_classification_targets(classes)
        self.classes_, codes = np.unique(classes, return_inverse=True)
        names = [str(name) for name in self.classes_]
        self._fit(spectra, {"class": np.array(names)[codes], "patient": patient, "centre": centre,
                            "batch": batch})
        if lost := set(names) - set(self._model.classes):
            del self.components_
            raise ValueError(f"class '{lost.pop()}' is blank, has only all-zero spectra, or is "
                             "another spelling of another class")
        self._order = np.array([self._model.classes.index(name) for name in names])
        return self

    def predict_proba(self, X: ArrayLike, *, centre: Labels = None, batch: Labels = None) -> Floats:
        """The posteriors in the order of `classes_`; NaN for a spectrum that is all zero."""
        cases = self._cases(X, centre, batch)
        posteriors: Floats = self._model.predict(cases, "posteriors", len(self._order))
        return posteriors[:, self._order]

    def predict(self, X: ArrayLike, *, centre: Labels = None, batch: Labels = None) -> NDArray[Any]:
        """A spectrum that is all zero has no class, so its entry is masked."""
        cases = self._cases(X, centre, batch)
        predicted = self._model.predict(cases, "predicted", dtype=np.intc)
        names: NDArray[Any] = self.classes_[np.argsort(self._order)[predicted]]
        if (predicted < 0).any():
            warnings.warn(f"row {predicted.argmin()} of X is all zero, so it has no class",
                          SpectrialWarning, stacklevel=2)
            names = names.view(np.ma.MaskedArray)
            names[predicted < 0] = np.ma.masked
        return names
