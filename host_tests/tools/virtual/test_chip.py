"""The fake chip refuses, blocks and drops where the rp2 port does."""

import pytest
from memlnaut_tools.virtual.chip import Chip

WEACT = "WEACTSTUDIO_RP2350B_CORE"


@pytest.fixture
def chip():
    return Chip(WEACT)


@pytest.mark.parametrize(
    ("build", "call", "complaint"),
    [
        ("RPI_PICO2", "Pin(30)", "invalid pin"),
        (WEACT, "Pin(48)", "invalid pin"),
        (WEACT, "Pin('BUTTON')", "unknown named pin"),
        (WEACT, "ADC(26)", "ADC capabilities"),
        ("RPI_PICO", "ADC(Pin(22))", "ADC capabilities"),
        ("RPI_PICO", "ADC(40)", "invalid pin"),
        (WEACT, "UART(2)", "doesn't exist"),
        (WEACT, "UART(0, tx=Pin(4))", "bad TX pin"),
        (WEACT, "UART(1, rx=Pin(4))", "bad RX pin"),
        ("RPI_PICO", "UART(0, tx=Pin(2))", "bad TX pin"),
        (WEACT, "UART(1, txbuf=32767)", "txbuf too large"),
        (WEACT, "SPI(1, sck=Pin(2))", "bad SCK pin"),
        (WEACT, "SPI(0, mosi=Pin(2))", "bad MOSI pin"),
        (WEACT, "Timer(0)", "doesn't exist"),
        (WEACT, "freq(150_000_000, 75_000_000)", "peripheral freq"),
        (WEACT, "freq(151_234_000)", "cannot change frequency"),
    ],
)
def test_refusals(build, call, complaint):
    machine = Chip(build).machine
    with pytest.raises(ValueError, match=complaint):
        eval(call, {"freq": machine.freq, **vars(machine)})


def test_the_auxiliary_uart_pins_of_an_rp2350(chip):
    chip.machine.UART(0, tx=34, rx=35)
    assert (chip.uarts[0].tx, chip.uarts[0].rx) == (34, 35)


def test_a_switch_needs_its_pull_up(chip):
    Pin = chip.machine.Pin
    floating, pulled = Pin(24, Pin.IN), Pin(25, Pin.IN, Pin.PULL_UP)
    assert {floating.value() for _ in range(50)} == {0, 1}
    assert {pulled.value() for _ in range(50)} == {1}
    chip.gpio.ground(25)
    assert pulled() == 0


def test_pin_interrupts_follow_their_trigger(chip):
    Pin, seen = chip.machine.Pin, []
    Pin(11, Pin.IN, Pin.PULL_UP).irq(lambda pin: seen.append(pin()), Pin.IRQ_RISING, hard=True)
    for closed in (True, False, True):
        chip.gpio.ground(11, closed)
    assert seen == [1]


def test_the_adc_is_noisy_and_stretched_to_sixteen_bits(chip):
    chip.gpio.turn(40, 1000)
    adc = chip.machine.ADC(40)
    readings = sorted(adc.read_u16() for _ in range(5000))
    assert all(reading & 15 == reading >> 12 for reading in readings)
    counts = [reading >> 4 for reading in readings]
    assert counts[2500] == 1000
    assert 985 < counts[50] < 995 and 1005 < counts[-50] < 1015
    assert max(1000 - counts[0], counts[-1] - 1000) > 150


def test_a_digital_input_on_a_pot_sticks_on_an_rp2350(chip):
    chip.gpio.turn(40, 2000)
    chip.machine.Pin(40, chip.machine.Pin.IN)
    assert chip.machine.ADC(0).read_u16() >> 4 > 2500
    assert chip.machine.ADC(40).read_u16() >> 4 < 2250


def test_ticks_wrap():
    time = Chip(WEACT, start_ms=(1 << 30) - 10).time
    before = time.ticks_ms()
    time.sleep_ms(25)
    assert time.ticks_ms() == 15 == time.ticks_add(before, 25)
    assert time.ticks_diff(15, before) == 25 == -time.ticks_diff(before, 15)
    with pytest.raises(TypeError):
        time.sleep_ms(1.5)


def test_late_ticks_run_back_to_back_and_a_full_queue_drops_them(chip):
    times = []
    chip.machine.Timer(period=5, callback=lambda timer: times.append(chip.clock.now_us()))
    chip.clock.stall(52_000_000)
    assert not times
    with pytest.raises(RuntimeError, match="queue full"):
        chip.clock.schedule(print, None)
    chip.clock.run_ms(1)
    assert len(times) == 8 and times[-1] - times[0] < 100


def test_callbacks_never_nest(chip):
    events = []

    def slow(name):
        events.append(f"{name} in")
        chip.time.sleep_ms(7)
        events.append(f"{name} out")

    chip.machine.Timer(mode=0, period=5, callback=lambda timer: slow("tick"))
    chip.clock.schedule(slow, "command")
    chip.clock.run_ms(20)
    assert events == ["command in", "command out", "tick in", "tick out"]


@pytest.mark.parametrize(("hard", "errors"), [(False, 4), (True, 1)])
def test_an_exception_stops_only_a_hard_timer(chip, capsys, hard, errors):
    chip.machine.Timer(period=5, callback=lambda timer: 1 / 0, hard=hard)
    chip.clock.run_ms(22)
    assert capsys.readouterr().out.count("ZeroDivisionError") == errors


def test_a_soft_reset_stops_timers_and_keeps_levels(chip):
    chip.machine.Timer(period=5, callback=print)
    chip.machine.Pin(33, chip.machine.Pin.OUT, value=1)
    chip.soft_reset()
    chip.clock.run_ms(20)
    assert (chip.clock.callbacks, chip.gpio.level(33)) == (0, 1)


def test_uart_bytes_leave_at_the_baud_rate(chip):
    wire = []
    chip.uarts[1].listener = lambda byte, time: wire.append((byte, time))
    uart = chip.machine.UART(1, 31250)
    assert uart.write(b"abcde", 1, 3) == 3
    assert chip.clock.now_us() < 10 and not uart.txdone()
    chip.clock.run_ms(1)
    assert bytes(byte for byte, _ in wire) == b"bcd" and uart.txdone()
    assert wire[1][1] - wire[0][1] == 320


def test_a_write_that_does_not_fit_stalls_and_is_short(chip):
    uart = chip.machine.UART(1, 1200, txbuf=32)
    assert uart.write(bytes(100)) == 64
    assert 500 < chip.clock.now_us() < 2000
    assert uart.write(b"x") is None


def test_a_read_of_more_than_has_come_waits(chip):
    uart, buffer = chip.machine.UART(1, 31250), bytearray(8)
    chip.uarts[1].feed(b"abc")
    chip.clock.run_us(700)
    assert uart.any() == 2
    assert uart.readinto(buffer) == 3 and buffer[:3] == b"abc"
    assert chip.clock.now_us() >= 2000
    assert uart.read(1) is None


def test_input_is_lost_when_the_ring_or_the_fifo_overflows(chip):
    uart = chip.machine.UART(1, 31250)
    chip.uarts[1].feed(bytes(400))
    chip.clock.run_ms(200)
    assert len(uart.read()) == 256 + 32
    chip.uarts[1].feed(bytes(100))
    chip.clock.stall(45_000_000)
    assert uart.any() == 32


@pytest.mark.parametrize(
    ("asked", "frequencies", "milliseconds"),
    [(70_000_000, (), 51), (20_000_000, (), 102), (75_000_000, (150_000_000,) * 2, 16)],
)
def test_a_full_screen_blocks_for_its_spi_time(chip, asked, frequencies, milliseconds):
    chip.machine.freq(*frequencies)
    chip.machine.SPI(0, asked, sck=2, mosi=3, miso=16).write(bytes(320 * 240 * 2))
    assert chip.clock.now_us() // 1000 == milliseconds
