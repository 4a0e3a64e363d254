# What the tests' device code shares. support/beds.py runs the files of this folder.

import struct
from array import array

import nisps

scratch = ""  # a folder of the host's, which the bed names before each call


def bits(values):
    return list(struct.unpack("<%dI" % len(values), values))


def floats(patterns):
    return array("f", struct.pack("<%dI" % len(patterns), *patterns))


def refusal(action, *arguments, **options):
    """The message of the ValueError, or None."""
    try:
        action(*arguments, **options)
    except ValueError as error:
        return str(error)


def unmet(refusals):
    """Of (action, cause) pairs, those that are not refused with a message naming the cause."""
    found = [(index, cause, refusal(action)) for index, (action, cause) in enumerate(refusals)]
    return [case for case in found if case[1] not in (case[2] or "")]


def saved_words(thing):
    """All the state that its file holds, as docs/file-format.md lays it out."""
    path = scratch + "/state.nisps"
    nisps.save(path, thing)
    with open(path, "rb") as file:
        header_size, size = struct.unpack("<4I", file.read(16))[2:]
        file.read(header_size)
        return list(struct.unpack("<%dI" % (size // 4), file.read(size)))
