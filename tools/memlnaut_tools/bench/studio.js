// Runs in the studio's page, while a hand moves on the pad. Gives `finish`, which gives the figures.
async () => {
  const { board, watch } = await import("./link.js");
  const { sound } = await import("./sound.js");
  const pad = document.getElementById("pad");
  const box = pad.getBoundingClientRect();
  const before = sound.figures;
  const delays = [];
  const inHand = [];
  let waiting = [];
  let quietest = Infinity;

  pad.addEventListener("pointermove", (event) => {
    const place = [(event.clientX - box.left) / box.width, 1 - (event.clientY - box.top) / box.height];
    waiting.push({ place, at: event.timeStamp });
  }, { capture: true });

  // A move that a later one overtook has been answered when that has.
  watch("live", ({ position }) => {
    const answered = waiting.findLastIndex(({ place }) => place.every((value, axis) => Math.abs(value - position[axis]) < 1e-4));
    for (const { at } of waiting.slice(0, answered + 1)) delays.push(performance.now() - at);
    waiting = waiting.slice(answered + 1);
  });

  const samples = new Float32Array(sound.analyser.fftSize);
  setInterval(() => {
    sound.analyser.getFloatTimeDomainData(samples);
    quietest = Math.min(quietest, Math.hypot(...samples) / Math.sqrt(samples.length));
    inHand.push(sound.figures.inHand);
  }, 100);

  window.finish = () => ({
    delays,
    unanswered: waiting.length,
    gaps: sound.figures.gaps - before.gaps,
    played: sound.figures.played - before.played,
    in_hand: Math.max(...inHand),
    quietest,
    likes: board.likes.likes.length,
  });
}
