"""The speed figures as tables."""

from typing import Any

from rich.console import Console
from rich.table import Column, Table

from .c_yardstick import GCC

TARGETS = (
    ("RP2350 step, shuffling and clipping", "rp2350", "shuffled_clipped_step", 130_000),
    ("RP2350 predict", "rp2350", "predict", 6_500),
    ("RP2350 Adam, per weight", "rp2350", "adam_update_per_weight", 80),
    ("RP2350 worst mapper tick", "rp2350", "mapper_worst_tick", 450_000),
    ("RP2040 step", "rp2040", "step", 4_400_000),
    ("RP2040 predict", "rp2040", "predict", 150_000),
    ("RP2040 step, viper alone", "rp2040", "viper_step", 20_000_000),
    ("RP2040 viper RMSProp, per weight", "rp2040", "viper_update_per_weight", 2_000),
)


def _table(title: str, first: str, *numbers: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in numbers), title=title)


def show(console: Console, figures: dict[str, Any]) -> None:
    table = _table("Modelled cycles, the interpreter's included", "", "Cycles", "Target", "")
    for label, chip, key, target in TARGETS:
        value = figures[chip][key]
        table.add_row(
            label, f"{value:,.0f}", f"{target:,}", "met" if value <= target else "MISSED"
        )
    console.print(table)
    _compare_with_c(console, figures)
    for chip, found in figures.items():
        table = _table(f"{chip.upper()} by kernel", "Kernel", "Step", "Predict")
        step, predict = found["step_by_kernel"], found["predict_by_kernel"]
        for kernel in step | predict:
            table.add_row(kernel, f"{step.get(kernel, 0):,}", f"{predict.get(kernel, 0):,}")
        console.print(table)
        console.print(f"The network and its trainer hold {found['buffer_bytes']:,} bytes.")
    _other_shapes(console, figures["rp2350"])


def _compare_with_c(console: Console, figures: dict[str, Any]) -> None:
    if not all(found["c"] for found in figures.values()):
        console.print(f"Install {GCC} and its newlib to compare with the same work in C.")
        return
    table = _table("The same work in C, by gcc -O3", "", "Ours", "C", "Ours / C")
    for chip, found in figures.items():
        for name, theirs in found["c"].items():
            ours = found[name]
            table.add_row(
                f"{chip.upper()} {name}", f"{ours:,}", f"{theirs:,}", f"{ours / theirs:.2f}"
            )
    console.print(table)


def _other_shapes(console: Console, ours: dict[str, Any]) -> None:
    table = _table(
        "RP2350, by shape", "Shape", "Weights", "Step", "Per weight", "Bytes per weight"
    )
    for shape, found in ({"10-16-16-32": ours} | ours["shapes"]).items():
        weights, step = found["weights"], found["step"]
        each = f"{step / weights:.0f}", f"{found['buffer_bytes'] / weights:.1f}"
        table.add_row(shape, f"{weights:,}", f"{step:,}", *each)
    console.print(table)
