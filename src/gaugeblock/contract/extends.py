"""The files that a contract extends."""

import os
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from gaugeblock import limits
from gaugeblock.contract.document import Document, content_of
from gaugeblock.errors import ContractError
from gaugeblock.storage.source import Root


def shared_files(document: Document, extends: Any) -> list[Document]:
    """The nearest first. `extends` is the contract's own value of that key."""
    chain = [document]
    while isinstance(extends, str) and extends:
        path = path_from(chain[-1].path, extends)
        if problem := _why_not(chain, extends, path):
            chain[-1].complain(["extends"], problem)
            chain[-1].raise_problems()
        chain.append(_parsed(path, content_of(path)).afresh())
        extends = chain[-1].data.get("extends")
    return chain[1:]


def path_from(contract: Path, extends: str) -> Path:
    return Path(Root.at(contract.parent / extends.replace("\\", "/").replace("\0", "")).path)


def extended_paths(contract: Path) -> list[Path]:
    """For a contract that may not load: the files that it extends, as far as they can be followed."""
    paths = [contract]
    try:
        extends = Document.read(contract).data.get("extends")
        while isinstance(extends, str) and len(paths) <= limits.NESTING:
            if (path := path_from(paths[-1], extends)) in paths:
                break
            paths.append(path)
            extends = _parsed(path, content_of(path)).data.get("extends")
    except ContractError:
        pass
    return paths[1:]


def _why_not(chain: list[Document], extends: str, path: Path) -> str | None:
    if PureWindowsPath(extends).anchor or "\0" in extends:
        return f"{extends!r} must be a path from this file's folder, such as ../common.yaml"
    if not path.is_file():
        return f"there is no file {path}; the path starts at this file's folder"
    if any(os.path.realpath(path) == os.path.realpath(each.path) for each in chain):
        circle = " -> ".join(str(each) for each in (*(document.path for document in chain), path))
        return f"these files extend each other in a circle: {circle}"
    if len(chain) > limits.NESTING:
        return f"files extend one another past the limit of {limits.NESTING} levels"
    return None


@lru_cache(maxsize=64)
def _parsed(path: Path, content: bytes) -> Document:
    """A suite's contracts share a few files. The content is part of the key, so an edit is never missed."""
    return Document(path, content)
