"""Long texts take short cuts and are read in stretches. Neither changes what is found."""

import random
import re

import numpy as np
import pytest
from rig import CLOSE, verdict

from gaugeblock.formats import arrow, lexer, tokens
from gaugeblock.formats.lines import Lines
from gaugeblock.kinds.text import compare, streams
from gaugeblock.kinds.text.patterns import matching_lines

USUAL = ["9", "-99", "9.99", "-9.9E+99", "9.9D-99", ".9", "9.", "9e9", "x", "= ", " ", "  ", "\t", ", ", "(", "é", "-"]
USUAL += ["+9", "+9.9", "9" * 15, "9" * 17]
ODD = ["9.9999-999", "9.9-999", "9.9+99", "9,99", "-9,9", "9e999", "1.#INF", "9.#IND", "nan", "nan(9)", "S99", "9.9.9"]


def random_lines(seed, count=300):
    """A few templates, in which each 9 becomes any digit."""
    chance = random.Random(seed)
    usual = [chance.choice(["", " ", " "]).join(chance.choices(USUAL, k=chance.randrange(6))) for _ in range(6)]
    odd = ["".join(chance.choices(USUAL + ODD, k=4)) for _ in range(6)]
    templates = chance.choices(usual + odd, [8] * 6 + [1] * 6, k=count)
    texts = ["".join(chance.choice("00112359") if each == "9" else each for each in line) for line in templates]
    return Lines.of(texts, range(1, count + 1))


def found(lines):
    lexed = lexer.lex(lines)
    numbers = lexed.first, lexed.integers, lexed.is_integer, lexed.values.view(np.uint64)
    return lexed.skeletons.to_pylist(), [each.tolist() for each in numbers]


def test_lines_are_lexed_alike_by_shape_in_stretches_and_plainly(monkeypatch):
    samples = [random_lines(seed) for seed in range(200)]
    strings = (arrow.from_offsets(each.offsets(), each.data) for each in samples)
    assert sum(lexer._scan_by_shape(each) is not None for each in strings) > 100
    texts = (np.frombuffer(each.data, np.uint8) for each in samples)
    assert 20 < sum(lexer._are_plain(text, tokens.find_tokens(text, True)[0]) for text in texts) < 180
    by_shape = list(map(found, samples))
    monkeypatch.setattr(lexer, "_FEWEST_LINES", 10**9)
    assert list(map(found, samples)) == by_shape
    monkeypatch.setattr(tokens, "_STRETCH", 331)
    monkeypatch.setattr(tokens, "_MARGIN", 120)
    assert list(map(found, samples[:20])) == by_shape[:20]


def test_a_pattern_matches_the_lines_that_python_finds():
    chance = random.Random(1)
    texts = ["".join(chance.choices("ab c:A", k=chance.randrange(7))) for _ in range(400)]
    lines = arrow.from_texts([f"{text}\n" for text in texts])
    atoms = ["a", "b", "ab", " ", ":", "^", "$", r"\b", r"\s*", ".*", "b*", "a?", "c{0}", " +", "|", "(?!a)", "[^a]"]
    for _ in range(400):
        pattern = chance.choice(["", "", "(?i)"]) + "".join(chance.choices(atoms, k=chance.randrange(1, 5)))
        expected = [n for n, text in enumerate(texts) if re.search(pattern, text)]
        assert matching_lines(pattern, lines).tolist() == expected, pattern


@pytest.mark.parametrize("seed", range(12))
def test_lines_align_in_windows_as_they_do_whole(rig, monkeypatch, seed):
    chance = random.Random(seed)
    reference = [f"step {n} energy {chance.random()}\n" for n in range(600)]
    actual = reference[: chance.choice([600, 600, 250])]
    for place in sorted(chance.sample(range(10, len(actual) - 60, 60), 2), reverse=True):
        added = [chance.choice(["cut back\n", "step 7 energy 2.5\n"])] * chance.choice([0, 1, 3, 50])
        actual[place : place + chance.choice([0, 0, 2]) + (not added)] = added
    whole = rig.check("".join(reference), "".join(actual), "a.log", kind="text", tolerance=CLOSE)
    monkeypatch.setattr(streams, "WINDOW", 100)
    monkeypatch.setattr(compare, "_BLOCK_BYTES", 500)
    monkeypatch.setattr(compare, "_WORTH_A_THREAD", 0)
    assert whole.result == "fail"
    assert rig.verify().quantities[0].to_dict() == whole.to_dict()


def test_a_run_that_stopped_early_is_counted_to_the_end(rig, monkeypatch):
    monkeypatch.setattr(streams, "WINDOW", 40)
    monkeypatch.setattr(compare, "_BLOCK_BYTES", 200)
    lines = [f"step {n} done\n" for n in range(1000)]
    result = rig.check("".join(lines), "".join(lines[:100]), "a.log", kind="text", tolerance=CLOSE)
    assert (verdict(result), result.missing_rows, result.failed_values) == ("content-mismatch", 900, 900)
    assert result.message.startswith("900 lines missing")
