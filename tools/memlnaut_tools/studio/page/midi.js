// Passes the MIDI that the board makes by its routes to an output of this computer.

import { $, setChoices, setText } from "./dom.js";
import { request, watch } from "./link.js";

const choice = $("midi-out");
let access;

const output = () => access?.outputs.get(choice.value);
const subscribe = () => request("midi", Boolean(output()));

function listOutputs() {
  const before = choice.value;
  const found = [...access.outputs.values()].filter((port) => port.state === "connected");
  setChoices(choice, [["", "nothing"], ...found.map((port) => [port.id, port.name])]);
  choice.parentElement.hidden = false;
  $("find-midi").hidden = true;
  const isGone = choice.value !== before;
  setText(
    $("midi-note"),
    isGone
      ? "That output has been unplugged."
      : found.length
        ? ""
        : "This computer has no MIDI output. Plug one in.",
  );
  if (isGone) subscribe();
}

$("find-midi").onclick = async () => {
  if (!navigator.requestMIDIAccess)
    return setText($("midi-note"), "This browser has no Web MIDI. Chrome, Edge and Firefox do.");
  try {
    access = await navigator.requestMIDIAccess();
    access.onstatechange = listOutputs;
    listOutputs();
  } catch (error) {
    setText($("midi-note"), `The browser gave no MIDI: ${error.message}`);
  }
};
choice.onchange = subscribe;
watch("open", () => output() && subscribe());

// Each USB MIDI event is four bytes, of which the first is not the message's.
watch("midi", (hex) => {
  const events = hex.match(/.{8}/g);
  output()?.send(
    events.flatMap((event) =>
      event
        .match(/../g)
        .slice(1)
        .map((byte) => parseInt(byte, 16)),
    ),
  );
});
