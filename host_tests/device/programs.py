# Builds and runs programs that are described as data. A view is a list: its buffer's number, and
# then View's own arguments.

from array import array

from helpers import bits, floats
from nisps.kernels import activations, batches, losses
from nisps.kernels.code import PAUSED
from nisps.kernels.program import Program
from nisps.kernels.views import Buffer, View

ARGUMENTS = 2  # the first buffers; the rest are bound


def add_record(p, buffers, name, operands):
    operands = [View(buffers[o[0]], *o[1:]) if isinstance(o, list) else o for o in operands]
    if name == "sum_rows":
        p.product(operands[0], p.ones(operands[1].rows), *operands[1:])
    elif hasattr(p, name):
        getattr(p, name)(*operands)
    else:
        getattr(activations if hasattr(activations, name) else losses, name)(p, *operands)


def outcome(arrays, records, most=1, rows=1, cycles=0):
    """The refusal, or else the status. With `cycles` it runs in parts."""
    buffers = [
        Buffer(f"buffer {n}", len(made) if n < ARGUMENTS else made)
        for n, made in enumerate(arrays)
    ]
    p = Program(*buffers[:ARGUMENTS], most=most)
    try:
        for record in records:
            add_record(p, buffers, record[0], record[1:])
        code = p.compile()
    except ValueError as error:
        return str(error)
    code.set_rows(rows)
    status = PAUSED if cycles else code.run(*arrays[:ARGUMENTS])
    while status == PAUSED:
        status = code.advance(cycles, *arrays[:ARGUMENTS])
    return status


def outcomes(cases):
    """Each case is its buffers' words, and then the other arguments of `outcome`."""
    found = []
    for case in cases:
        arrays = [floats(patterns) for patterns in case[0]]
        found.append((outcome(arrays, *case[1:]), [bits(made) for made in arrays]))
    return found


def two_epochs(sizes, batch=4):
    """The order in which a dataset of each size is drawn."""
    orders = []
    for size in sizes:
        work, ledger = array("i", [0] * (batches.PICKS + batch)), array("i", [0] * batches.LEDGER)
        ledger[batches.SEED] = 12345 * size
        p, tally = Program(most=batch), Buffer("tally", array("i", (size, 0, 0)))
        batches.add_draw(p, Buffer("work", work), Buffer("ledger", ledger), tally, batch)
        code, order = p.compile(), []
        while ledger[batches.EPOCH] < 2:
            code.run()
            rows = min(batch, size - ledger[batches.POSITION])
            order += work[batches.PICKS : batches.PICKS + rows]
            ledger[:] = work[: batches.LEDGER]
        orders.append(order)
    return orders
