"""Every small change that can be made to a file, one at a time."""

import re
import shutil
import zipfile

import h5py
import netCDF4
import numpy as np
import zarr

from gaugeblock.commands.diff import diff_session
from gaugeblock.formats.inventory import Excuse
from gaugeblock.kinds.sketch import Wishes
from gaugeblock.run.options import Options

_TOKEN = re.compile(r"(?P<number>\d+\.?\d*)|[^\W\d_]+")


def outcome(reference, actual):
    """`fails`, or the listed excuses that a pass names with what they cover, or `passes in silence`."""
    report = diff_session(reference, actual, Wishes(relative=1e-6), Options()).verify()
    [result] = report.quantities
    if not report:
        assert "cannot compare" not in result.message, result.message
        return "fails"
    excuses = [line for line in result.unchecked if line.startswith(tuple(excuse.what for excuse in Excuse))]
    return "; ".join(line.rpartition(":")[0] for line in excuses) or "passes in silence"


def in_text(text):
    """What was changed, and the text afterwards: each number and word replaced, and each line dropped."""
    for match in _TOKEN.finditer(text):
        other = match[0][:-1] + ("y" if match[0].endswith("z") else "z")
        if match["number"]:
            other = str(int(match[0][0]) % 9 + 1) + match[0][1:]
        line = text.count("\n", 0, match.start()) + 1
        yield f"{match[0]} in line {line}", text[: match.start()] + other + text[match.end() :]
    lines = text.splitlines(keepends=True)
    for n, line in enumerate(lines):
        if line.strip():
            yield f"no line {n + 1}", "".join(lines[:n] + lines[n + 1 :])


def other_value(value):
    if isinstance(value, bytes):
        return b"y" + value[1:] if value.startswith(b"z") else b"z" + value[1:]
    if isinstance(value, str):
        return other_value(value.encode()).decode(errors="ignore")
    if isinstance(value, bool | np.bool_):
        return not value
    if isinstance(value, int | np.integer | np.datetime64):
        return value + 1
    if isinstance(value, np.ndarray):
        return next(in_array(value))[1]
    return value * 1.5 if np.isfinite(value) and 0 < abs(value) < 1e30 else type(value)(1)


def in_array(values):
    values = np.asarray(values)
    for field in values.dtype.names or ():
        for where, changed in in_array(values[field]):
            copy = values.copy()
            copy[field] = changed
            yield f".{field}{where}", copy
    for index in () if values.dtype.names else np.ndindex(values.shape):
        copy = values.copy()
        copy[index] = other_value(values[index])
        yield str(list(index)), copy


def _in_attribute(value):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from ((f".{key}{where}", value | {key: other}) for where, other in _in_attribute(item))
    elif isinstance(value, list):
        yield from ((where, other.tolist()) for where, other in in_array(value))
    elif isinstance(value, np.ndarray):
        yield from in_array(value)
    else:
        yield "", other_value(value)


# Each of the rest yields what it changes, and a function that writes the changed file.


def of_text(path):
    for what, text in in_text(path.read_text()):
        yield what, lambda target, text=text: target.write_text(text)


def of_workbook(path):
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}

    def save(target, name, content):
        with zipfile.ZipFile(target, "w") as package:
            for part, stored in (parts | {name: content}).items():
                package.writestr(part, stored)

    for name in (name for name in parts if re.search("worksheets/sheet|sharedStrings|comments", name)):
        content = parts[name].decode()
        for match in re.finditer(r"(?<=<[vt]>)[^<]+", content):
            for what, text in in_text(match[0]):
                changed = content[: match.start()] + text + content[match.end() :]
                yield f"{what} of {match[0]!r}", lambda target, n=name, c=changed: save(target, n, c)


def of_npy(path):
    for where, values in in_array(np.load(path)):
        yield where, lambda target, values=values: np.save(target, values)


def of_npz(path):
    with np.load(path) as file:
        arrays = dict(file)
    for name, values in arrays.items():
        others = {other: arrays[other] for other in arrays if other != name}
        yield f"no {name}", lambda target, others=others: np.savez(target, **others)
        for where, changed in in_array(values):
            yield name + where, lambda target, all_=others | {name: changed}: np.savez(target, **all_)


def _edits(name, attributes, values):
    """As the name of a method of `Editor`, and its arguments."""
    for key, value in attributes.items():
        yield f"no {name}:{key}", "drop_attribute", (key,)
        yield from ((f"{name}:{key}{where}", "set_attribute", (key, other)) for where, other in _in_attribute(value))
    yield f"new {name}:extra", "set_attribute", ("extra", 1.5)
    if values is not None:
        yield from ((name + where, "set_values", (other,)) for where, other in in_array(values))


def _edited(path, opened, edit):
    def save(target):
        if path.is_dir():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(path, target)
        else:
            shutil.copyfile(path, target)
        file = opened(target)
        edit(file)
        getattr(file, "close", lambda: None)()

    return save


def _of_nodes(path, opened, nodes, set_attribute, drop_attribute):
    actions = {
        "set_attribute": set_attribute,
        "drop_attribute": drop_attribute,
        "set_values": lambda node, values: node.__setitem__(..., values),
    }
    for name, attributes, values in nodes:
        for what, action, arguments in _edits(name, attributes, values):

            def edit(file, name=name, act=actions[action], arguments=arguments):
                act(file[name] if name else file, *arguments)

            yield what, _edited(path, opened, edit)


def _of_mappings(path, opened, nodes):
    """h5py and zarr have one interface."""
    yield from _of_nodes(
        path,
        opened,
        nodes,
        lambda node, *item: node.attrs.__setitem__(*item),
        lambda node, key: node.attrs.__delitem__(key),
    )
    for name, _, _ in nodes[1:]:
        yield f"no {name}", _edited(path, opened, lambda file, name=name: file.__delitem__(name))


def of_hdf5(path):
    with h5py.File(path) as file:
        found = [("", file)]
        file.visititems(lambda name, node: found.append((name, node)))
        nodes = [(name, dict(node.attrs), node[...] if hasattr(node, "shape") else None) for name, node in found]
    return _of_mappings(path, lambda target: h5py.File(target, "r+"), nodes)


def of_zarr(path):
    root = zarr.open_group(path, mode="r")
    found = [("", root), *sorted(root.members(max_depth=None))]
    nodes = [(name, dict(node.attrs), node[...] if hasattr(node, "shape") else None) for name, node in found]
    return _of_mappings(path, lambda target: zarr.open_group(target, mode="r+"), nodes)


def of_netcdf(path):
    def opened(target, mode="a"):
        file = netCDF4.Dataset(target, mode)
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        return file

    def walk(group, prefix):
        yield prefix.rstrip("/"), group.__dict__, None
        for name, node in group.variables.items():
            # The library lets nobody change the fill of a variable that has been written.
            yield prefix + name, {k: v for k, v in node.__dict__.items() if k != "_FillValue"}, node[...]
        for name, inner in group.groups.items():
            yield from walk(inner, f"{prefix}{name}/")

    with opened(path, "r") as file:
        nodes = list(walk(file, ""))
        variables = list(file.variables)
    yield from _of_nodes(
        path, opened, nodes, lambda node, *item: node.setncattr(*item), lambda node, key: node.delncattr(key)
    )
    for name in (name for name in variables if name not in file.dimensions):
        yield f"{name} renamed", _edited(path, opened, lambda file, name=name: file.renameVariable(name, "other"))
