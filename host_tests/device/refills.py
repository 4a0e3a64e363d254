# For nisps/mapper/test_refill.py.

import helpers
import nisps
from helpers import bits, saved_words
from mappers import HERE, MASK, SOUND, THERE, perform, small, tick
from nisps.mapper.renewal import renew

USUAL = {"inputs": 2, "outputs": 3, "hidden": (5, 4), "capacity": 3, "batch_size": 5}


def _song(seed):
    m = nisps.Mapper(seed=seed, **USUAL)
    m.add_like(HERE, SOUND)
    m.move(THERE)
    m.dislike()
    tick(m, 5)
    if seed & 1:
        m.focus(MASK)
        m.move(HERE)
        m.noise, m.smoothing, m.learning_rate = 0.2, 0.1, 0.5
        tick(m, 2)
    if seed & 2:
        m.randomise()
    m.metadata["seed"] = seed
    path = helpers.scratch + "/song.nisps"
    nisps.save(path, m)
    return path


def _busy(how):
    m = small()
    perform(m, 3)
    m.noise = m.smoothing = 0.5
    m.focus((0, 1, 1))
    tick(m, 20)
    if how == "exploring":
        m.explore(True)
    elif how == "jolting":
        m.jolt(True)
    elif how == "designing":
        m.set_output_level(1, 9)
        m.hold()
    tick(m, 2)
    return m


def _story(m):
    told = [bits(m.output), m.metadata, m.undo(), m.holding, m.designing, m.exploring, m.jolting]
    for _ in range(20):
        m.tick()
        told.append(bits(m.output))
    m.cancel()
    m.forget()
    perform(m, 6)
    return told + [saved_words(m), bits(m.output)]


def loaded_and_refilled(seed, how):
    path, m = _song(seed), _busy(how)
    return nisps.load(path, unpack=m.refill) and (_story(nisps.load(path)), _story(m))


def _built_with(options):
    if "rate" in options:
        options = {"optimizer": nisps.Adam(options["rate"])}
    m = nisps.Mapper(**dict(USUAL, **options))
    m.like()
    return m


def refused(options):
    """Whether it was taken, and the mapper's state before and after."""
    path = _song(1)
    m = _built_with(options)
    before = saved_words(m)
    return nisps.load(path, unpack=m.refill), before, saved_words(m)


def built_and_renewed(how):
    m, built = _busy(how), nisps.Mapper(seed=77, **USUAL)
    m.metadata["song"], m.learning_rate, m.dislike_strength = "old", 0.3, 0.4
    m.push.cold[:] = built.push.cold
    return renew(m, USUAL, 77) and (_story(built), _story(m))


def not_renewed(options):
    m = _built_with(options)
    before = saved_words(m)
    return renew(m, USUAL, 77), before, saved_words(m)
