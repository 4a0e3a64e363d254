// Plays the virtual board's sound. Its samples go from a worker to a worklet, past the page's thread.

import { socketAddress } from "./link.js";

// While it plays this has an `analyser`, and the worklet's latest `figures`.
export const sound = { isOn: false, onChange() {} };
let stop;

export async function startSound(volume) {
  sound.isOn = true;
  const context = new AudioContext({ latencyHint: "interactive" });
  const feeder = new Worker("sound-feeder.js");
  stop = () => {
    feeder.terminate();
    context.close();
  };
  await context.audioWorklet.addModule("sound-player.js");
  if (context.state === "closed") return;
  const player = new AudioWorkletNode(context, "player", {
    numberOfInputs: 0,
    outputChannelCount: [2],
  });
  const { port1, port2 } = new MessageChannel();
  player.port.postMessage(port1, [port1]);
  feeder.postMessage({ address: socketAddress("sound"), port: port2 }, [port2]);
  player.port.onmessage = ({ data }) => {
    sound.figures = data;
    sound.onChange();
  };
  // As the capacitor after a Pico 2's pin does.
  const withoutOffset = new BiquadFilterNode(context, { type: "highpass", frequency: 10 });
  sound.volume = new GainNode(context, { gain: volume });
  sound.analyser = new AnalyserNode(context, { fftSize: 2048 });
  player
    .connect(withoutOffset)
    .connect(sound.analyser)
    .connect(sound.volume)
    .connect(context.destination);
}

export function stopSound() {
  stop();
  Object.assign(sound, { isOn: false, analyser: null, volume: null, figures: null });
}
