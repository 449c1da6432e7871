"""A `.vtu` that is read without VTK gives just what VTK gives."""

import itertools
import re
from dataclasses import asdict

import numpy as np
import pytest
from meshes import box, plate, vtu
from rig import write
from test_vtk import array, image, save, unstructured

from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.vtk.xml_reader import read_if_plain

ENCODINGS = [
    {"DataMode": mode, "EncodeAppendedData": encoded, "CompressorType": packed, "HeaderType": header, "BlockSize": 64}
    for (mode, encoded), packed, header in itertools.product([(0, 0), (1, 0), (2, 0), (2, 1)], (0, 1), (32, 64))
]


def spelled(value):
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: spelled(each) for key, each in value.items()}
    return list(map(spelled, value)) if isinstance(value, list | tuple) else getattr(value, "__dict__", value)


def is_read_plainly(path):
    pieces = read_if_plain(str(path), {})
    if pieces is not None:
        by_vtk = read_apart(path, "vtk.xml_reader:read", str(path), {})
        assert spelled(list(map(asdict, pieces))) == spelled(list(map(asdict, by_vtk)))
    return pieces is not None


def with_random_fields(random):
    data = unstructured(image())
    for n, code in enumerate(random.permutation(["f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])[:5]):
        holder, count = [(data.GetPointData(), 30), (data.GetCellData(), 8), (data.GetFieldData(), 2)][n % 3]
        values = np.abs(random.normal(size=(count, random.integers(1, 5)))) * 30
        made = array(f"{code} é", values.astype(code))
        for component in range(values.shape[1] * (n == 1)):
            made.SetComponentName(component, f"part {component}")
        holder.AddArray(made)
    return data


@pytest.mark.parametrize("seed", range(len(ENCODINGS)))
def test_every_encoding_whole_or_damaged(tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "a.vtu"
    save(path, with_random_fields(random), settings=ENCODINGS[seed])
    assert is_read_plainly(path)
    # These notes are no data, and only VTK minds their damage.
    whole = re.sub(rb"<InformationKey.*?</InformationKey>", b"", path.read_bytes(), flags=re.DOTALL)
    values = [match.start(1) for match in re.finditer(rb'(?:Of\w+|offset|version|type)="\w*(\d)', whole)]
    for _ in range(40):
        place = random.choice(values) if random.random() < 0.3 else random.integers(len(whole))
        new = bytes(random.choice(list(b"0123456789AZ=- e"), random.choice([0, 1, 1, 1, 2])).tolist())
        is_read_plainly(write(path, whole[:place] + new + whole[place + 1 :]))


def test_pieces_and_cells_of_each_type(tmp_path):
    path = tmp_path / "a.vtu"
    assert is_read_plainly(write(path, vtu(box().part(range(3)), box().part(range(3, 8)), whole={"e": [1.5]})))
    read = [n for n in range(90) if is_read_plainly(write(path, vtu(plate().with_cell(2, n, [2, 3, 7, 6]))))]
    assert {8, 9, 10} <= set(read) and max(read) < 42


@pytest.mark.parametrize("word", ["nan", "1e999", "0x10", "1,5", "1.5.2", "1e", "", "1 2"])
def test_odd_numbers_are_left_to_vtk(tmp_path, word):
    assert not is_read_plainly(write(tmp_path / "a.vtu", vtu(plate()).replace("301.5", word)))
