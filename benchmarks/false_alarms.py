"""The false alarms and the power of the `statistics` kind, on simulated series: `python benchmarks/false_alarms.py`.

It prints the tables of docs/statistics.md. Every draw is seeded. The verdicts are those of the kind's own code.
"""

import argparse
import zlib
from collections import Counter
from statistics import median

import numpy as np

from gaugeblock.judge.forms import EXACT
from gaugeblock.kinds.statistics.measures import MEASURES, Series
from gaugeblock.kinds.statistics.verdict import verdict_on

AT_ONCE = 100  # series that are drawn together
ACTUALS = 5  # for each reference


def normal(random, shape):
    return random.standard_normal(shape)


def student(freedom):
    return lambda random, shape: random.standard_t(freedom, shape)


def filtered(response, noise=normal):
    """Noise through a filter, given by its response to a delay of one row. Half of a circular series is kept."""

    def draw(random, count, rows):
        delay = np.exp(-2j * np.pi * np.fft.rfftfreq(2 * rows))
        return np.fft.irfft(np.fft.rfft(noise(random, (count, 2 * rows))) * response(delay))[:, :rows]

    return draw


def fading(memory, noise=normal):
    """Each row keeps this share of the last. The variance is the noise's."""
    return filtered(lambda delay: np.sqrt(1 - memory**2) / (1 - memory * delay), noise)


def ringing(period, memory):
    return filtered(lambda delay: 1 / (1 - 2 * memory * np.cos(2 * np.pi / period) * delay + (memory * delay) ** 2))


def fractional(order):
    """Its correlations fall as a power of the distance, so no stretch of it is independent of the next."""

    def response(delay):
        lags = np.arange(1, len(delay))
        correlations = np.append(1, np.cumprod((lags - 1 + order) / (lags - order)))
        return np.sqrt(np.fft.rfft(np.append(correlations, correlations[-2:0:-1])).real)

    return filtered(response)


def sine(random, count, rows):
    phases = random.uniform(0, 2 * np.pi, (count, 1))
    return np.sin(np.arange(rows) * 2 * np.pi / 37.3 + phases) + 0.1 * normal(random, (count, rows))


def two_memories(share):
    return lambda *draw: (1 - share) ** 0.5 * fading(0)(*draw) + share**0.5 * fading(0.99)(*draw)


def three_memories(*draw):
    return fading(0)(*draw) + 0.7 * fading(0.8)(*draw) + 0.4 * fading(0.97)(*draw)


def two_levels(random, count, rows):
    hops = random.random((count, rows)) < 0.05
    return (np.cumsum(hops, axis=1) + random.integers(2, size=(count, 1))) % 2.0


def bursts(*draw):
    return normal(draw[0], draw[1:]) * np.exp(0.5 * fading(0.9)(*draw))


# What it is called, how it is drawn, the rows of the reference and of the actual, and how many columns there are.
CASES = [
    ("No memory", fading(0), 100, 100, 1),
    ("No memory", fading(0), 2000, 2000, 1),
    ("Memory 0.2", fading(0.2), 2000, 2000, 1),
    ("Memory 0.5", fading(0.5), 1000, 1000, 1),
    ("Memory 0.9", fading(0.9), 4000, 4000, 1),
    ("Memory 0.99", fading(0.99), 32000, 32000, 1),
    ("Memory 0.9, barely long enough", fading(0.9), 1200, 1200, 1),
    ("Memory 0.9, too short", fading(0.9), 400, 400, 1),
    ("Memory 0.5, a short actual", fading(0.5), 4000, 400, 1),
    ("Memory 0.5, a long actual", fading(0.5), 500, 4000, 1),
    ("Memory 0.5, 5 columns", fading(0.5), 1000, 1000, 5),
    ("Noise, and half the variance with memory 0.99", two_memories(0.5), 16000, 16000, 1),
    ("Noise, and 10% of the variance with memory 0.99", two_memories(0.1), 8000, 8000, 1),
    ("Noise, and memories 0.8 and 0.97", three_memories, 8000, 8000, 1),
    ("Heavy tails: t(5)", fading(0, student(5)), 2000, 2000, 1),
    ("Heavy tails: t(5), memory 0.9", fading(0.9, student(5)), 4000, 4000, 1),
    ("Very heavy tails: t(3)", fading(0, student(3)), 4000, 4000, 1),
    ("Heavy tails in bursts", bursts, 4000, 4000, 1),
    ("Skewed: exponential", lambda random, *shape: random.exponential(size=shape), 1000, 1000, 1),
    ("Skewed: log-normal, memory 0.9", lambda *draw: np.exp(0.5 * fading(0.9)(*draw)), 8000, 8000, 1),
    ("Events in 2% of the rows", lambda random, *shape: 1.0 * (random.random(shape) < 0.02), 4000, 4000, 1),
    ("Hopping between two levels", two_levels, 2000, 2000, 1),
    ("A damped oscillator", ringing(20, 0.97), 4000, 4000, 1),
    ("A sine with noise", sine, 2000, 1500, 1),
    ("Power-law memory, d = 0.1", fractional(0.1), 4000, 4000, 1),
    ("Power-law memory, d = 0.2", fractional(0.2), 16000, 16000, 1),
    ("Power-law memory, d = 0.3", fractional(0.3), 4000, 4000, 1),
]


def outcome(columns, false_alarms):
    """Of one comparison, whose columns are pairs of the reference's measures and the actual's series."""
    chance = false_alarms / (len(columns) * len(MEASURES))
    verdicts = [verdict_on("x", measures, actual, EXACT, chance) for measures, actual in columns]
    estimates = [estimate for verdict in verdicts for estimate in verdict.estimates]
    shortfalls = [verdict.shortfall for verdict in verdicts if verdict.shortfall]
    if any(estimate.share > 1 for estimate in estimates) or any(not each.rows_needed for each in shortfalls):
        return "fail", estimates
    return "refused" if shortfalls else "pass", estimates


def changed(series, estimate, sign):
    """The series of a process whose mean or spread is off by the smallest shift that a result promises to catch."""
    if estimate.measure == "mean":
        return Series(series.values + sign * estimate.smallest_shift)
    factor = (1 + estimate.smallest_shift / estimate.reference) ** sign
    return Series(series.mean + (series.values - series.mean) * factor)


def simulate(case, references):
    name, draw, reference_rows, actual_rows, width = case
    random = np.random.default_rng(zlib.crc32(f"{name} {reference_rows}".encode()))
    counts, shifts = Counter(), {measure: [] for measure in MEASURES}
    for _ in range(references // AT_ONCE):
        ours = [Series(values) for values in draw(random, AT_ONCE * width, reference_rows)]
        theirs = [Series(values) for values in draw(random, AT_ONCE * width, actual_rows)]
        measures = [[measure(series) for measure in MEASURES.values()] for series in ours]
        for n in range(AT_ONCE):
            for other in range(n, n + ACTUALS):
                columns = [(measures[n * width + k], theirs[other % AT_ONCE * width + k]) for k in range(width)]
                counts[0.01, outcome(columns, 0.01)[0]] += 1
                verdict, estimates = outcome(columns, 0.001)
                counts[0.001, verdict] += 1
            if verdict == "refused" or len(estimates) < width * len(MEASURES):
                continue
            counts["changed"] += 1
            first, actual = columns[0]
            for estimate in estimates[: len(MEASURES)]:
                shifted = [(first, changed(actual, estimate, (-1) ** n)), *columns[1:]]
                counts[estimate.measure] += outcome(shifted, 0.001)[0] == "fail"
                shifts[estimate.measure].append(estimate.smallest_shift / first[0].reference.std)
    return counts, shifts


def row(case, references):
    name, _, reference_rows, actual_rows, _ = case
    counts, shifts = simulate(case, references)
    trials = references // AT_ONCE * AT_ONCE * ACTUALS
    rows = " and ".join(dict.fromkeys(f"{count:,}" for count in (reference_rows, actual_rows)))
    cells = [name, rows, f"{counts[0.001, 'refused'] / trials:.1%}"]
    cells += [f"{counts[level, 'fail'] / trials:.2%}" for level in (0.001, 0.01)]
    for measure in MEASURES:
        is_telling = counts["changed"] >= references / 10
        caught = counts[measure] / max(1, counts["changed"])
        cells.append(f"{median(shifts[measure]):.2f}: {caught:.0%}" if is_telling else "")
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--references", type=int, default=4000, help=f"for each process; each meets {ACTUALS} actuals")
    parser.add_argument("--only", default="", help="a part of the names of the processes to simulate")
    arguments = parser.parse_args()
    print("| Process | Rows | Too short | False alarms at 0.1% | At 1% | Mean: caught | Std: caught |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for each in CASES:
        if arguments.only in each[0]:
            print(row(each, arguments.references), flush=True)
