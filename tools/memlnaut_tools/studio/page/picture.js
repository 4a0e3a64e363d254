// Paints the sounds that the board has given for a grid of places, as colours.

import { $, atMostEvery, setChoices } from "./dom.js";
import { board, watch } from "./link.js";

const PIXELS_A_CELL = 6;
const REDRAW_MS = 120;
const canvas = $("picture");
const known = []; // for each point, what its colour was made from, and that colour

// Three fixed mixes of the outputs, so that a sound keeps its colour wherever it is.
function oklab(sound, only) {
  if (only >= 0)
    return [0.28 + 0.5 * sound[only], 0.03 * sound[only] - 0.01, 0.16 * sound[only] - 0.05];
  const [light, a, b] = [0.7, 2.4, 4.3].map((turn) => {
    const mix = sound.reduce(
      (sum, value, index) => sum + (value - 0.5) * Math.cos(turn * (index + 1) ** 2),
      0,
    );
    return Math.tanh((4.5 * mix) / Math.sqrt(sound.length));
  });
  return [0.54 + 0.13 * light, 0.085 * a, 0.095 * b];
}

function rgb([light, a, b]) {
  const l = (light + 0.3963 * a + 0.2158 * b) ** 3;
  const m = (light - 0.1056 * a - 0.0639 * b) ** 3;
  const s = (light - 0.0895 * a - 1.2915 * b) ** 3;
  const linear = [
    4.0767 * l - 3.3077 * m + 0.231 * s,
    -1.2684 * l + 2.6098 * m - 0.3413 * s,
    -0.0042 * l - 0.7034 * m + 1.7076 * s,
  ];
  return linear.map((value) => 255 * Math.max(0, value) ** (1 / 2.2));
}

function colourAt(point, outputs, only) {
  const { tile } = board.picture;
  const hex = board[`tile ${Math.floor(point / tile)}`];
  if (hex?.length !== 2 * tile * outputs) return [42, 48, 57];
  const first = (point % tile) * outputs;
  const own = hex.slice(2 * first, 2 * (first + outputs));
  if (known[point]?.[0] !== own + only) {
    known[point] = [
      own + only,
      rgb(
        oklab(
          own.match(/../g).map((byte) => parseInt(byte, 16) / 255),
          only,
        ),
      ),
    ];
  }
  return known[point][1];
}

// Each pixel of a line from the four points around it, by Catmull-Rom. The result is transposed.
function stretch(colours, lines, points, pixels) {
  const stretched = new Float32Array(3 * lines * pixels);
  for (let pixel = 0; pixel < pixels; pixel++) {
    const place = ((pixel + 0.5) / pixels) * (points - 1);
    const t = place % 1;
    [
      t * (t * (2 - t) - 1),
      t * t * (3 * t - 5) + 2,
      t * (t * (4 - 3 * t) + 1),
      t * t * (t - 1),
    ].forEach((weight, step) => {
      const point = Math.min(points - 1, Math.max(0, Math.floor(place) + step - 1));
      for (let line = 0; line < lines; line++) {
        for (let channel = 0; channel < 3; channel++) {
          stretched[3 * (pixel * lines + line) + channel] +=
            (weight / 2) * colours[3 * (line * points + point) + channel];
        }
      }
    });
  }
  return stretched;
}

function draw() {
  if (!board.picture || !board.song) return;
  const { side } = board.picture;
  const size = (side - 1) * PIXELS_A_CELL;
  const only = Number($("colour-by").value);
  const colours = new Float32Array(3 * side * side);
  for (let point = 0; point < side * side; point++)
    colours.set(colourAt(point, board.song.outputs.length, only), 3 * point);
  const smooth = stretch(stretch(colours, side, side, size), size, side, size);
  const image = new ImageData(size, size);
  image.data.fill(255);
  for (let pixel = 0; pixel < size * size; pixel++) {
    const at = 4 * ((size - 1 - Math.floor(pixel / size)) * size + (pixel % size));
    for (let channel = 0; channel < 3; channel++)
      image.data[at + channel] = smooth[3 * pixel + channel];
  }
  if (canvas.width !== size) canvas.width = canvas.height = size;
  canvas.getContext("2d").putImageData(image, 0, 0);
}

const redraw = atMostEvery(REDRAW_MS, draw);

watch("tile picture", redraw);
watch("song", ({ outputs }) => {
  setChoices($("colour-by"), [
    [-1, "the whole sound"],
    ...outputs.map((name, index) => [index, name]),
  ]);
  redraw();
});
$("colour-by").onchange = redraw;
