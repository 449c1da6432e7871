"""Finding the contracts that a path stands for."""

import os
from pathlib import Path

from gaugeblock.contract.document import Document
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.harnesses import NATIVE, could_be_contract, is_surely_contract, recognise


def discover(metadata: Path) -> list[tuple[Path, str]]:
    """Each contract with its folder relative to `metadata`, in a fixed order."""
    if not metadata.is_dir():
        if not metadata.exists():
            raise GaugeblockError(f"{metadata}: no such contract; 'gaugeblock init FOLDER' drafts one")
        return [(metadata, "")]

    def stop(error: OSError) -> None:
        raise error  # a folder that cannot be listed may hold contracts

    found = []
    above: dict[str, tuple[str, ...]] = {}  # for each folder still to come, the real paths of those that lead to it
    for folder, subfolders, files in os.walk(metadata, onerror=stop, followlinks=True):
        trail = (*above.pop(folder, ()), os.path.realpath(folder))
        if trail[-1] in trail[:-1]:  # a link back up
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        above.update((os.path.join(folder, name), trail) for name in subfolders)
        prefix = "/".join(Path(folder).relative_to(metadata).parts)
        paths = (Path(folder, name) for name in sorted(files) if could_be_contract(name))
        found += [(path, prefix) for path in paths if is_contract(path)]
    if not found:
        raise GaugeblockError(f"{metadata}: no contract below this folder; 'gaugeblock init FOLDER' drafts one")
    return found


def is_contract(path: Path) -> bool:
    """Names such as `manifest.json` are common, so those count only with the right content, or when they are broken."""
    if is_surely_contract(path.name):
        return True
    try:
        return could_be_contract(path.name) and recognise(Document.read(path)) is not NATIVE
    except ContractError as error:
        return "a contract is one mapping" not in str(error)
