// Starts the page, and shows in its header what is playing and how the link stands.

import { $, setText } from "./dom.js";
import { board, connect, watch } from "./link.js";
import { followAddress } from "./views.js";
import "./picture.js";
import "./pad.js";
import "./gestures.js";
import "./play.js";
import "./hear.js";
import "./midi.js";
import "./design.js";
import "./songs.js";
import "./routes.js";
import "./train.js";
import "./takes.js";
import "./board.js";

let isSilent = false;

function showLink() {
  if (!board.link) return;
  const { state, reason, port, halts } = board.link;
  const isWaiting = state === "ready" && isSilent;
  document.body.dataset.link = isWaiting ? "busy" : state;
  document.body.classList.toggle("halted", Boolean(halts));
  const title = {
    ready: `${board.song?.title ?? "Board"} on ${port}`,
    busy: `${reason}…`,
    lost: "Not connected",
  }[state];
  setText($("link"), isWaiting ? "Waiting for the board…" : title);
  $("alarm").hidden = state !== "lost";
  setText($("alarm"), state === "lost" ? reason : "");
}

watch("link", () => {
  isSilent = false;
  showLink();
});
watch("song", showLink);
watch("silent", (silent) => {
  isSilent = silent;
  showLink();
});
watch("live", ({ slot, unsaved }) => {
  setText($("song-name"), slot ?? "Untitled");
  $("unsaved").hidden = !unsaved;
});

followAddress();
connect();
