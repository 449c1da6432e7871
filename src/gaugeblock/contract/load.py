"""From a file to a checked bundle: the contract, and each comparison with its defaults applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaugeblock.contract.comparison import SPELLINGS, Comparison
from gaugeblock.contract.document import Document, known_keys, mapping_at, unknown_key
from gaugeblock.contract.model import CONTRACT_VERSION, Contract, Provenance
from gaugeblock.documents import Location
from gaugeblock.errors import GaugeblockError
from gaugeblock.harnesses import Dialect, recognise
from gaugeblock.kinds import BUILT_IN, DEFAULT_KIND, find_kind
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Root

_NOT_OVERRIDABLE = ("reference", "actual", "reference_in", "overrides", "run")


@dataclass
class Bundle:
    """A loaded contract and where it lives. `prefix` is its folder within a folder of contracts."""

    document: Document
    dialect: Dialect
    contract: Contract
    comparisons: dict[str, Comparison]
    prefix: str = ""

    @property
    def folder(self) -> Path:
        return self.document.path.parent

    @property
    def reference_root(self) -> Root:
        return Root.at(self.folder / (self.contract.reference_root or ""))

    @property
    def provenance(self) -> Provenance:
        return self.contract.provenance or Provenance.model_construct()

    def overridden(self, name: str, globs: Sequence[str]) -> Comparison:
        """A comparison with these of its overrides applied. Where two set one key, the first wins."""
        keys = self.contract.comparisons[name]
        spec = _comparison(self.document, self.contract.defaults, name, keys, globs, self.comparisons[name].overrides)
        self.document.raise_problems()
        assert spec is not None
        return spec


def load(path: Path, options: Options | None = None, prefix: str = "") -> Bundle:
    return load_document(Document.read(path), options or Options(), prefix)


def load_document(document: Document, options: Options, prefix: str = "") -> Bundle:
    dialect = recognise(document)
    data = dialect.translate(document, options, prefix)
    version = data.get("version")
    if isinstance(version, int) and version > CONTRACT_VERSION:
        newer = f"version {version} is newer than this gaugeblock reads ({CONTRACT_VERSION}); upgrade gaugeblock"
        document.complain(["version"], newer)
        document.raise_problems()
    contract = document.validate(Contract, data)

    # The comparisons are checked even when the top level is wrong, so that every error is told at once.
    defaults, written = mapping_at(data, "defaults"), mapping_at(data, "comparisons")
    comparisons = {}
    for name, keys in written.items():
        if not isinstance(keys, dict):
            document.complain(["comparisons", name], "a comparison is a mapping, such as {reference: a.csv}")
        elif spec := _comparison(document, defaults, name, keys):
            comparisons[name] = spec
            for glob in spec.overrides:
                _comparison(document, defaults, name, keys, [glob], spec.overrides)
    _check_defaults(document, defaults, [type(spec) for spec in comparisons.values()])
    document.raise_problems()
    assert contract is not None
    return Bundle(document, dialect, contract, comparisons, prefix)


def _comparison(
    document: Document,
    defaults: dict[str, Any],
    name: str,
    own: dict[str, Any],
    globs: Sequence[str] = (),
    overrides: dict[str, dict[str, Any]] | None = None,
) -> Comparison | None:
    here = ("comparisons", name)
    layers: list[tuple[Location, dict[str, Any]]] = [(here, own)]
    for glob in globs:
        layers.insert(-1, ((*here, "overrides", glob), (overrides or {})[glob]))

    keys: dict[str, Any] = {}
    origins: dict[str, Location] = {}
    for location, layer in layers:
        for spelling, value in layer.items():
            key = SPELLINGS.get(spelling, spelling)
            if layer is not own and key in _NOT_OVERRIDABLE:
                document.complain((*location, spelling), f"{spelling!r} cannot be overridden; add a comparison")
            elif key != spelling and key in layer:
                document.complain((*location, spelling), f"this is another spelling of {key!r}; keep one")
            elif key not in keys:
                keys[key], origins[key] = value, (*location, spelling)

    try:
        model = find_kind(str(keys.get("kind", defaults.get("kind", DEFAULT_KIND)))).model
    except GaugeblockError as error:
        document.complain(origins.get("kind", ("defaults", "kind")), str(error))
        return None
    inherited: list[str] = []
    for spelling, value in defaults.items():
        key = SPELLINGS.get(spelling, spelling)
        is_given = key in keys or model.alternatives.get(key) in keys.keys() - set(inherited)
        if key in model.model_fields and not is_given:
            keys[key], origins[key] = value, ("defaults", spelling)
            inherited.append(key)
    spec = document.validate(model, keys, here, origins)
    if spec is not None:
        spec.inherits(inherited)
    return spec


def _check_defaults(document: Document, defaults: dict[str, Any], used: list[type[Comparison]]) -> None:
    known = {*SPELLINGS, *(key for model in set(used) for key in known_keys(model))}
    if not defaults.keys() <= known:
        known.update(key for kind in BUILT_IN.values() for key in known_keys(kind.model))
    for key in defaults.keys() - known:
        document.complain(["defaults", key], unknown_key(key, known))
