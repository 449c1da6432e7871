"""The quick look, which every command takes, for an update that was cut short."""

import os
from pathlib import Path

from gaugeblock.storage.source import PENDING


def recover(folder: Path) -> list[str]:
    """Finish or discard such an update, and say which."""
    if not os.path.lexists(os.path.join(folder, PENDING)):
        return []
    from gaugeblock.provenance.update import tidy

    return tidy(folder)
