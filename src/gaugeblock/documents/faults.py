"""What is wrong with a document, and where."""

from collections.abc import Sequence

Location = Sequence[str | int]


class DocumentError(Exception):
    def __init__(self, line: int, problem: str, repeated_key: bool = False) -> None:
        super().__init__(f"{line}: {problem}")
        self.problem, self.repeated_key = problem, repeated_key


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DocumentError(line, f"is not in the {encoding.removesuffix('-sig')} encoding") from error
