"""No pattern of ours takes more than linear time. Each line would take minutes under one that did."""

import subprocess
import sys

import pytest

CHAINS = [
    "C-",
    "m/",
    "1",
    "1.",
    "1-",
    "1,",
    "(1 ",
    "(",
    '"',
    '" "',
    "a/",
    "/",
    " ",
    "*",
    "**x",
    "-",
    "1:",
    "v1.",
    "[1 ",
]
PROGRAM = """
import pathlib, sys
from gaugeblock.cli import main

chain = sys.argv[1] * (60_000 // len(sys.argv[1]))
layouts = ["{}O\\nt u\\n1 1.5\\n", "# {}O\\n1 1.5\\n", "t,{}O\\ns,deg\\n1,1.5\\n2,2.5\\n"]
layouts += ["t,u\\n1,{}O\\n", "t u\\n1 1.5\\n\\n{}O\\n"]
for layout in layouts:
    for name, text in (("a.txt", chain), ("b.txt", chain[:-2] + "**Q")):
        pathlib.Path(name).write_text(layout.format(text))
    assert main(["diff", "a.txt", "b.txt", "--relative", "1e-6"]) in (1, 2)
"""


@pytest.mark.parametrize("chain", CHAINS)
def test_a_long_chain_is_read_at_once(rig, chain):
    subprocess.run([sys.executable, "-c", PROGRAM, chain], check=True, timeout=30, stdout=subprocess.DEVNULL)
