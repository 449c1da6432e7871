"""`init` on a PyRETIS suite: what is committed under `results/` selects the checks."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from gaugeblock.commands.init import add_comparison
from gaugeblock.errors import GaugeblockError
from gaugeblock.formats.members import matches
from gaugeblock.harnesses.pyretis.run import ENSEMBLE, ensembles_in, path_names, stated_settings
from gaugeblock.harnesses.pyretis.split import EXACT_TEXT, STORES, is_report
from gaugeblock.kinds.sketch import Draft, Sketch, Wishes
from gaugeblock.kinds.table.sketch import sketch as sketch_table
from gaugeblock.names import listing
from gaugeblock.storage.source import ARCHIVE_SUFFIXES, Root

_PATHS = {"rule": "max", "relative": 1e-5, "reason": "the tolerance of PyRETIS's own tests"}
_SERIES = {"relative": 1e-5, "absolute": 1e-8, "reason": "the tolerance of PyRETIS's own tests"}
_SKIP = {"reason": "PYRETIS_VALIDATE=0", "if_env": {"PYRETIS_VALIDATE": "0"}}
_OWN_FILES = f"{ENSEMBLE}/(?:pathensemble|order|energy|traj).txt"
_IN_A_STORE = f"{ENSEMBLE}/(?:{'|'.join(chain(*STORES))})/"


def draft(folder: Path, wishes: Wishes) -> Draft | None:
    archives = [
        f"{path.name}/results" for path in sorted(folder.iterdir()) if path.name.lower().endswith(ARCHIVE_SUFFIXES)
    ]
    places = ["results", *(place for place in archives if place.startswith("results"))]
    places = [
        place for place in places if any(re.fullmatch(_OWN_FILES, name) for name in Root.at(folder / place).files())
    ]
    if not places:
        return None
    if len(places) > 1:
        raise GaugeblockError(
            f"{folder} holds several sets of results ({listing(places)}); give each a folder of its own"
        )
    root = Root.at(folder / places[0])
    made = Draft({"version": 1, "reference_root": places[0], "defaults": {"skip": _SKIP}, "comparisons": {}})
    made.comments["reference_root"] = ["A PyRETIS suite. The actual root is the folder of the run."]
    for stem in ("pathensemble", "order", "energy"):
        _add_tables(made, root, stem, wishes)
    for name in root.files():
        is_stored = re.match(f"{_OWN_FILES}$|{_IN_A_STORE}", name)
        if not is_stored and (root / name).suffix in (".rst", ".toml", ".txt") and not is_report(root / name):
            add_comparison(made, name, name, {name: Sketch(dict(EXACT_TEXT))})
    stated = stated_settings(Root(str(folder)))
    settings = stated[0] if len(stated) == 1 else {}
    checks = list(_checks(root))
    if settings.get("task", "explore") != "explore":
        checks.append("paths")
    checks.append("coverage")
    made.data["comparisons"]["pyretis"] = {"kind": "pyretis", **settings, "checks": checks}
    made.comments["comparisons.pyretis"] = ["Further checks: relaxed-paths, swaps, structural, zero-left."]
    return made


def _add_tables(made: Draft, root: Root, stem: str, wishes: Wishes) -> None:
    glob = f"{ENSEMBLE}/{stem}.txt"
    sketches = {}
    for name, _ in matches(root, glob):
        if stem == "pathensemble":
            keys: dict[str, Any] = {"read": {"names": path_names(root / name)}, "ignore_lines": [r"^#\s+Step\s"]}
            sketches[name] = Sketch({**keys, "tolerance": wishes.tolerance or _PATHS})
        elif sketch := sketch_table(root / name, Wishes(keys={"kind": "table"})):
            sketch.keys = {"tolerance": wishes.tolerance or _SERIES, "nonfinite": "match", "compare_preamble": True}
            sketch.allowances.pop("nonfinite", None)  # the frames of a loaded path are NaN
            sketch.remarks = [remark for remark in sketch.remarks if remark.startswith("unavailable")]
            sketches[name] = sketch
    # A glob would also demand a reference for every ensemble that the run has.
    if len(sketches) == len(ensembles_in(root)) and len({str(each.keys) for each in sketches.values()}) == 1:
        add_comparison(made, stem, glob, sketches)
    else:
        for name, sketch in sketches.items():
            add_comparison(made, f"{stem}-{name[:3]}", name, {name: sketch})


def _checks(root: Root) -> Iterator[str]:
    names = root.files()
    if any(is_report(root / name) for name in names if name.count("/") < 2):
        yield "reports"
    if any(re.match(_IN_A_STORE, name) for name in names):
        yield "archive"
    if any(re.fullmatch(f"{ENSEMBLE}/traj.txt", name) for name in names):
        yield "fragments"
