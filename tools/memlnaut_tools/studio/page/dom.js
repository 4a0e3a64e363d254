// Builds the page's parts. Text is only ever set as text, so no name can become markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.flat().filter((child) => child !== false && child !== null));
  return element;
}

// The focus stays on whatever has the same data-key, so that the keyboard keeps its place.
export function refill(container, ...children) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  container.replaceChildren(...children.flat());
  if (key) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Each choice is a value, or a value and its title.
export function setChoices(select, choices, chosen = select.value) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  select.replaceChildren(...pairs.map(([value, title]) => new Option(title, value)));
  select.selectedIndex = Math.max(
    0,
    pairs.findIndex(([value]) => String(value) === String(chosen)),
  );
  return select;
}

const HAND_MS = 400;

// `show` gives it the board's value, which gives way to a hand that is moving it.
export function slider(name, onInput, most = 1) {
  const input = make("input", { type: "range", min: 0, max: most, step: most / 200 });
  const output = make("output", { "aria-hidden": true });
  const label = make(
    "label",
    { className: "slider" },
    make("span", { title: name }, name),
    input,
    output,
  );
  let touchedAt = -HAND_MS;
  let settling = 0;
  let shown = null;
  input.oninput = () => {
    touchedAt = performance.now();
    shown = null;
    setText(output, input.valueAsNumber.toFixed(2));
    onInput(input.valueAsNumber);
  };
  label.show = (value) => {
    clearTimeout(settling);
    if (performance.now() - touchedAt < HAND_MS) {
      settling = setTimeout(label.show, HAND_MS, value);
    } else if (value !== shown) {
      input.value = shown = value;
      setText(output, value.toFixed(2));
    }
  };
  return label;
}

// For a control that acts for as long as it is held, by a pointer or by Space or Enter.
export function whileHeld(element, act) {
  let isHeld = false;
  const set = (on) => {
    if (on !== isHeld) act((isHeld = on));
  };
  const byKey = (on) => (event) => {
    if (event.key === " " || event.key === "Enter") set(on);
  };
  element.onpointerdown = (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    set(true);
  };
  element.onkeydown = byKey(true);
  element.onkeyup = byKey(false);
  element.onlostpointercapture = () => set(false);
  element.onblur = () => set(false);
  element.oncontextmenu = (event) => event.preventDefault();
  return set;
}

// For drawing that need not keep up with the board. The last call is never lost.
export function atMostEvery(milliseconds, draw) {
  let timer = 0;
  return () => {
    timer ||= setTimeout(() => {
      timer = 0;
      draw();
    }, milliseconds);
  };
}

export function placeIn(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map(
    clamp,
  );
}

export const clamp = (value) => Math.min(1, Math.max(0, value));

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function transcript(lines) {
  return lines.map((line) => {
    if (!line.rows) return make("p", { className: line.tone }, line.text);
    const row = (tag, cells) =>
      make(
        "tr",
        {},
        cells.map((cell) => make(tag, {}, cell)),
      );
    const rows = [row("th", line.headings), ...line.rows.map((cells) => row("td", cells))];
    return make(
      "div",
      { className: "scrolls" },
      make("table", { className: line.numbers ? "numbers" : "" }, rows),
    );
  });
}

export function saveFile(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
