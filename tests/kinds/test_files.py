"""Files and folders, by their bytes or names."""

import pytest
from rig import verdict


@pytest.mark.parametrize(
    ("actual", "keys", "expected"),
    [
        ({"a": "123", "sub/b": "4"}, {}, "pass"),
        ({"a": "124", "sub/b": "4"}, {}, "content-mismatch"),
        ({"a": "1234", "sub/b": "4"}, {}, "content-mismatch"),
        ({"a": "12", "sub/b": "45"}, {"mode": "prefix"}, "pass"),
        ({"a": "", "sub/b": "4"}, {"mode": "prefix"}, "content-mismatch"),
        ({"a": "9", "sub/b": "9"}, {"mode": "names"}, "pass"),
        ({"a": "123"}, {"mode": "names"}, "id-mismatch"),
        ({"a": "123", "sub/b": "4", "sub/.c": ""}, {}, "id-mismatch"),
        ({"a": "123", "sub/c.log": ""}, {"ignore": ["*.log", "sub/b", "core"]}, "pass"),
        ({"a": "123"}, {"ignore": ["*"]}, "nothing-compared"),
    ],
)
def test_folders(rig, actual, keys, expected):
    rig.pair("d/a", "123", None).pair("d/sub/b", "4", None)
    for name, content in actual.items():
        rig.pair(f"d/{name}", None, content)
    assert verdict(rig.result(kind="files", reference="d", **keys)) == expected


def test_two_empty_files_prove_nothing(rig):
    assert verdict(rig.check("", "", "a.bin", kind="files")) == "nothing-compared"
    assert verdict(rig.check("", "", "a.bin", kind="files", allow_empty=True)) == "pass"
