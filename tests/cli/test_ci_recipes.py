"""The manual's CI recipes on the example suite. GitHub's and GitLab's steps run here, in a shell."""

import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from rig import PROJECT, Said, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the recipes are for a POSIX shell")
# Which outputs the solver writes under which variant, and whether the job passes.
CASES = [("", "outputs", True), ("single", "outputs-single", True), ("", "outputs-single", False)]


def recipe(heading):
    section = (PROJECT / "docs/ci.md").read_text("utf-8").partition(f"\n## {heading}\n")[2]
    return re.search(r"^```\w+\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture
def shell(rig):
    shutil.copytree(PROJECT / "manifests/suite/references", "references")
    write(rig.root / "run-solver", '#!/bin/sh\ncp -R "$WRITES" "$1"\n').chmod(0o755)

    def run(script, variant, outputs):
        environment = {
            **os.environ,
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
            "GAUGEBLOCK_VARIANT": variant,
            "GITHUB_STEP_SUMMARY": "summary.md",
            "WRITES": str(PROJECT / "manifests/suite" / outputs),
        }
        done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True, check=False)
        return Said(done.returncode, done.stdout + done.stderr)

    return run


@pytest.mark.parametrize(("variant", "outputs", "passes"), CASES)
def test_github_actions(rig, shell, variant, outputs, passes):
    job = yaml.safe_load(recipe("GitHub Actions"))["jobs"]["verify"]
    assert variant in job["strategy"]["matrix"]["variant"] and "GAUGEBLOCK_VARIANT" in job["env"]
    has_failed = False
    for step in job["steps"]:
        if not step.get("run", "pip").startswith("pip") and ("if" in step or not has_failed):
            has_failed |= shell(step["run"], variant, outputs).code != 0
    assert has_failed != passes
    assert (rig.root / "summary.md").read_text().startswith("## gaugeblock: " + ("PASS" if passes else "FAIL"))
    assert (rig.root / job["steps"][-1]["with"]["path"] / "report.html").exists()


@pytest.mark.parametrize(("variant", "outputs", "passes"), CASES)
def test_gitlab(shell, variant, outputs, passes):
    job = yaml.safe_load(recipe("GitLab"))["regression"]
    assert variant in job["parallel"]["matrix"][0]["GAUGEBLOCK_VARIANT"]
    shell("\n".join(job["script"][1:]), variant, outputs).expect(0 if passes else 1)
    suite = ElementTree.parse(job["artifacts"]["reports"]["junit"]).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "0" if passes else "3")


@pytest.mark.skipif(not shutil.which("ctest"), reason="needs CMake")
def test_ctest(rig, shell):
    write(rig.root / "CMakeLists.txt", recipe("CTest"))
    shell("cmake -S . -B 'a build'", "", "").expect(0)
    ctest = "ctest --test-dir 'a build' --output-on-failure -j 2"
    shell(ctest, "single", "outputs-single").expect(0, "0 tests failed out of 4", "verify/gentle", "verify/stiff")
    shell(f"{ctest} -R stiff", "", "outputs-single").expect(8, "1 tests failed out of 3", "reference 59, actual 30")
    shell(ctest, "", "outputs").expect(0)
