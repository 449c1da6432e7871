from typing import Annotated

from pydantic import AfterValidator

from gaugeblock.contract.base import Model, Names, OneOrMore, json_path_or_name
from gaugeblock.judge.forms import Tolerance
from gaugeblock.kinds.text.spec import Rewriting

Selector = Annotated[str, AfterValidator(json_path_or_name)]


class Redacted(Model):
    """Below the keys in `under`, a reference string among the values of `fields` stands for any string.

    `fields` maps dotted key paths from there to those strings, and `accept` redacts by it.
    """

    under: Names
    fields: dict[str, str]


class TreeSpec(Rewriting):
    """JSON, YAML, TOML, or values extracted from a log."""

    ignore_key = "ignore"

    tolerances: dict[Selector, Tolerance] = {}
    ignore: Annotated[list[Selector], OneOrMore] = []
    redacted: Redacted | None = None

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {"ignore": self.ignore}
