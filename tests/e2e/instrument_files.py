"""Writes instrument files from their specifications, and reads what spectrial makes of them."""

import base64
import dataclasses
import gzip
import json
import struct
import tempfile
import zlib
from pathlib import Path

import numpy as np
from harness import DRIVERS, launch, spectrial

TYPE_TERMS = {"<i4": 1000519, "<f4": 1000521, "<i8": 1000522, "<f8": 1000523}
MODE_TERMS = {"-": 1000129, "+": 1000130}
# pymzML, in the benchmark, goes by the names.
TERM_NAMES = {1000514: "m/z array", 1000515: "intensity array", 1000521: "32-bit float",
              1000523: "64-bit float", 1000574: "zlib compression", 1000576: "no compression"}
# Every header that can name a patient names this one.
PATIENT = "Quixotic Zebulon"


@dataclasses.dataclass
class Scan:
    mz: object
    intensity: object
    mode: str = "-"
    level: int = 1
    analyser: str = "FTMS"


def encode(values, kind, packed):
    raw = np.asarray(values).astype(kind).tobytes()
    return base64.b64encode(zlib.compress(raw) if packed else raw).decode()


def term(number, value=""):
    name = TERM_NAMES.get(number, "term")
    return f'<cvParam cvRef="MS" accession="MS:{number}" name="{name}" value="{value}"/>\n'


def mzml_array(role, values, kind, packed):
    text = encode(values, kind, packed)
    return (f'<binaryDataArray encodedLength="{len(text)}">\n{term(TYPE_TERMS[kind])}'
            f"{term(1000574 if packed else 1000576)}{term(role)}<binary>{text}</binary>\n"
            "</binaryDataArray>\n")


def mzml_spectrum(index, scan, kinds=("<f8", "<f4"), packed=True):
    return (f'<spectrum index="{index}" id="scan={index + 1}" defaultArrayLength="{len(scan.mz)}">'
            f"\n{term(1000511, scan.level)}{term(1000127)}"
            f"{term(MODE_TERMS[scan.mode]) if scan.mode else ''}"
            f'<scanList count="1"><scan>{term(1000512, scan.analyser + " p ESI Full ms")}</scan>'
            f'</scanList>\n<binaryDataArrayList count="2">\n'
            f"{mzml_array(1000514, scan.mz, kinds[0], packed)}"
            f"{mzml_array(1000515, scan.intensity, kinds[1], packed)}"
            "</binaryDataArrayList>\n</spectrum>\n")


def mzml_frame(count, groups=""):
    """The text before and after the spectra."""
    return ('<?xml version="1.0" encoding="utf-8"?>\n'
            '<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0">\n'
            '<cvList count="1"><cv id="MS" fullName="PSI-MS" version="4.1.79" URI=""/></cvList>\n'
            f'{groups}<sampleList count="1"><sample id="s" name="{PATIENT}"/></sampleList>\n'
            f'<run id="run"><spectrumList count="{count}">\n', "</spectrumList></run></mzML>\n")


def mzml(scans, **options):
    start, end = mzml_frame(len(scans))
    return start + "".join(mzml_spectrum(i, s, **options) for i, s in enumerate(scans)) + end


def mzxml(scans, precision=64, packed=True):
    """Scans of higher levels nest inside the one before them."""
    text, depth = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<mzXML><msRun>\n', 0
    for number, scan in enumerate(scans, 1):
        kept_open = min(depth, scan.level - 1)
        pairs = encode(np.c_[scan.mz, scan.intensity], f">f{precision // 8}", packed)
        polarity = f'polarity="{scan.mode}"' if scan.mode else ""
        text += ("</scan>\n" * (depth - kept_open)
                 + f'<scan num="{number}" msLevel="{scan.level}" peaksCount="{len(scan.mz)}" '
                 f'{polarity} filterLine="{scan.analyser} p ESI" centroided="1">\n'
                 f'<peaks precision="{precision}" byteOrder="network" contentType="m/z-int" '
                 f'compressionType="{"zlib" if packed else "none"}">{pairs}</peaks>\n')
        depth = kept_open + 1
    return text + "</scan>\n" * depth + "</msRun></mzXML>\n"


def nifti(fids, dwell, version=2, order="<", kind="c16", units=8, **header):
    """`fids` is x, y, z, time and up to three further dimensions; or just time."""
    fids = np.asarray(fids)
    fids = fids.reshape(1, 1, 1, -1) if fids.ndim == 1 else fids
    header = {"SpectrometerFrequency": [128.0], "ResonantNucleus": ["1H"],
              "PatientName": PATIENT} | header
    text = json.dumps(header).encode()
    text += bytes(-(len(text) + 8) % 16)
    size = 348 if version == 1 else 540
    dim, pixdim = [fids.ndim, *fids.shape, 1, 1, 1][:8], [1, 1, 1, 1, dwell, 1, 1, 1]
    datatype, offset = 32 if kind == "c8" else 1792, size + 12 + len(text)
    fields = ([(344, "4s", b"n+1"), (70, "h", datatype), (40, "8h", *dim), (76, "8f", *pixdim),
               (108, "f", offset), (123, "B", units), (328, "16s", b"mrs_v0_9")] if version == 1
              else [(4, "8s", b"n+2\0\r\n\x1a\n"), (12, "h", datatype), (16, "8q", *dim),
                    (104, "8d", *pixdim), (168, "q", offset), (500, "i", units),
                    (508, "16s", b"mrs_v0_9")])
    start = bytearray(size)
    for at, code, *values in [(0, "i", size), *fields]:
        struct.pack_into(order + code, start, at, *values)
    return (bytes(start) + b"\1\0\0\0" + struct.pack(order + "2i", len(text) + 8, 44) + text
            + fids.astype(order + kind).tobytes("F"))


def jmrui(fids, dwell, frequency="1.28E8", columns=2, phase="0E0"):
    fids = np.atleast_2d(fids)
    text = (f"jMRUI Data Textfile\n\nFilename: {PATIENT}.mrui\n\nPointsInDataset: {fids.shape[1]}\n"
            f"DatasetsInFile: {len(fids)}\nSamplingInterval: {dwell * 1000:.12E}\n"
            f"ZeroOrderPhase: {phase}\nBeginTime: 0E0\nTransmitterFrequency: {frequency}\n"
            f"MagneticField: 9E0\nNameOfPatient: {PATIENT}\n\nSignal and FFT\n"
            "sig(real)\tsig(imag)\n")
    for number, fid in enumerate(fids, 1):
        text += f"Signal {number} out of {len(fids)} in file\n" + "".join(
            "\t".join([f"{z.real:.12E}", f"{-z.imag:.12E}", "7E0", "8E0"][:columns]) + "\n"
            for z in fid)
    return text


def lcmodel_raw(fid, sequence="HZPPPM=128.0, DELTAT=5.0E-04", per_line=2, width=20, extra=""):
    fields = [f"{part:{width}.12E}" for z in fid for part in (z.real, z.imag)]
    return (f" $SEQPAR\n {sequence}\n $END\n $NMID ID='{PATIENT} HZPPPM=1 $END', {extra}\n"
            f" FMTDAT='({per_line}E{width}.12)'\n $END\n"
            + "".join("".join(fields[i:i + per_line]) + "\n"
                      for i in range(0, len(fields), per_line)))


def lcmodel_coord(axis, spectrum):
    def block(values):
        return "".join("".join(f"{v:13.5E}" for v in values[i:i + 10]) + "\n"
                       for i in range(0, len(values), 10))

    return (f" LCModel (Version 6.3-1R)\n {PATIENT}\n  {len(axis)} points on ppm-axis = NY\n"
            f"{block(axis)} NY phased data points follow\n{block(spectrum)}"
            f" NY points of the fit to the data follow\n{block(0 * spectrum)}")


def save(path, content):
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


@dataclasses.dataclass
class Imported:
    axis: np.ndarray
    spectra: np.ndarray
    patients: list
    messages: str
    stored: bytes
    pixels: list


def imported(*arguments):
    import netCDF4

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "cohort.nc")
        done = spectrial("import", *arguments, "--out", out)
        with netCDF4.Dataset(out) as file:
            file.set_auto_mask(False)
            patients = list(file["patient"][:]) if "patient" in file.variables else []
            places = [file[name][:] for name in ("pixel_x", "pixel_y") if name in file.variables]
            return Imported(file["axis"][:], file["intensity"][:], patients,
                            done.stdout + done.stderr, out.read_bytes(),
                            np.transpose(places).tolist())


def refusal(*arguments, **options):
    """The message of an import that must fail as wrong input and leave nothing behind."""
    with tempfile.TemporaryDirectory() as folder:
        done = spectrial("import", *arguments, "--out", Path(folder, "cohort.nc"), status=2,
                         **options)
        assert not list(Path(folder).iterdir())
        return done.stderr


def preprocess(step, spectra, sites=None, isa=None, **settings):
    """Runs one step on spectra in rows; returns the result and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        np.ascontiguousarray(spectra, float).tofile(Path(folder, "spectra"))
        if sites is not None:
            np.asarray(sites, np.intc).tofile(Path(folder, "sites"))
        words = [word for key, value in settings.items() for word in (key.replace("_", "-"), value)]
        done = launch([DRIVERS / "preprocess", folder, step, spectra.shape[1], *words],
                      env={"SPECTRIAL_ISA": isa} if isa else None)
        return np.fromfile(Path(folder, "result")).reshape(-1, spectra.shape[1]), float(done.stdout)
