"""TOML."""

import re
import tomllib
from typing import Any

from gaugeblock import limits
from gaugeblock.documents import DocumentError
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document, hash_comments, text_of, well_formed
from gaugeblock.numerals import fortran_float


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        text = text_of(request)
        return as_document(request, _parsed(text), hash_comments(text))


def _float(text: str) -> float:
    return float(text) if text.endswith(("inf", "nan")) else fortran_float(text)


def _parsed(text: str) -> Any:
    def plain(value: Any, depth: int) -> Any:
        if depth > limits.NESTING:
            raise RecursionError
        if isinstance(value, dict):
            return {key: plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [plain(item, depth + 1) for item in value]
        return value.isoformat() if hasattr(value, "isoformat") else value

    try:
        return plain(tomllib.loads(text, parse_float=_float), 0)
    except RecursionError as error:
        raise DocumentError(1, f"nested past the limit of {limits.NESTING} levels") from error
    except ValueError as error:
        position = re.search(r"at line (\d+)", str(error))
        line = int(position[1]) if position else text.count("\n") + 1
        is_repeated = "Cannot overwrite" in str(error) or "twice" in str(error)
        raise DocumentError(line, f"malformed TOML: {error}", is_repeated) from error
