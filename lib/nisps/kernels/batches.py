# A dataset's rows and a trainer's place among them. The order of an epoch is a function of the
# seed and the epoch's number, so it takes no memory and resumes exactly.

import micropython
from micropython import const

from .views import Buffer, View
from .words import copy, mix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

    from .program import Program

# Words of a dataset's `tally`.
SIZE = const(0)
FINGERPRINT = const(1)
OLDEST = const(2)  # the row that gives way next
TALLY = const(3)

# Words of a trainer's `ledger`. A count takes two: its low 30 bits, then the rest.
SEED = const(0)
ATTEMPTED = const(1)
SKIPPED = const(3)
EPOCH = const(5)
POSITION = const(7)
DATA_SIZE = const(8)
DATA_FINGERPRINT = const(9)
SEEN = const(10)  # examples in this epoch's successful steps
LOSS_SUM = const(11)  # float, over those examples
LOSS = const(12)  # float
VALIDATION_LOSS = const(13)  # float
VALIDATION_FINGERPRINT = const(14)
LEDGER = const(15)

# A step's `work` opens with the ledger as it will be if the step succeeds. Then come:
_SEEN_BEFORE = const(15)
_LOSS_SUM_BEFORE = const(16)
PICKS = const(17)  # the batch's row numbers

EMPTY = const(4)  # how a run ends if there is nothing to draw from

_LOW_30 = const(0x3FFFFFFF)
_ROWS = const(0)
_OPERANDS = const(4)
_CYCLES = const(250)


def add_draw(p: "Program", work: Buffer, ledger: Buffer, tally: Buffer, batch_size: int) -> None:
    """Starts a step: fills in the pending ledger, the picks and the program's number of rows.
    A batch size of 0 starts an update from outside the dataset."""
    if not 0 <= batch_size <= p.most:
        raise ValueError(f"the program has no room for a batch of {batch_size}")
    views = View(work, 0, PICKS + batch_size), View(ledger, 0, LEDGER), View(tally, 0, TALLY)
    p.call("draw", _draw, _CYCLES, views, batch_size)


@micropython.viper
def row_hash(rows: ptr32, row: int, width: int) -> int:
    total = row + 1
    for at in range(row * width, (row + 1) * width):
        total = (total ^ total >> 14) * 0x2C1B3C6D + (rows[at] & 0xFFFF) & _LOW_30
        total = (total ^ total >> 14) * 0x297A2D39 + (rows[at] >> 16 & 0xFFFF) & _LOW_30
    return int(mix(total, 0))


@micropython.viper
def store(rows: object, tally: ptr32, capacity: int, example: object, width: int) -> int:
    # The fingerprint is a sum over the rows, so that one can leave it again.
    row = tally[SIZE]
    fingerprint = tally[FINGERPRINT]
    if row < capacity:
        tally[SIZE] = row + 1
    else:
        row = tally[OLDEST]
        tally[OLDEST] = (row + 1) % capacity
        fingerprint -= int(row_hash(rows, row, width))
    copy(rows, row * width, example, 0, width)
    tally[FINGERPRINT] = fingerprint + int(row_hash(rows, row, width)) & _LOW_30
    return 0


@micropython.viper
def _draw(table: object, code: ptr32, at: int) -> int:
    work = ptr32(table[code[at + _OPERANDS] >> 1 & 127])
    ledger = ptr32(table[code[at + _OPERANDS + 1] >> 1 & 127])
    tally = ptr32(table[code[at + _OPERANDS + 2] >> 1 & 127])
    batch_size = code[at + _OPERANDS + 3]
    at = LEDGER
    while at:
        at -= 1
        work[at] = ledger[at]
    count = work[ATTEMPTED] + 1
    work[ATTEMPTED] = count & _LOW_30
    work[ATTEMPTED + 1] += count >> 30
    size = tally[SIZE]
    at = work[POSITION]
    if batch_size and (not at or size != work[DATA_SIZE]):
        at = work[SEEN] = work[LOSS_SUM] = 0
    work[_SEEN_BEFORE] = work[SEEN]
    work[_LOSS_SUM_BEFORE] = work[LOSS_SUM]
    if not batch_size or not size:
        return EMPTY if batch_size else 0

    rows = size - at if size - at < batch_size else batch_size
    if rows == size:  # one batch holds everything, so the order does not matter
        for row in range(rows):
            work[PICKS + row] = row
    else:
        # Three keyed rounds permute the numbers below a power of two. Repeating them until the
        # result is under `size` permutes the rows, and a keyed rotation evens out the odds.
        key = int(mix(work[SEED] * 0x278DDE6D & _LOW_30, work[EPOCH]))
        odd = int(mix(key, 0))
        turn = (odd ^ key >> 4) % size
        bits = 2
        while size - 1 >> bits:
            bits += 1
        mask = (1 << bits) - 1
        bits = bits + 1 >> 1
        for row in range(rows):
            pick = at + row
            while True:
                pick = (pick ^ key) * (odd | 1) & mask
                pick = ((pick ^ pick >> bits) + (key >> 10)) * (odd >> 8 | 1) & mask
                pick = ((pick ^ pick >> bits) + (key >> 20)) * (odd >> 16 | 1) & mask
                pick ^= pick >> bits
                if pick < size:
                    break
            pick += turn
            work[PICKS + row] = pick if pick < size else pick - size
    code[_ROWS] = rows
    work[SEEN] += rows
    work[DATA_SIZE] = size
    work[DATA_FINGERPRINT] = tally[FINGERPRINT]
    work[POSITION] = at + rows
    if at + rows == size:
        work[POSITION] = 0
        count = work[EPOCH] + 1
        work[EPOCH] = count & _LOW_30
        work[EPOCH + 1] += count >> 30
    return 0


@micropython.viper
def skip(work: ptr32, ledger: ptr32) -> int:
    # Ends a step that changed nothing: it still used up its batch.
    count = work[SKIPPED] + 1
    work[SKIPPED] = count & _LOW_30
    work[SKIPPED + 1] += count >> 30
    work[SEEN] = work[_SEEN_BEFORE]
    work[LOSS_SUM] = work[_LOSS_SUM_BEFORE]
    for at in range(LOSS):
        ledger[at] = work[at]
    return 0
