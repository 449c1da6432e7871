"""Where each check's reference lives. Users commit these files, so the names must never change."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from gaugeblock.contract.model import variant_name
from gaugeblock.errors import GaugeblockError
from gaugeblock.storage.variants import variant_folder

SUFFIX = ".gauge"
_REFERENCE = re.compile(r"[^.].*\.gauge(\.[^.]+){0,2}")
# What every file system keeps apart, and no shell acts on. A test's name has no dash, so the first one ends it.
_SAFE_TEST = re.compile(r"[a-z0-9_.]+")
_SAFE_LABEL = re.compile(r"[a-z0-9_.-]+")
_LONGEST_STEM = 80
_DIGEST_LENGTH = 12


def folder_for(test_file: Path) -> Path:
    return test_file.with_suffix("")


def folder_of_variant(folder: Path, variant: str | None) -> Path:
    try:
        return folder / variant_folder(variant_name(variant)) if variant else folder
    except ValueError as error:
        raise GaugeblockError(str(error)) from None


def names_in_file(node: pytest.Item | pytest.Collector) -> list[str]:
    """The classes and the test. A node's id would not do, as xdist may add a group to it."""
    chain = node.listchain()
    file = next((n for n, each in enumerate(chain) if isinstance(each, pytest.File)), len(chain))
    return [each.name for each in chain[file + 1 :]]


def stem_for(names: list[str], check: str | None) -> str:
    """`test_beam-steel@history`. Where anything had to be changed to get that, a digest of the true names follows."""
    test, bracket, parameters = ".".join(names).partition("[")
    stem, is_faithful = test, bool(_SAFE_TEST.fullmatch(test))
    for mark, label in (("-", parameters.removesuffix("]") if bracket else None), ("@", check)):
        if label is not None:
            stem += mark + label
            is_faithful &= bool(_SAFE_LABEL.fullmatch(label))
    if is_faithful and len(stem) <= _LONGEST_STEM and SUFFIX not in stem:
        return stem
    digest = hashlib.sha256(json.dumps([names, check]).encode()).hexdigest()[:_DIGEST_LENGTH]
    readable = re.sub(r"[^A-Za-z0-9_.@-]+", "_", stem)[:_LONGEST_STEM]
    return f"{readable}+{digest}"


def is_reference(name: str) -> bool:
    """The folder may also hold the tests' inputs."""
    return _REFERENCE.fullmatch(name) is not None
