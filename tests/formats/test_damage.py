"""Good files of every format after a random accident. `make fuzz` tries many more."""

import os
import shutil
from datetime import datetime
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import CLOSE, left_open, verdict
from samples import SAMPLES, damaged
from test_every_change_in_text import SAMPLES as TEXTS

from gaugeblock.formats import dates

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "200"))
# Where a file has no end mark, two that were cut off alike are two good files.
WITHOUT_AN_END = ("text.vtk", "binary.vtk")


def good_pair(rig, name):
    """Returns each file's content by its name."""
    kind, make = SAMPLES[name]
    make(rig.ref / name)
    shutil.copytree(rig.ref, rig.out, dirs_exist_ok=True)
    files = rig.stored()
    assert verdict(rig.result(kind=kind, reference=name, nonfinite="match-all")) == "pass"
    return files


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gets_a_classified_result_and_a_cut_one_fails(rig, name):
    files = good_pair(rig, name)
    # Each refusal of a mesh costs a new reader's process.
    for seed in range(EXAMPLES // (200 if SAMPLES[name][0] == "mesh" else 20)):
        random = Random(f"{name} {seed}")
        file = random.choice(sorted(files))
        good, bad = files[file], damaged(files[file], random)
        is_on_both_sides = random.random() < 0.5
        [result] = rig.pair(file, bad if is_on_both_sides else None, bad).verify().quantities
        assert "cannot compare" not in (result.message or ""), seed
        assert left_open(rig.root) == [], seed
        is_cut = good.startswith(bad) and good[len(bad) :].strip(b"\0\n\r 0")
        if is_cut and not (is_on_both_sides and name in WITHOUT_AN_END):
            assert result.result == "fail", seed
        rig.pair(file, good, good)


@pytest.mark.parametrize("sample", TEXTS)
def test_a_damaged_report_gets_a_classified_result(rig, sample):
    name, kind, text = TEXTS[sample]
    for seed in range(EXAMPLES // 50):
        bad = damaged(text.encode(), Random(f"{sample} {seed}"))
        for reference, actual in ((text, bad), (bad, text), (bad, bad)):
            result = rig.check(reference, actual, name, kind=kind, tolerance=CLOSE)
            assert "cannot compare" not in (result.message or ""), seed
            assert left_open(rig.root) == [], seed
        assert result.classification != "tolerance-failure", seed
        assert rig.cli("diff", rig.ref / name, rig.out / name).code in (0, 1, 2), seed


DATE_PIECES = ["2024", "0000", "9999", "0001", "12", "31", "1", "00", "24", "60", "99", "9" * 30, ".5", "٣", "²"]
DATE_PIECES += [*"-/.:, +TZWPDHMSdhms_", "Jan", "ſept", "Frı", "Tue", "UTC", "pm", "days", "ns", "th"]  # noqa: RUF001
DATES = [
    "2024-12-31T23:59:59+01:00",
    "0001-01-01 00:00Z",
    "2024-W01-1",
    "Tue Jun 4 10:00:00 2024",
    "4 Sept 2024 1:00 pm",
]
DATES += ["20241231T24", "1 day, 0:00:01", "P1DT1M30S", "1h30m"]


@settings(max_examples=EXAMPLES)
@given(
    st.sampled_from(DATES), st.integers(0, 25), st.integers(0, 4), st.lists(st.sampled_from(DATE_PIECES), max_size=3)
)
def test_a_damaged_date_is_a_real_one_or_none(date, start, length, pieces):
    text = date[:start] + "".join(pieces) + date[start + length :]
    if spelled := dates.one_spelling(text):
        assert datetime.fromisoformat(spelled)
        assert dates.one_spelling(spelled) == spelled
    if (seconds := dates.seconds(text)) is not None:
        assert abs(seconds) < float("inf")
