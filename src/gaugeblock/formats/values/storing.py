"""Writing a value as a `.gauge` file."""

from typing import IO, Any

from gaugeblock.contract.base import Read
from gaugeblock.errors import GaugeblockError
from gaugeblock.formats import Shape
from gaugeblock.formats.opening import read_whole
from gaugeblock.formats.values import container
from gaugeblock.formats.values.stored_arrays import dataset_document
from gaugeblock.formats.values.stored_table import table_document
from gaugeblock.placeholders import Placeholders
from gaugeblock.storage.memory import Value


def store(value: Value, shape: Shape | None, placeholders: Placeholders, stream: IO[bytes]) -> None:
    if shape not in (Shape.TREE, Shape.ROWS, Shape.ARRAYS):
        raise GaugeblockError("this kind compares files; write the value to one, and check its path")
    data = read_whole(shape, value, Read())
    if shape is Shape.TREE:
        container.write(stream, "data", {"value": _in_order(data, placeholders)})
    elif shape is Shape.ROWS:
        container.write(stream, "table", *table_document(data, placeholders))
    else:
        container.write(stream, "arrays", *dataset_document(data))


def _in_order(tree: Any, placeholders: Placeholders) -> Any:
    """Equal dicts get the same bytes, however they were filled."""
    if isinstance(tree, str):
        return placeholders.apply(tree)
    if isinstance(tree, dict):
        items = {placeholders.apply(key): item for key, item in tree.items()}
        return {key: _in_order(items[key], placeholders) for key in sorted(items)}
    if not isinstance(tree, list):
        return tree
    if set(map(type, tree)) <= {int, float}:
        return container.Lines(tree)
    if all(isinstance(row, list) and set(map(type, row)) <= {int, float} for row in tree):
        return container.Lines(tree)
    return [_in_order(item, placeholders) for item in tree]
