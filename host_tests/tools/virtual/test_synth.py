import pytest
from memlnaut_tools.virtual.synth import Synth


def hearing(wire):
    synth = Synth()
    for time_us, byte in enumerate(bytes.fromhex(wire)):
        synth.hear(byte, time_us)
    return synth


def test_running_status():
    synth = hearing("b1 0f 01 0e 02 b0 0e 03")
    assert synth.controls == {(2, 15): 1, (2, 14): 2, (1, 14): 3}
    assert synth.sound() == [3, 2, 1] and synth.malformed == 0
    assert [message.time for message in synth.messages] == [2, 4, 7]


@pytest.mark.parametrize("wire", ["01 b0 0e 03", "b0 0f b0 0e 03", "b0 b0 0e 03"])
def test_a_stray_byte_or_a_message_cut_short_is_counted(wire):
    synth = hearing(wire)
    assert synth.malformed == 1 and synth.controls == {(1, 14): 3}
