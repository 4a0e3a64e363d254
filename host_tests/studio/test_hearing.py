"""Sound and MIDI, in Chromium. The benchmark has the gaps and the delay."""

import numpy as np
from playwright.sync_api import expect

SAMPLES = """(() => {
    const samples = new Float32Array(sound.analyser.fftSize);
    sound.analyser.getFloatTimeDomainData(samples);
    return [sound.analyser.context.sampleRate, [...samples]];
})()"""
PLAIN = {"ratio 1": 0, "depth 1": 0, "depth 2": 0, "cross": 0, "drive": 0, "bite": 0, "vibrato": 0}
PLAIN |= {"detune": 0, "balance": 0, "attack": 0, "sustain": 1}
# The computer has no MIDI device. As a real output does, this throws at a malformed message.
ONE_OUTPUT = """
window.sent = [];
const send = (data) => {
  for (let at = 0; at < data.length; at += 3) {
    const [status, ...rest] = data.slice(at, at + 3);
    if (![0xb, 0xe].includes(status >> 4) || rest.length < 2 || rest.some((b) => !(b < 128))) {
      throw new TypeError("not MIDI");
    }
    sent.push([status, ...rest]);
  }
};
const outputs = new Map([["1", { id: "1", name: "Synth", state: "connected", send }]]);
navigator.requestMIDIAccess = async () => ({ outputs });
"""


def hears(player, is_so):
    """Waits for a sound whose strongest frequency and centroid, in Hz, are so."""
    for _ in range(600):
        rate, samples = player.read(SAMPLES)
        power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 16384)) ** 2
        hz = np.fft.rfftfreq(16384, 1 / rate)
        if np.std(samples) > 0.01 and is_so(hz[power.argmax()], power @ hz / power.sum()):
            return
        player.page.wait_for_timeout(100)
    raise AssertionError(f"it is at {hz[power.argmax()]} Hz, with an RMS of {np.std(samples)}")


def test_sound_reaches_the_page_changes_with_the_pad_and_plays_the_keys(player):
    player.view("Design")
    for place, sound in (((0.1, 0.1), PLAIN), ((0.9, 0.9), PLAIN | {"ratio 1": 1, "depth 1": 1})):
        player.go_to(*place)
        for name, value in sound.items():
            player.slider(name).fill(str(value))
        player.press("Like this sound here")
    player.page.click("#sound")
    player.until("sound.figures?.played > 0")
    for _ in range(2):
        player.go_to(0.9, 0.9)
        hears(player, lambda _, centroid: centroid > 600)
        player.go_to(0.1, 0.1)
        hears(player, lambda peak, centroid: abs(peak - 110) < 4 and centroid < 200)
    player.page.keyboard.press("x")
    player.page.keyboard.down("h")
    hears(player, lambda peak, _: abs(peak - 440) < 4)


def test_web_midi_carries_the_boards_own_routes(open_page):
    player = open_page(ONE_OUTPUT)
    player.view("Songs")
    for field, value in (("Number", "74"), ("Channel", "3"), ("High", "100")):
        player.page.get_by_label(f"{field} of output 1", exact=True).fill(value)
        player.page.keyboard.press("Enter")
        player.until(f"Object.values(board.song.routes[0]).includes({value})")
    player.view("Hear")
    player.press("Find MIDI outputs")
    player.page.get_by_label("Send to").select_option("Synth")
    player.until("new Set(sent.map(([, controller]) => controller)).size === 16")
    player.view("Design")
    player.slider("ratio 1").fill("1")
    player.until("String(sent.at(-1)) === '178,74,100'")
    expect(player.page.locator("#toasts")).to_be_empty()
