"""The manual's examples, run as they are written."""

import os
import re
import shutil
import struct
import subprocess
import sys

import pytest
from rig import PROJECT, WINDOWS, write

from gaugeblock import limits
from gaugeblock.contract.load import load
from gaugeblock.kinds import BUILT_IN
from gaugeblock.schemas import contract_schema

PAGES = [PROJECT / "README.md", PROJECT / "manifests/README.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_a_page_s_examples_and_links(rig, page):
    shutil.copytree(PROJECT / "manifests", rig.root / "manifests")
    environment = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    for command in "".join(blocks(page, "sh")).splitlines():
        if WINDOWS:
            pytest.skip("its examples need a POSIX shell")
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == int(command.partition("# exits ")[2] or 0), f"{command}\n{done.stdout}{done.stderr}"
    for code in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", code], check=True)
    for text in (text for text in blocks(page, "yaml") if "comparisons:" in text):
        load(rig.yaml(text).metadata)
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or re.search(
            f"^#+ {anchor.replace('-', '.')}$", target.read_text("utf-8"), re.MULTILINE | re.IGNORECASE
        )


def test_every_key_is_in_the_manual():
    manual = " ".join(re.findall("`([^`\n]+)`", "".join(page.read_text("utf-8") for page in PAGES)))
    schema = contract_schema()
    keys = {key for model in (schema, *schema["$defs"].values()) for key in model["properties"]} | BUILT_IN.keys()
    assert keys - set(re.findall(r"\w+", manual)) == set()


def test_the_stated_limits_are_the_real_ones():
    page = (PROJECT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name != "MIB":
            assert (f"{value // limits.MIB} MiB" if name.endswith("BYTES") else f"{value:,}") in page, name


def test_the_example_comparator_installs_and_runs(rig):
    page = PROJECT / "docs/plugins.md"
    write(rig.root / "package/spectra.py", blocks(page, "python")[0])
    write(rig.root / "package/pyproject.toml", blocks(page, "toml")[0])
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", "site", "./package"], check=True)
    environment = {**os.environ, "PYTHONPATH": str(rig.root / "site")}

    def verify(actual, **keys):
        rig.pair("a.bin", struct.pack("<3d", 1, 2, 3), actual)
        rig.contract(kind="spectrum", reference="a.bin", tolerance={"absolute": 0.25}, **keys)
        return rig.process(*rig.arguments("verify"), env=environment)

    verify(struct.pack("<3d", 9, 2.1, 1), modes=2).expect(0, "PASS q")
    verify(struct.pack("<3d", 9, 2.1, 1)).expect(1, "tolerance-failure", "worst_key=mode 3")
    verify(b"abc").expect(2, "whole number of doubles")
    verify(b"", mode=2).expect(2, "metadata.json:1", "'modes'")


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_what_a_page_shows_is_what_is_printed(rig, name):
    """`...` stands for any text."""
    shutil.copytree(PROJECT / "manifests", rig.root / "manifests")
    shutil.copytree(rig.root / "manifests/runs/first", rig.root / "references")
    rig.cli("init", "references", "--other-run", "manifests/runs/second").expect(0)
    printed = (rig.root / "references/metadata.yaml").read_text()
    for run in ("third", "stiffer"):
        printed += rig.cli("verify", "--metadata", "references", "--actual-root", f"manifests/runs/{run}").text
    deck = rig.root / "manifests/solvers/cantilever.inp"
    deck.write_bytes(deck.read_bytes().replace(b"210000.", b"200000."))
    roots = "--metadata", "manifests/references/cantilever", "--actual-root", "manifests/outputs-changed/cantilever"
    printed += rig.cli("verify", *roots).text
    for line in "".join(blocks(PROJECT / name, "text")).splitlines():
        assert re.search(f"^{'.*'.join(map(re.escape, line.split('...')))}$", printed, re.MULTILINE), line
