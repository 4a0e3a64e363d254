"""How well the mapper learns, on the emulated RP2350, beside the C++ firmware's rule."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from statistics import median

from rich.console import Console
from rich.progress import track
from rich.table import Table

from . import learning_pins
from . import learning_scenarios as scenarios
from .learning_scenarios import Figures

SEEDS = (1, 2, 3, 4, 5)
RULES = ("mapper", "cpp")
INPUTS = (2, 3)
EXAMPLES = ("fixed", "random")
PERFORMANCE = "performance"
PINS = "pins"


@dataclass(frozen=True)
class Row:
    figure: str
    title: str
    at_least: float | None = None
    at_most: float | None = None
    at_most_with_2_inputs: float | None = None

    def is_met(self, value: float, inputs: int) -> bool:
        if self.at_least is not None:
            return value >= self.at_least
        most = inputs == 2 and self.at_most_with_2_inputs or self.at_most
        return most is None or value <= most

    def requirement(self) -> str:
        if self.at_least is not None:
            return f">= {self.at_least}"
        if self.at_most_with_2_inputs:
            return f"<= {self.at_most_with_2_inputs} (2), {self.at_most} (3)"
        return f"<= {self.at_most}" if self.at_most else ""


TEACHING = (
    Row("error at 12", "The network's mean error at 12 likes", at_most=0.05),
    Row("replaced at 12", "... likes replaced"),
    Row(
        "error at 20",
        "The network's mean error at 20 likes",
        at_most=0.10,
        at_most_with_2_inputs=0.35,
    ),
    Row("replaced at 20", "... likes replaced"),
    Row("dislike point", "A dislike moves the pressed point", at_least=0.5),
    Row("dislike early", "... share of that in 1 s", at_least=0.5),
    Row("dislike likes", "... moves the other likes, mean", at_most=0.08),
    Row("dislike field", "... moves the field, median", at_most=0.15),
    Row("cold dislike", "A dislike with no likes moves the point", at_least=0.5),
    Row("heard field", "Liking what is heard moves the field, mean", at_most=0.02),
    Row("place point", "Placing a new sound moves the point"),
    Row("place distant", "... moves the field over 0.5 away, median"),
)
PINNING = (
    *(
        Row(f"worst at {count}", f"Worst error at {count} likes, after 50 ms", at_most=0.02)
        for count in learning_pins.COUNTS
    ),
    Row("wobble", "A like's movement at any tick of a lesson", at_most=0.02),
    Row("jump", "Jump on Like or on letting go, in MIDI steps", at_most=1),
    Row("pushed point", "A dislike moves its point, in 0.25 s", at_least=0.7),
    Row("pushed likes", "... the likes", at_most=0.02),
    Row("pushed field", "... the field, median", at_most=0.04),
    *(
        Row(f"slope at {count}", f"Steepest slope between {count} likes", at_most=3.5)
        for count in learning_pins.COUNTS
    ),
    Row("rested slope", "... between 12, after the lesson", at_most=3.5),
    Row("agreed", "An agreed output after relearn(), in MIDI steps", at_most=2),
)
LIVELINESS = (
    Row("range fresh", "Range, fresh"),
    Row("range played", "Range after 120 gestures"),
    Row("stuck fresh", "Share stuck at 0 or 1, fresh"),
    Row("stuck played", "Share stuck after 120 gestures"),
)

Case = tuple[str, int, str]  # the rule, the inputs, and the examples, PINS or PERFORMANCE


def run(case: Case, seed: int) -> Figures:
    rule, inputs, kind = case
    if kind == PINS:
        return learning_pins.run(inputs, seed)
    if kind == PERFORMANCE:
        return scenarios.performance(scenarios.new_engine(rule, inputs, seed), inputs, seed)
    places, sounds = scenarios.examples(kind, inputs, seed)
    cold = scenarios.cold_start(scenarios.new_engine(rule, inputs, seed), places)
    return cold | scenarios.teaching(scenarios.new_engine(rule, inputs, seed), places, sounds)


def medians(runs: Sequence[Figures]) -> Figures:
    return {name: float(median(figures[name] for figures in runs)) for name in runs[0]}


def worsts(runs: Sequence[Figures]) -> Figures:
    return {
        row.figure: (max if row.at_least is None else min)(run[row.figure] for run in runs)
        for row in PINNING
    }


def measure(console: Console, cases: Iterable[Case]) -> dict[Case, Figures]:
    """Medians over the seeds, or for the pins the worst, with a process for each core."""
    with ProcessPoolExecutor() as pool:
        try:
            jobs = {case: [pool.submit(run, case, seed) for seed in SEEDS] for case in cases}
            every = [job for group in jobs.values() for job in group]
            for job in track(every, "Teaching", console=console, transient=True):
                job.result()
        finally:
            pool.shutdown(cancel_futures=True)  # after Ctrl-C, start no more
    return {
        case: (worsts if case[2] == PINS else medians)([job.result() for job in group])
        for case, group in jobs.items()
    }


def report(console: Console) -> None:
    console.print(
        f"Learning: medians of {len(SEEDS)} seeds, with distances Euclidean over "
        f"{scenarios.OUTPUTS} outputs. Each of the four tables takes minutes to emulate."
    )
    console.print(_table(console, "Keeping every like: the worst seed", PINNING, PINS, RULES[:1]))
    for kind in EXAMPLES:
        console.print(_table(console, f"Learning {kind} examples", TEACHING, kind))
    console.print(_table(console, "Staying alive", LIVELINESS, PERFORMANCE))


def compare_optimisers(console: Console) -> None:
    """The mapper with each optimiser, on random examples with 3 inputs."""
    rules = {"mapper": "adam"} | {name: name for name in scenarios.OTHER_RATES}
    results = measure(console, product(rules, [3], ["random"]))
    table = Table("", *rules.values())
    for row in (Row("early error at 20", "Mean error 2 s after the 20th like"), *TEACHING):
        table.add_row(row.title, *(f"{figures[row.figure]:.3f}" for figures in results.values()))
    console.print(table)


def _table(
    console: Console, title: str, rows: Iterable[Row], kind: str, rules: Sequence[str] = RULES
) -> Table:
    results = measure(console, product(rules, INPUTS, [kind]))
    table = Table("", "Required", title=title)
    for inputs, rule in product(INPUTS, rules):
        name = "ours" if rule == "mapper" else "C++ rule"
        table.add_column(f"{inputs} inputs\n{name}", justify="right")
    for row in rows:
        cells = []
        for inputs, rule in product(INPUTS, rules):
            value = results[rule, inputs, kind][row.figure]
            text = f"{value:.0f}" if row.figure.startswith("replaced") else f"{value:.3f}"
            missed = rule == "mapper" and not row.is_met(value, inputs)
            cells.append(f"[red]{text} MISSED" if missed else text)
        table.add_row(row.title, row.requirement(), *cells)
    return table


if __name__ == "__main__":
    compare_optimisers(Console())
