"""Writes Bruker folders, imzML, MS-Numpress and JCAMP-DX from their specifications."""

import base64
import itertools
import struct
import zlib

import numpy as np
from instrument_files import PATIENT, TYPE_TERMS, term

UUID = bytes(range(0x1F, 0x2F))
FLEX = {"DELAY": 20000, "DW": 2, "ML1": 2322804.1, "ML1_raw": 7, "ML2": 274.1, "ML3": -.0013,
        "BYTORDA": 0, "SPType": 0, "HPClUse": "no"}
PROCS = {"BYTORDP": 0, "NC_proc": 0, "OFFSET": 10, "SW_p": 6000, "SF": 600}


def parameters(values, head=""):
    """A value of None leaves its record out."""
    personal = dict.fromkeys(["PATH", "CMT1", "OpId", "TI", "USERA1"], f"<{PATIENT}\n{PATIENT}>")
    return (f"##TITLE= {PATIENT}\n##JCAMPDX= 5.0\n{head}##OWNER= {PATIENT}\n$$ {PATIENT}\n"
            + "".join(f"##${key}= {value} \n" for key, value in (personal | values).items()
                      if value is not None) + "##END=\n")


def acqu(count, mode="+", **changes):
    return parameters(FLEX | {"TD": count} | changes,
                      f"##DATATYPE= CONTINUOUS MASS SPECTRUM\n##.IONIZATION MODE= LD{mode}\n")


def flex_spot(sample, spot, values, **changes):
    folder = sample / spot / "1" / "1SLin"
    (folder / "pdata" / "1").mkdir(parents=True, exist_ok=True)
    for name in "acqu", "acqus":
        (folder / name).write_text(acqu(len(values), **changes))
    (folder / "fid").write_bytes(np.asarray(values, "><"[not changes.get("BYTORDA")] + "i4").data)
    for name in "sptype", "pdata/1/1r", "pdata/1/procs":
        (folder / name).write_text(PATIENT)
    return folder


def nmr_experiment(folder, values, procno=1, program="noesygppr1d", nucleus="1H", **changes):
    processed = folder / "pdata" / str(procno)
    processed.mkdir(parents=True, exist_ok=True)
    kind = "><"[not changes.get("BYTORDP")] + ("f8" if changes.get("DTYPP") else "i4")
    (processed / "1r").write_bytes(np.asarray(values, kind).data)
    (processed / "procs").write_text(parameters(PROCS | {"SI": len(values)} | changes))
    (folder / "acqus").write_text(parameters({"NUC1": f"<{nucleus}>", "PULPROG": f"<{program}>"}))
    for path in processed / "title", processed / "1i", folder / "fid", folder / "audita.txt":
        path.write_text(PATIENT)
    return folder


def imaging_term(number, value=""):
    return f'<cvParam cvRef="IMS" accession="IMS:{number}" name="term" value="{value}"/>\n'


def imzml_text(pixels, kinds=("<f8", "<f4"), continuous=False):
    """Each pixel is its position, then the offset and count of its m/z and of its intensities."""
    groups = "".join(
        f'<referenceableParamGroup id="{name}">{term(role)}{term(TYPE_TERMS[kind])}{term(1000576)}'
        f'{imaging_term(1000101, "true")}</referenceableParamGroup>\n'
        for name, role, kind in zip(["mzArray", "intensityArray"], [1000514, 1000515], kinds,
                                    strict=True))
    text = ['<?xml version="1.0" encoding="ISO-8859-1"?>\n'
            '<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1">\n'
            f"<fileDescription><fileContent>{term(1000579)}{term(1000128)}"
            f"{imaging_term(1000030 if continuous else 1000031)}"
            f"{imaging_term(1000080, '{' + UUID[:4].hex().upper() + '-' + UUID[4:].hex() + '}')}"
            f"</fileContent><contact>{term(1000586, PATIENT)}</contact></fileDescription>\n"
            f"<referenceableParamGroupList>{groups}</referenceableParamGroupList>\n"
            f'<sampleList><sample id="s" name="{PATIENT}"/></sampleList>\n'
            f'<run id="run"><spectrumList count="{len(pixels)}">\n']
    for index, (position, *arrays) in enumerate(pixels):
        text.append(f'<spectrum id="{PATIENT} {index}" index="{index}" defaultArrayLength="0">\n'
                    f"{term(1000511, 0)}{term(1000129)}<scanList><scan>\n")
        text += [imaging_term(1000050 + k, value) for k, value in enumerate(position)]
        text.append("</scan></scanList><binaryDataArrayList>\n")
        for name, kind, (offset, count) in zip(["mzArray", "intensityArray"], kinds, arrays,
                                               strict=True):
            text.append('<binaryDataArray encodedLength="0">'
                        f'<referenceableParamGroupRef ref="{name}"/>\n'
                        f"{imaging_term(1000103, count)}{imaging_term(1000102, offset)}"
                        f"{imaging_term(1000104, count * int(kind[2]))}"
                        "<binary/></binaryDataArray>\n")
        text.append("</binaryDataArrayList></spectrum>\n")
    return "".join(text) + "</spectrumList></run></mzML>\n"


def imzml(path, scans, positions, kinds=("<f8", "<f4"), continuous=False, suffix=".ibd"):
    pixels = []
    with open(path.with_suffix(suffix), "wb") as file:
        def put(values, kind):
            place = file.tell(), len(values)
            file.write(np.asarray(values, kind).data)
            return place

        file.write(UUID)
        for scan, position in zip(scans, positions, strict=True):
            mz = pixels[0][1] if continuous and pixels else put(scan.mz, kinds[0])
            pixels.append((position, mz, put(scan.intensity, kinds[1])))
    path.write_text(imzml_text(pixels, kinds, continuous))
    return path


def packed_integers(numbers):
    halves = ""
    for number in numbers:
        digits = f"{number & 0xFFFFFFFF:08x}"
        kept = digits.lstrip("f") or "f" if digits[0] == "f" else digits.lstrip("0")
        halves += f"{8 - len(kept) + 8 * (digits[0] == 'f'):x}{kept[::-1]}"
    return bytes.fromhex(halves + "0" * (len(halves) % 2))


def numpress(method, values, scale=1000.):
    if method == "pic":
        return packed_integers([round(value) for value in values])
    if method == "slof":
        return struct.pack(">d", scale) + np.round(np.log1p(values) * scale).astype("<u2").tobytes()
    whole = np.round(np.asarray(values) * scale).astype(np.int64)
    return (struct.pack(">d", scale) + whole[:2].astype("<u4").tobytes()
            + packed_integers(np.diff(whole, 2).tolist()))


def numpress_mzml(count, mz, intensity, method, packing=""):
    """`mz` is linear. `packing` is "", or how zlib is declared: "combined" or "second"."""
    def array(role, data, method):
        first = 1002746 if packing == "combined" else 1002312
        text = base64.b64encode(zlib.compress(data) if packing else data).decode()
        return (f"<binaryDataArray>{term(role)}{term(1000521)}"
                f"{term(first + ['linear', 'pic', 'slof'].index(method))}"
                f"{term(1000574) * (packing == 'second')}<binary>{text}</binary></binaryDataArray>")

    return (f'<mzML><run><spectrum id="scan=1" defaultArrayLength="{count}">'
            f"{array(1000514, mz, 'linear')}{array(1000515, intensity, method)}"
            "</spectrum></run></mzML>")


def lettered(number, positive, negative):
    digits = str(abs(number))
    return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]


def asdf_lines(values, form, width=7):
    """Whole numbers as AFFN, PAC, SQZ or DIF, the last two with DUP if the form ends in it."""
    def squeezed(number):
        return lettered(number, "@ABCDEFGHI", " abcdefghi")

    lines, differences = [], form.startswith("DIF")
    for start in range(0, len(values), width):
        row = values[start:start + width + differences]
        items = ([squeezed(row[0])] + [lettered(b - a, "%JKLMNOPQR", " jklmnopqr")
                                       for a, b in itertools.pairwise(row)] if differences
                 else [f" {y}" if form == "AFFN" else f"{y:+}" if form == "PAC" else squeezed(y)
                       for y in row])
        if form.endswith("DUP"):
            runs = [(item, len(list(run))) for item, run in itertools.groupby(items)]
            items = [item + (lettered(n, " STUVWXYZs", "") if n > 1 else "") for item, n in runs]
        lines.append(f"{start}{''.join(items)}")
    return "\n".join(lines)


def jcamp(table, count, kind="XYDATA=(X++(Y..Y))", **changes):
    records = {"XUNITS": "1/CM", "FIRSTX": 1000, "LASTX": 1000 + 2 * (count - 1),
               "NPOINTS": count} | changes
    return (f"##TITLE= {PATIENT}\n##JCAMP-DX=5.01 $$ {PATIENT}\n##OWNER={PATIENT}\n"
            f"##SAMPLE DESCRIPTION={PATIENT}\n{PATIENT}\n"
            + "".join(f"##{key}= {value}\n" for key, value in records.items() if value is not None)
            + f"##{kind}\n{table}\n##END=\n")
