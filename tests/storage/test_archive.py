"""References in tarballs and zip files."""

import io
import tarfile
import zipfile

import pytest
from rig import verdicts


def tarball(*members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members:
            header = tarfile.TarInfo(name)
            header.type, header.size = (tarfile.SYMTYPE, 0) if content is None else (tarfile.REGTYPE, len(content))
            archive.addfile(header, io.BytesIO(content or b""))
    return buffer.getvalue()


def zipped(*members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("gold.tar.gz", tarball), ("gold.zip", zipped)])
def test_references_in_an_archive_are_verified_sealed_and_accepted(rig, name, pack):
    rig.pair(
        name, pack(("./results/1/a.csv", b"x\n0.5\n"), ("results/2/a.csv", b"x\n0.5\n"), ("notes.txt", b"keep")), None
    )
    rig.pair("1/a.csv", None, "x\n0.5\n").pair("2/a.csv", None, "x\n0.6\n")
    rig.contract({"reference_root": f"{name}/results"}, reference="*/a.csv").seal().expect(0)
    assert verdicts(rig.verify()) == {"q:1/a.csv": "pass", "q:2/a.csv": "tolerance-failure"}
    before = rig.stored()
    rig.accept().expect(0)
    assert rig.verify()
    first = rig.stored()
    for path, content in before.items():
        rig.pair(path, content, None)
    rig.accept().expect(0)
    assert rig.stored() == first
    rig.pair("notes.txt", None, "keep").contract({"reference_root": name}, kind="files", reference="notes.txt")
    assert rig.verify()


@pytest.mark.parametrize("member", [("link", None), ("../b.csv", b""), ("/b.csv", b""), ("a.csv", b"x\n9\n")])
def test_unsafe_members_are_refused(rig, member):
    rig.pair("gold.tgz", tarball(("a.csv", b"x\n0.5\n"), member), None).pair("a.csv", None, "x\n0.5\n")
    rig.contract({"reference_root": "gold.tgz"}, reference="a.csv").run("verify").expect(2, "environment", member[0])


@pytest.mark.parametrize(("offset", "value"), [(8, 1), (10, 9)], ids=["encrypted", "deflate64"])
def test_a_zip_that_python_cannot_read_is_refused_in_plain_words(rig, offset, value):
    content = bytearray(zipped(("a.csv", b"x\n0.5\n")))
    content[content.index(b"PK\1\2") + offset] = value
    rig.pair("gold.zip", bytes(content), None).pair("a.csv", None, "x\n0.5\n")
    rig.cli("diff", rig.ref / "gold.zip", rig.out).expect(2, "member 'a.csv' is encrypted, or compressed")
