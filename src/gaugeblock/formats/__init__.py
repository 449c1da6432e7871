"""The file formats. Each is a module here and a line of `FORMATS`, and is imported only when a file needs it."""

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from gaugeblock.storage.memory import Value
from gaugeblock.storage.source import Source

if TYPE_CHECKING:
    from gaugeblock.contract.base import Read


class Shape(Enum):
    """What a format opens a file into."""

    ROWS = "a table"  # a `batch.Table`
    LINES = "text"  # a `lines.Text`
    TREE = "a tree"  # plain data
    ARRAYS = "a file of arrays"  # a `dataset.Dataset`
    MESH = "a mesh"  # a `mesh.series.Series`


class Format(NamedTuple):
    name: str
    readers: Mapping[Shape, str]  # `module:function` here, from a `Request` to an `Opened`. The first is the usual one
    suffixes: str = ""
    keys: str = ""  # of `read`
    signatures: tuple[tuple[int, bytes], ...] = ()  # offset and bytes, for files that solvers name freely
    markers: tuple[str, ...] = ()  # a folder that holds one of these files is one file of this format
    named_files: str | None = None  # `module:function`, from a `Request` to the paths that the file names
    value_types: str = ""  # the classes of values in memory, as `package.Name`

    @property
    def shape(self) -> Shape:
        return next(iter(self.readers))

    @property
    def read_keys(self) -> list[str]:
        return self.keys.split() if self is TEXT or self.value_types else ["format", *self.keys.split()]

    @property
    def is_text(self) -> bool:
        return "encoding" in self.read_keys


_LINES = "encoding start end occurrence skip_rows"
_CELLS = "decimal dates comment names"
_COLUMNS = f"{_LINES} {_CELLS} delimiter widths"
_TEXT_TABLE = {Shape.ROWS: "text_table.table:open_table"}
_EXODUS = {Shape.MESH: "exodus.steps:open_mesh", Shape.ARRAYS: "netcdf:open_arrays"}
_LINKS = "hdf5_survey:named_paths"
_CLASSIC_NETCDF = ((0, b"CDF\x01"), (0, b"CDF\x02"), (0, b"CDF\x05"))
_HDF5 = tuple((offset, b"\x89HDF\r\n\x1a\n") for offset in (0, *(512 << n for n in range(8))))  # after a user block
_NUMPY = "numpy.ndarray numpy.complexfloating builtins.complex"
_ARROW = "pyarrow.Table pyarrow.RecordBatch pyarrow.Array pyarrow.ChunkedArray polars.DataFrame polars.Series"
_XARRAY = "xarray.Dataset xarray.DataArray xarray.DataTree xarray.Variable"


def _readers(module: str, *shapes: Shape) -> dict[Shape, str]:
    functions = {Shape.ROWS: "open_table", Shape.TREE: "open_tree", Shape.ARRAYS: "open_arrays"}
    return {shape: f"{module}:{functions[shape]}" for shape in shapes}


def _stored(content: str) -> tuple[tuple[int, bytes], ...]:
    """A stored value says what it holds in its first key, or if it is a zip file, in the name of its first member."""
    return (0, f'{{"gaugeblock": "{content}"'.encode()), (30, f"gaugeblock-{content}.json".encode())


_VTK_SUFFIXES = ".vtk .vtu .vtp .vti .vtr .vts .pvtu .pvtp .pvti .pvtr .pvts .vtm .vtmb .pvd"


def _mesh(module: str) -> dict[Shape, str]:
    return {Shape.MESH: f"{module}:open_mesh", Shape.ARRAYS: f"{module}:open_arrays"}


TEXT = Format("text", {Shape.LINES: "lines:open_text"}, keys=f"{_LINES} decimal")
EXTRACT = Format("extract", {Shape.TREE: "extract:open_tree"}, keys=f"{_LINES} extract")
FORMATS = [
    Format("csv", _TEXT_TABLE, ".csv .tsv", _COLUMNS),  # the delimiter is found in the content
    Format("tsv", _TEXT_TABLE, keys=_COLUMNS),
    Format("whitespace", _TEXT_TABLE, keys=_COLUMNS),
    Format("fixed", _TEXT_TABLE, keys=_COLUMNS),
    Format("xyz", {Shape.ROWS: "xyz:open_table"}, ".xyz .extxyz", _COLUMNS),
    Format("parquet", {Shape.ROWS: "parquet:open_table"}, ".parquet .pq", "decimal dates"),
    Format(
        "jsonl", {Shape.ROWS: "jsonl:open_table", Shape.TREE: "jsonl:open_tree"}, ".jsonl .ndjson", f"{_LINES} dates"
    ),
    Format("xlsx", {Shape.ROWS: "xlsx:open_table"}, ".xlsx .xlsm", f"sheet start end occurrence skip_rows {_CELLS}"),
    Format("json", {Shape.TREE: "json:open_tree"}, ".json", "encoding"),
    Format("yaml", {Shape.TREE: "yaml:open_tree"}, ".yaml .yml", "encoding"),
    Format("toml", {Shape.TREE: "toml:open_tree"}, ".toml", "encoding"),
    Format("xml", {Shape.TREE: "xml:open_tree"}, ".xml", "encoding"),
    Format("npy", {Shape.ARRAYS: "npy:open_npy"}, ".npy", signatures=((0, b"\x93NUMPY"),)),
    Format("npz", {Shape.ARRAYS: "npy:open_npz"}, ".npz"),
    Format("hdf5", {Shape.ARRAYS: "hdf5:open_arrays"}, ".h5 .hdf5 .hdf .he5", signatures=_HDF5, named_files=_LINKS),
    Format(
        "netcdf", {Shape.ARRAYS: "netcdf:open_arrays"}, ".nc .nc4 .cdf", signatures=_CLASSIC_NETCDF, named_files=_LINKS
    ),
    Format("exodus", _EXODUS, ".e .exo .ex2 .exii", named_files=_LINKS),
    Format("zarr", {Shape.ARRAYS: "zarr:open_arrays"}, ".zarr", markers=("zarr.json", ".zgroup", ".zarray")),
    Format(
        "vtk",
        _mesh("vtk.files"),
        _VTK_SUFFIXES,
        signatures=((0, b"# vtk DataFile"),),
        named_files="vtk.files:named_files",
    ),
    Format("vtkhdf", _mesh("vtk.hdf"), ".vtkhdf", named_files="mesh.linked:named_files"),
    Format("xdmf", _mesh("vtk.xdmf"), ".xdmf .xmf .xdmf2 .xdmf3 .xmf2 .xmf3", named_files="vtk.xdmf:named_files"),
    Format("gauge-data", _readers("values.stored", Shape.TREE, Shape.ROWS), ".gauge", signatures=_stored("data")),
    Format("gauge-table", _readers("values.stored", Shape.ROWS), ".gauge", signatures=_stored("table")),
    Format("gauge-arrays", _readers("values.stored", Shape.ARRAYS), ".gauge", signatures=_stored("arrays")),
    Format("a NumPy array", _readers("values.numpy", Shape.ARRAYS, Shape.TREE, Shape.ROWS), value_types=_NUMPY),
    Format("a pandas table", _readers("values.pandas", Shape.ROWS), value_types="pandas.DataFrame pandas.Series"),
    Format("an Arrow or polars table", _readers("values.arrow", Shape.ROWS), value_types=_ARROW),
    Format("an xarray object", _readers("values.xarray", Shape.ARRAYS), value_types=_XARRAY),
    # Last, since it takes any other value, and refuses those that are not plain data.
    Format("plain data", _readers("values.plain", Shape.TREE, Shape.ROWS, Shape.ARRAYS), value_types="builtins.object"),
]


def named(name: str) -> Format:
    return next(form for form in FORMATS if form.name == name)


def format_of(source: Source, read: "Read") -> Format | None:
    """As far as the contract and the file's name tell."""
    if isinstance(source, Value):
        classes = {f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in type(source.value).__mro__}
        return next((form for form in FORMATS if classes.intersection(form.value_types.split())), None)
    if read.extract:
        return EXTRACT
    if read.format:
        return named(read.format)
    suffix = source.suffix
    forms = [form for form in FORMATS if suffix in form.suffixes and suffix in form.suffixes.split()]
    if len(forms) > 1 and source.exists():
        return format_by_content(source) or forms[0]
    return next(iter(forms), None)


def format_by_content(source: Source) -> Format | None:
    if source.is_folder():
        return next((form for form in FORMATS if any(source.child(name).exists() for name in form.markers)), None)
    signatures = [(form, offset, signature) for form in FORMATS for offset, signature in form.signatures]
    with source.open() as stream:
        head = stream.read(max(offset + len(signature) for _, offset, signature in signatures))
    return next((form for form, offset, signature in signatures if head.startswith(signature, offset)), None)
