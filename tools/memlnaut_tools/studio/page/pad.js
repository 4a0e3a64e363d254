// The pad: the position, the sliders of further inputs, and the marks of the likes.

import { $, clamp, make, placeIn, refill, slider } from "./dom.js";
import { isTyping } from "./keyboard.js";
import { act, board, watch } from "./link.js";

const AHEAD_MS = 300; // for which the hand's position stands, before the board's is shown again
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const DRAG_PIXELS = 6;
const LONGEST_TRAIL = 400;
const pad = $("pad");

// design.js gives these, and a like can be taken hold of only while `canGrab` says so.
export const grabbing = { canGrab: () => false, grab() {}, drop() {}, selected: -1 };

let wanted = null;
let wantedUntil = 0;
let hand = null; // the pointer that is down
let further = [];

export const position = () =>
  wanted?.length === board.live.position.length ? wanted : board.live.position;

function moveTo(changes, isJump = false) {
  if (!board.live || board.link.state === "lost") return;
  wanted = position().map((value, axis) => changes[axis] ?? value);
  clearTimeout(wantedUntil);
  wantedUntil = setTimeout(followTheBoard, AHEAD_MS);
  act("point", wanted, board.link.leases, isJump);
  $("invitation").hidden = true;
  $("release").hidden = !board.link.leases;
  place();
}

export function followTheBoard() {
  wanted = null;
  place();
}

function put(element, [x, y = 0.5], size = 1) {
  const transform = `translate(calc(${100 * x}cqw - 50%), calc(${100 - 100 * y}cqh - 50%)) scale(${size.toFixed(2)})`;
  if (element.transformed !== transform) element.style.transform = element.transformed = transform;
}

// A mark shrinks with its distance on the further inputs.
function place() {
  if (!board.live) return;
  const here = position();
  put($("ring"), here);
  further.forEach((each, index) => each.show(here[index + 2] ?? 0));
  for (const mark of $("marks").children) {
    const away = Math.hypot(
      ...mark.spot.slice(2).map((value, index) => value - (here[index + 2] ?? value)),
    );
    mark.classList.toggle("selected", mark.like === grabbing.selected);
    put(
      mark,
      hand?.isDragging && mark.like === hand.like ? here : mark.spot,
      Math.max(0.45, 1 - away),
    );
  }
}

function extendTrail([x, y]) {
  if (!(board.live?.recording || board.live?.recognises)) return;
  hand.trail = [...hand.trail, `${x},${y}`].slice(-LONGEST_TRAIL);
  $("trail").firstChild.setAttribute("points", hand.trail.join(" "));
}

pad.onpointerdown = (event) => {
  if (hand || event.button) return;
  pad.setPointerCapture(event.pointerId);
  const like = grabbing.canGrab() ? event.target.like : undefined;
  hand = { id: event.pointerId, like, from: [event.clientX, event.clientY], trail: [] };
  if (like !== undefined) return grabbing.grab(like);
  const [x, y] = placeIn(pad, event);
  moveTo([x, 1 - y], true);
  extendTrail([x, y]);
};

pad.onpointermove = (event) => {
  if (hand?.id !== event.pointerId) return;
  const [x, y] = placeIn(pad, event);
  if (hand.like === undefined) {
    moveTo([x, 1 - y]);
    extendTrail([x, y]);
  } else if (
    (hand.isDragging ||=
      Math.hypot(event.clientX - hand.from[0], event.clientY - hand.from[1]) > DRAG_PIXELS)
  ) {
    moveTo([x, 1 - y, ...(board.likes.likes[hand.like] ?? []).slice(2)], true);
  }
};

pad.onpointerup = (event) => {
  if (hand?.id === event.pointerId && hand.isDragging) grabbing.drop();
};

pad.onlostpointercapture = (event) => {
  if (hand?.id !== event.pointerId) return;
  hand = null;
  $("trail").firstChild.removeAttribute("points");
};

addEventListener("keydown", (event) => {
  const isOurs =
    event.target === document.body ||
    event.target.closest("#pad, #gestures, #selection, #like-list");
  if (!STEPS[event.key] || !isOurs || isTyping(event) || event.altKey || !board.live) return;
  event.preventDefault();
  const size = event.shiftKey ? 0.1 : 0.02;
  moveTo(STEPS[event.key].map((step, axis) => clamp((position()[axis] ?? 0) + size * step)));
});

$("release").onclick = () => {
  act("release");
  $("release").hidden = true;
};

watch("song", ({ inputs }) => {
  further = inputs
    .slice(2)
    .map((name, index) => slider(name, (value) => moveTo({ [index + 2]: value })));
  refill($("further"), further);
  place();
});

watch("likes", ({ likes, dislikes }) => {
  refill(
    $("marks"),
    dislikes.map((spot) => make("span", { className: "mark dislike", spot }, "×")),
    likes.map((spot, like) =>
      make("span", { className: "mark like", spot, like }, String(like + 1)),
    ),
  );
  if (likes.length) $("invitation").hidden = true;
  place();
});

watch("live", place);
