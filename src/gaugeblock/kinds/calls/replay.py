"""Making calls in a child process, so that a crash or a hang is only a result."""

import json
import os
import queue
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock.errors import JobError
from gaugeblock.processes import Child, finishes, started

Answer = dict[str, Any]  # has `error`, or else `result` and the arguments `before` and `after`
_IMPORT_SECONDS = 60.0


class Replay(NamedTuple):
    discovered: dict[str, Any]
    answers: dict[str, Answer]
    fatal: str | None = None  # the entry that ended the process


class Target(NamedTuple):
    module: str
    root: str
    installed: bool
    timeout: float


def replay(target: Target, entries: Mapping[str, dict[str, Any]], discover: bool = False) -> Replay:
    """All the entries, in order and in one process, since one call may leave state for the next."""
    request = {
        **target._asdict(),
        "root": os.path.abspath(target.root),
        "entries": [*entries.values()],
        "discover": discover,
    }
    with tempfile.TemporaryDirectory(prefix="gaugeblock-", ignore_cleanup_errors=True) as folder:
        (path := Path(folder, ".request.json")).write_text(json.dumps(request), "ascii")
        with started(
            [sys.executable, "-B", "-P", "-m", "gaugeblock.kinds.calls.child", str(path)], folder, pipe=True
        ) as child:
            lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            threading.Thread(target=_forward, args=(child, lines), daemon=True).start()
            greeting = _next_answer(child, lines, max(target.timeout, _IMPORT_SECONDS))
            if "absent" in greeting:
                raise JobError("missing-generated-output", greeting["absent"])
            if "error" in greeting:
                raise JobError("run-failure", f"{target.module}: {greeting['error']}")
            answers: dict[str, Answer] = {}
            for name in entries:
                answers[name] = _next_answer(child, lines, target.timeout)
                if answers[name].get("is_fatal"):
                    unreached = {"error": f"it was not reached, since {name} ended the process before it"}
                    return Replay(greeting, dict.fromkeys(entries, unreached) | answers, name)
    return Replay(greeting, answers)


def _forward(child: Child, lines: "queue.SimpleQueue[bytes]") -> None:
    assert child.process.stdout is not None
    with child.process.stdout as answers:
        for line in answers:
            lines.put(line)
    lines.put(b"")


def _next_answer(child: Child, lines: "queue.SimpleQueue[bytes]", timeout: float) -> Answer:
    try:
        line = lines.get(timeout=timeout)
    except queue.Empty:
        return {
            "error": f"it gave no answer within {timeout:g} s and was stopped{child.last_words()}",
            "is_fatal": True,
        }
    if line.endswith(b"\n"):
        return dict(json.loads(line))
    ending = child.ending() if finishes(child.process, 5) else "stopped answering"
    return {"error": f"the process {ending}{child.last_words()}", "is_fatal": True}
