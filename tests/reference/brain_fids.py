"""Simulated proton FIDs of brain and its lesions, at any field and echo time.

They differ from what the product fits: lines are Voigt, multiplets are weakly coupled, lipids lie at
1.30 and 0.89 ppm, and water is several lines.
"""

from math import comb

import numpy as np

PPM = np.linspace(4.2, 0.5, 195)
# ppm, protons, coupled neighbours and their J in Hz
METABOLITES = {
    "NAA": [(2.008, 3, 0, 0), (2.49, 1, 2, 11), (2.67, 1, 2, 9), (4.38, 1, 2, 6)],
    "Cr": [(3.027, 3, 0, 0), (3.913, 2, 0, 0)],
    "Cho": [(3.205, 9, 0, 0), (3.62, 2, 2, 5), (4.28, 2, 2, 5)],
    "Ins": [(3.52, 2, 1, 9), (3.61, 2, 2, 9), (3.27, 1, 2, 9), (4.05, 1, 2, 3)],
    "Glx": [(2.04, 1, 3, 7), (2.12, 1, 3, 7), (2.34, 1.4, 2, 7), (2.44, .6, 2, 7), (3.75, 1, 2, 6)],
    "Lac": [(1.314, 3, 1, 6.93), (4.10, 1, 3, 6.93)],
    "Ala": [(1.467, 3, 1, 7.23), (3.77, 1, 3, 7.23)],
    "Tau": [(3.25, 2, 2, 6.6), (3.42, 2, 2, 6.6)],
    "Gly": [(3.55, 2, 0, 0)], "Ace": [(1.90, 3, 0, 0)], "Suc": [(2.39, 4, 0, 0)],
    "Val": [(0.98, 3, 1, 7), (1.03, 3, 1, 7), (0.94, 6, 1, 6.5)],
}
# ppm, protons, width in ppm; and the T2 in ms
BROAD = {
    "Lip": ([(1.30, 10, .11), (.89, 2.2, .13), (2.04, 1.2, .15), (2.25, .6, .15), (2.8, .5, .2)], 90),
    "MM": ([(.91, 3, .17), (1.21, 2, .2), (1.43, 2, .2), (1.67, 2, .2), (2.08, 4, .2),
            (2.25, 1, .2), (3.0, 1, .2), (3.8, 3, .3)], 35),
}
TISSUES = {
    "normal": {"NAA": 12, "Cr": 8, "Cho": 2, "Ins": 6, "Glx": 13, "Lac": .4, "Tau": 1, "MM": 10},
    "glioma": {"NAA": 3, "Cr": 5, "Cho": 3.5, "Ins": 9, "Glx": 8, "Lac": 4, "MM": 8},
    "glioblastoma": {"NAA": 1, "Cr": 2, "Cho": 3, "Gly": 3, "Glx": 8, "Lac": 8, "Lip": 15, "MM": 8},
    "necrosis": {"Lip": 50, "Lac": 2},
    "meningioma": {"Cr": 1, "Cho": 3.5, "Glx": 14, "Ala": 4, "Lac": 2, "MM": 8},
    "medulloblastoma": {"NAA": 1, "Cr": 3, "Cho": 6, "Tau": 6, "Gly": 4, "Ins": 5, "Lip": 3},
    "cyst": {"Lac": 15, "Cho": .3},
    "abscess": {"Lac": 12, "Ace": 8, "Suc": 4, "Ala": 3, "Val": 3, "Lip": 3},
}


def line(ppm, megahertz, time):
    return np.exp(2j * np.pi * (4.65 - ppm) * megahertz * time)


def tissue_fid(amounts, megahertz, echo, hertz, time):
    """Its singlets are about `hertz` wide."""
    fid = np.zeros(len(time), complex)
    for name, amount in amounts.items():
        for ppm, protons, neighbours, coupling in METABOLITES.get(name, []):
            fid += (amount * protons * np.exp(-echo / 250) * line(ppm, megahertz, time) * sum(
                comb(neighbours, k) / 2**neighbours
                * np.exp(2j * np.pi * coupling * (k - neighbours / 2) * (time + echo / 1000))
                for k in range(neighbours + 1)))
        lines, t2 = BROAD.get(name, ([], 1))
        for ppm, protons, width in lines:
            fid += (amount * protons * np.exp(-echo / t2) * line(ppm, megahertz, time)
                    * np.exp(-np.pi * width * megahertz * time * .7))
    return fid * np.exp(-np.pi * .6 * hertz * time - (np.pi * .6 * hertz * time)**2 / 2.77)


def water_fid(megahertz, hertz, time):
    return sum(share * line(4.65 + offset, megahertz, time) * np.exp(-np.pi * wide * hertz * time)
               for share, offset, wide in [(1, 0, 1.2), (.3j, .03, 2), (-.2, -.04, 3)])


def noise(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def binned(fid, megahertz, dwell):
    """The real spectrum, averaged over the bins around PPM."""
    size = 16 * len(fid)
    spectrum = np.fft.fftshift(np.fft.fft(fid, size)).real[::-1]
    axis = (4.65 - np.fft.fftshift(np.fft.fftfreq(size, dwell)) / megahertz)[::-1]
    step = PPM[0] - PPM[1]
    return np.array([spectrum[slice(*np.searchsorted(axis, [p - step / 2, p + step / 2]))].mean()
                     for p in PPM])


class Case:
    """One FID, its `clean` part, and the `shift` in ppm and `phase` in degrees that it was given.

    `snr` is the tallest peak over the noise, and `water` is a multiple of the tissue's amplitude.
    """

    def __init__(self, rng, tissue, tesla, echo, snr=30, water=20, points=2048):
        self.megahertz, self.echo = 42.577 * tesla, echo
        self.dwell = 1 / {1.5: 2000, 3: 2500, 7: 5000}[tesla]
        time = np.arange(points) * self.dwell
        self.hertz = rng.uniform(.035, .075) * self.megahertz / (1.5 if tesla == 7 else 1)
        amounts = {name: usual * rng.lognormal(0, .3) for name, usual in TISSUES[tissue].items()}
        self.clean = tissue_fid(amounts, self.megahertz, echo, self.hertz, time)
        self.sigma = abs(np.fft.fft(self.clean).real).max() / snr / np.sqrt(points)
        self.shift, self.phase = rng.uniform(-.2, .2), rng.uniform(-180, 180)
        wet = water * abs(self.clean).max() * np.exp(2j * np.pi * rng.random())
        self.signal = ((self.clean + wet * water_fid(self.megahertz, self.hertz, time))
                       * line(4.65 + self.shift, self.megahertz, time)
                       * np.exp(1j * np.radians(self.phase)))
        self.fid = self.signal + self.sigma * noise(rng, points)
        self.header = {"SpectrometerFrequency": [self.megahertz], "EchoTime": echo / 1000}
