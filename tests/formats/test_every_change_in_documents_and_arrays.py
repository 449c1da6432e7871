"""Each change to a sample of each format fails, or else the pass names the listed excuse that covers it."""

from datetime import datetime

import changes
import h5py
import netCDF4
import numpy as np
import openpyxl
import pytest
import zarr

JSON = """{"solver": "plate", "converged": true, "restart": null,
 "steps": [{"n": 1, "energy": -1.25e-3}, {"n": 2, "energy": 2.5}],
 "grid": [[0.5, 1.5], [2, 3]], "note": "mesh 7 of 9"}
"""
YAML = """# made by hand
base: &steel {modulus: 2.1e+5, name: "steel 316"}
law: !Elastic
  <<: *steel
  ratio: !!float "0.3"
loads: !Series [1.5, 2]
log: |
  step 1 done
---
converged: true
"""
TOML = """title = "plate 2" # made by hand
start = 2021-03-04T05:06:07
[mesh]
size = [1.5, 2.5e-3]
fine.corner = true
[[load]]
force = {x = 1_000, y = -2.5}
"""
XML = """<?step one?><run code="plate 2" dt="0.25">
<!-- made by hand -->
<v name="forces">1.5 -2.5E-03 4</v>
<i>7</i>
<i>energy 8.5</i>
tail<e><![CDATA[raw 3]]></e></run>
"""
FIELD = np.array([[1.5, 2.5], [0.0, -4.5]])
RECORDS = np.array([(1, (0.5, 1.5), b"oak")], [("id", "i4"), ("u", "f4", (2,)), ("wood", "S3")])
OF_THE_FILE = {"title": "plate", "version": 2, "energy": -1.5, "box": [1.5, 2.5]}
OF_THE_FIELD = {"long_name": "heat", "units": "K", "positive": "up", "dt": 0.5, "missing_value": -9.0}


def workbook(path):
    book = openpyxl.Workbook()
    rows = [["Peak stress 3.25 MPa"], [], ["node", "u", "wood", "ok", "when"]]
    rows += [[n, n + 0.5, "oak", True, datetime(2021, 3, n)] for n in (1, 2)]
    for row in rows:
        book.active.append(row)
    book.active["B4"].comment = openpyxl.comments.Comment("checked", "")
    book.save(path)


def npz(path):
    np.savez(path, u=FIELD, n=7, z=[1 + 2j], ok=[True], names=["oak"], rows=RECORDS, when=np.array(["2021"], "M8[s]"))


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.update({"step/heat": FIELD, "n": 7, "rows": RECORDS, "ok": [True], "name": "oak"})
        file.create_group("done")
        file.attrs.update(OF_THE_FILE)
        file["step"].attrs.update(time=0.25, converged=True, limits=np.array([(1, 0.5)], "i4,f8"))
        file["step/heat"].attrs.update(OF_THE_FIELD)


def netcdf(path, form):
    with netCDF4.Dataset(path, "w", format=form) as file:
        for axis, size in (("time", None), ("x", 2), ("letters", 3)):
            file.createDimension(axis, size)
        file.createVariable("time", "f8", ("time",))[:] = [1.5, 2.5]
        file.createVariable("heat", "f8", ("time", "x"))[:] = FIELD
        file.createVariable("packed", "i2", ("x",))[:] = [1, 2]
        file.createVariable("name", "S1", ("letters",))[:] = np.frombuffer(b"oak", "S1")
        file.setncatts(OF_THE_FILE)
        file["time"].calendar = "noleap"
        file["heat"].setncatts(OF_THE_FIELD)
        file["packed"].setncatts({"scale_factor": 0.5, "add_offset": 3.0, "flag_meanings": "ok bad"})
        if form == "NETCDF4":
            file.createVariable("inner/count", "i8")[...] = 7
            file["inner"].steps = 3


def store(path, version):
    root = zarr.open_group(path, mode="w", zarr_format=version)
    root.create_array("heat", data=FIELD, chunks=(1, 2)).attrs.update(OF_THE_FIELD)
    root.create_group("done").attrs.update(run={"converged": True, "steps": 3})
    root.attrs.update(OF_THE_FILE)


def comments(line):
    return {f"{word} in line {line}": "comments in a document" for word in ("made", "by", "hand")}


def attributes(field):
    excuses = {
        ":title": "descriptive attributes (title)",
        ":version": "storage attributes (version)",
        f"{field}:long_name": f"descriptive attributes ({field}:long_name)",
        f"{field}:missing_value": f"storage attributes ({field}:missing_value)",
    }
    return excuses | {f"no {place}": excuse for place, excuse in excuses.items()}


CELL_COMMENT = {f"{what} 1 of 'checked'": "comments in a document" for what in ("checked in line", "no line")}
SAMPLES = {
    "a.json": (lambda path: path.write_text(JSON), changes.of_text, {}),
    "a.yaml": (
        lambda path: path.write_text(YAML),
        changes.of_text,
        comments(1) | {"no line 1": "comments in a document"},
    ),
    "a.toml": (lambda path: path.write_text(TOML), changes.of_text, comments(1)),
    "a.xml": (
        lambda path: path.write_text(XML),
        changes.of_text,
        comments(2) | {"no line 2": "comments in a document"},
    ),
    "a.xlsx": (workbook, changes.of_workbook, CELL_COMMENT),
    "a.npy": (lambda path: np.save(path, FIELD), changes.of_npy, {}),
    "a.npz": (npz, changes.of_npz, {}),
    "a.h5": (hdf5, changes.of_hdf5, attributes("step/heat")),
    "3.nc": (lambda path: netcdf(path, "NETCDF3_CLASSIC"), changes.of_netcdf, attributes("heat")),
    "4.nc": (lambda path: netcdf(path, "NETCDF4"), changes.of_netcdf, attributes("heat")),
    "2.zarr": (lambda path: store(path, 2), changes.of_zarr, attributes("heat")),
    "3.zarr": (lambda path: store(path, 3), changes.of_zarr, attributes("heat")),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_change_fails_or_is_named_as_a_listed_excuse(rig, name):
    make, changes_of, excused = SAMPLES[name]
    reference, actual = rig.ref / name, rig.out / name
    make(reference)
    make(actual)
    assert changes.outcome(reference, actual) == "passes in silence"
    passing, tried = {}, 0
    for what, save in changes_of(reference):
        save(actual)
        tried += 1
        if (found := changes.outcome(reference, actual)) != "fails":
            passing[what] = found
    assert passing == excused
    assert tried > len(excused) + 3
