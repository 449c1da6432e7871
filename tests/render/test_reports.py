"""Every form of the report, shards, and the schemas."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from rig import CLOSE, PROJECT, write

from gaugeblock.contract.document import Document
from gaugeblock.render.html import render_html
from gaugeblock.result import Report, Result
from gaugeblock.schemas import schema_files

HOSTILE = "<img src=x onerror=document.title='run'>|```@all\x1b[2J\x07"


def schema(name):
    return jsonschema.Draft202012Validator(json.loads((PROJECT / f"schemas/{name}.schema.json").read_text()))


@pytest.fixture
def mixed(rig):
    """A pass, a difference with hostile text, a set-up fault and a skip."""
    rig.pair("good.csv", "x\n0.5\n", "x\n0.5\n").pair(
        "bad.csv", f"k,x\n{HOSTILE},1e308\nb,1\n", f"k,x\n{HOSTILE},-1e308\nb,2\n"
    )
    comparisons = {
        "good": {"reference": "good.csv"},
        HOSTILE: {"reference": "bad.csv", "key_columns": ["k"]},
        "gone": {"reference": "gone.csv"},
        "later": {"reference": "good.csv", "skip": {"reason": HOSTILE}},
    }
    return rig.contract({"comparisons": comparisons})


def test_the_schemas_are_current():
    assert {name: (PROJECT / "schemas" / name).read_text() for name in schema_files()} == schema_files(), (
        "run 'make schemas'"
    )


@pytest.mark.parametrize("path", sorted(PROJECT.glob("manifests/**/metadata.yaml")), ids=lambda path: path.parent.name)
def test_every_example_conforms(path):
    data = Document.read(path).data
    schema("contract").validate(data)
    assert not schema("contract").is_valid({**data, "comparisons": {"q": {"reference": "a.csv", "tolerence": {}}}})


def test_the_examples_are_sealed_and_their_reports_conform(rig):
    rig.metadata, rig.out = PROJECT / "manifests/references", PROJECT / "manifests/outputs"
    rig.cli("validate", rig.metadata).expect(0)
    rig.cli("audit", "--metadata", rig.metadata).expect(0)
    report = rig.verify(run=True)
    assert {result.kind for result in report.quantities if result.result == "pass"} == {
        "table",
        "text",
        "tree",
        "array",
        "mesh",
        "statistics",
        "files",
        "assert",
        "calls",
    }
    assert report
    rig.out = PROJECT / "manifests/outputs-changed"
    for each in (report, rig.verify(shard=(1, 2))):
        schema("report").validate(each.to_dict())


def test_the_json_report_is_strict_and_repeatable(mixed):
    for name in ("1.json", "2.json"):
        mixed.run("verify", "--report-json", name).expect(2)
    assert (mixed.root / "1.json").read_text() == (mixed.root / "2.json").read_text()
    report = json.loads((mixed.root / "1.json").read_text(), parse_constant=pytest.fail)
    schema("report").validate(report)
    assert report == mixed.verify().to_dict()
    assert (report["quantities"][1]["max_abs_error"], report["quantities"][1]["worst_key"]) == (None, HOSTILE)


def test_users_text_stays_text(mixed):
    said = mixed.run("verify", "--report-junit", "r.xml", "--report-markdown", "r.md", "--report-html", "r.html")
    markdown, page = (mixed.root / "r.md").read_text(), (mixed.root / "r.html").read_text()
    assert not re.search("[\x1b\x07]", said.text + markdown + page)
    assert "<img" not in page
    assert not re.search("<img|@all", re.sub(r"(?ms)^(`{3,})text\n.*?^\1$", "", markdown))
    assert {line.count("|") for line in markdown.splitlines() if line.startswith("|")} == {9}
    suite = ElementTree.parse(mixed.root / "r.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert suite[1].get("name").startswith("<img src=x")


def test_the_rerun_command_runs_that_one_quantity(rig):
    rig.pair("it's.csv", "x\n0.5\n", "x\n0.6\n").pair("b.csv", "x\n0.5\n", "x\n0.6\n").contract(reference="*.csv")
    command = re.findall("rerun: (.*)", rig.run("verify").text)[1]
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        command, shell=True, capture_output=True, text=True, env={**os.environ, "PATH": path}, check=False
    )
    assert re.findall(r"^FAIL (\S+)", done.stdout, re.MULTILINE) == ["q:it's.csv"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_colour", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_only(mixed, no_colour, is_coloured):
    ours, theirs = os.openpty()
    mixed.process(
        *mixed.arguments("verify", "--quantity", "good"),
        stdout=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour},
    )
    assert (b"\x1b[32mPASS" in os.read(ours, 1000)) == is_coloured


def test_shards_merge_into_the_whole_report(mixed):
    mixed.run("verify", "--report-json", "whole.json")
    for n in range(1, 6):
        mixed.run("verify", "--shard", f"{n}/5", "--report-json", f"{n}.json")
    parts = [f"{n}.json" for n in (5, 3, 1, 2, 4)]
    mixed.cli("report", *parts, "--report-json", "merged.json", "--report-html", "r.html").expect(
        2, "1 passed, 2 failed, 1 not"
    )
    assert (mixed.root / "merged.json").read_text() == (mixed.root / "whole.json").read_text()
    mixed.cli("report", *parts[1:]).expect(2, "5/5 is missing")
    mixed.cli("report", *parts, "1.json").expect(2, "repeated")
    mixed.cli("report", "whole.json", "--report-json", "whole.json").expect(2, "over an input")
    mixed.contract(reference="good.csv").run("verify", "--shard", "1/5", "--report-json", "1.json")
    mixed.cli("report", *parts).expect(2, "same plan")
    write(
        mixed.root / "whole.json",
        (mixed.root / "whole.json").read_text().replace('"result": "fail"', '"result": "pass"'),
    )
    mixed.cli("report", "whole.json").expect(2, "contradicts itself")


def test_a_plot_of_a_million_values_keeps_the_worst(rig):
    field = np.random.default_rng(0).normal(size=(1000, 1000))
    np.save(rig.ref / "a.npy", field)
    field *= 1 + 1e-5
    field[777, 333] += 50
    np.save(rig.out / "a.npy", field)
    plot = rig.result(kind="array", reference="a.npy", tolerance=CLOSE).plots[0]
    assert (plot.position[plot.worst], plot.shape, len(plot.position) <= 1600) == (777_333, [1000, 1000], True)


def test_the_page_stays_small_whatever_fails(rig):
    rows = np.random.default_rng(0).normal(size=(500, 3))
    np.savetxt(rig.ref / "a.dat", rows)
    np.savetxt(rig.out / "a.dat", rows * 2)
    rig.contract({"comparisons": {f"q{n}": {"reference": "a.dat" if n < 60 else f"{n}.dat"} for n in range(8000)}})
    rig.run("verify", "--jobs", 1, "--report-html", "r.html").expect(2)
    assert 1_000_000 < (rig.root / "r.html").stat().st_size < 2_000_000


def title_after(script, rig):
    """The title of the page r.html, once a browser has run this in it."""
    page = write(rig.root / "typed.html", (rig.root / "r.html").read_text() + script)
    flags = "--headless --disable-gpu --disable-quic --no-first-run"
    flags += " --disable-background-networking --disable-component-update --disable-sync"
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        "chromium",
        *flags.split(),
        *as_root,
        f"--user-data-dir={rig.root / 'profile'}",
        "--dump-dom",
        page.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return html.unescape(re.search("<title>(.*)</title>", shown)[1])


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_filters_in_a_browser_and_runs_nothing_of_the_users(mixed):
    mixed.run("verify", "--report-html", "r.html")
    typing = """<script>
        const box = document.querySelector("[type=search]");
        const visible = () => document.querySelectorAll(":is(#summary tbody tr, section):not([hidden])").length;
        const seen = [visible()];
        for (box.value of ["TOLERANCE-f", ""]) {
            box.dispatchEvent(new Event("input", {bubbles: true}));
            seen.push(visible());
        }
        document.querySelector("[value=fail]").click();
        document.title += ` saw ${seen},${visible()} and ${document.querySelectorAll("svg").length} plots`;
    </script>"""
    assert re.fullmatch("FAIL: .* saw 6,2,6,2 and 2 plots", title_after(typing, mixed))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_many_results_sort_and_show_their_closest_passes_in_a_browser(rig):
    results = [Result(f"case_{n}/stresses", "table", "pass", tolerance_used=n / 300 or None) for n in range(300)]
    write(rig.root / "r.html", render_html(Report("m", "a", results)))
    clicking = """<script>
        const body = document.querySelector("#summary tbody");
        const seen = [];
        for (const control of ["h1", "th:nth-child(2) button", "th:nth-child(4) button", "th:nth-child(4) button",
                               ".tall > button", "[name=close]"]) {
            document.querySelector(control).click();
            seen.push(`${body.rows.length} from ${body.rows[0].cells[1].textContent.match(/[0-9]+/)}`);
        }
        document.title = `${seen.join(", ")}; ${body.rows[0].cells[1].innerHTML.trim().replaceAll("<wbr>", "~")}`;
    </script>"""
    seen = "200 from 299, 200 from 0, 200 from 299, 200 from 1, 300 from 1, 149 from 151; case_~151/~stresses"
    assert title_after(clicking, rig) == seen
