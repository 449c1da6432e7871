"""Logs, reports and JSON."""

import json

from . import numbers


def log(folder, side, lines):
    with open(folder / "a.log", "w") as file:
        for n, (energy, force, residual) in enumerate(numbers((lines, 3), side).tolist()):
            file.write(f"step {n} energy = {energy:.10e} force = {force:.10e} residual = {residual:.10e}\n")


def log_with_insertions(folder, side, lines):
    log(folder, side, lines)
    if side != "reference":
        text = (folder / "a.log").read_text().splitlines(keepends=True)
        for n in range(1, 6):
            text.insert(lines * n // 6, "warning: the step was cut back\n")
        (folder / "a.log").write_text("".join(text))


def report(folder, side, blocks):
    with open(folder / "a.log", "w") as file:
        for n in range(blocks):
            file.write(f"Block {n} of the results\nElapsed {n + len(side)}.5 s\n  node  u1  u2  u3\n")
            for node, (u1, u2, u3) in enumerate(numbers((1000, 3), side, n).tolist()):
                file.write(f"{node:6} {u1:18.10e} {u2:18.10e} {u3:18.10e}\n")


def series(folder, side, count):
    values = numbers((count, 200), side).tolist()
    data = [{"name": f"series {n}", "index": list(range(200)), "values": each} for n, each in enumerate(values)]
    (folder / "a.json").write_text(json.dumps(data, separators=(",", ":")))


def records(folder, side, count):
    data = [
        {"id": n, "name": f"probe {n}", "is_active": n % 3 > 0, "position": {"x": x, "y": y}, "readings": readings}
        for n, (x, y, *readings) in enumerate(numbers((count, 5), side).tolist())
    ]
    (folder / "a.json").write_text(json.dumps(data))


def one_line(folder, side, count):
    (folder / "a.json").write_text(json.dumps(numbers(count, side).tolist()))
