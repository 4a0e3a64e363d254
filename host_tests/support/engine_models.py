"""The engines' formulas in numpy, in double precision, with parameters that stay still."""

import numpy as np

RATE = 150e6 / 3072
BLOCK = 32
TURN = 2 * np.pi


def held(per_block):
    return np.repeat(per_block, BLOCK)


def joined(per_block):
    """By straight lines, from 0."""
    ends = BLOCK * np.arange(len(per_block) + 1)
    return np.interp(np.arange(1, ends[-1] + 1), ends, [0, *per_block])


def lfo(hz, blocks):
    return np.arange(1, blocks + 1) * hz * BLOCK / RATE % 1


def between(p, low, high):
    return low + (high - low) * p


def octaves(p, low, high):
    return low * (high / low) ** p


def envelope(blocks, let_go_at, velocity, attack, decay, sustain, release):
    """A value for each block. Its times are in ms, and each stage takes whole blocks."""
    peak, step = (velocity / 127) ** 2, 1000 * BLOCK / RATE
    count, rise = np.arange(1, blocks + 1), np.ceil(attack / step)
    fallen = np.clip((count - rise) * step / decay, 0, 1)
    level = peak * np.minimum(count * step / attack, 1) * between(fallen, 1, sustain)
    gone = np.clip((count - let_go_at) * step / release, 0, 1)
    return np.where(count > let_go_at, level[let_go_at - 1] * (1 - gone), level)


def without_dc(sound):
    out, mean = np.empty_like(sound), np.zeros(sound.shape[1:])
    for at, sample in enumerate(sound):
        out[at] = sample - mean
        mean = mean + 0.001287 * out[at]
    return out


def formant(hz, centre, width, bell, shift):
    """`hz` and `centre` are for each frame, and are latched as the phase wraps."""
    phases, centres = np.empty(len(hz)), np.empty(len(hz))
    phase, step, latched = 0, hz[0] / RATE, centre[0]
    for at in range(len(hz)):
        phase += step
        if phase >= 1:
            phase, step, latched = phase - 1, hz[at] / RATE, centre[at]
        phases[at], centres[at] = phase, latched
    k, q = np.divmod(centres, 1)
    lower, upper = (np.cos(TURN * (n * phases + shift)) for n in (k, k + 1))
    return ((1 - q) * lower + q * upper) * bell(
        np.minimum(4 * phases * (1 - phases) * width, 2.991)
    )


def paf(outputs, blocks, notes, let_go_at, velocity):
    """`outputs` are numbered as the C++ firmware has them."""
    p, (note,), flat = outputs, notes, np.ones(blocks * BLOCK)
    f, r = 440 * 2 ** ((note - 69) / 12), 1 + 0.2 * p[17]
    turn = lfo(15 * p[19] ** 2, blocks)
    swing = np.where(turn > 0.5, 1 - 16 * (0.75 - turn) ** 2, 16 * (0.25 - turn) ** 2 - 1)
    vibrato = held(1 + 0.05 * p[18] ** 2 * swing)
    shift = np.arange(1, len(flat) + 1) * (80 * p[9] - 40) / RATE

    def gauss(x):
        return np.exp(-(x**2))

    def cauchy(x):
        return (1 / (1 + x**2) + 0.01 * x**2 - 0.19) / 0.81

    y = formant(f * vibrato, (1 + p[0]) / vibrato, (10 + 500 * p[2]) / f, gauss, 0)
    y += formant(f * r * vibrato, (1 + 2 * p[0]) / vibrato, (10 + 500 * p[3]) / (f * r), cauchy, 0)
    y += formant(f * r**3 * flat, (1 + 3 * p[1]) * flat, (10 + 500 * p[4]) / (f * r**3), cauchy, 0)
    y += 0.8 * formant(f * r**6 * flat, (1 + 5 * p[1]) * flat, 10 + 2000 * p[5], cauchy, shift)
    y += 0.3 * p[16] * np.sin(TURN * 0.2 * p[14] ** 2 * np.sin(TURN * y) + 0.05 * p[15])
    shape = 1 + 20 * p[10], 1 + 200 * p[11], 0.4 * p[12], 10 + 300 * p[13]
    level = joined(envelope(blocks, let_go_at, velocity, *shape))
    return without_dc(0.7 * np.tanh(y * level))[:, None]


def fm(p, blocks, notes, let_go_at, velocity):
    def near_whole(ratio):
        ratio -= np.sin(TURN * ratio) / TURN
        return ratio - np.sin(TURN * ratio) / TURN

    ratios = near_whole(between(p[0] ** 2, 1, 7)), near_whole(between(p[2] ** 2, 1, 9))
    depths = between(p[1] ** 2, 0.05, 1.2), between(p[3] ** 2, 0.05, 1.2)
    interval = near_whole(between(p[4], 1, 5)) * (1 + 0.01 * p[5] ** 2)
    balance, cross, bite, drive = p[6], 0.5 * p[7] ** 2, p[8], 0.5 + p[9]
    vibrato = 1 + 0.015 * p[10] ** 2 * np.sin(TURN * lfo(between(p[11], 2, 9), blocks))
    times = octaves(p[12], 1, 300), octaves(p[13], 50, 2000)
    shape = *times, between(p[14], 0.1, 1), octaves(p[15], 20, 2000)
    level = envelope(blocks, let_go_at, velocity, *shape)
    glow, sound = joined(1 - bite + bite * level), 0
    for note in notes:
        angle = TURN * np.cumsum(held(440 * 2 ** ((note - 69) / 12) * vibrato)) / RATE
        first = np.sin(ratios[0] * angle)
        second = np.sin(ratios[1] * angle + TURN * cross * first)
        lower = np.sin(angle + TURN * depths[0] * glow * first)
        upper = np.sin(interval * angle + TURN * depths[1] * glow * second)
        sound += (lower + balance * upper) * joined(level)
    return without_dc(0.7 * np.tanh(drive * sound))[:, None]


def biquad(x, kind, hz, q):
    """As Bristow-Johnson's cookbook has them."""
    cos, alpha = np.cos(TURN * hz / RATE), np.sin(TURN * hz / RATE) / (2 * q)
    b = {
        "lowpass": np.array([1, 2, 1]) * (1 - cos) / 2,
        "highpass": np.array([1, -2, 1]) * (1 + cos) / 2,
        "bandpass": np.array([1, 0, -1]) * alpha,
    }[kind]
    y = [0, 0]
    for fed in np.convolve(x, b)[: len(x)]:
        y.append((fed + 2 * cos * y[-1] - (1 - alpha) * y[-2]) / (1 + alpha))
    return np.array(y[2:])


def line(x, ms, feedback, damping=0, is_allpass=False):
    """w = x + feedback * (w of ms ago, damped)."""
    frames = np.broadcast_to(ms * RATE / 1000, len(x)).clip(1)
    before = int(frames.max()) + 2
    w, out, damped = [0.0] * before, [], 0
    for sample, back in zip(x.tolist(), frames.tolist(), strict=True):
        whole = int(back)
        old = between(back - whole, w[-whole], w[-whole - 1])
        damped = between(damping, old, damped)
        w.append(sample + feedback * damped)
        out.append(old - is_allpass * feedback * w[-1])
    return np.array(out)


def space(p, blocks, dry):
    smear, ring, back, decay = 0.8 * p[0], 0.9 * p[2], 0.85 * p[7], between(p[11], 0.7, 0.96)
    y = biquad(dry, "highpass", 60, 0.7071)
    y = line(line(y, 1.41, smear, 0, True), 5.87, smear, 0, True)
    wobble = 0.25 * p[4] ** 2 * np.sin(TURN * lfo(octaves(p[5], 0.1, 8), blocks))
    comb = line(y * (1 - 0.7 * ring), joined(octaves(p[1], 0.7, 12) * (1 + wobble)), ring)
    y = y + p[3] * (comb - 0.5 * y)
    y = y + p[9] * line(y * (1 - 0.5 * back), octaves(p[6], 30, 170), back, 0.9 * p[8])
    size, dull = between(p[10], 0.3, 1), between(p[12], 0.1, 0.8)
    a, b, c, d = (
        line(y * (1.1 - decay), size * ms, decay, dull) for ms in (23.3, 27.1, 30.7, 34.9)
    )
    room = np.stack([line(a - d, 4.7, 0.6, 0, True), line(b - c, 3.7, 0.6, 0, True)], 1)
    drive, wet = between(p[14] ** 2, 1, 4), between(p[15], 0.3, 1)
    mixed = (1 - wet) * dry[:, None] + wet * (y[:, None] + 2 * p[13] * room)
    return without_dc(1.4 / (1 + drive) * np.tanh(drive * mixed))
