"""Many small steps of a mesh are judged together. The result is the same as one by one."""

import numpy as np
import pytest
from meshes import Exodus, box, judged
from rig import CLOSE

from gaugeblock.kinds.mesh import fields, runs

BOX = box().with_fields(on_cells={"block": np.arange(8) // 4 + 10})
STEPS = 70
KEYS = [
    {},
    {"tolerance": CLOSE | {"scale": "peak"}},
    {"tolerances": {"heat": {"mse": 1e-6}}},
    {"window": {"time": [3, 66]}, "unused_points": "ignore"},
    {"ignore": ["stress"], "nonfinite": "match"},
]


def write(path, grid, seed, is_actual):
    """A value follows from its step and the grid's own value, so a renumbered grid has the same."""
    faults = np.random.default_rng([seed, is_actual])

    class History(Exodus):
        def history(self, values):
            steps = np.outer(1 + np.arange(STEPS) / 16, values)
            if is_actual:
                steps *= 1 + faults.uniform(0, 1e-9, steps.shape)
                steps[40:] += faults.random(steps[40:].shape) * (faults.random(steps[40:].shape) < 0.01 * (seed % 3))
            if seed % 7 == 6 and len(values) == 27:
                steps[55, np.argmax(values)] = np.nan
            return steps

    with History(path, grid, times=np.arange(STEPS) + 0.5) as file:
        nodes = np.flatnonzero(grid.points[:, 0] == 0)
        file.node_set(nodes, grid.points[nodes, 1] + 1)
        corners = file.side_set(lambda points: points[:, 1] == 2)
        file.names("name_sset_var", "num_sset_var", ["pressure"])
        file.put("vals_sset_var1ss1", "time_step num_side_ss1", file.history(grid.points[corners].sum(axis=(1, 2))))
        file.names("name_glo_var", "num_glo_var", ["mass", "work" if is_actual and seed == 13 else "energy"])
        file.put("vals_glo_var", "time_step num_glo_var", file.history([1.5, 2.5]))
        file.names("remarks", "num_remarks", ["one", "two"])


def figures(rig, keys):
    result = judged(rig, "a.e", **keys).to_dict()
    for sampled in ("plots", "hints"):
        result.pop(sampled, None)
    return result | {"rms_error": pytest.approx(result["rms_error"])}


@pytest.mark.parametrize("seed", range(15))
def test_steps_together_or_one_by_one(rig, monkeypatch, seed):
    write(rig.ref / "a.e", BOX, seed, False)
    write(rig.out / "a.e", BOX.renumbered(seed) if seed % 2 else BOX, seed, True)
    monkeypatch.setattr(runs, "_VALUES_AT_ONCE", 800)
    judge_steps, taken = fields.FieldJudge.judge_steps, []
    monkeypatch.setattr(fields.FieldJudge, "judge_steps", lambda *given: taken.append(judge_steps(*given)))
    together = figures(rig, KEYS[seed % 5])
    assert taken
    assert together["result"] == ("fail" if seed % 3 or seed == 6 else "pass")
    monkeypatch.setattr(runs, "STEPS_ALONE", STEPS)
    assert figures(rig, KEYS[seed % 5]) == together
