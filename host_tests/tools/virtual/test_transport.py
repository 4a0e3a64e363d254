"""mpremote's own client against the virtual board's REPL. The firmware is not involved."""

import pytest
from beds import DEVICE
from memlnaut_tools.errors import CommandError
from memlnaut_tools.virtual.transport import VirtualTransport
from mpremote.transport import TransportExecError

SCRIPTS = (DEVICE / "at_the_prompt.py").read_text()


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path))
    (tmp_path / "pico2").mkdir()
    (tmp_path / "pico2" / "main.py").write_text("print('main ran')\nfrom_main = 1")
    opened = []

    def plug_in():
        opened.append(VirtualTransport("virtual:pico2"))
        return opened[-1]

    yield plug_in
    for transport in opened:
        transport.close()


@pytest.fixture
def raw(plug_in):
    transport = plug_in()
    transport.enter_raw_repl(soft_reset=False)
    return transport


def typed(transport, keys):
    transport.serial.write(keys)
    return transport.read_until(1, b"\n>>> ").decode()


def test_only_a_friendly_reset_runs_main(raw):
    assert raw.eval("from_main") == 1
    raw.enter_raw_repl(soft_reset=True)
    with pytest.raises(TransportExecError, match="NameError"):
        raw.eval("from_main")
    raw.exit_raw_repl()
    raw.read_until(1, b">>> ")
    assert "soft reboot\r\nmain ran\r\n" in typed(raw, b"\x04")


@pytest.mark.parametrize("paste", [True, False])
def test_files_outlast_the_connection(plug_in, paste):
    data = bytes(range(256)) * (40 if paste else 2)
    first = plug_in()
    first.use_raw_paste = paste
    first.enter_raw_repl(soft_reset=True)
    first.fs_writefile("data.bin", data, chunk_size=8000)
    first.close()
    second = plug_in()
    second.enter_raw_repl(soft_reset=True)
    assert second.fs_readfile("/data.bin", chunk_size=4000) == data
    with pytest.raises(FileNotFoundError):
        second.fs_stat("none")


@pytest.mark.parametrize("wait", ["spin", "sleep", "read"])
def test_output_streams_and_ctrl_c_interrupts(raw, wait):
    raw.exec_raw_no_follow(f"{SCRIPTS}go_on_for_ever({wait!r})")
    assert raw.read_until(1, b"\n") == b"going\r\n"
    raw.serial.write(b"\x03")
    assert b"KeyboardInterrupt" in raw.follow(10)[1]
    assert raw.eval("6 * 7") == 42


def test_binary_input_needs_kbd_intr(raw):
    raw.exec_raw_no_follow(SCRIPTS + "read_binary()")
    assert raw.read_until(1, b"\n") == b"0\r\n"
    raw.serial.write(b"\x03\r")
    assert raw.follow(10) == (b"1 b'\\x03\\r'\r\n", b"")


def test_timers_run_at_the_prompt_and_their_prints_get_into_the_traffic(raw):
    raw.exec(SCRIPTS + "kept = print_later()")
    assert raw.read_until(1, b"\n") == b">x\r\n"


def test_a_timer_that_nobody_keeps_stops(raw):
    raw.exec(SCRIPTS + "ticks = drop_a_timer()")
    raw.exec("time.sleep_ms(10)")
    assert raw.eval("len(ticks)") == 0


def test_a_saturated_timer_eats_ctrl_c(raw):
    raw.exec_raw_no_follow(SCRIPTS + "saturate()")
    raw.read_until(1, b"\n")
    raw.serial.write(b"\x03")
    printed = raw.read_until(1, b"KeyboardInterrupt")
    assert printed.endswith(b"KeyboardInterrupt") and b"\x04" not in printed


def test_kernel_cycles_pass_on_the_clock(raw):
    raw.exec((DEVICE / "asm_probes.py").read_text() + "import time")
    before = raw.board.runtime.cycles
    raw.exec("a = time.ticks_us(); count_down(100000); took = time.ticks_diff(time.ticks_us(), a)")
    cycles = raw.board.runtime.cycles - before
    assert cycles > 100_000
    assert raw.eval("took") == pytest.approx(cycles / 150, abs=10)


def test_the_friendly_prompt(plug_in):
    transport = plug_in()
    assert "main ran" in transport.read_until(1, b">>> ").decode()
    assert "\n42\r" in typed(transport, b"6 * 8\x7f7\r")
    assert "\n112\r" in typed(transport, b"\x1b[A\x011\r")
    assert "\n1\r" in typed(transport, b"from_m\t\r")
    assert "\n0\r\n1\r" in typed(transport, b"for i in range(2):\r\ti\r\r")
    assert "\n3\r" in typed(transport, b"\x05x = 3\rprint(x)\x04")
    assert typed(transport, b"1 / 0\r").splitlines()[1:4] == [
        "Traceback (most recent call last):",
        '  File "<stdin>", line 1, in <module>',
        "ZeroDivisionError: division by zero",
    ]
    assert "no switch 'lik'; this board has dislike" in typed(transport, b"panel.flick('lik')\r")
    assert "panel.joystick(0.2, 0.8)" in typed(transport, b"panel\r")
    assert "main ran" in typed(transport, b"import machine; machine.reset()\r")


def test_one_flash_has_one_board(raw, plug_in):
    with pytest.raises(CommandError, match="virtual:pico2 is busy"):
        plug_in()


def test_an_unknown_board_or_a_bad_folder_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "file"))
    with pytest.raises(CommandError, match="choose memlnaut, pico, pico2"):
        VirtualTransport("virtual:../up")
    with pytest.raises(CommandError, match="Set MEMLNAUT_VIRTUAL_FLASH"):
        VirtualTransport("virtual")
