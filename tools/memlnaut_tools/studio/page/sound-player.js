// A worklet: keeps a little of the board's sound in hand, and plays it at the browser's rate.

const RING = 1 << 16; // frames
const FIRST_SECONDS = 0.08; // in hand. Each gap adds a step, which is slowly given back
const STEP_SECONDS = 0.03;
const MOST_SECONDS = 0.26;
const SURPLUS_SECONDS = 0.2; // over which it skips ahead
const MOST_DRIFT = 0.001; // under 2 cents
const FADE = 1 / 256;
const FULL_SCALE = 32768;

class Player extends AudioWorkletProcessor {
  sides = [new Float32Array(RING), new Float32Array(RING)];
  last = [0, 0];
  rate = 48000;
  wanted = FIRST_SECONDS;
  written = 0;
  read = 0;
  usual = 0; // seconds in hand, smoothed
  gain = 0;
  gaps = 0;
  played = 0; // seconds
  isFilling = true;
  toldAt = 0;

  constructor() {
    super();
    this.port.onmessage = ({ data: feed }) => (feed.onmessage = ({ data }) => this.take(data));
  }

  take(packet) {
    this.rate = new DataView(packet).getFloat32(0, true);
    const samples = new Int16Array(packet, 4);
    for (let at = 0; at < samples.length; at += 2, this.written++) {
      this.sides[0][this.written % RING] = samples[at] / FULL_SCALE;
      this.sides[1][this.written % RING] = samples[at + 1] / FULL_SCALE;
    }
  }

  process(_, [output]) {
    const frames = output[0].length;
    const inHand = (this.written - this.read) / this.rate;
    if (inHand > this.wanted + (this.isFilling ? 0 : SURPLUS_SECONDS)) {
      this.gaps += !this.isFilling;
      this.read = Math.max(1, this.written - this.wanted * this.rate);
      this.usual = this.wanted;
      this.gain = 0;
      this.isFilling = false;
    } else if (!this.isFilling && inHand < (frames + 8) / sampleRate) {
      this.gaps++;
      this.wanted = Math.min(MOST_SECONDS, this.wanted + STEP_SECONDS);
      this.isFilling = true;
    }
    if (this.isFilling) this.fadeOut(output);
    else this.play(output, inHand);
    if (currentTime > this.toldAt + 0.25) {
      this.toldAt = currentTime;
      this.port.postMessage({ gaps: this.gaps, inHand: this.usual, played: this.played });
    }
    return true;
  }

  fadeOut(output) {
    output.forEach((samples, side) => {
      for (let at = 0; at < samples.length; at++) samples[at] = this.last[side] *= 1 - FADE;
    });
  }

  // The two clocks drift apart, so it plays a touch faster while it has too much in hand.
  play(output, inHand) {
    this.usual += (inHand - this.usual) * 0.002;
    const drift = Math.max(-MOST_DRIFT, Math.min(MOST_DRIFT, 0.05 * (this.usual - this.wanted)));
    const step = (this.rate / sampleRate) * (1 + drift);
    for (let at = 0; at < output[0].length; at++, this.read += step) {
      const whole = Math.floor(this.read);
      const t = this.read - whole;
      this.gain = Math.min(1, this.gain + FADE);
      for (let side = 0; side < 2; side++) {
        const ring = this.sides[side];
        const a = ring[(whole - 1) % RING];
        const b = ring[whole % RING];
        const c = ring[(whole + 1) % RING];
        const d = ring[(whole + 2) % RING];
        const cubic =
          b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
        output[side][at] = this.last[side] += this.gain * (cubic - this.last[side]);
      }
    }
    this.played += output[0].length / sampleRate;
    this.wanted = Math.max(
      FIRST_SECONDS,
      this.wanted - (MOST_DRIFT * output[0].length) / sampleRate,
    );
  }
}

registerProcessor("player", Player);
