// The table of routes, in the Songs view. The board checks each change, and the table shows its word.

import { $, make, refill, setChoices } from "./dom.js";
import { board, request, watch } from "./link.js";

const HEADINGS = ["Name", "Sent as", "Number", "Channel", "Low", "High", "Curve", "Steps", "Fixed"];
const CURVES = ["linear", "exp", "log", "square", "sqrt", "cube", "s"];
const HIGHEST_CC = 119;
const HIGHEST_COARSE_CC = 31;
const UNDEFINED_CCS = [14, 102].flatMap((first) =>
  Array.from({ length: 18 }, (_, step) => first + step),
);

// The options that send an output in each way, with that number.
const KINDS = {
  CC: (number) => ({ cc: number }),
  "CC, 14 bits": (number) => ({ cc: number, bits: 14 }),
  NRPN: (number) => ({ nrpn: number }),
  "NRPN, 7 bits": (number) => ({ nrpn: number, bits: 7 }),
  bend: () => ({ bend: true }),
  muted: () => ({ cc: false }),
};

function kindOf(route) {
  if ("bend" in route) return "bend";
  if ("nrpn" in route) return route.bits === 7 ? "NRPN, 7 bits" : "NRPN";
  return route.cc === null ? "muted" : "lsb" in route ? "CC, 14 bits" : "CC";
}

// Its own, if that kind can have it, or else one that no other output has.
function numberFor(kind, route) {
  const most = { CC: HIGHEST_CC, "CC, 14 bits": HIGHEST_COARSE_CC }[kind] ?? Infinity;
  const own = route.nrpn ?? route.cc ?? null;
  if (own !== null && own <= most) return own;
  const taken = board.song.routes.map((other) => other.cc);
  return UNDEFINED_CCS.find((cc) => cc <= most && !taken.includes(cc)) ?? UNDEFINED_CCS[0];
}

function row(route, index) {
  const kind = kindOf(route);
  const name = board.song.outputs[index];
  const cell = (heading, control, options, isUnused = false) => {
    Object.assign(control, { ariaLabel: `${heading} of output ${index + 1}`, disabled: isUnused });
    control.dataset.key = control.ariaLabel;
    control.onchange = async () => {
      if (control.reportValidity() && !(await request("route", index + 1, options(control.value))))
        showRoutes();
    };
    return make("td", {}, control);
  };
  const number = (value, required = false) =>
    make("input", { type: "number", min: 0, max: 16383, value: value ?? "", required });
  const option = (heading, key, required) =>
    cell(
      heading,
      number(route[key], required),
      (text) => ({ [key]: text === "" ? false : Number(text) }),
      kind === "muted",
    );
  return make(
    "tr",
    {},
    cell("Name", make("input", { type: "text", value: name, maxLength: 40 }), (text) => ({
      name: text.trim() || false,
    })),
    cell("Sent as", setChoices(make("select"), Object.keys(KINDS), kind), (chosen) =>
      KINDS[chosen](numberFor(chosen, route)),
    ),
    cell(
      "Number",
      number(route.nrpn ?? route.cc, true),
      (text) => KINDS[kind](Number(text)),
      kind === "muted" || kind === "bend",
    ),
    option("Channel", "channel", true),
    option("Low", "low"),
    option("High", "high"),
    cell(
      "Curve",
      setChoices(make("select"), CURVES, route.curve),
      (curve) => ({ curve }),
      kind === "muted",
    ),
    option("Steps", "steps"),
    option("Fixed", "fixed"),
  );
}

// A field that is being typed in stays, so the board's word on the last one does not undo it.
function showRoutes() {
  if (!board.song) return;
  const table = $("routes");
  const typedIn = table.querySelector(".typed:focus")?.closest("tr");
  const rows = [
    make(
      "tr",
      {},
      HEADINGS.map((heading) => make("th", {}, heading)),
    ),
    ...board.song.routes.map(row),
  ];
  if (typedIn && rows.length === table.rows.length) {
    [...table.rows].forEach((old, index) => old === typedIn || old.replaceWith(rows[index]));
  } else {
    refill(table, rows);
    table.querySelector("input:focus")?.select();
  }
}

$("routes").oninput = ({ target }) => target.classList.add("typed");
$("routes").onchange = ({ target }) => target.classList.remove("typed");
watch("song", showRoutes);
