"""Telling a report that we wrote from any other file."""

import os
import re

_HEAD_BYTES = 1024
_OPENINGS = re.compile(
    rb'\{\n  "report_version": '
    rb'|<\?xml [^>]*>\n<testsuites[^>]*>\n  <testsuite name="gaugeblock"'
    rb"|## gaugeblock: "
    rb"|\s*<!doctype html>.*\"default-src 'none'; .*<title>(?:PASS|FAIL|NOT VALIDATED): ",
    re.DOTALL,
)


def is_report(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as stream:
            return _OPENINGS.match(stream.read(_HEAD_BYTES).replace(b"\r\n", b"\n")) is not None
    except OSError:
        return False
