"""Simulated cohorts whose patients are not given, or are given badly, and ordinary ones.

Each design writes its files to a folder, and returns them with each spectrum's true patient.
"""

import numpy as np

POINTS, COMPOUNDS = 60, 15
_shapes = np.random.default_rng(0)
LINES = np.array([
    sum(_shapes.uniform(.4, 1) / (1 + (np.arange(POINTS) - _shapes.uniform(0, POINTS)) ** 2)
        for _ in range(2)) for _ in range(COMPOUNDS)])


def spectra(rng, amounts):
    return np.exp(.3 * amounts) @ LINES + .3 + .05 * rng.normal(size=(len(amounts), POINTS))


def measure(rng, patient, spread=.2):
    """Spectra without a class signal; a patient's differ by `spread` times as much as patients."""
    own = rng.normal(size=(patient.max() + 1, COMPOUNDS))[patient]
    return spectra(rng, own + spread * rng.normal(size=own.shape))


def write(path, x, y, digits=6, **labels):
    columns = {"id": [f"{path.stem}{i}" for i in range(len(x))],
               "class": np.array(["ill", "well"])[y]} | labels
    lines = [",".join([*columns, *map(str, 1000 + np.arange(POINTS))])]
    lines += [",".join([*map(str, names), *(f"{value:.{digits}f}" for value in row)])
              for *names, row in zip(*columns.values(), x, strict=True)]
    path.write_text("\n".join(lines) + "\n")
    return path


def replicates(sizes=(3,) * 20, spread=.2, shuffle=True, **naming):
    def design(rng, folder):
        patient = np.repeat(np.arange(len(sizes)), sizes)
        replicate = np.concatenate([np.arange(size) for size in sizes])
        order = rng.permutation(len(patient)) if shuffle else np.arange(len(patient))
        patient, replicate = patient[order], replicate[order]
        labels = {name: [form.format(p, r) for p, r in zip(patient, replicate, strict=True)]
                  for name, form in naming.items()}
        return [write(folder / "s.csv", measure(rng, patient, spread), patient % 2, **labels)], patient
    return design


def two_deliveries(second_names, spread=.2):
    """Two spectra of each of 16 patients with their names, then two more under `second_names`."""
    def design(rng, folder):
        patient = np.r_[np.arange(32) // 2, rng.permutation(32) // 2]
        x, first, second = measure(rng, patient, spread), patient[:32], patient[32:]
        return [write(folder / "a.csv", x[:32], first % 2, patient=[f"{p:03d}" for p in first]),
                write(folder / "b.csv", x[32:], second % 2,
                      **dict.fromkeys(second_names, second))], patient
    return design


def sent_again(rng, folder):
    patient = np.arange(30)
    x = measure(rng, patient) / 20
    return [write(folder / f"{name}.csv", x, patient % 2, digits,
                  patient=[f"{name}{p}" for p in patient])
            for name, digits in (("a", 9), ("b", 4))], np.r_[patient, patient]


def ordinary(ids=None, site_effect=0.0, drift=0.0, **labels):
    """Sixty people with a class signal, sorted by class, from six sites."""
    def design(rng, folder):
        person = np.arange(60)
        y, site = person // 30, person % 6
        amounts = (rng.normal(size=(60, COMPOUNDS)) + .5 * y[:, None] * np.sign(LINES[:, 0] - .003)
                   + site_effect * rng.normal(size=(6, COMPOUNDS))[site]
                   + drift * np.outer(person / 60, rng.normal(size=COMPOUNDS)))
        fields = [{"kind": ("GL", "MM")[c], "site": "ABCDEF"[s], "number": p % 30 + 1,
                   "local": p // 6 + 1} for p, c, s in zip(person, y, site, strict=True)]
        forms = labels | ({"id": ids} if ids else {})
        return [write(folder / "s.csv", spectra(rng, amounts), y,
                      **{name: [form.format(**f) for f in fields]
                         for name, form in forms.items()})], person
    return design


WITH_REPLICATES = {
    "in ids": replicates(id="P{0:02d}_rep{1}"),
    "in ids, loose": replicates(spread=.7, id="{1}-{0}"),
    "in a column": replicates(Proband="{0:03d}"),
    "in consecutive rows, loose": replicates((2,) * 30, .5, shuffle=False),
    "unmarked": replicates(),
    "unmarked pairs": replicates((2,) * 30),
    "unmarked, 1 to 6 each": replicates((1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6) * 2),
    "unmarked, loose": replicates(spread=.4),
    "a delivery lacks patients": two_deliveries([]),
    "007 resaved as 7": two_deliveries(["patient"], .5),
    "sent again at four decimals": sent_again,
}
ORDINARY = {
    "plain": ordinary(),
    "GL_01, GL_02": ordinary("{kind}_{number:02d}"),
    "drifting": ordinary("{kind}_{number:02d}", drift=3),
    "sites in ids": ordinary("{site}_{kind}_{number}", site_effect=.5, operator="{site}"),
    "centres count from 1": ordinary(site_effect=.5, centre="{site}", patient="{local}"),
}
