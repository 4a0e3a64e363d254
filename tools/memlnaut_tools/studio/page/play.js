// The Play view: what to do first, the outputs, the loss and the knobs.

import { $, atMostEvery, make, refill, setChoices, setText, slider } from "./dom.js";
import { act, board, request, watch } from "./link.js";
import { brief, plot } from "./plot.js";

const FULL_LEVEL = 65535;
const METER_MS = 40;
const KNOBS = [
  ["dislike_strength", "Dislike strength", 2],
  ["learning_rate", "Learning rate", 2],
  ["noise", "Noise", 1],
  ["smoothing", "Smoothing", 1],
];

for (const [knob, title, most] of KNOBS) {
  const control = slider(title, (value) => act("turn", knob, value), most);
  watch("live", ({ knobs }) => control.show(knobs[knob]));
  $("knobs").append(control);
}

function showOutputs() {
  [...$("meters").children].forEach((meter, index) => {
    meter.firstChild.style.transform = `scaleY(${(board.live?.outputs[index] ?? 0) / FULL_LEVEL})`;
  });
}

watch("song", ({ outputs, sources, source }) => {
  refill(
    $("meters"),
    outputs.map((title) => make("div", { title }, make("i"))),
  );
  setChoices($("source"), [...new Set([...sources, source])], source);
  showOutputs();
});
watch("live", atMostEvery(METER_MS, showOutputs));
$("source").onchange = async ({ target }) =>
  (await request("source", target.value)) || (target.value = board.song.source);

watch("losses", (losses) => {
  setText($("loss-now"), losses.length ? brief(losses.at(-1)) : "");
  plot(
    $("loss"),
    [losses],
    losses.length
      ? "how far the network is from the likes"
      : "Like something, and it starts to learn",
  );
});

let saidForVirtual;
watch("panel", (panel) => {
  if (saidForVirtual === (saidForVirtual = Boolean(panel?.sound)) && $("guide-listen").firstChild)
    return;
  const hear = make("a", { href: "#hear" }, "Hear");
  const words = panel?.sound
    ? [make("b", {}, "Start sound"), ", at the top right. The keys A to L play notes."]
    : [make("b", {}, "Listen"), " to the board or its synthesiser, or send MIDI from ", hear, "."];
  refill($("guide-listen"), words);
});
