"""From core 1 to the sockets: the codec, the volume, saves, and every way of stopping."""

import numpy as np
import pytest
from firmware_bench import Bench
from listening_in import decibels, hold_outputs, largest_step, pitch_of, push
from memlnaut_tools.arm.cpu import EmulationError
from memlnaut_tools.arm.second_core import SecondCore
from memlnaut_tools.bench import sound as bench
from memlnaut_tools.engines.patch import RATE, page
from memlnaut_tools.virtual.audio.codec import ANALOGUE, POWER, WrongOrder
from memlnaut_tools.virtual.stage import Stage

HZ = 220
STEP = 0.5 * 2 * np.pi * HZ / RATE  # the largest of the tone's own
RING = 4 * page.FRAMES


def tone(p):
    return 0.5 * p.sine(p.phase(HZ))


@pytest.fixture
def toned(stage):
    push(stage, tone)
    stage.warm_up()
    return stage


def shared(stage):
    return stage.instrument.store.sound.page


def during(stage, action, then=0.05):
    with stage.audio.taping() as tape:
        stage.run_ms(10)
        action() if callable(action) else stage.execute(action)
        stage.run_ms(round(1000 * then))
    return tape.take()[:, 0]


@pytest.mark.parametrize("knob", [0.3, 1])
def test_a_fresh_memlnaut_fades_in_at_a_safe_level_wherever_its_knob_is(tmp_path, knob):
    board = Bench("memlnaut", tmp_path)
    board.panel.knob("gain", knob)
    heard = during(board, board.boot, 0.9)
    first = np.flatnonzero(heard)[0]
    assert np.abs(heard[first : first + 2000]).max() < 0.005
    assert -40 < decibels(heard[-5000:]) < -20 and np.abs(heard).max() < 0.2
    assert board.evaluate("volume()") == pytest.approx(min(knob, 0.5), abs=0.01)
    assert len(board.synth.controls) == 16 and not board.instrument.notices.all


def test_the_gain_knob_sets_the_volume_smoothly_even_when_locked(toned):
    toned.execute("lock(True)")
    for knob in (0.25, 0, 1):
        heard = during(toned, lambda knob=knob: toned.panel.knob("gain", knob), 0.45)
        assert largest_step(heard) < 1.05 * STEP
        assert np.abs(heard[-500:]).max() == pytest.approx(0.5 * knob**2, abs=0.005)


def test_turning_the_knob_down_never_makes_it_louder(tmp_path):
    board = Bench("memlnaut", tmp_path)
    board.panel.knob("gain", 0.95)
    board.boot()
    volumes = []
    for knob in (0.9, 0.7, 0.75, 0.9, 1, 0.2):
        board.panel.knob("gain", knob)
        board.run_ms(300)
        volumes.append(board.evaluate("volume()"))
    assert volumes == pytest.approx([0.5, 0.5, 0.6, 0.9, 1, 0.2], abs=0.04)


def test_a_song_comes_back_from_a_power_cut_as_loud_as_the_knob_says(stage):
    stage.panel.knob("gain", 0.9)
    stage.execute("save('song')")
    stage.power_cycle()
    assert stage.evaluate("volume()") == pytest.approx(0.9, abs=0.01)


def test_it_starts_stops_and_changes_without_a_click(toned):
    pause = "__import__('memlnaut.host').host.pause(True)"
    for command, sounds in [
        ("stop()", False),
        ("start()", True),
        ("engine(False)", False),
        ("engine('own')", True),
        ("save('a'); new(outputs=3); load('a')", True),
        (pause, False),
        ("start()", True),
    ]:
        heard = during(toned, command, 0.1)
        assert largest_step(heard) < 1.05 * STEP, command
        assert heard[-1000:].any() == sounds, command
        if command == pause:
            audio = toned.audio
            assert not audio.core and not audio.dma.channels and not any(audio.pio.loaded)


def test_a_command_of_the_computers_fades_it_out_before_any_reset(toned):
    heard = during(toned, lambda: (toned.save_work(), toned.run_ms(200), toned.boot(main=False)))
    assert largest_step(heard) < 1.05 * STEP and not heard[-5000:].any()


def test_a_soft_reset_leaves_silence_and_the_next_start_plays(toned):
    assert not during(toned, lambda: toned.boot(main=False))[-2000:].any()
    toned.boot()
    assert toned.record(0.7)[-1000:].any()


def test_if_core_1_dies_the_ring_falls_silent_by_itself(toned):
    toned.audio.core.is_running = False
    heard = toned.record(0.03)
    assert heard[:RING].any() and not heard[RING:].any()


def test_with_no_codec_there_is_a_notice_and_midi_plays_on(tmp_path):
    board = Bench("memlnaut", tmp_path)
    board.audio.codec.is_fitted = False
    board.boot()
    assert "No sound, but MIDI plays on: the codec does not answer" in board.take_output()
    assert board.say("route(1, cc=74); like(); save('a')").count("\n") == 3
    board.panel.midi_in([0x90, 60, 99] * 70)
    board.run_ms(100)
    assert (1, 74) in board.synth.controls and not board.audio.dma.channels
    assert "the codec does not answer" in board.attempt("engine('paf')")
    assert board.evaluate("engine()") == "fm" and board.instrument.notices.faults == 0


@pytest.mark.parametrize(
    "boot, reason",
    [
        ("machine.freq(133_000_000)", "multiple of 25 MHz"),
        ("k = [rp2.DMA() for _ in range(14)]", "16"),
    ],
)
def test_what_else_stands_in_its_way_is_a_notice(tmp_path, boot, reason):
    (tmp_path / "boot.py").write_text("import machine, rp2\n" + boot)
    stage = Stage(tmp_path)
    assert reason in stage.instrument.notices.all[0] and not any(stage.audio.pio.loaded)


def test_the_fake_codec_refuses_a_set_up_without_a_clock_or_out_of_order(tmp_path):
    board = Bench("memlnaut", tmp_path)
    codec, programs = board.part("sound.codec"), board.part("sound.asm_i2s")
    with pytest.raises(OSError, match="does not answer"):
        codec.set_up(None)
    pin = board.chip.machine.Pin(10)
    board.audio.pio.StateMachine(0, programs.master_clock(), 25_000_000, set_base=pin).active(1)
    bus = board.chip.machine.I2C(0, sda=0, scl=1)

    def write(register, value):
        bus.writeto_mem(10, register, value.to_bytes(2, "big"), addrsize=16)

    for register, value, reason in [
        (POWER, 0x40FF, "before their references"),
        (2, 0x73, "before the analogue"),
        (ANALOGUE, 0x26, "before they have settled"),
    ]:
        with pytest.raises(WrongOrder, match=reason):
            write(register, value)
    codec.sleep_ms = lambda ms: board.run_ms(ms // 2)
    with pytest.raises(WrongOrder, match="before they have settled"):
        codec.set_up(None)
    board.run_ms(400)
    write(ANALOGUE, 0x26)
    with pytest.raises(WrongOrder, match="not muted"):
        write(POWER, 0x4060)


@pytest.mark.parametrize("handshake", ["fifo", "fifo twice"])
def test_it_plays_on_through_a_save(toned, handshake):
    toned.audio.handshake, erases = handshake, toned.flash.erases
    heard = during(toned, "like(); save('a')")
    assert toned.flash.erases > erases and len(heard) > 0.1 * RATE
    # Only an unbroken sine satisfies this.
    bend = heard[2:] + heard[:-2] - 2 * np.cos(2 * np.pi * HZ / RATE) * heard[1:-1]
    assert np.abs(bend).max() < 1e-4 and np.abs(heard[-300:]).max() > 0.49
    assert shared(toned)[page.UNDERRUNS] == shared(toned)[page.LET_IN] == 0


def test_a_handshake_that_it_does_not_know_gets_silence_and_is_let_in(toned):
    toned.audio.handshake = "doorbell"
    heard = during(toned, "like(); save('a')", 0.2)
    assert toned.evaluate("slots()") == ["a"] and shared(toned)[page.LET_IN] > 3
    silent = np.flatnonzero(np.convolve(np.abs(heard), np.ones(50), "same") == 0)
    assert len(silent) > 0.1 * RATE and (np.diff(silent) == 1).all()  # once, with no stutter
    assert largest_step(heard) < 1.05 * STEP and np.abs(heard[-300:]).max() > 0.49
    assert shared(toned)[page.UNDERRUNS] == 0


@pytest.mark.parametrize("handshake", ["fifo", "doorbell"])
def test_a_save_ends_even_if_the_clocks_have_stopped(toned, handshake):
    toned.audio.handshake = handshake
    toned.audio.pio.driving("out_base", 6).active(0)
    toned.audio.lock_out(True)
    assert shared(toned)[page.LET_IN] == (handshake == "doorbell")


def core_that_runs(stage, halfwords):
    code = np.array(halfwords, "<u2").tobytes()
    return SecondCore(stage.runtime.machine.cpu, code, 0, stage.audio.dma.register)


def test_the_emulator_would_catch_a_touch_of_the_flash_and_a_save_that_hangs(stage):
    idle = [0xBF10, 0xB672, 0xE7FC]  # yield; cpsid i; and again
    load = [0x2001, 0x0700, 0x6800]  # from 0x10000000
    with pytest.raises(EmulationError, match="0x10000000, which is the flash"):
        core_that_runs(stage, load + idle).run()
    stage.audio.core = core_that_runs(stage, [0xB500, 0xB672, *idle])
    with pytest.raises(EmulationError, match="hangs"):
        stage.audio.lock_out(True)


def test_a_core_that_falls_behind_counts_underruns(tmp_path):
    stage = Stage(tmp_path, is_counted=True)
    stage.record(0.02)
    assert shared(stage)[page.UNDERRUNS] == 0
    for machine in stage.audio.pio.machines.values():
        machine.divider /= 8
    stage.record(0.005)
    assert shared(stage)[page.UNDERRUNS] > 0


@pytest.mark.long
def test_no_underrun_through_learning_drawing_collections_and_saves(tmp_path):
    stage = Stage(tmp_path, has_screen=True, is_counted=True, meter="cached")
    stage.execute("engine('paf'); new(inputs=8); source('both'); import gc")
    stage.audio.block_cycles.clear()
    with stage.audio.taping() as tape:
        for turn in range(4):
            stage.audio.play_into("line", np.random.default_rng(turn).normal(0, 0.1, 9000))
            stage.panel.joystick(turn / 4, turn % 2)
            stage.execute(f"like([{turn / 4}] * 17); gc.collect()")
            stage.panel.turn(1)
            stage.run_ms(100)
            assert stage.instrument.mapper.learning
            stage.execute("save('a')" if turn % 2 else "")
    blocks = tape.take().reshape(-1, 2 * page.FRAMES)
    assert blocks[10:].any(1).all() and len(stage.audio.block_cycles) >= len(blocks)
    assert shared(stage)[page.UNDERRUNS] == shared(stage)[page.LET_IN] == 0


def test_input_to_output_takes_at_most_5_ms():
    assert 1 < bench.input_to_output_ms() <= 5


@pytest.mark.long
def test_stick_to_sound_takes_at_most_15_ms():
    assert 5 < bench.stick_to_sound_ms() <= 15


@pytest.mark.parametrize("pin", [18, 19])
def test_a_pico_2_plays_by_pwm_and_creeps_to_its_middle_and_back(tmp_path, pin):
    stage = Stage(tmp_path, "pico2", AUDIO={"pwm": pin})
    with stage.audio.taping() as tape:
        push(stage, tone)
        stage.run_ms(800)
        steady = stage.record(0.2)[:, 0]
        stage.execute("__import__('memlnaut.host').host.pause(True)")
    whole = np.trim_zeros(tape.take()[:, 0])
    assert whole[0] == whole[-1] == -1 and largest_step(whole) < STEP + 3 / 1536
    assert pitch_of(steady, HZ) == pytest.approx(HZ, abs=0.2)
    assert np.abs(steady).max() == pytest.approx(0.5, abs=0.01)


def test_a_pico_2_is_silent_until_asked_and_then_plays_a_pcm5102a(tmp_path):
    board = Bench("pico2", tmp_path)
    board.boot()
    assert board.evaluate("engine()") is None and not board.audio.pio.machines
    assert "takes an audio input" in board.attempt("engine('space')")
    assert "must be one of" in board.attempt("source('audio')")
    board.execute("volume(0.7); engine('fm'); save('a')")
    board.power_cycle()
    assert board.evaluate("volume()") == 0.7 and decibels(during(board, "", 0.7)[-5000:]) > -30


def test_the_microphone_is_chosen_and_remembered(stage):
    push(stage, lambda p: p.input())
    quiet = 0.01 * np.sin(np.arange(2000) / 5)

    def heard(socket):
        stage.audio.play_into(socket, quiet / 2)
        return np.abs(stage.record(0.06)).max()

    stage.execute("microphone(30); save('a')")
    stage.power_cycle()
    stage.execute("volume(1)")
    stage.warm_up()
    assert heard("line") == 0 and heard("microphone") == pytest.approx(0.316, rel=0.02)
    assert "(0, 20, 30, 40)" in stage.attempt("microphone(25)")
    stage.execute("microphone(False)")
    assert heard("line") == pytest.approx(0.01, abs=0.001)


@pytest.mark.parametrize(
    "cable, verdict",
    [
        (None, "none"),
        ([[1, 0], [0, 1]], "ok"),
        ([[0, 1], [1, 0]], "FAILED, left and right are exchanged"),
        ([[1, 0], [0, 0]], "FAILED, a side is missing"),
    ],
)
def test_selftest_plays_a_sweep_and_checks_a_cable(stage, cable, verdict):
    hold_outputs(stage, [0.5] * 16)
    stage.execute("microphone(True)")
    stage.audio.cable = cable and np.array(cable)
    heard = during(stage, "passed = selftest(0)", 0.1)
    assert "loop-back cable: " + verdict in stage.take_output()
    assert stage.evaluate("passed") == ("FAILED" not in verdict)
    crossings = np.diff(heard[: len(heard) // 2400 * 2400].reshape(-1, 2400) > 0).sum(1)
    assert crossings.max() > 500 and (np.diff(crossings[4 : crossings.argmax()]) >= -1).all()
    assert stage.evaluate("engine(), volume(), microphone()") == ("fm", 1, 20)
    assert pitch_of(stage.record(0.3)[:, 0], 110) == pytest.approx(110, abs=1)


@pytest.mark.long
def test_a_pico_2_plays_on_while_it_learns_a_phrase(tmp_path):
    stage = Stage(tmp_path, "pico2")
    stage.execute("listen()")
    push(stage, tone)
    stage.warm_up()
    for note in (60, 62, 64, 67) * 3:
        for velocity, ms in ((90, 150), (0, 50)):
            stage.strike([note], velocity)
            stage.run_ms(ms)
    stage.execute("answer(64)")
    for _ in range(300):
        heard = stage.record(0.1)[:, 0]
        assert np.abs(heard).max() == pytest.approx(0.5, abs=0.01)
        assert largest_step(heard) < 1.05 * STEP
        if stage.instrument.store.company.answerer.left:
            break
    else:
        pytest.fail("it never answered")
    assert stage.instrument.notices.faults == 0
