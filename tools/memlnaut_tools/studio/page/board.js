// The Board view: its status and notices, and a virtual one's screen and panel.

import { $, make, placeIn, refill, setText, slider, whileHeld } from "./dom.js";
import { act, board, request, watch } from "./link.js";
import { isShown, onViewChange } from "./views.js";

const TOGGLES = ["explore", "undo"];
const SCREEN_MS = 80;
const TOUCH_MS = 50;
const screen = $("screen");
let layout;
let followers = [];
let drawn = null; // the count of pixels at which the screen was last fetched
let touchedAt = 0;

async function readStatus() {
  if (!isShown("board") || board.link?.state !== "ready") return;
  const reply = await request("status");
  if (reply) setText($("status"), reply.value);
}

function fetchScreen() {
  if (!isShown("board") || document.hidden || !board.panel?.screen || board.link.state === "lost")
    return;
  if (screen.complete && drawn !== board.screen)
    screen.src = `screen.png?${(drawn = board.screen)}`;
}

function touch(event) {
  const [x, y] = placeIn(screen, event);
  touchedAt = performance.now();
  act("panel.touch", Math.round(x * 319), Math.round(y * 239));
}

function switchFor(name) {
  const button = make("button", {}, name === "select" ? "push the dial" : name);
  const set = (on) => act(on ? "panel.press" : "panel.release", name);
  if (TOGGLES.includes(name)) button.onclick = () => set(!board.panel.switches[name]);
  else whileHeld(button, set);
  followers.push(({ switches }) => (button.ariaPressed = switches[name]));
  return button;
}

function pot(title, read, turn) {
  const control = slider(title, turn);
  followers.push((panel) => control.show(read(panel)));
  return control;
}

function layOut(panel) {
  followers = [];
  screen.hidden = !panel.screen;
  const dial = [
    ["◀ dial", -1],
    ["dial ▶", 1],
  ].map(([text, step]) => make("button", { onclick: () => act("panel.turn", step) }, text));
  refill($("switches"), panel.dial ? dial : [], Object.keys(panel.switches).map(switchFor));
  refill(
    $("pots"),
    panel.axes.map((_, axis) =>
      pot(
        `stick ${"xyz"[axis]}`,
        ({ axes }) => axes[axis],
        (value) => act("panel.joystick", ...board.panel.axes.with(axis, value)),
      ),
    ),
    Object.keys(panel.knobs).map((name) =>
      pot(
        name,
        ({ knobs }) => knobs[name],
        (value) => act("panel.knob", name, value),
      ),
    ),
  );
}

screen.onpointerdown = (event) => {
  screen.setPointerCapture(event.pointerId);
  touch(event);
};
screen.onpointermove = (event) =>
  screen.hasPointerCapture(event.pointerId) &&
  performance.now() > touchedAt + TOUCH_MS &&
  touch(event);
screen.onlostpointercapture = () => act("panel.lift");
$("restart").onclick = () => request("restart");
$("read-status").onclick = readStatus;
setInterval(fetchScreen, SCREEN_MS);
onViewChange(readStatus);
watch("link", readStatus);

watch("panel", (panel) => {
  $("panel").hidden = !panel;
  const wanted =
    panel && JSON.stringify([panel.screen, Object.keys(panel.switches), Object.keys(panel.knobs)]);
  if (layout !== (layout = wanted) && panel) layOut(panel);
  if (!panel) return;
  $("led").classList.toggle("lit", panel.led);
  for (const follower of followers) follower(panel);
});

watch("notices", (notices) => {
  const lines = notices?.toReversed().map((text) => make("li", {}, text));
  refill(
    $("notices"),
    lines ?? [make("li", { className: "hint" }, "None since the studio started.")],
  );
});
