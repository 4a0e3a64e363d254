# A trainer in a file: everything that its next step depends on.

from array import array

from . import checks
from .history import validate
from .kernels import batches
from .network import MLP
from .optimisers import SGD, Optimizer
from .snapshot import Snapshot
from .trainer import HISTORY, Trainer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .storage import Reader


def pack(trainer: Trainer) -> "tuple[dict[str, Any], list[array]]":
    trainer._history()  # it may have been dropped by a reset
    net, net_arrays = trainer.net._pack()
    optimizer, optimizer_arrays = trainer.optimizer._pack()
    header = {
        "network": net,
        "optimizer": optimizer,
        "key": trainer.key,
        "batch_size": trainer.batch_size,
        "loss": trainer._loss_name,
        "history": len(trainer._losses),
        "best": trainer._best is not None,
    }
    own = [array("f", (trainer._clip_norm, trainer._dropout)), trainer._ledger, trainer._losses]
    best = list(trainer._best.parts) if trainer._best else []
    return header, net_arrays + optimizer_arrays + own + best


def unpack(header: "dict[str, Any]", reader: "Reader") -> Trainer:
    net = MLP._unpack(header["network"], reader)
    optimizer = Optimizer._unpack(header["optimizer"], reader)
    history = optimizer._histories[header["key"]]
    if history.length != net.weight_count():
        raise ValueError("the optimiser's state does not fit the network")
    clip_norm, dropout = reader.floats(2)
    # Built on an optimiser without moments, so that the loaded ones are not allocated twice.
    trainer = Trainer(net, SGD(1), header["batch_size"], header["loss"], clip_norm, 1, dropout)
    trainer._link(optimizer, header["key"], history, trainer._batch)
    reader.fill(trainer._ledger)
    _validate_ledger(trainer._ledger)
    trainer._losses = reader.floats(checks.whole("history", header["history"], 0, HISTORY))
    checks.all_finite("the loss history", trainer._losses)
    if header["best"]:
        trainer._best = Snapshot(trainer)
        for part in trainer._best.parts:
            reader.fill(part)
        parameters, moments, record, ledger = trainer._best.parts
        checks.all_finite("the best epoch's weights", parameters)
        validate(history.length, record, moments)
        _validate_ledger(ledger)
    return trainer


def _validate_ledger(ledger: array) -> None:
    for count in ledger[: batches.LOSS_SUM]:
        checks.whole("each of a trainer's counts", count, 0, 0x3FFFFFFF)
    if ledger[batches.POSITION] >= max(1, ledger[batches.DATA_SIZE]):
        raise ValueError("the trainer's position is outside its data")
    checks.all_finite("the trainer's losses", ledger[batches.LOSS_SUM : batches.LOSS + 1])
