"""Opening a `.gauge` file."""

from typing import Any

from gaugeblock.formats.batch import Table
from gaugeblock.formats.dataset import Dataset
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document
from gaugeblock.formats.values import container
from gaugeblock.formats.values.plain import tree_as_table
from gaugeblock.formats.values.stored_arrays import dataset_from
from gaugeblock.formats.values.stored_table import table_from


def open_tree(request: Request) -> Opened[Any]:
    _, document, members = container.read(request, "data")
    tree = document.pop("value")
    container.refuse_leftovers(document, members)
    return as_document(request, tree)


def open_table(request: Request) -> Opened[Table]:
    content, document, members = container.read(request, "table", "data")
    if content == "data":
        return tree_as_table(request, open_tree(request).data)
    table = table_from(request, document, members)
    container.refuse_leftovers(document, members)
    return table.opened()


def open_arrays(request: Request) -> Opened[Dataset]:
    _, document, members = container.read(request, "arrays")
    dataset = dataset_from(document, members)
    container.refuse_leftovers(document, members)
    return dataset.opened(request)
