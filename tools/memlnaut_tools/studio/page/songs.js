// The Songs view: the set list, files, and what the song plays.

import { ask } from "./dialogs.js";
import { $, make, refill, saveFile, setChoices } from "./dom.js";
import { act, board, request, upload, watch } from "./link.js";

const LONGEST_NAME = 32;
let playing;

async function download(slot, suffix) {
  const reply = await request("download", slot, suffix);
  if (reply) saveFile((slot ?? playing ?? "mapping") + suffix, reply.value);
}

async function rename(name) {
  const given = await ask(
    `Rename “${name}”`,
    [["Name", { value: name, maxLength: LONGEST_NAME, required: true }]],
    "Rename",
  );
  if (given && given[0].trim() !== name) request("rename", name, given[0].trim());
}

export async function sendFiles(files) {
  const key = await upload(files);
  if (!key) return;
  const value = files[0].name.replace(/\.[^.]*$/, "").slice(0, LONGEST_NAME);
  const fields = [["Slot", { value, maxLength: LONGEST_NAME, required: true }]];
  if (!/\.(nisps|bin|json)$/i.test(files[0].name))
    fields.push(["Only", { placeholder: "of a chart, the parameters to play" }]);
  const given = await ask(
    `Play “${files[0].name}” on the board, and keep it under this name?`,
    fields,
    "Upload",
  );
  if (given) request("upload", key, given[0].trim(), given[1]?.trim() || null);
}

function row(name, inSet) {
  const { set } = board.songs;
  const place = set.indexOf(name);
  const button = (text, verb, onclick, disabled = false) =>
    make(
      "button",
      {
        className: "small",
        onclick,
        disabled,
        title: verb,
        "aria-label": `${verb} ${name}`,
        "data-key": `${verb} ${name}`,
      },
      text,
    );
  const without = set.filter((other) => other !== name);
  const moveBy = (step) => () => request("order", without.toSpliced(place + step, 0, name));
  const program = make("input", {
    type: "number",
    min: 0,
    max: 127,
    placeholder: "PC",
    title: "The Program Change that loads it",
    value: new Map(board.songs.programs).get(name) ?? "",
    "aria-label": `Program of ${name}`,
    "data-key": `program ${name}`,
    onchange: async () => {
      if (!program.reportValidity()) return;
      if (!(await request("program", name, program.value ? program.valueAsNumber : null)))
        listSongs();
    },
  });
  const ordering = inSet
    ? [
        button("↑", "Move up", moveBy(-1), !place),
        button("↓", "Move down", moveBy(1), place === set.length - 1),
        button("−", "Leave out of the set", () => request("order", without), !without.length),
      ]
    : [button("+", "Add to the set", () => request("order", [...set, name]))];
  return make(
    "li",
    {},
    make(
      "button",
      {
        className: "load",
        title: `Load ${name}`,
        "aria-current": name === playing,
        "data-key": `load ${name}`,
        onclick: () => request("load", name),
      },
      name,
    ),
    program,
    ordering,
    button("Rename", "Rename", () => rename(name)),
    button("Download", "Download", () => download(name, ".nisps")),
    button("Delete", "Delete", () => request("delete", name)),
  );
}

function listSongs() {
  if (!board.songs) return;
  const { set, others, copies } = board.songs;
  const list = (title, names) =>
    names.length
      ? [
          make("h2", {}, title),
          make(
            "ul",
            { className: "songs", "aria-label": title },
            names.map((name) => row(name, names === set)),
          ),
        ]
      : [];
  const none =
    set.length + others.length
      ? []
      : [
          make(
            "p",
            { className: "hint" },
            "There are no songs yet. Give this one a name, and save it.",
          ),
        ];
  refill(
    $("song-lists"),
    none,
    list("The set list", set),
    list("Other songs", others),
    list("Copies that the board kept", copies),
  );
}

function showChoices() {
  if (!board.songs || !board.song) return;
  const { engines, charts } = board.songs;
  const { engine, locked } = board.song;
  $("engine-choice").hidden = !engines.length;
  setChoices(
    $("engine"),
    [["", "none: MIDI only"], ...new Set([...engines, ...(engine ? [engine] : [])])],
    engine ?? "",
  );
  setChoices($("chart"), charts);
  $("lock").checked = locked;
}

$("save").onsubmit = (event) => {
  event.preventDefault();
  request("save", $("save-name").value.trim());
};
$("download").onclick = () => download(null, ".nisps");
$("download-likes").onclick = () => download(null, ".csv");
$("choose-upload").onclick = () => $("upload").click();
$("upload").onchange = async ({ target }) => {
  if (target.files.length) await sendFiles([...target.files]);
  target.value = "";
};
$("new").onclick = async () => {
  const size = (title, names, max) => [
    title,
    { type: "number", min: 1, max, value: names.length, required: true },
  ];
  const given = await ask(
    "Start a mapping with no likes",
    [size("Inputs", board.song.inputs, 16), size("Outputs", board.song.outputs, 128)],
    "Start",
  );
  if (given) request("new", ...given.map(Number));
};
$("engine").onchange = async ({ target }) =>
  (await request("engine", target.value || null)) || showChoices();
$("apply-chart").onclick = () => request("chart", $("chart").value);
$("lock").onchange = ({ target }) => act("lock", target.checked);

watch("songs", listSongs);
watch("songs song", showChoices);
watch("live", ({ slot }) => {
  if (slot === playing) return;
  playing = slot;
  $("save-name").value = slot ?? "";
  listSongs();
});
