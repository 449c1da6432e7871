"""What a failure takes along for its report: the axes of its plots, and the lines of a text."""

import netCDF4
import numpy as np
import pytest
from rig import CLOSE

from gaugeblock.commands.report import read_report
from gaugeblock.figures import Axis


def table(head, firsts, factor=1):
    return f"{head},u\n" + "".join(f"{first},{(n + 0.5) * factor}\n" for n, first in enumerate(firsts))


@pytest.mark.parametrize(
    ("head", "firsts", "keys", "axis"),
    [
        ("Step", [0, 100, 300], {"key_columns": ["step"]}, Axis("Step", [0, 100, 300])),
        ("node", [7, 2, 5], {"key_columns": ["node"]}, Axis("node", [7, 2, 5])),
        ("id,time", ["4,0.1", "2,0.1", "4,0.2"], {"key_columns": ["id", "time"]}, Axis("time", [0.1, 0.1, 0.2])),
        ("x", [0.5, 1.5, 4.5], {}, Axis("x", [0.5, 1.5, 4.5])),
        ("x", [0.5, 1.5, 4.5], {"interpolate": "x"}, Axis("x", [0.5, 1.5, 4.5])),
        ("t", [0, 1, 2, 3], {"window": {"t": [1, None]}}, Axis("t", [1, 2, 3])),
        ("v", [0.5, -1.5, 4.5], {}, Axis("row", [1, 2, 3])),
        ("name", ["a", "b", "c"], {"key_columns": ["name"]}, Axis("row", [1, 2, 3])),
    ],
)
def test_a_table_is_drawn_against_its_key_or_its_time(rig, head, firsts, keys, axis):
    assert rig.check(table(head, firsts), table(head, firsts, 2), **keys).plots[0].axes == [axis]


def test_an_array_is_drawn_against_its_coordinates(rig):
    for folder, factor in ((rig.ref, 1), (rig.out, 2)):
        with netCDF4.Dataset(folder / "a.nc", "w") as file:
            for name, size in (("time", 1), ("lat", 3), ("cell", 2)):
                file.createDimension(name, size)
            file.createVariable("lat", "f8", ("lat",)).units = "degrees_north"
            file["lat"][:] = [60, 10, -60]
            file.createVariable("t", "f8", ("time", "lat", "cell"))[:] = np.full((1, 3, 2), factor)
            file.createVariable("zonal", "f8", ("lat",))[:] = np.full(3, factor)
    axes = {plot.term: plot.axes for plot in rig.result(kind="array", reference="a.nc").plots}
    latitude = Axis("lat (degrees_north)", [60, 10, -60])
    assert axes == {"t": [latitude, Axis("index on cell", [0, 1])], "zonal": [latitude]}


WORDS = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(100, 160)]


def excerpts(rig, actual, reference=WORDS, **keys):
    sides = ("".join(f"{line}\n" for line in side) for side in (reference, actual))
    return rig.check(*sides, name="a.log", kind="text", **keys).excerpts


def test_a_text_s_failing_lines_come_with_their_neighbours_paired(rig):
    actual = [*WORDS[:5], *WORDS[7:20], "new", *WORDS[20:40], "changed", *WORDS[41:]]
    found = excerpts(rig, actual)
    assert [[(each.reference_number, each.actual_number) for each in lines if each.fails] for lines in found] == [
        [(6, None), (7, None)],
        [(None, 19)],
        [(41, 40)],
    ]
    assert list(map(len, found)) == [8, 7, 7]
    assert all(each.reference == each.actual for lines in found for each in lines if not each.fails)
    rig.run("verify", "--report-json", "r.json")
    assert read_report(rig.root / "r.json").quantities[0].excerpts == found


def test_ignored_lines_do_not_put_the_sides_out_of_step(rig):
    [lines] = excerpts(rig, [*["skip"] * 9, *WORDS[:30], "skip", *WORDS[31:]], ignore_lines=["skip"])
    assert [each.reference for each in lines if each.reference != each.actual] == [WORDS[30]]


@pytest.mark.parametrize("actual", [[], WORDS[:1], WORDS[1:], ["new", *WORDS], [*WORDS, "new"], ["x"] * 200])
def test_at_the_ends_of_a_text(rig, actual):
    [lines, *_] = excerpts(rig, actual)
    assert any(each.fails for each in lines)
    assert all(each.reference == each.actual for each in lines if not each.fails) or len(actual) in (1, 200)


def test_an_excerpt_shows_nothing_that_is_replaced_masked_or_ignored(rig, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    reference = ["key <T>", "pin 1111", "code 2222", "leak hunter2", "e 1.5"]
    actual = ["key hunter2", "pin 3333", "code 4444", "leak hunter2", "e 2.5"]
    keys = {"replace": {"${TOKEN}": "<T>"}, "mask": [r"pin \d+"], "ignore_lines": ["code"], "tolerance": CLOSE}
    shown = str(excerpts(rig, actual, reference, **keys))
    assert "e 2.5" in shown
    assert not [secret for secret in ("hunter2", "3333", "4444") if secret in shown]
