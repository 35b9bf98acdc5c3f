"""Imports files and hands back what cohort.nc holds."""

from types import SimpleNamespace

import netCDF4
import numpy as np
from harness import spectrial

LABELS = ("class", "patient", "centre", "batch", "date")


def save(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def imported(folder, *arguments):
    """The file's contents, with the command's `notes` and `summary`."""
    out = folder / "imported.nc"
    done = spectrial("import", *arguments, "--out", out)
    with netCDF4.Dataset(out) as file:
        cohort = SimpleNamespace(
            x=np.array(file["intensity"][:]),
            axis=np.array(file["axis"][:]),
            ids=list(file["sample"][:]),
            features=list(file["feature"][:]) if "feature" in file.variables else None,
            units=file["axis"].units,
            labels={name: list(file[name][:]) for name in LABELS if name in file.variables},
            attributes=file.__dict__ | file["axis"].__dict__,
            notes=done.stderr,
            summary=done.stdout,
        )
    out.unlink()
    return cohort


def refusal(folder, *arguments, **options):
    """The message of an import that must fail as wrong input and leave nothing behind."""
    before = set(folder.iterdir())
    done = spectrial("import", *arguments, "--out", folder / "refused.nc", status=2, **options)
    assert set(folder.iterdir()) == before
    return done.stderr
