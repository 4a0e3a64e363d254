// The Train view's first half: from a dropped file to a model that plays.

import { $, counted, make, refill, saveFile, setChoices, setText, transcript } from "./dom.js";
import { act, board, request, upload, watch } from "./link.js";
import { plot } from "./plot.js";
import { sendFiles } from "./songs.js";
import { isShown, showView } from "./views.js";

const ROLES = [
  ["input", "Input"],
  ["output", "Output"],
  ["label", "Label"],
  ["take", "Take"],
  ["ignore", "leave out"],
];
const form = $("lesson");
let key;
let shown = {};

const sheet = () => $("sheet").value.trim() || null;

async function takeFiles(files) {
  const sent = await upload(files);
  if (!sent) return;
  $("sheet").value = "";
  if (await listColumns(sent)) key = sent;
}

async function listColumns(of) {
  const reply = await request("columns", of, sheet());
  if (!reply) return false;
  const { names, rows, columns } = reply.value;
  const files = names.length > 3 ? counted(names.length, "file") : names.join(", ");
  const byFile = names.length > 1 ? " With no output or label, each file is a class." : "";
  setText(
    $("file-facts"),
    columns.length
      ? `${files}: ${counted(rows, "row")}. Say what each column is.${byFile}`
      : `${files}: there are no columns to choose.`,
  );
  refill(
    $("columns"),
    columns.map(({ name, role, samples }) =>
      make(
        "tr",
        {},
        make("td", {}, name),
        make(
          "td",
          {},
          setChoices(make("select", { "aria-label": `Role of ${name}` }), ROLES, role),
        ),
        make("td", {}, samples.join(", ") + " …"),
      ),
    ),
  );
  form.hidden = false;
  return true;
}

function settings() {
  const given = [...new FormData(form)].filter(([, text]) => text.trim());
  return Object.fromEntries(
    given.map(([name, text]) => {
      if (name === "hidden") return [name, text.split(/[ ,]+/).map(Number).filter(Boolean)];
      return [name, name === "model" || name === "optimizer" ? text : Number(text)];
    }),
  );
}

form.onsubmit = (event) => {
  event.preventDefault();
  const roles = [...$("columns").querySelectorAll("select")].map((select) => select.value);
  request("train_on", key, sheet(), roles, settings());
};
$("sheet").onchange = () => listColumns(key);
$("drop").onclick = () => $("examples").click();
$("examples").onchange = async ({ target }) => {
  if (target.files.length) await takeFiles([...target.files]);
  target.value = "";
};
$("stop").onclick = () => request("stop_training");
$("result").onsubmit = (event) => {
  event.preventDefault();
  request("play_result", board.training.result.joins ? null : $("result-name").value.trim());
};
$("answer").onclick = () => act("answer");
watch("song", ({ answers }) => ($("phrases").hidden = !answers));
$("download-result").onclick = async () => {
  const reply = await request("download_result");
  if (reply) saveFile(`${board.training.result.name}.nisps`, reply.value);
};

// A file that missed would take the page's place, so the whole page takes it.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (isShown("songs") || /\.(nisps|bin)$/i.test(files[0].name)) return sendFiles(files);
  showView("train");
  takeFiles(files);
});

watch("training", (training) => {
  $("run").hidden = !training;
  if (!training) return;
  const { running, stage, curve, lines, result } = training;
  $("running").hidden = !running;
  $("result").hidden = running || !result;
  if (stage) Object.assign($("progress"), { max: stage.total || 1, value: stage.done });
  else $("progress").removeAttribute("value");
  setText($("stage"), stage ? stage.note || stage.title : "Working");
  plot(
    $("curve"),
    [curve.map((point) => point[1]), curve.map((point) => point[2])],
    "loss: amber during each epoch, green after it",
  );
  if (JSON.stringify(lines) !== shown.lines) refill($("report"), transcript(lines));
  if (result && (shown.running || !$("result-name").value))
    $("result-name").value = result.name.slice(0, 32);
  $("result-slot").hidden = Boolean(result?.joins);
  if (running !== shown.running && isShown("train"))
    $(running ? "curve" : "result").scrollIntoView({ block: "nearest" });
  shown = { running, lines: JSON.stringify(lines) };
});
