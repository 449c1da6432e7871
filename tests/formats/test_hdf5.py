"""HDF5's links, virtual datasets, external storage, references and unusual types."""

import shutil
import sys
from functools import partial
from unittest import mock

import h5py
import netCDF4
import numpy as np
import pytest
from rig import CLOSE, verdict, verdicts, write

from gaugeblock import limits
from gaugeblock.formats import hdf5_survey


def hdf5(path, **members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update(members)


def linked(path, value, part="parts/u.h5"):
    if value is not None:
        hdf5(path.parent / part, heat=[value, 2.5])
    hdf5(path, heat=h5py.ExternalLink(str(part), "/heat"))


def virtual(path, value, part="parts/u.h5", length=2, name="heat"):
    if value is not None:
        hdf5(path.parent / part, heat=[value, 2.5])
    layout = h5py.VirtualLayout((length,), "f8")
    layout[:] = h5py.VirtualSource(str(part), name, (length,))
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("heat", layout)


def external(path, value, part="parts/u.h5"):
    if value is not None:
        write(path.parent / part, np.array([value, 2.5]).tobytes())
    with h5py.File(path, "w") as file:
        file.create_dataset("heat", (2,), "f8", external=[(str(part), 0, 16)])


def virtual_of(make, path, value, part="parts/u.h5"):
    make(path.with_name("middle.h5"), value, part)
    virtual(path, None, "middle.h5")


WAYS = [linked, virtual, external, partial(virtual_of, linked), partial(virtual_of, virtual)]


def compared(rig, name="a.h5", **keys):
    return rig.result(kind="array", reference=name, **{"tolerance": CLOSE, **keys})


def both(rig, fill, reference, actual, name="a.h5"):
    for folder, given in ((rig.ref, reference), (rig.out, actual)):
        with h5py.File(folder / name, "w") as file:
            fill(file, given)


@pytest.mark.parametrize("make", WAYS)
@pytest.mark.parametrize("name", ["a.h5", "a.nc", "a.dat"])
@pytest.mark.parametrize("side", ["ref", "out"])
def test_each_side_reads_its_own_parts_from_any_working_folder(rig, monkeypatch, make, name, side):
    monkeypatch.chdir(getattr(rig, side))
    make(rig.ref / name, 1.5)
    make(rig.out / name, 1.5000001)
    assert verdict(compared(rig, name)) == "pass"
    make(rig.out / name, 9.5)
    assert verdict(compared(rig, name)) == "tolerance-failure"
    (rig.out / "parts/u.h5").unlink()
    assert verdict(compared(rig, name)) == "missing-generated-output"
    rig.cli("diff", rig.ref / name, rig.out / name).expect(2, "parts/u.h5")


@pytest.mark.parametrize("make", WAYS)
def test_a_part_on_the_other_side_fails(rig, make):
    make(rig.ref / "a.h5", 1.5)
    for part in (rig.ref / "parts/u.h5", "../ref/parts/u.h5"):
        make(rig.out / "a.h5", None, part)
        assert "outside" in compared(rig).message
    shutil.copytree(rig.ref / "parts", rig.ref / "spare")
    make(rig.root / "a.h5", None, "ref/spare/u.h5")
    rig.cli("diff", rig.ref / "a.h5", rig.root / "a.h5").expect(1, "belongs to the other side")


@pytest.mark.parametrize("make", WAYS)
def test_the_parts_are_sealed_accepted_and_not_overwritten(rig, make):
    make(rig.ref / "a.h5", 1.5)
    make(rig.out / "a.h5", 9.5)
    rig.contract(kind="array", reference="a.h5").seal().expect(0)
    assert "parts/u.h5" in rig.metadata.read_text()
    rig.run("verify", "--report-json", rig.out / "parts/u.h5").expect(2, "would write over")
    rig.accept().expect(0)
    assert verdicts(rig.verify()) == {"q": "pass"}
    (rig.ref / "parts/u.h5").unlink()
    rig.cli("validate", rig.ref).expect(2, "parts/u.h5 does not exist")


def test_accept_does_not_break_another_comparison_that_names_the_same_part(rig):
    for folder, value in ((rig.ref, 1.5), (rig.out, 9.5)):
        linked(folder / "a.h5", value)
        linked(folder / "b.h5", value)
    rig.contract(kind="array", reference="*.h5")
    rig.accept("--quantity", "q:a.h5").expect(2, "q:b.h5 shares a reference")


@pytest.mark.parametrize("make", WAYS)
def test_parts_in_an_archive(rig, make):
    (rig.root / "packed").mkdir()
    make(rig.root / "packed/a.h5", 1.5)
    shutil.make_archive(rig.ref / "gold", "gztar", rig.root / "packed")
    rig.contract({"reference_root": "gold.tar.gz"}, kind="array", reference="a.h5")
    for value, expected in ((1.5, "pass"), (9.5, "tolerance-failure")):
        make(rig.out / "a.h5", value)
        assert verdicts(rig.verify()) == {"q": expected}


def test_without_the_extra_validate_checks_the_digests_and_says_what_it_cannot(rig):
    linked(rig.ref / "a.h5", 1.5)
    rig.contract(kind="array", reference="a.h5").seal().expect(0)
    hdf5_survey._survey.cache_clear()
    with mock.patch.dict(sys.modules, h5py=None):
        rig.cli("validate", rig.ref).expect(0, "1 of 1", "names other files is unchecked", "gaugeblock[arrays]")
        write(rig.ref / "parts/u.h5", "edited")
        rig.cli("validate", rig.ref).expect(2, "digest-mismatch")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: virtual(path, 1.5, name="cold"), "does not exist"),
        (lambda path: virtual(path, 1.5, length=3), "cut off"),
        (lambda path: virtual(path, None, "."), "its own source"),
        (lambda path: virtual_of(external, path, 1.5), "working folder"),
        (lambda path: (external(path, 1.5), write(path.parent / "parts/u.h5", bytes(8))), "cut off"),
        (lambda path: (linked(path, 1.5), hdf5(path.parent / "parts/u.h5", cold=[1.5])), "does not exist"),
        (lambda path: hdf5(path, u=[1.5], heat=h5py.SoftLink("/no/where")), "does not exist"),
        (lambda path: hdf5(path, u=[1.5], heat=h5py.SoftLink("/heat")), "circle"),
    ],
)
def test_what_leads_nowhere_fails_though_both_sides_do_it(rig, make, words):
    make(rig.ref / "a.h5")
    make(rig.out / "a.h5")
    assert (verdict(result := compared(rig)), words in result.message) == ("environment", True)


def test_a_broken_link_can_be_ignored(rig):
    both(rig, lambda file, _: file.update(u=[1.5], heat=h5py.SoftLink("/gone")), 0, 0)
    assert verdict(compared(rig, ignore=["heat"])) == "pass"


def test_a_search_path_in_the_environment_is_refused(rig, monkeypatch):
    virtual(rig.ref / "a.h5", 1.5)
    virtual(rig.out / "a.h5", 9.5)
    monkeypatch.setenv("HDF5_VDS_PREFIX", str(rig.ref))
    assert "unset" in compared(rig).message


def soft(file, target):
    file.update({"g/a": [1.5], "g/b": [2.5], "g/last": h5py.SoftLink(target)})


def upward(file, target):
    file["g/h/u"] = [1.5]
    file["g/h/up"] = file[target]


def reference_in(where):
    def fill(file, target):
        file.update(steel=[1.5], brass=[1.5])
        link = file[target].ref
        if where == "attribute":
            file.attrs["material"] = link
        elif where == "compound":
            file.create_dataset("parts", (1,), [("id", "i4"), ("material", h5py.ref_dtype)])[0] = (1, link)
        elif where == "list":
            file.create_dataset("parts", (1,), h5py.vlen_dtype(h5py.ref_dtype))[0] = np.array(
                [link, link], h5py.ref_dtype
            )
        else:
            file.create_dataset("parts", (2,), h5py.ref_dtype)[0] = link

    return fill


def region(file, taken):
    file["heat"] = np.arange(9.0)
    file.create_dataset("zone", (1,), h5py.regionref_dtype)[0] = file["heat"].regionref[taken]


def enumeration_in_a_compound(file, number):
    state = h5py.enum_dtype({"ok": number, "bad": 1 - number})
    file["runs"] = np.zeros(1, [("id", "i4"), ("state", state)])


def list_of_records(file, value):
    record = np.dtype([("n", "i4"), ("u", "f8")])
    file.create_dataset("hits", (1,), h5py.vlen_dtype(record))[0] = np.array([(1, value), (2, 0.5)], record)


def one_list(file, values):
    holder = np.empty((), h5py.vlen_dtype(float))
    holder[()] = np.array(values)
    file.create_dataset("u", (), holder.dtype).id.write(h5py.h5s.ALL, h5py.h5s.ALL, holder)


def opaque(file, content, make=h5py.h5a.create):
    file["heat"] = [1.5]
    kind = h5py.h5t.create(h5py.h5t.OPAQUE, 4)
    kind.set_tag(b"checksum")
    made, data = make(file.id, b"stamp", kind, h5py.h5s.create_simple((1,))), np.frombuffer(content, "V4")
    made.write(*([data, kind] if make is h5py.h5a.create else [h5py.h5s.ALL, h5py.h5s.ALL, data, kind]))


def wide_integer(file, number):
    kind = h5py.h5t.STD_I64LE.copy()
    kind.set_size(16)
    made = h5py.h5d.create(file.id, b"n", kind, h5py.h5s.create_simple((1,)))
    made.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([number]))


def attribute_of(holder):
    def fill(file, value):
        file.update(u=[1.5], empty=h5py.Empty("f8"), type=np.dtype("f4"))
        file[holder].attrs["energy"] = value

    return fill


@pytest.mark.parametrize(
    ("fill", "reference", "actual"),
    [
        (soft, "a", "/g/b"),
        (upward, "/", "g"),
        *((reference_in(where), "steel", "brass") for where in ("dataset", "attribute", "compound", "list")),
        (region, np.s_[0:2], np.s_[4:6]),
        (region, np.arange(9) == 1, np.arange(9) == 2),
        (enumeration_in_a_compound, 0, 1),
        (list_of_records, 1.5, 9.5),
        (one_list, [1.5, 1.5], [1.5]),
        (opaque, b"abcd", b"abce"),
        (lambda file, content: opaque(file, content, h5py.h5d.create), b"abcd", b"abce"),
        (wide_integer, 1, 2),
        (attribute_of("empty"), 1.5, 9.5),
        (attribute_of("type"), 1.5, 9.5),
        (attribute_of("u"), np.array((1, 1.5), "i4,f8"), np.array((1, 9.5), "i4,f8")),
        (attribute_of("u"), True, False),
        (lambda file, text: file.update(u=np.array([text])), b"caf\xe9", b"caf\xe8"),
        (lambda file, n: file.create_dataset("u", data=[1.5]).attrs.update(DIMENSION_LIST=n), 1, 2),
        (lambda file, name: (file.update(u=[1.5]), file.create_group(name)), "converged", "diverged"),
        (lambda file, value: file.create_dataset(b"caf\xe9", data=[value]), 1.5, 9.5),
    ],
)
@pytest.mark.parametrize("name", ["a.h5", "a.nc"])
def test_a_copy_passes_and_a_change_fails(rig, fill, reference, actual, name):
    both(rig, fill, reference, reference, name)
    assert verdict(compared(rig, name)) == "pass"
    both(rig, fill, reference, actual, name)
    assert rig.verify().exit_code == 1


def test_numbers_in_a_list_of_records_get_the_tolerance_and_no_nan_passes(rig):
    both(rig, list_of_records, 1.5, 1.5000001)
    assert verdict(compared(rig)) == "pass"
    both(rig, list_of_records, np.nan, np.nan)
    assert verdict(compared(rig)) == "nonfinite-result"


def test_links_that_multiply_are_refused(rig):
    def fill(file, _):
        file["0/u"] = [1.5]
        for n in range(40):
            file[f"{n + 1}/a"] = file[f"{n + 1}/b"] = file[str(n)]

    both(rig, fill, 0, 0)
    with mock.patch.object(limits, "ALIASED_NODES", 1000):
        assert "past the limit" in compared(rig).message


def test_a_matlab_file_is_known_by_its_signature_and_its_dated_header_is_named(rig):
    for folder, day in ((rig.ref, "Mon"), (rig.out, "Tue")):
        with h5py.File(folder / "a.mat", "w", userblock_size=512) as file:
            file["heat"] = [1.5]
        with open(folder / "a.mat", "r+b") as stream:
            stream.write(f"MATLAB 7.3 MAT-file, Created on: {day}".encode())
    rig.cli("diff", rig.ref / "a.mat", rig.out / "a.mat").expect(0)
    assert "user block" in compared(rig, "a.mat").unchecked[0]


@pytest.mark.parametrize("name", ["a.h5", "a.nc"])
def test_a_missing_filter_says_what_to_install(rig, name):
    def fill(file, _):
        made = file.create_dataset("u", (2,), "f8", chunks=(2,), compression=32008, allow_unknown_filter=True)
        made.id.write_direct_chunk((0,), bytes(16))

    both(rig, fill, 0, 0, name)
    with mock.patch.dict(sys.modules, hdf5plugin=None):
        result = compared(rig, name)
    assert ("32008" in result.message, "pip install hdf5plugin" in result.message) == (True, True)


def test_a_damaged_chunk_is_told_by_its_file_and_variable(rig):
    def fill(file, _):
        file.create_dataset("u", (2,), "f8", chunks=(2,), compression="gzip").id.write_direct_chunk((0,), b"rubbish")

    both(rig, fill, 0, 0)
    assert "a.h5: the variable u cannot be read" in compared(rig).message


def test_a_netcdf_variable_that_the_library_skips_is_read_as_hdf5(rig):
    for folder, level in ((rig.ref, 1.5), (rig.out, 900.5)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("n", 1)
            file.createVariable("u", "f8", ("n",))[:] = [1.5]
        with h5py.File(folder / "a.nc", "r+") as file:
            file.create_dataset("gauges", (1,), [("name", h5py.string_dtype()), ("level", "f8")])[0] = ("north", level)
    result = compared(rig, "a.nc")
    assert (result.worst_key, result.compared_values) == ("gauges.level[0]", 3)


@pytest.mark.parametrize("where", ["values", "attribute"])
def test_what_is_written_into_a_bare_netcdf_dimension_is_compared(rig, where):
    for folder, level in ((rig.ref, 1.5), (rig.out, 9.5)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            file.createDimension("n", 1)
            file.createVariable("u", "f8", ("n",))[:] = [1.5]
        with h5py.File(folder / "a.nc", "r+") as file:
            if where == "values":
                file["n"][:] = level
            else:
                file["n"].attrs["level"] = level
    assert verdict(compared(rig, "a.nc")) in ("tolerance-failure", "unit-or-coordinate-mismatch")
