// What the page tells the player, and asks.

import { $, make } from "./dom.js";

const MOST_TOASTS = 4;

export function toast(text, isWarning = false) {
  const toasts = $("toasts");
  for (const other of [...toasts.children]) if (other.textContent === text) other.remove();
  const line = make("p", { className: isWarning ? "warning" : "" }, text);
  toasts.append(line);
  while (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  setTimeout(() => line.remove(), (isWarning ? 6000 : 2500) + 40 * text.length);
}

// Gives the fields' values, or null if it is cancelled. A field is a title and an input's properties.
export function ask(question, fields = [], yes = "Yes") {
  const dialog = $("dialog");
  if (dialog.open) return Promise.resolve(null);
  const inputs = fields.map(([, properties]) =>
    make("input", { autocomplete: "off", ...properties }),
  );
  return new Promise((resolve) => {
    const finish = (values) => {
      dialog.close();
      resolve(values);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      finish(inputs.map((input) => input.value));
    };
    const cancel = make("button", { type: "button", onclick: () => finish(null) }, "Cancel");
    dialog.replaceChildren(
      make(
        "form",
        { onsubmit },
        make("p", { id: "question" }, question),
        fields.map(([title], index) => make("label", {}, title, inputs[index])),
        make("div", { className: "row" }, make("button", { className: "primary" }, yes), cancel),
      ),
    );
    dialog.oncancel = () => resolve(null);
    dialog.showModal();
    (inputs[0] ?? cancel).focus();
    inputs[0]?.select();
  });
}
