// A button and a key for each gesture, and what the board made of the last.

import { beforeUndo, deselect } from "./design.js";
import { $, make, setText, whileHeld } from "./dom.js";
import { bindKey, isTyping } from "./keyboard.js";
import { act, board, request, watch } from "./link.js";

const STATES = ["learning", "paused", "holding", "designing", "exploring", "jolting", "pinned"];
const is = (state) => board.live?.states.includes(state) ?? false;

function undo() {
  beforeUndo();
  act("undo");
}

function cancel() {
  deselect();
  act("cancel");
}

// A name, its key, what it is for, what it does, and the state in which it is lit.
const GESTURES = [
  ["Like", "1", "Pin this sound here", () => act("like")],
  ["Dislike", "2", "Push this sound away", () => act("dislike")],
  ["Randomise", "3", "Change the whole mapping", () => act("randomise")],
  [
    "Jolt",
    "4",
    "Let the mapping drift, while this is held",
    (on) => (on ? act("jolt", true) : act("end_jolt")),
    "jolting",
  ],
  [
    "Hold",
    "5",
    "Freeze this sound. Move, and press again to place it",
    () => act("hold", !is("holding")),
    "holding",
  ],
  [
    "Explore",
    "6",
    "Try a random mapping, and keep your own. Dislike tries another",
    () => act("explore", !is("exploring")),
    "exploring",
  ],
  ["Nudge", "7", "Try a slightly different mapping", () => act("nudge")],
  ["Undo", "8", "Take back the last action", undo],
  ["Relearn", "9", "Learn the likes alone, afresh", () => act("train")],
  ["Forget", "0", "Drop every like and dislike", () => request("forget")],
  ["Cancel", "Esc", "Stop holding, exploring or designing", cancel],
];

for (const [name, key, title, perform, state] of GESTURES) {
  const shortcut = key === "Esc" ? "Escape" : key;
  const button = make(
    "button",
    { title, "aria-keyshortcuts": shortcut },
    name,
    make("kbd", { "aria-hidden": true }, key),
  );
  const code = key === "Esc" ? shortcut : `Digit${key}`;
  if (state === "jolting") {
    bindKey(code, whileHeld(button, perform));
  } else {
    button.onclick = perform;
    bindKey(code, (isDown) => isDown && perform());
  }
  if (state)
    watch(
      "live",
      () => button.ariaPressed === String(is(state)) || (button.ariaPressed = is(state)),
    );
  $("gestures").append(button);
}
$("gestures").firstChild.className = "primary";

addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !isTyping(event)) {
    event.preventDefault();
    undo();
  }
});

watch("live", ({ last }) => {
  for (const state of STATES) document.body.classList.toggle(state, is(state));
  const lifted = !is("pinned") && !is("exploring") && board.likes?.likes.length;
  const parts = [
    last !== "ready" && last,
    is("learning") && "learning…",
    is("paused") && "learning is paused",
    is("designing") && "sound held",
    lifted && "the next Like pins the likes again",
  ];
  setText($("said"), parts.filter(Boolean).join(" · "));
});
