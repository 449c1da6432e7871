"""JSON and YAML as plain data, with the position of every fault. Contracts and trees are both read here."""

from gaugeblock.documents.faults import DocumentError, Location, decode
from gaugeblock.documents.json import json_lines, json_members, may_overflow, parse_json

__all__ = ["DocumentError", "Location", "decode", "json_lines", "json_members", "may_overflow", "parse_json"]
