"""mzML and mzXML: decoding, selection, binning, the scan median, and damaged files."""

import base64
import re
import textwrap
import zlib

import numpy as np
import pytest
from harness import instruction_sets, spectrial
from instrument_files import (
    PATIENT,
    Scan,
    encode,
    imported,
    mzml,
    mzml_frame,
    mzxml,
    refusal,
    save,
    term,
)

BINS = ["--range", "100..120", "--bin-width", 0.5]
EDGES = np.arange(100, 120.1, 0.5)
both_formats = pytest.mark.parametrize("write", [mzml, mzxml])


def random_scans(count, seed=1, **labels):
    """Unsorted peaks, exact in single precision, some of them outside the bins."""
    rng = np.random.default_rng(seed)
    return [Scan(rng.integers(98 * 64, 122 * 64, size) / 64 + 1 / 128, rng.integers(1, 999, size),
                 **labels) for size in rng.integers(40, 90, count)]


def binned(scans, edges=EDGES):
    return np.array([np.histogram(s.mz, edges, weights=s.intensity)[0] for s in scans])


@pytest.mark.parametrize("name, write, options", [
    ("a.mzML", mzml, {}),
    ("a.mzML.gz", mzml, {"kinds": ("<f4", "<f8"), "packed": False}),
    ("a.mzML", mzml, {"kinds": ("<f8", "<i4")}),
    ("a.mzML", mzml, {"kinds": ("<f4", "<i8"), "packed": False}),
    ("a.mzXML", mzxml, {}),
    ("a.mzXML.gz", mzxml, {"precision": 32, "packed": False}),
])
def test_every_encoding_gives_the_same_bins_and_one_patient(tmp_path, name, write, options):
    scans = random_scans(5)
    cohort = imported(save(tmp_path / name, write(scans, **options)), *BINS)
    np.testing.assert_array_equal(cohort.spectra, binned(scans))
    np.testing.assert_array_equal(cohort.axis, EDGES[:-1] + .25)
    assert len(cohort.patients) == 5 and len(set(cohort.patients)) == 1
    assert PATIENT not in cohort.messages and PATIENT.encode() not in cohort.stored


@pytest.mark.parametrize("isa", instruction_sets())
@pytest.mark.parametrize("wrapped", [False, True])
def test_base64_of_any_length_and_layout_is_exact(tmp_path, monkeypatch, isa, wrapped):
    monkeypatch.setenv("SPECTRIAL_ISA", isa)
    rng = np.random.default_rng(2)
    scans = [Scan(np.arange(size) + .5, rng.normal(size=size)) for size in [*range(1, 30), 9000]]
    text = mzml(scans, kinds=("<f8", "<f8"), packed=False)
    if wrapped:
        text = re.sub("(?<=<binary>)[^<]*", lambda m: "\r\n  ".join(textwrap.wrap(m[0], 76)), text)
    cohort = imported(save(tmp_path / "a.mzML", text), "--bin-width", 1)
    np.testing.assert_array_equal(
        cohort.spectra, [np.pad(s.intensity, (0, 9000 - len(s.mz))) for s in scans])


@both_formats
@pytest.mark.parametrize("count, windows", [(11, [range(4), range(4, 8)]), (3, [range(3)])])
def test_a_short_last_window_counts_only_when_it_is_alone(tmp_path, write, count, windows):
    scans = random_scans(count)
    cohort = imported(save(tmp_path / "a.xml", write(scans)), *BINS, "--scan-window", 4)
    np.testing.assert_array_equal(cohort.spectra, [np.median(binned(scans)[w], 0) for w in windows])
    assert ("do not fill" if count > 4 else "fewer than 4") in cohort.messages


@pytest.mark.parametrize("encoding", ["utf-8", "ISO-8859-1"])
@pytest.mark.parametrize("dress", [
    lambda text: f"{text[:9001]}<!--{text}-->{text[9001:]}",
    lambda text: f"{text[:9001]}<?note {text}?>{text[9001:]}",
    lambda text: f"{text[:9001]}<![CDATA[{text[9001:]}]]>",
    lambda text: f"{text[:9001]}&#{ord(text[9001])};{text[9002:]}",
], ids=["comment", "instruction", "cdata", "reference"])
def test_markup_inside_long_base64_keeps_its_meaning(tmp_path, encoding, dress):
    rng = np.random.default_rng(3)
    scans = [Scan(np.arange(9000) + .5, rng.normal(size=9000)) for _ in range(3)]
    text = mzml(scans, kinds=("<f8", "<f8"), packed=False).replace("utf-8", encoding)
    text = re.sub("<binary>([^<]*)", lambda m: f'<binary note="{m[1]}">{dress(m[1])}', text)
    cohort = imported(save(tmp_path / "a.mzML", text), "--bin-width", 1)
    np.testing.assert_array_equal(cohort.spectra, [scan.intensity for scan in scans])


@pytest.mark.parametrize("window", [1, 3])
def test_without_a_range_the_bins_grow_to_hold_every_peak(tmp_path, window):
    scans = [Scan(s.mz + shift, s.intensity)
             for s, shift in zip(random_scans(6), [0, -9, 7, 30, 0, -20], strict=True)]
    cohort = imported(save(tmp_path / "a.mzML", mzml(scans)), "--bin-width", .5,
                      "--scan-window", window)
    every = binned(scans, np.r_[cohort.axis - .25, cohort.axis[-1] + .25])
    assert every.sum() == sum(s.intensity.sum() for s in scans) and cohort.axis[0] % .5 == .25
    windows = every.reshape(-1, window, len(cohort.axis))
    np.testing.assert_array_equal(cohort.spectra, np.median(windows, 1))


@both_formats
def test_level_mode_and_analyser_are_chosen_before_pooling(tmp_path, write):
    kinds = [("-", 1, "FTMS"), ("-", 2, "FTMS"), ("+", 1, "FTMS"), ("-", 1, "ITMS")]
    groups = [random_scans(3, seed, mode=mode, level=level, analyser=analyser)
              for seed, (mode, level, analyser) in enumerate(kinds)]
    path = save(tmp_path / "a.xml", write([s for turn in zip(*groups, strict=True) for s in turn]))
    for (mode, level, analyser), scans in zip(kinds, groups, strict=True):
        cohort = imported(path, *BINS, "--ms-level", level, "--analyser", analyser.lower(),
                          "--polarity", "negative" if mode == "-" else "positive")
        np.testing.assert_array_equal(cohort.spectra, binned(scans))
    assert "`polarity`" in refusal(path, *BINS, "--analyser", "FTMS")
    assert "'FTMS' and 'ITMS'; set `analyser`" in refusal(path, *BINS, "--polarity", "negative")
    assert "no spectra of MS level 3" in refusal(path, *BINS, "--ms-level", 3)
    assert "no spectra from `analyser` 'TOF'" in refusal(path, *BINS, "--analyser", "TOF")


@pytest.mark.parametrize("order", ["-+" * 6, "+" * 6 + "-" * 8, "--++++----++"])
@pytest.mark.parametrize("window", [1, 2])
def test_both_polarities_pair_their_windows_in_order(tmp_path, order, window):
    scans = [random_scans(1, seed, mode=mode)[0] for seed, mode in enumerate(order)]
    cohort = imported(save(tmp_path / "a.mzML", mzml(scans)), *BINS, "--polarity", "both",
                      "--scan-window", window)
    parts = [np.median(binned([s for s in scans if s.mode == mode][:6]).reshape(-1, window, 40), 1)
             for mode in "-+"]
    np.testing.assert_array_equal(cohort.spectra, np.hstack(parts))
    np.testing.assert_array_equal(cohort.axis, np.tile(EDGES[:-1] + .25, 2))
    assert ("no partner" in cohort.messages) == (len(order) > 12)


def test_a_folder_with_a_file_per_mode_needs_a_choice_and_honours_it(tmp_path):
    negative, positive = random_scans(2), random_scans(3, seed=2, mode="+")
    save(tmp_path / "neg.mzML", mzml(negative))
    save(tmp_path / "pos.mzML", mzml(positive))
    assert "polarity" in refusal(tmp_path, *BINS)
    assert "no positive scans" in refusal(tmp_path, *BINS, "--polarity", "both")
    assert "no positive scans" in refusal(tmp_path / "neg.mzML", *BINS, "--polarity", "positive")
    cohort = imported(tmp_path, *BINS, "--polarity", "positive")
    np.testing.assert_array_equal(cohort.spectra, binned(positive))
    assert "neg.mzML" in cohort.messages


def test_an_imported_cohort_remembers_its_ion_mode(tmp_path):
    path, out = save(tmp_path / "a.mzML", mzml(random_scans(2))), tmp_path / "a.nc"
    spectrial("import", path, *BINS, "--out", out)
    assert "only negative ions" in refusal(out, "--polarity", "positive")
    assert "no ion mode" not in imported(out, "--polarity", "negative").messages
    save(path, mzml(random_scans(2, mode="")))
    assert "no ion mode" in imported(path, *BINS, "--polarity", "negative").messages


@both_formats
def test_scans_need_bins_only_when_their_axes_differ(tmp_path, write):
    scans = [Scan([3, 1, 2, 1], [30, 10, 20, 5]), Scan([1, 2, 3 + 1e-7], [4, 5, 6])]
    cohort = imported(save(tmp_path / "a.xml", write(scans)))
    assert cohort.axis.tolist() == [1, 2, 3]
    assert cohort.spectra.tolist() == [[15, 20, 30], [4, 5, 6]]
    scans.append(Scan([1, 2, 3.00001], [7, 8, 9]))
    assert "`bin-width`" in refusal(save(tmp_path / "b.xml", write(scans)))


@both_formats
@pytest.mark.parametrize("threads", [1, 4])
def test_threads_keep_the_order_of_scans_and_of_faults(tmp_path, write, threads):
    rng = np.random.default_rng(3)
    scans = [Scan(rng.uniform(100, 120, size), rng.integers(1, 99, size))
             for size in rng.permutation([0, 3, 200, 9000] * 20 + [90000])]
    flags = [*BINS, "--threads", threads]
    cohort = imported(save(tmp_path / "a.xml", write(scans)), *flags)
    np.testing.assert_array_equal(cohort.spectra, binned(scans))
    scans[77] = scans[79] = Scan([np.inf], [1])
    message = refusal(save(tmp_path / "a.xml", write(scans)[:-40]), *flags)
    assert re.search("a.xml: (spectrum|scan) 78.*not a finite number", message)


def grouped_file(length):
    """Polarity and array types sit in referenced groups, and arrayLength overrides the default."""
    def group(name, *numbers):
        return (f'<referenceableParamGroup id="{name}">{"".join(map(term, numbers))}'
                "</referenceableParamGroup>")

    def array(name, text):
        return (f'<binaryDataArray arrayLength="{length}">'
                f'<referenceableParamGroupRef ref="{name}"/><binary>{text}</binary>'
                "</binaryDataArray>")

    start, end = mzml_frame(1, group("neg", 1000129) + group("mz", 1000514, 1000523, 1000576)
                            + group("counts", 1000515, 1000521, 1000574))
    return (f'{start}<spectrum id="scan=7" defaultArrayLength="0">{term(1000511, 1)}'
            f'<referenceableParamGroupRef ref="neg"/>{array("mz", "AAAAAAAQWUAAAAAAABBpQA==")}'
            f'{array("counts", "eJxjYFBwZGD44AgABC4Bkw==")}</spectrum>{end}')


def test_array_length_and_grouped_polarity_are_honoured(tmp_path):
    path = save(tmp_path / "a.mzML", grouped_file(2))
    cohort = imported(path, "--polarity", "negative")
    assert cohort.axis.tolist() == [100.25, 200.5] and cohort.spectra.tolist() == [[10, 30]]
    assert "no positive scans" in refusal(path, "--polarity", "positive")
    message = refusal(save(path, grouped_file(3)))
    assert "a.mzML: spectrum 1 (scan=7): m/z array: declares 3 values but holds 2" in message


def test_an_empty_mzxml_scan_may_hold_one_peak_of_zeros(tmp_path):
    text = mzxml([Scan([1, 2], [3, 4]), Scan([0], [0]), Scan([1, 2], [5, 6])], 32, packed=False)
    path = save(tmp_path / "a.mzXML", text.replace('peaksCount="1"', 'peaksCount="0"'))
    assert imported(path, "--scan-window", 3).spectra.tolist() == [[4, 5]]


PEAKS = Scan([101, 102], [5, 6])
PACKED = encode(PEAKS.intensity, "<f4", True)
BOMB = base64.b64encode(zlib.compress(bytes(2 << 20))).decode()


@pytest.mark.parametrize("write, old, new, cause", [
    (mzml, "MS:1000574", "MS:1003780", "zstd compression"),
    (mzml, "MS:1000574", "MS:1003089", "delta or linear prediction compression"),
    (mzml, "MS:1000574", "MS:1003090", "delta or linear prediction compression"),
    (mzml, "MS:1000574", "MS:1003826", "coordinate grid compression"),
    (mzml, "MS:1000523", "MS:1000520", "states no 32-bit or 64-bit type"),
    (mzml, "MS:1000515", "MS:1000516", "has no intensity array"),
    (mzml, 'Length="2"', 'Length="1"', "declares 1 values but holds 2"),
    (mzml, 'Length="2"', 'Length="49999999"', "declares 49999999 values but holds 2"),
    (mzml, 'Length="2"', 'Length="9e18"', "not a whole number from 0 to 50000000"),
    (mzml, PACKED, BOMB, "more than the 2 values"),
    (mzml, PACKED, "A" * 9000, "more than the 2 values"),
    (mzml, PACKED, PACKED[:8] + "AAAA" + PACKED[12:], "zlib data are damaged"),
    (mzml, PACKED, PACKED[:8] + "*" + PACKED[8:], "character 9 is not base64"),
    (mzml, PACKED, encode([5, np.nan], "<f4", True), "value 2 is not a finite number"),
    (mzml, "<scanList", '<referenceableParamGroupRef ref="x"/><scanList', "'x' is not defined"),
    (mzml, "</spectrum>\n</spectrumList></run></mzML>", "", "cut short"),
    (mzxml, 'peaksCount="2"', 'peaksCount="3"', "declares 6 values but holds 4"),
    (mzxml, '"zlib"', '"bzip2"', "compressionType 'bzip2'"),
    (mzxml, '"m/z-int"', '"m/z ruler"', "contentType 'm/z ruler'"),
    (mzxml, 'precision="64"', 'precision="16"', "precision '16'"),
], ids=lambda value: str(getattr(value, "__name__", value))[:24])
def test_a_damaged_scan_is_named_with_its_cause(tmp_path, write, old, new, cause):
    assert old in write([PEAKS])
    message = refusal(save(tmp_path / "bad.xml", write([PEAKS]).replace(old, new)), *BINS)
    assert cause in message and re.search(r"bad\.xml.*(spectrum|scan) 1", message)


@both_formats
@pytest.mark.parametrize("scans, cause", [
    ([], "holds no spectra"),
    ([Scan([], [])], "every scan is empty"),
    ([Scan([1, 1e30], [1, 1])], "the limit is 10000000 bins"),
    ([Scan([1], [1]), Scan([1e9], [1])], "pass the limit"),
])
def test_files_with_nothing_or_too_much_to_bin_are_refused(tmp_path, write, scans, cause):
    assert cause in refusal(save(tmp_path / "a.xml", write(scans)), "--bin-width", 1)


def with_scan_range(writer, scans, low, high):
    limits = f"<scanWindow>{term(1000501, low)}{term(1000500, high)}</scanWindow></scan>"
    if writer is mzml:
        return mzml(scans).replace("</scan>", limits)
    return mzxml(scans).replace("<scan ", f'<scan startMz="{low}" endMz="{high}" ')


@pytest.mark.parametrize("writer", [mzml, mzxml])
def test_bins_that_a_centre_never_scanned_are_not_read_as_zero(tmp_path, writer):
    heights = np.random.default_rng(2).random((6, 3))
    scans = [Scan([101.5, 103.5, 107.5], row) for row in heights]
    wide = save(tmp_path / "wide", with_scan_range(writer, scans, 100, 110))
    short = save(tmp_path / "short", with_scan_range(writer, [Scan([102.5], [7])], 100, 104.9))
    spectrial("import", short, "--bin-width", 1, "--out", tmp_path / "short.nc")
    for second in (short, tmp_path / "short.nc"):
        cohort = imported(wide, second, "--bin-width", 1)
        assert cohort.axis.tolist() == [101.5, 102.5, 103.5, 104.5]
        assert cohort.spectra[-1].tolist() == [0, 7, 0, 0] and "shared range" in cohort.messages
    model = tmp_path / "model.nc"
    spectrial("fit", wide, "--bin-width", 1, "--methods", "pca", "--sources", 2, "--out", model)
    assert "100..104.9, does not cover" in spectrial("predict", model, short, status=2).stderr
