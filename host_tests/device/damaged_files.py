# For nisps/test_damaged_files.py.

import math

import micropython
import nisps
from helpers import refusal
from saved_samples import use


def every_damage(path):
    """The damage that went unnoticed, and the most bytes that one attempt to load allocated."""
    with open(path, "rb") as file:
        whole = file.read()
    nisps.load(path)
    accepted, most_bytes = [], 0

    def attempt(damage):
        nonlocal most_bytes
        before = micropython.mem_total()
        if refusal(nisps.load, path) is None:
            accepted.append(damage)
        most_bytes = max(most_bytes, micropython.mem_total() - before)

    with open(path, "r+b") as file:
        for bit in range(8 * len(whole)):
            for flip in (1 << bit % 8, 0):
                file.seek(bit // 8)
                file.write(bytes((whole[bit // 8] ^ flip,)))
                if flip:
                    attempt(("bit", bit))
    nisps.load(path)
    with open(path, "wb") as file:
        for size in range(len(whole)):
            attempt(("cut", size))
            file.write(whole[size : size + 1])
        nisps.load(path)
        file.write(b"\0")
    attempt("grown")
    return accepted, most_bytes


def every_file(folder, indices):
    """Whatever loads must work, or refuse with ValueError, and must save and load again."""
    loaded, faults = [], []
    for index in indices:
        try:
            try:
                thing = nisps.load(f"{folder}/{index}")
            except ValueError as error:
                assert f"{folder}/{index}" in str(error), error
                continue
            loaded.append(index)
            nisps.save(f"{folder}/again", thing)
            nisps.load(f"{folder}/again")
            try:
                numbers = use(thing)[1]
            except ValueError:
                continue
            assert all(map(math.isfinite, numbers)), numbers
        except Exception as error:
            faults.append((index, repr(error)))
    return loaded, faults


def refusal_to_load(path):
    return refusal(nisps.load, path)


def refusals_of_odd_metadata(path):
    net, messages = nisps.MLP((1, 1)), []
    for value in (float("nan"), {1, 2}, print, net.metadata, {1: 2}, b"x"):
        net.metadata["a"] = value
        messages.append(refusal(nisps.save, path, net))
    return messages
