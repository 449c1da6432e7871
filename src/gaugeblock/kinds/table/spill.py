"""Tables that do not fit in memory: Arrow's dataset writer parts both sides by fingerprint into temporary files."""

import struct
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import dataset, ipc

from gaugeblock.errors import JobError, describe
from gaugeblock.formats import arrow
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.batch import Batch
from gaugeblock.formats.cells import Numbers
from gaugeblock.kinds.table.held import Held, Repeated, expanded

_BITS = 5
_FIRST_BIT = 16  # the highest bits of a fingerprint are the index's


def partitions(
    references: Iterator[Batch], actuals: Iterator[Batch], splits: int, budget: int
) -> Generator[tuple[Iterator[Batch], Iterator[Batch]], None, None]:
    """Pairs of parts. Rows with one key are in one pair, in their order. Each further split uses other bits."""
    with tempfile.TemporaryDirectory(prefix="gaugeblock-") as temporary:
        folders = Path(temporary, "reference"), Path(temporary, "actual")
        try:
            for batches, folder in zip((actuals, references), folders[::-1], strict=True):
                with closing(ahead(_chunks(batches, budget // 4), depth=1)) as chunks:
                    _write(chunks, folder, splits)
        except OSError as error:
            remedy = "free some space, or point TMPDIR at a larger disk"
            raise JobError("environment", f"cannot spill rows to {temporary} ({describe(error)}); {remedy}") from error
        for part in range(1 << _BITS):
            with closing(ahead(_read(folders[0] / str(part)), depth=64)) as reference_part:
                yield reference_part, _read(folders[1] / str(part))


def _write(chunks: Iterator[Batch], folder: Path, splits: int) -> None:
    # One call for each chunk, because the writer reads ahead of a stream without a bound.
    for n, chunk in enumerate(chunks):
        assert chunk.fingerprints is not None
        part = (chunk.fingerprints >> np.uint64(_FIRST_BIT + _BITS * splits)).astype(np.uint8) % np.uint8(1 << _BITS)
        dataset.write_dataset(
            _to_arrow(chunk).append_column("part", arrow.from_numpy(part)),
            folder,
            format="ipc",
            basename_template=f"{n:09}-{{i}}.arrow",
            partitioning=dataset.partitioning(pa.schema([("part", pa.uint8())])),
            existing_data_behavior="overwrite_or_ignore",
            min_rows_per_group=len(chunk),
            max_rows_per_group=len(chunk),
            use_threads=False,
        )


def _chunks(batches: Iterator[Batch], size: int) -> Iterator[Batch]:
    held = Held()
    for batch in batches:
        held.add(batch)
        if held.size >= size:
            yield held.whole()
    if held.size:
        yield held.whole()


def _read(folder: Path) -> Iterator[Batch]:
    for path in sorted(folder.glob("*.arrow")):
        with pa.OSFile(str(path)) as file:
            batch = _from_arrow(ipc.open_file(file).read_all())
        path.unlink()
        positions = batch.position_array()  # the writer does not promise to keep the order
        yield batch if (positions[1:] > positions[:-1]).all() else expanded(batch).take(np.argsort(positions))


def _to_arrow(batch: Batch) -> Any:
    assert batch.fingerprints is not None
    arrays = {"position": arrow.from_numpy(batch.position_array()), "hash": arrow.from_numpy(batch.fingerprints)}
    for name, column in batch.columns.items():
        if isinstance(column, Repeated):
            continue
        if not isinstance(column, Numbers):
            arrays[f"text:{name}"] = column
            continue
        values = column.values
        stored = (
            arrow.from_texts(list(map(_spelled, values))) if values.dtype.kind in "Oc" else arrow.from_numpy(values)
        )
        arrays[f"{values.dtype.name}:{name}"] = stored
        if column.missing is not None:
            arrays[f"missing:{name}"] = arrow.from_numpy(column.missing)
    repeated = {name: column.value for name, column in batch.columns.items() if isinstance(column, Repeated)}
    return pa.Table.from_arrays(list(arrays.values()), list(arrays), metadata=repeated)


def _from_arrow(table: Any) -> Batch:
    positions, hashes, *arrays = map(arrow.single, table.columns)
    repeated = {name.decode(): Repeated(value.decode()) for name, value in (table.schema.metadata or {}).items()}
    batch = Batch(repeated, arrow.to_numpy(positions, np.int64), arrow.to_numpy(hashes, np.uint64))
    for stored_name, array in zip(table.column_names[2:], arrays, strict=True):
        kind, _, name = stored_name.partition(":")
        if kind == "missing":
            batch.columns[name] = batch.columns[name]._replace(missing=arrow.to_mask(array))
        elif kind == "object" or kind.startswith("complex"):
            batch.columns[name] = Numbers(np.array(list(map(_unspelled, array.to_pylist())), kind))
        else:
            batch.columns[name] = array if kind == "text" else Numbers(arrow.to_numpy(array, kind))
    return batch


def _spelled(number: Any) -> str:
    """A number that Arrow has no type for. A float goes by its bits, which may mark an overflow."""
    if isinstance(number, float):
        return f"f{struct.pack('d', number).hex()}"
    return f"{'i' if isinstance(number, int) else 'd' if isinstance(number, Decimal) else 'c'}{number}"


def _unspelled(text: str) -> Any:
    if text[0] == "f":
        return struct.unpack("d", bytes.fromhex(text[1:]))[0]
    return {"i": int, "d": Decimal, "c": complex}[text[0]](text[1:])
