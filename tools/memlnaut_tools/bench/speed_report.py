"""The speed figures as tables."""

from typing import Any

from rich.console import Console
from rich.table import Column, Table

from .c_yardstick import GCC

TARGETS = (
    ("RP2350 step", "rp2350", "step", 170_000),
    ("RP2350 step that clips", "rp2350", "clipped_step", 170_000),
    ("RP2350 predict", "rp2350", "predict", 12_000),
    ("RP2350 Adam, per weight", "rp2350", "adam_update_per_weight", 80),
    ("RP2350 worst mapper tick", "rp2350", "mapper_worst_tick", 450_000),
    ("RP2040 step", "rp2040", "step", 8_000_000),
    ("RP2040 predict", "rp2040", "predict", 260_000),
    ("RP2040 step, viper alone", "rp2040", "viper_step", 20_000_000),
    ("RP2040 viper RMSProp, per weight", "rp2040", "viper_update_per_weight", 4_000),
)


def _table(title: str, first: str, *numbers: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in numbers), title=title)


def show(console: Console, figures: dict[str, Any]) -> None:
    table = _table("Modelled cycles, call charges included", "", "Cycles", "Target", "")
    for label, chip, key, target in TARGETS:
        value = figures[chip][key]
        table.add_row(
            label, f"{value:,.0f}", f"{target:,}", "met" if value <= target else "MISSED"
        )
    console.print(table)
    _compare_with_c(console, figures["rp2350"])
    for chip, found in figures.items():
        table = _table(f"{chip.upper()} by kernel", "Kernel", "Step", "Predict")
        step, predict = found["step_by_kernel"], found["predict_by_kernel"]
        for kernel in step | predict:
            table.add_row(kernel, f"{step.get(kernel, 0):,}", f"{predict.get(kernel, 0):,}")
        console.print(table)
        console.print(f"The network and its trainer hold {found['buffer_bytes']:,} bytes.")
    _other_shapes(console, figures["rp2350"])


def _compare_with_c(console: Console, ours: dict[str, Any]) -> None:
    if not ours["c"]:
        console.print(f"Install {GCC} to compare with the same work in C.")
        return
    for name, theirs in ours["c"].items():
        console.print(
            f"RP2350 {name} in C: {theirs:,} cycles. Ours is {ours[name] / theirs:.2f}x."
        )


def _other_shapes(console: Console, ours: dict[str, Any]) -> None:
    table = _table(
        "RP2350, by shape", "Shape", "Weights", "Step", "Per weight", "Bytes per weight"
    )
    for shape, found in ({"10-16-16-32": ours} | ours["shapes"]).items():
        weights, step = found["weights"], found["step"]
        each = f"{step / weights:.0f}", f"{found['buffer_bytes'] / weights:.1f}"
        table.add_row(shape, f"{weights:,}", f"{step:,}", *each)
    console.print(table)
