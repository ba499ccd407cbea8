import { figure, html, svg } from "./dom.js";

// Maps a range that holds all the values onto 0 to 1, and offers round ticks in it.
function axis(values, logarithmic) {
  const forth = logarithmic ? Math.log10 : (value) => value;
  let low = Math.min(...values.map(forth));
  let high = Math.max(...values.map(forth));
  if (high - low <= 1e-9 * Math.abs(high)) [low, high] = [low - (Math.abs(low) || 1) / 2, high + (Math.abs(high) || 1) / 2];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = Math.max(logarithmic ? 1 : 0, [1, 2, 5, 10].map((m) => m * power).find((s) => (high - low) / s <= 5));
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; ++i) ticks.push(logarithmic ? 10 ** (i * step) : i * step + 0);
  return { at: (value) => (forth(value) - low) / (high - low), ticks };
}

// Each curve is a list of [x, y]. The first stands out.
export function linePlot(curves, { label, width, logX = false, logY = false }) {
  curves = curves.map((curve) => curve.filter(([x, y]) => y !== null && (!logX || x > 0) && (!logY || y > 0)));
  const points = curves.flat();
  if (points.length === 0) return null;
  const [left, right, top, bottom] = [48, width - 12, 8, 130];
  const across = axis(points.map(([x]) => x), logX);
  const up = axis(points.map(([, y]) => y), logY);
  const px = (x) => left + across.at(x) * (right - left);
  const py = (y) => bottom - up.at(y) * (bottom - top);
  const [lastX, lastY] = curves[0].at(-1);
  return svg("svg", { viewBox: `0 0 ${width} 164`, role: "img", "aria-label": label },
    up.ticks.map((y) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: py(y), y2: py(y) }),
      svg("text", { x: left - 6, y: py(y) + 4, "text-anchor": "end" }, figure(y)),
    ]),
    across.ticks.map((x) => svg("text", { x: px(x), y: bottom + 15, "text-anchor": "middle" }, figure(x))),
    svg("text", { x: (left + right) / 2, y: bottom + 31, "text-anchor": "middle" }, label),
    curves.map((curve, i) =>
      svg("polyline", { class: i === 0 ? "curve" : "curve second", points: curve.map(([x, y]) => `${px(x)},${py(y)}`).join(" ") })),
    svg("circle", { cx: px(lastX), cy: py(lastY), r: 3 }));
}

// The intercept would dwarf the others, so it is given only in figures.
export function termPlot(terms) {
  const isDrawn = (term) => term.estimate !== null && (term.name !== "(Intercept)" || terms.length === 1);
  const scale = axis([0, ...terms.filter(isDrawn).flatMap((term) => [term.low ?? term.estimate, term.high ?? term.estimate])]);
  const x = (value) => `${100 * scale.at(value)}%`;
  return html("div", { class: "terms" }, terms.map((term) => [
    html("code", {}, term.name),
    svg("svg", { "aria-hidden": true }, isDrawn(term) && [
      svg("line", { class: "zero", x1: x(0), x2: x(0), y1: "-10%", y2: "110%" }),
      term.low !== null && svg("line", { class: "interval", x1: x(term.low), x2: x(term.high), y1: "50%", y2: "50%" }),
      svg("circle", { cx: x(term.estimate), cy: "50%", r: 3 }),
    ]),
    html("span", { class: "number" }, term.estimate === null ? "aliased" : figure(term.estimate),
      term.low !== null && html("span", { class: "faint" }, ` ± ${figure(term.high - term.estimate, 2)}`)),
  ]));
}
