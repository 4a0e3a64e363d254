# For tools/virtual/test_transport.py, which sends this to the raw REPL.

import select
import sys
import time

import machine
import micropython


def go_on_for_ever(wait):
    print("going")
    while True:
        if wait == "sleep":
            time.sleep(100)
        elif wait == "read":
            sys.stdin.read(1)


def read_binary():
    micropython.kbd_intr(-1)
    poll = select.poll()
    poll.register(sys.stdin, select.POLLIN)
    print(len(poll.poll(0)))
    print(len(poll.poll()), sys.stdin.buffer.read(2))


def print_later():
    return machine.Timer(mode=0, period=20, callback=lambda t: print("x"))


def drop_a_timer():
    ticks = []
    machine.Timer(period=1, callback=ticks.append)
    return ticks


def saturate():
    global timer
    timer = machine.Timer(period=1, callback=lambda t: time.sleep_ms(20))
    time.sleep_ms(30)
    go_on_for_ever("spin")
