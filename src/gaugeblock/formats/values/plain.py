"""Numbers, and nested dicts, lists and dataclasses."""

from typing import Any

import numpy as np

from gaugeblock.formats.batch import Table
from gaugeblock.formats.dataset import SOLE_NAME, Dataset
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document
from gaugeblock.formats.values import UnsupportedValueError, WrongShapeError, value_of
from gaugeblock.formats.values.arrow import Frame
from gaugeblock.formats.values.cells import table_of
from gaugeblock.formats.values.numpy import add_array
from gaugeblock.formats.values.trees import as_tree, unsupported


def _tree(value: Any) -> Any:
    if value is None or isinstance(value, bytes):  # None is more often a forgotten `return` than a result
        raise unsupported(value)
    return as_tree(value)


def open_tree(request: Request) -> Opened[Any]:
    return as_document(request, value_of(request, _tree))


def open_table(request: Request) -> Opened[Table]:
    return tree_as_table(request, value_of(request, _tree))


def tree_as_table(request: Request, tree: Any) -> Opened[Table]:
    """A list of records, a dict of columns, or one column."""
    if isinstance(tree, list) and all(isinstance(row, dict) for row in tree):
        names = dict.fromkeys(name for row in tree for name in row)
        columns = {name: [row.get(name) for row in tree] for name in names}
    else:
        columns = tree if isinstance(tree, dict) else {SOLE_NAME: tree}
    lengths = {len(cells) if isinstance(cells, list) else None for cells in columns.values()}
    if None in lengths or len(lengths) > 1:
        problem = "is not a table: that would be a list of dicts, or a dict of lists of one length"
        raise WrongShapeError(f"{request.source} {problem}")
    return Frame(request, table_of(columns)).opened()


def open_arrays(request: Request) -> Opened[Dataset]:
    """Lists of one shape are an array, and a dict of them is several."""
    dataset = Dataset()

    def add(name: str, tree: Any) -> None:
        if isinstance(tree, dict):
            for key, item in tree.items():
                add(f"{name}/{key}" if name else key, item)
        else:
            add_array(dataset, name or SOLE_NAME, np.array(tree, object))

    try:
        add("", value_of(request, _tree))
    except UnsupportedValueError as error:
        raise WrongShapeError(f"{request.source} is not an array, as the other side is: {error}") from error
    return dataset.opened(request)
