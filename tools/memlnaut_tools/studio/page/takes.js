// The Train view's other half: gestures that are drawn on the pad, and then recognised.

import { $, make, refill, setText } from "./dom.js";
import { act, board, request, watch } from "./link.js";

let last;

function advice() {
  const { recording, recognises, preparing } = board.live;
  const count = board.song.gestures.length;
  if (recording)
    return `Draw “${recording[0]}” on the pad: take ${recording[1] + 1} of ${recording[2]}. Undo drops a take.`;
  if (count < 2)
    return count
      ? "Record another. It learns once it has two."
      : "Name a gesture, press Record, and draw it on the pad a few times.";
  if (recognises) return last ? `Recognised “${last}”.` : "Draw one on the pad, and it is named.";
  return preparing
    ? "The board is learning them, which takes half a minute or so. A MEMLNaut's sound rests meanwhile."
    : "They are not learnt: the notices under Board say why. If it had no room, it will as it starts.";
}

function showState() {
  if (!board.live || !board.song) return;
  setText($("gesture-state"), advice());
  const { recording, recognises, preparing } = board.live;
  $("stop-recording").hidden = !recording;
  $("unlearnt").hidden = Boolean(
    recording || recognises || preparing || board.song.gestures.length < 2,
  );
}

function listGestures() {
  refill(
    $("gesture-list"),
    board.song.gestures.map((name) =>
      make(
        "li",
        { className: name === last ? "last" : "" },
        name,
        make(
          "button",
          {
            className: "small",
            "aria-label": `Delete the gesture ${name}`,
            onclick: () => request("unlearn", name),
          },
          "×",
        ),
      ),
    ),
  );
  showState();
}

$("record").onsubmit = (event) => {
  event.preventDefault();
  act("record_gesture", $("gesture-name").value.trim(), $("take-count").valueAsNumber);
  $("pad").focus();
};
$("restart-to-learn").onclick = () => request("restart");
$("stop-recording").onclick = () => act("record_gesture", null, 1);

watch("song", ({ is_roomy: isRoomy }) => {
  $("takes").hidden = !isRoomy;
  $("no-takes").hidden = isRoomy;
  last = null;
  listGestures();
});
watch("live", showState);
watch("recognised", (name) => {
  setText($("flash"), (last = name));
  $("flash").animate({ opacity: [1, 1, 0] }, 1800);
  listGestures();
});
