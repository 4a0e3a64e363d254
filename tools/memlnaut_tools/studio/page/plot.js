// Plots losses, on a scale of powers of ten.

const SMALLEST = 1e-6;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const brief = (loss) =>
  loss >= 0.001 || !loss ? String(Number(loss.toPrecision(2))) : loss.toExponential(1);

// Each curve is a list of losses. `caption` says what they are, or why there are none.
export function plot(svg, curves, caption) {
  const powers = curves.map((curve) => curve.map((loss) => Math.log10(Math.max(loss, SMALLEST))));
  const parts = [shape("text", { x: "99%", y: 16, "text-anchor": "end" }, caption)];
  if (powers.flat().length) {
    const top = Math.ceil(Math.max(...powers.flat()));
    const bottom = Math.min(top - 1, Math.floor(Math.min(...powers.flat())));
    const lines = powers.map((curve) => {
      const points = curve.map(
        (power, index) =>
          `${index / Math.max(1, curve.length - 1)},${(top - power) / (top - bottom)}`,
      );
      return shape("polyline", { points: points.join(" ") });
    });
    const area = {
      x: "10%",
      y: 22,
      width: "88%",
      height: "66%",
      viewBox: "0 0 1 1",
      preserveAspectRatio: "none",
      overflow: "visible",
    };
    parts.push(
      shape("svg", area, ...lines),
      shape("text", { x: 6, y: 26 }, brief(10 ** top)),
      shape("text", { x: 6, y: "94%" }, brief(10 ** bottom)),
    );
  }
  svg.replaceChildren(...parts);
}
