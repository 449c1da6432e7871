"""Which quantities `--quantity` picks."""

from collections.abc import Collection, Iterable, Sequence

from gaugeblock.names import term_matches


class Selection:
    """A name that some quantity has is taken as it is. Any other is a glob, in which `*` crosses folders."""

    def __init__(self, wanted: Sequence[str] = (), known: Collection[str] = ()) -> None:
        self.is_everything = not wanted
        self._names = {name for name in wanted if name in known}
        self._globs = [name for name in dict.fromkeys(wanted) if name not in known]
        self.in_vain = [glob for glob in self._globs if not any(term_matches(glob, name) for name in known)]

    def asks_for(self, names: Iterable[str]) -> bool:
        return any(name in self._names or any(term_matches(glob, name) for glob in self._globs) for name in names)

    def picks(self, names: Iterable[str]) -> bool:
        return self.is_everything or self.asks_for(names)
