// The Hear view: the virtual board's sound, and notes for it.

import { toast } from "./dialogs.js";
import { $, counted, make, setText, whileHeld } from "./dom.js";
import { bindKey } from "./keyboard.js";
import { act, board, watch } from "./link.js";
import { sound, startSound, stopSound } from "./sound.js";
import { isShown } from "./views.js";

const NOTE_KEYS = "A W S E D F T G Y H U J K O L P ;".split(" ");
const NOTE_NAMES = "C C♯ D D♯ E F F♯ G G♯ A A♯ B".split(" ");
const [NOTE_ON, NOTE_OFF, VELOCITY] = [0x90, 0x80, 100];
const SCOPE_MS = 60;
const switches = document.querySelectorAll(".sound-switch");
let octave = 3;

function showSound() {
  for (const button of switches) {
    setText(button, sound.isOn ? "Stop sound" : "Start sound");
    button.classList.toggle("primary", !sound.isOn);
  }
  const { inHand, gaps } = sound.figures ?? {};
  setText(
    $("buffer"),
    sound.figures ? `${Math.round(100 * inHand) * 10} ms behind, ${counted(gaps, "gap")}` : "",
  );
}

async function toggleSound() {
  try {
    if (sound.isOn) stopSound();
    else await startSound($("volume").valueAsNumber);
  } catch (error) {
    stopSound();
    toast(`This browser cannot play the sound: ${error.message}`, true);
  }
  showSound();
}

function drawScope() {
  if (!isShown("hear") || document.hidden) return;
  const { width, height } = $("scope");
  const samples = new Float32Array(2048);
  sound.analyser?.getFloatTimeDomainData(samples);
  const rise = Math.max(
    0,
    samples.findIndex((value, at) => at < 800 && value <= 0 && samples[at + 1] > 0),
  );
  const peak = Math.max(0.05, ...samples.map(Math.abs));
  const pen = Object.assign($("scope").getContext("2d"), { strokeStyle: "#7fd0b0", lineWidth: 2 });
  pen.clearRect(0, 0, width, height);
  pen.beginPath();
  for (let x = 0; x < width; x++)
    pen.lineTo(x, height * (0.5 - (0.42 * samples[rise + 2 * x]) / peak));
  pen.stroke();
}

function shiftOctave(step) {
  octave = Math.min(7, Math.max(0, octave + step));
  setText($("octave"), `from C${octave}`);
}

let naturals = 0;
NOTE_KEYS.forEach((key, semitone) => {
  const name = NOTE_NAMES[semitone % 12];
  const button = make(
    "button",
    { className: name[1] ? "sharp" : "", "aria-label": name, tabIndex: -1 },
    make("kbd", {}, key),
  );
  button.style.setProperty("--after", (naturals += !name[1]));
  let note;
  const strike = (isDown) => {
    if (isDown) note = 12 * (octave + 1) + semitone;
    button.ariaPressed = isDown;
    if (board.panel?.sound)
      act("panel.midi_in", isDown ? [NOTE_ON, note, VELOCITY] : [NOTE_OFF, note, 0]);
  };
  bindKey(key === ";" ? "Semicolon" : `Key${key}`, whileHeld(button, strike));
  $("keys").append(button);
});
bindKey("KeyZ", (isDown) => isDown && shiftOctave(-1));
bindKey("KeyX", (isDown) => isDown && shiftOctave(1));
shiftOctave(0);

for (const button of switches) button.onclick = toggleSound;
$("volume").oninput = (event) =>
  sound.volume && (sound.volume.gain.value = event.target.valueAsNumber);
sound.onChange = showSound;
showSound();
setInterval(drawScope, SCOPE_MS);

watch("panel", (panel) => {
  $("own-sound").hidden = !panel?.sound;
  $("sound").hidden = !panel?.sound && !sound.isOn;
  setText(
    $("other-sound"),
    panel?.sound
      ? ""
      : panel
        ? "This board has no sound of its own."
        : "A physical board's sound comes from its own sockets.",
  );
});
watch("song", ({ engine }) => ($("no-engine").hidden = Boolean(engine)));
