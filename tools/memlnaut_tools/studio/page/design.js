// The Design view: a slider for each output, and the like that is selected.

import { $, atMostEvery, make, refill, setText, slider } from "./dom.js";
import { act, board, watch } from "./link.js";
import { followTheBoard, grabbing } from "./pad.js";
import { isShown, onViewChange } from "./views.js";

const FULL_LEVEL = 65535;
const SLIDER_MS = 40;
let sliders = [];
let isEdited = false;
let followsNewest = false; // as a like that is changed becomes the newest

function select(index) {
  grabbing.selected = index;
  isEdited = followsNewest = false;
  for (const each of sliders) each.classList.remove("set");
  show();
}

function visit(index) {
  act("visit_like", board.likes.seen, index);
  select(index);
}

export function deselect() {
  if (grabbing.selected < 0) return;
  act("let_go");
  select(-1);
}

// The board's Undo first lets go of a held sound, which a like that is only selected is not to cost.
export function beforeUndo() {
  if (isEdited) select(-1);
  else deselect();
}

function change(action) {
  if (grabbing.selected < 0) return;
  act(action, board.likes.seen, grabbing.selected);
  followsNewest = action !== "remove_like";
}

function show() {
  const likes = board.likes?.likes ?? [];
  const buttons = likes.map((_, index) => {
    const onclick = () => (index === grabbing.selected ? deselect() : visit(index));
    const aria = { "aria-label": `Like ${index + 1}`, "aria-pressed": index === grabbing.selected };
    return make("button", { onclick, "data-key": `like ${index}`, ...aria }, String(index + 1));
  });
  refill($("like-list"), buttons);
  setText($("like-count"), `${likes.length} of ${board.song?.capacity ?? 0}`);
  $("selection").hidden = grabbing.selected < 0;
  $("no-selection").hidden = grabbing.selected >= 0;
  followTheBoard();
}

function showOutputs() {
  if (!isShown("design") || !board.live) return;
  sliders.forEach((each, index) => each.show((board.live.outputs[index] ?? 0) / FULL_LEVEL));
  const isDesigning = board.live.states.includes("designing");
  if (!isDesigning && !$("let-go").disabled)
    for (const each of sliders) each.classList.remove("set");
  $("let-go").disabled = !isDesigning;
}

Object.assign(grabbing, {
  canGrab: () => isShown("design"),
  grab: visit,
  drop: () => change("move_like"),
});
$("like-here").onclick = () => act("like");
$("let-go").onclick = () => act("let_go");
$("keep").onclick = () => change("edit_like");
$("move").onclick = () => change("move_like");
$("remove").onclick = () => change("remove_like");
$("done").onclick = deselect;

watch("song", ({ outputs }) => {
  sliders = outputs.map((name, index) =>
    slider(name, (value) => {
      act("set_output", index, Math.round(value * FULL_LEVEL));
      sliders[index].classList.add("set");
      isEdited = grabbing.selected >= 0;
    }),
  );
  refill($("outputs"), sliders);
  showOutputs();
  show();
});
watch("likes", ({ likes }) => select(followsNewest ? likes.length - 1 : -1));
watch("warning", () => followsNewest && visit(grabbing.selected));
watch("live", atMostEvery(SLIDER_MS, showOutputs));
onViewChange(() => (isShown("design") ? showOutputs() : deselect()));
