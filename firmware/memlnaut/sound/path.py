"""Starts and stops what lies between core 1 and the sockets: clocks, rings and DMA.

A second DMA channel wipes each block of the output ring once the first has read it. So whatever
stops core 1, there is silence within a ring's time, and never the same ring over and over.
"""

import _thread
import gc
from array import array

import machine
import rp2
from board import AUDIO
from machine import Pin
from micropython import const
from nisps.kernels.words import clear, zeros

from ..arena import FOR_RINGS
from ..controls import Pots
from . import asm_i2s, codec, preferences
from .asm_sound import render
from .following import STACK
from .page import FRAMES, PLAYING, REST, VOLUME, WANTED, WIRING, address_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RING = const(1_024)  # bytes: four blocks of stereo
_PIO = const(1)  # so that a program of the owner's can have the first
_FIFO_REQUEST = const(8 * _PIO)  # of its first machine's output. That of the input is 4 more
_DMA = const(0x50000000)
_ENDLESS = const(0xFFFFFFFF)
_PWM = const(0x400A8000)
_PWM_REQUEST = const(32)
_FIRST_RISE = const(750)  # blocks: half a second
_TWO_MCLKS = const(25_000_000)  # Hz, for 48,828.125 frames a second
_FULL = const(65_535)


def frame_cycles() -> int:
    """The system's clock is left alone, and MCLK is a whole division of it, with no jitter."""
    if machine.freq() % _TWO_MCLKS or machine.freq() < 5 * _TWO_MCLKS:
        raise ValueError("machine.freq() must be a multiple of 25 MHz, from 125")
    return 512 * (machine.freq() // _TWO_MCLKS)


def start(store: "Any", room: "list[Any]") -> None:
    """`room` may have memory to give up for core 1's stack, and then some for the rings."""
    player = store.sound
    page, chosen = player.page, preferences.read()
    volume = round(_FULL * chosen["volume"])
    if "gain" in AUDIO and player.knob is None:
        player.knob = Pots((AUDIO["gain"],))
        # On an instrument that has no song, the knob may have been left anywhere.
        volume = min(player.knob.levels[0], _FULL if store.settings.slot else _FULL // 2)
    if player.is_new:
        page[VOLUME], player.is_new = volume, False
    rings = store.arena and store.arena.for_rings or room[1]
    player.path = _start(page, chosen["microphone"], rings, room)


def _start(page: "Any", microphone: int | None, memory: "Any", room: "list[Any]") -> "list[Any]":
    """Gives what must be kept, and later be given to `close`."""
    memory = memory or zeros("f", FOR_RINGS)
    clear(memory, FOR_RINGS)
    out_ring = address_of(memory) + _RING - 1 & -_RING  # it must be a multiple of the size
    in_ring = out_ring + _RING if "data_in" in AUDIO else 0
    parts: list[Any] = [memory]
    page[WANTED] = page[PLAYING] = page[REST] = 0
    try:
        if "pwm" in AUDIO:
            pointer = _start_pwm(parts, page, out_ring)
            shift, middle = 7, frame_cycles() // 2
        else:
            pointer, shift, middle = _start_i2s(parts, page, out_ring, in_ring), 8, 0
        if "sda" in AUDIO:
            codec.set_up(microphone)
        words = pointer, shift, out_ring, in_ring, middle, AUDIO.get("swapped", 0), _FIRST_RISE
        for index, word in enumerate(words):
            page[WIRING + index] = word
        room[:] = None, None
        gc.collect()
        usual = _thread.stack_size(STACK)
        try:
            _thread.start_new_thread(render, (page,))
        finally:
            _thread.stack_size(usual)
    except BaseException:
        _stop(parts)
        raise
    return parts


def close(parts: "list[Any]") -> None:
    """Core 1 has ended."""
    try:
        if "sda" in AUDIO:
            codec.mute()
    finally:
        _stop(parts)


def _stop(parts: "list[Any]") -> None:
    for part in parts:
        if isinstance(part, rp2.DMA):
            part.close()
        elif isinstance(part, tuple):
            part[0].active(0)
            rp2.PIO(_PIO).remove_program(part[1])
        elif isinstance(part, machine.PWM):
            part.deinit()


def _start_i2s(parts: "list[Any]", page: "array[int]", out_ring: int, in_ring: int) -> int:
    """Gives the address of the register that core 1 is to watch."""
    tick = machine.freq() // (frame_cycles() // 256)
    if "mclk" in AUDIO:
        program = asm_i2s.master_clock()
        fast = machine.freq() // (frame_cycles() // 512)
        clock = rp2.StateMachine(4 * _PIO + 1, program, freq=fast, set_base=Pin(AUDIO["mclk"]))
        parts.append((clock, program))
        clock.active(1)
    program = asm_i2s.frames(in_ring > 0)
    pins: dict[str, Any] = {"out_base": Pin(AUDIO["data_out"]), "sideset_base": Pin(AUDIO["bclk"])}
    if in_ring:
        pins["in_base"] = Pin(AUDIO["data_in"], Pin.IN)  # or the pad would stay isolated
    frames = rp2.StateMachine(4 * _PIO, program, freq=tick, **pins)
    parts.append((frames, program))
    pointer = _feed(parts, page, out_ring, frames, _FIFO_REQUEST, 2 * FRAMES)
    if in_ring:
        taker: Any = rp2.DMA()
        parts.append(taker)
        control = taker.pack_ctrl(
            inc_read=False, ring_size=10, ring_sel=True, treq_sel=_FIFO_REQUEST + 4, high_pri=True
        )
        taker.config(read=frames, write=in_ring, count=_ENDLESS, ctrl=control, trigger=True)
        pointer = _DMA + 64 * taker.channel + 4
    frames.active(1)
    return pointer


def _start_pwm(parts: "list[Any]", page: "array[int]", ring: int) -> int:
    gpio = AUDIO["pwm"]
    number = gpio >> 1 & 7 if gpio < 32 else 8 + (gpio >> 1 & 3)
    parts.append(machine.PWM(Pin(gpio), freq=48_000, duty_u16=0))
    registers = _PWM + 0x14 * number
    machine.mem32[registers + 4] = 1 << 4  # a count for each cycle
    machine.mem32[registers + 0x10] = frame_cycles() - 1
    return _feed(parts, page, ring, registers + 0xC, _PWM_REQUEST + number, FRAMES)


def _feed(
    parts: "list[Any]", page: "array[int]", ring: int, to: "Any", request: int, words: int
) -> int:
    """`words` are those of a block."""
    reader: Any = rp2.DMA()
    parts.append(reader)
    wiper: Any = rp2.DMA()
    parts.append(wiper)
    both = {"ring_size": 9 if words == FRAMES else 10, "high_pri": True}
    control = wiper.pack_ctrl(inc_read=False, ring_sel=True, chain_to=reader.channel, **both)
    wiper.config(read=address_of(page) + 4 * REST, write=ring, count=words, ctrl=control)
    control = reader.pack_ctrl(inc_write=False, treq_sel=request, chain_to=wiper.channel, **both)
    reader.config(read=ring, write=to, count=words, ctrl=control, trigger=True)
    return _DMA + 64 * reader.channel
