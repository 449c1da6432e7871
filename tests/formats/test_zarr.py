"""A Zarr store is one file of arrays."""

import json
import shutil

import numpy as np
import pytest
import zarr
from rig import CLOSE, verdict, verdicts, write
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, ShardingCodec

HEAT = np.arange(1.0, 13.0).reshape(4, 3)


def store(folder, version=3, heat=HEAT, chunks=(2, 3), name="run.zarr", **attributes):
    group = zarr.open_group(folder / name, mode="w", zarr_format=version)
    array = group.create_group("core").create_array("heat", shape=heat.shape, chunks=chunks, dtype="f8")
    array[:] = heat
    array.attrs.update(attributes)
    return folder / name


@pytest.mark.parametrize("versions", [(2, 2), (3, 3), (2, 3)])
def test_values_and_units_count_and_storage_does_not(rig, versions):
    store(rig.ref, versions[0], units="K")
    store(rig.out, versions[1], HEAT * (1 + 1e-9), chunks=(1, 2), units="K")
    result = rig.result(kind="array", reference="run.zarr", tolerance=CLOSE)
    assert (verdict(result), result.compared_values) == ("pass", 12)
    store(rig.out, versions[1], HEAT + (HEAT == 8), units="K")
    assert rig.verify().quantities[0].worst_key == "core/heat[2,1]"
    store(rig.out, versions[1], units="C")
    assert verdicts(rig.verify()) == {"q": "unit-or-coordinate-mismatch"}


@pytest.mark.parametrize("version", [2, 3])
def test_a_lost_chunk_a_stray_file_and_an_array_under_no_group_fail(rig, version):
    store(rig.ref, version)
    rig.contract(kind="array", reference="run.zarr")
    (store(rig.out, version) / "core/heat" / ("1.0" if version == 2 else "c/1/0")).unlink()
    assert verdicts(rig.verify()) == {"q": "tolerance-failure"}
    write(store(rig.out, version) / "core/FAILED", "out of memory")
    assert "core/FAILED" in rig.verify().quantities[0].message
    made = store(rig.out, version)
    shutil.copytree(made / "core/heat", made / "loose/more")
    assert "loose/more" in rig.verify().quantities[0].message


def test_pickles_are_never_loaded(rig):
    for folder in (rig.ref, rig.out):
        path = store(folder, 2) / "core/heat/.zarray"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"filters": [{"id": "pickle"}]}))
    result = rig.result(kind="array", reference="run.zarr")
    assert (verdict(result), "pickle" in result.message) == ("environment", True)


@pytest.mark.parametrize("name", ["run.zarr", "unmarked"])
def test_diff_init_seal_and_accept_take_it_as_one_file(rig, name):
    for folder in (rig.ref, rig.out):
        store(folder, name=name)
    rig.cli("diff", rig.ref, rig.out).expect(0, f"PASS {name} ", "1 passed")
    rig.cli("diff", rig.ref / name, rig.out / name).expect(0, f"PASS {name} ", "1 passed")
    rig.cli("init", rig.ref).expect(0, "1 comparison, 1 reference sealed")
    rig.metadata = rig.ref / "metadata.yaml"
    store(rig.out, heat=HEAT * 2, chunks=(4, 3), name=name)
    rig.accept().expect(0)
    assert not (rig.ref / name / "core/heat/c/1").exists()
    rig.run("verify").expect(0)
    write(rig.ref / name / "core/heat/c/9/9", "")
    rig.cli("validate", rig.ref).expect(2, "digest-mismatch")


def test_a_glob_matches_stores(rig):
    for name in ("a.zarr", "b.zarr"):
        store(rig.ref, name=name)
        store(rig.out, heat=HEAT + (name == "b.zarr"), name=name)
    rig.contract(kind="array", reference="*.zarr")
    assert verdicts(rig.verify()) == {"q:a.zarr": "pass", "q:b.zarr": "tolerance-failure"}


@pytest.mark.parametrize("sealed_as", [{}, {"artifact_sets": {"all": {"paths": ["run.zarr"]}}}])
def test_a_store_in_an_archive(rig, sealed_as):
    shutil.make_archive(rig.ref / "gold", "gztar", store(rig.root / "packed").parent)
    store(rig.out, heat=HEAT * 2, chunks=(4, 3))
    rig.contract({"reference_root": "gold.tar.gz", "provenance": sealed_as}, kind="array", reference="run.zarr")
    rig.seal().expect(0)
    assert verdicts(rig.verify()) == {"q": "tolerance-failure"}
    rig.accept().expect(0)
    assert verdicts(rig.verify()) == {"q": "pass"}


@pytest.mark.parametrize("location", ["start", "end"])
@pytest.mark.parametrize("checksum", [[], [Crc32cCodec()]])
@pytest.mark.parametrize("lost", [0, 1, 40, 500])
def test_shards_that_were_cut_off_alike_are_refused(rig, location, checksum, lost):
    inner, index = [BytesCodec(), BloscCodec(clevel=0)], [BytesCodec(), *checksum]
    sharding = ShardingCodec(chunk_shape=(20,), codecs=inner, index_codecs=index, index_location=location)
    for side in (rig.ref, rig.out):
        array = zarr.create_array(
            side / "a.zarr", shape=(80,), dtype="f8", chunks=(80,), serializer=sharding, compressors=None
        )
        array[:60] = np.linspace(1, 2, 60)
        shard = side / "a.zarr/c/0"
        write(shard, shard.read_bytes()[: -lost or None])
    assert verdict(rig.result(kind="array", reference="a.zarr")) == ("environment" if lost else "pass")


@pytest.mark.parametrize("content", ["{}", '{"zarr_format": 3}', "[2]", '{"zarr_format": 2'])
def test_a_damaged_group_is_refused(rig, content):
    store(rig.ref, 2)
    write(store(rig.out, 2) / "core/.zgroup", content)
    assert verdict(rig.result(kind="array", reference="run.zarr")) == "environment"
