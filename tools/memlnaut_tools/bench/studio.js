// Runs in the studio's page, with the mouse down on the pad: moves it, and gives the figures.
// The events are made here, as driving them from outside would take much of a core.
async function play({ seconds, movesASecond, secondsALike }) {
  const { board, watch } = await import("./link.js");
  const { sound } = await import("./sound.js");
  const pause = (duration) => new Promise((resolve) => setTimeout(resolve, 1000 * duration));
  document.getElementById("sound").click();
  await pause(3);
  const pad = document.getElementById("pad");
  const box = pad.getBoundingClientRect();
  const before = sound.figures;
  const delays = [];
  const inHand = [];
  let waiting = [];
  let quietest = Infinity;

  const began = performance.now();
  const moving = setInterval(() => {
    const at = performance.now();
    const place = [
      0.5 + 0.42 * Math.sin(0.0019 * (at - began)),
      0.5 + 0.42 * Math.cos(0.0013 * (at - began)),
    ];
    const pixel = {
      clientX: box.left + place[0] * box.width,
      clientY: box.bottom - place[1] * box.height,
    };
    waiting.push({ place, at });
    pad.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...pixel }));
  }, 1000 / movesASecond);

  for (let at = 2; at < seconds; at += secondsALike) {
    for (const name of ["Randomise", "Like"]) {
      const button = [...document.querySelectorAll("#gestures button")].find(
        (each) => each.firstChild.data === name,
      );
      setTimeout(() => button.click(), 1000 * at);
    }
  }

  // A move that a later one overtook has been answered when that has.
  watch("live", ({ position }) => {
    const answered = waiting.findLastIndex(({ place }) =>
      place.every((value, axis) => Math.abs(value - position[axis]) < 1e-4),
    );
    for (const { at } of waiting.slice(0, answered + 1)) delays.push(performance.now() - at);
    waiting = waiting.slice(answered + 1);
  });

  const samples = new Float32Array(sound.analyser.fftSize);
  setInterval(() => {
    sound.analyser.getFloatTimeDomainData(samples);
    quietest = Math.min(quietest, Math.hypot(...samples) / Math.sqrt(samples.length));
    inHand.push(sound.figures.inHand);
  }, 100);

  await pause(seconds);
  clearInterval(moving);
  await pause(0.5);
  return {
    delays,
    unanswered: waiting.length,
    gaps: sound.figures.gaps - before.gaps,
    played: sound.figures.played - before.played,
    in_hand: Math.max(...inHand),
    quietest,
    likes: board.likes.likes.length,
  };
}
