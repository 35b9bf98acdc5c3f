"""MAT-files of every version."""

import struct

import h5py
import numpy as np
import pytest
from importing import imported, refusal, save
from scipy.io import savemat

X = np.array([[1.0, 2, 3], [4, 5, 7]])
VERSIONS = ["6", "7", "7.3"]


class String:
    """Stands for MATLAB's string array, an object that other programs cannot read."""


def cells(*items):
    return np.array(items, object).reshape(-1, 1)


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def opaque(name):
    """A class instance: flags, three names, and the numbers by which MATLAB finds its content."""
    inner = (
        element(6, struct.pack("<II", 13, 0))
        + element(5, struct.pack("<ii", 6, 1))
        + element(1, b"")
        + element(6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    )
    return element(
        14,
        element(6, struct.pack("<II", 17, 0))
        + element(1, name.encode())
        + element(1, b"MCOS")
        + element(1, b"string")
        + element(14, inner),
    )


def set_class(made, kind):
    made.attrs["MATLAB_class"] = np.array(kind, f"S{len(kind) + 1}")


def write_hdf5(group, name, value):
    """MATLAB's layout: dimensions reversed, text as UTF-16, and cells as references."""
    if isinstance(value, dict):
        made, kind = group.create_group(name), "struct"
        for field, item in value.items():
            write_hdf5(made, field, item)
        fields = np.array([np.array(list(field), "S1") for field in value], object)
        made.attrs.create("MATLAB_fields", fields, dtype=h5py.vlen_dtype("S1"))
    elif value is String:
        made, kind = (
            group.create_dataset(name, data=np.uint32([[0xDD000000, 2, 1, 1, 1, 1]])),
            "string",
        )
        made.attrs["MATLAB_object_decode"] = np.int32(3)
    elif (value := np.asarray(value)).dtype == object:
        pool = group.file.require_group("#refs#")
        links = [write_hdf5(pool, f"r{len(pool)}", item).ref for item in value.ravel()]
        made, kind = group.create_dataset(name, data=[links], dtype=h5py.ref_dtype), "cell"
    elif value.dtype.kind == "U":
        rows = np.atleast_1d(value)
        codes = [[ord(c) for c in row.ljust(max(map(len, rows)))] for row in rows]
        made, kind = group.create_dataset(name, data=np.uint16(codes).T), "char"
        made.attrs["MATLAB_int_decode"] = np.int32(2)
    else:
        made = group.create_dataset(name, data=np.atleast_2d(value).T)
        kind = {"float64": "double", "float32": "single"}.get(value.dtype.name, value.dtype.name)
    set_class(made, kind)
    return made


def mat(folder, version, **variables):
    path = folder / "m.mat"
    if version == "7.3":
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, value in variables.items():
                write_hdf5(file, name, value)
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
        return path
    savemat(
        path, {k: v for k, v in variables.items() if v is not String}, do_compression=version == "7"
    )
    content = path.read_bytes()
    objects = b"".join(opaque(k) for k, v in variables.items() if v is String)
    return save(folder, path.name, content[:128] + objects + content[128:])


@pytest.mark.parametrize("version", VERSIONS)
def test_cell_labels_are_read_and_strings_are_refused_with_advice(tmp_path, version):
    path = mat(tmp_path, version, X=X, y=cells("GL", "MM"), s=String)
    cohort = imported(tmp_path, path)
    assert np.array_equal(cohort.x, X) and cohort.labels == {"class": ["GL", "MM"]}
    assert "cellstr" in refusal(tmp_path, path, "--class-column", "s")
    unreadable_patients = mat(tmp_path, version, X=X, y=cells("GL", "MM"), patient=String)
    assert "patient is a string" in refusal(tmp_path, unreadable_patients)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("turned", [False, True])
def test_a_structure_is_read_either_way_round(tmp_path, version, turned):
    data = {
        "spectra": np.int16(X.T if turned else X),
        "ppm": [3.2, 3.0, 2.0],
        "labels": [1.0, 2.0],
        "ids": np.array(["007", "é"]),
        "patient": cells("pé", 7.0),
        "site": "Bern",
        "date": [739283.0, 739284.5],
        "age": [61.0, 47.0],
    }
    cohort = imported(tmp_path, mat(tmp_path, version, data=data))
    assert np.array_equal(cohort.x, X) and cohort.axis.tolist() == [3.2, 3.0, 2.0]
    assert (cohort.ids, cohort.units) == (["007", "é"], "ppm") and "data.age" in cohort.notes
    assert cohort.labels == {
        "class": ["1", "2"],
        "patient": ["pé", "7"],
        "centre": ["Bern"] * 2,
        "date": ["2024-02-01", "2024-02-02"],
    }


def test_an_object_inside_a_structure_is_passed_over_unless_it_is_damaged(tmp_path):
    plain = mat(tmp_path, "6", s={"note": "", "X": X, "y": [1, 2]}).read_bytes()
    start = plain.index(struct.pack("<I", 14), plain.index(b"note"))
    end = start + 8 + struct.unpack_from("<I", plain, start + 4)[0]

    def with_note(note):
        body = plain[136:start] + note + plain[end:]
        return save(tmp_path, "m.mat", plain[:128] + element(14, body))

    cohort = imported(tmp_path, with_note(opaque("")))
    assert np.array_equal(cohort.x, X) and cohort.labels == {"class": ["1", "2"]}
    huge_sizes = opaque("").replace(element(1, b""), struct.pack("<II", 5, 0xFB000008), 1)
    assert "damaged" in refusal(tmp_path, with_note(huge_sizes))


def test_an_object_is_refused_with_the_line_that_converts_it(tmp_path):
    header = mat(tmp_path, "6", y=[1, 2]).read_bytes()[:128]
    dataset = element(
        14,
        element(6, struct.pack("<II", 3, 0))
        + element(5, struct.pack("<ii", 1, 1))
        + element(1, b"D")
        + element(1, b"dataset"),
    )
    table = opaque("T").replace(element(1, b"string"), element(1, b"table"))
    for content, line in ((dataset, "X = D.data; axis = D.axisscale{2}"), (table, "writetable(T")):
        assert line in refusal(tmp_path, save(tmp_path, "m.mat", header + content))
    converted = imported(tmp_path, mat(tmp_path, "6", X=X, axis=[3.5, 2.5, 1.5]))
    assert np.array_equal(converted.x, X) and converted.axis.tolist() == [3.5, 2.5, 1.5]


def test_a_lone_vector_is_one_spectrum(tmp_path):
    cohort = imported(tmp_path, mat(tmp_path, "7", signal=X[1], mz=[100.0, 101, 102]))
    assert (cohort.ids, cohort.x.tolist(), cohort.units) == (["m"], [[4, 5, 7]], "m/z")


@pytest.mark.parametrize(
    ("variables", "setting", "value"),
    [
        ({"X": X}, "layout", "rows"),
        ({"X": X, "Z": -X, "y": [1, 2]}, "variable", "X"),
        ({"X": X, "a": [0.5, 1, 2], "b": [3.5, 2, 1]}, "axis-variable", "b"),
    ],
)
def test_two_readings_need_a_setting(tmp_path, variables, setting, value):
    path = mat(tmp_path, "7", **variables)
    assert f"`{setting}`" in refusal(tmp_path, path)
    assert np.array_equal(imported(tmp_path, path, f"--{setting}", value).x, X)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": X * 1j}, "is complex"),
        ({"X": np.ones((2, 2, 2))}, "more than two dimensions"),
        ({"X": X, "ppm": [3, 2, 1], "class": [1, 2, 1, 2]}, "4 labels for 2 spectra"),
        (
            {"X": np.where(X == 5, np.nan, X), "y": [1, 2]},
            "spectrum m:2 at 2 (point 2): the value is missing",
        ),
    ],
)
def test_what_cannot_be_spectra_is_refused_by_name(tmp_path, variables, message):
    assert message in refusal(tmp_path, mat(tmp_path, "7", **variables))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_file_cut_short_is_never_read(tmp_path, version):
    content = mat(
        tmp_path, version, y=[1, 2], X=np.random.default_rng(1).random((2, 99))
    ).read_bytes()
    assert "cut short" in refusal(tmp_path, save(tmp_path, "m.mat", content[:-100]))


def test_a_flipped_bit_or_a_false_size_is_caught(tmp_path):
    packed = bytearray(mat(tmp_path, "7", X=np.random.default_rng(1).random((2, 99))).read_bytes())
    packed[-200] ^= 1
    assert "damaged" in refusal(tmp_path, save(tmp_path, "m.mat", bytes(packed)))
    plain = mat(tmp_path, "6", X=X).read_bytes()
    huge = plain.replace(struct.pack("<ii", 2, 3), struct.pack("<ii", 40000, 40000))
    assert "damaged" in refusal(tmp_path, save(tmp_path, "m.mat", huge))


def test_a_size_that_an_hdf5_file_only_declares_is_refused(tmp_path):
    path = mat(tmp_path, "7.3", y=[1.0, 2.0])
    with h5py.File(path, "r+") as file:
        set_class(file.create_dataset("X", (40000, 40000), "f8"), "double")
    assert "declares more elements" in refusal(tmp_path, path)


def test_a_damaged_hdf5_file_never_loses_a_variable_in_silence(tmp_path):
    path = mat(tmp_path, "7.3", X=X, labels=[1.0, 2], patient=[7.0, 7])
    sound = path.read_bytes()
    with h5py.File(path) as file:
        header = 512 + h5py.h5o.get_info(file["patient"].id).addr
    path.write_bytes(sound[:header] + b"\xff" + sound[header + 1 :])
    assert "damaged" in refusal(tmp_path, path)
    for size in range(200, len(sound), 500):
        path.write_bytes(sound[:size])
        assert "cut short" in refusal(tmp_path, path)
