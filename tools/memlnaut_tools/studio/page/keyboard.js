// Keys that work in every view. They go by their place, so any layout has them in the same rows.

import { $ } from "./dom.js";

const actions = new Map();
const down = new Set();

// `act` is given true as the key goes down, and false as it comes up.
export const bindKey = (code, act) => actions.set(code, act);

export function isTyping(event) {
  return (
    $("dialog").open || event.target.matches('select, input:not([type="range"], [type="checkbox"])')
  );
}

function lift(code) {
  if (down.delete(code)) actions.get(code)(false);
}

addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || !actions.has(event.code))
    return;
  event.preventDefault();
  if (!down.has(event.code)) {
    down.add(event.code);
    actions.get(event.code)(true);
  }
});
addEventListener("keyup", (event) =>
  event.key === "Meta" ? down.forEach(lift) : lift(event.code),
);
addEventListener("blur", () => down.forEach(lift));
