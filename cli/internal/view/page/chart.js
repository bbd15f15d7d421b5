import { pathOf, roundStep, svg } from "./dom.js";
import { brief } from "./words.js";

/** @typedef {{style: string, lines: number[][][]}} Series */

/**
 * Returns round values from low to high, about as many as asked for.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @param {number} [least] the smallest step between them
 */
export function ticks(low, high, count, least = 0) {
  const step = Math.max(least, roundStep((2 * (high - low)) / count)), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * Draws lines on axes that span them.
 * @param {SVGElement} chart
 * @param {Series[]} series each with the name of its class in style.css
 * @param {(low: number, high: number) => [number, string][]} label gives the places and words along the bottom
 */
export function drawChart(chart, series, label) {
  const { width, height } = chart.getBoundingClientRect(), points = series.flatMap((s) => s.lines.flat());
  if (!points.length || !width) return chart.replaceChildren();
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) => {
    const values = points.map((p) => p[axis]), low = Math.min(...values), high = Math.max(...values);
    return [low, high - low > 1e-9 * (1 + Math.abs(low)) ? high : low + Math.max(1, Math.abs(low))];
  });
  const levels = ticks(y0, y1, Math.max(4, height / 70)), names = levels.map((y) => brief(y, 12));
  // The axis makes room for its longest number, sign and all.
  const left = 14 + 7.5 * Math.max(3, ...names.map((name) => name.length)), right = width - 22, top = 8, bottom = height - 22;
  /** @type {(x: number) => number} */
  const across = (x) => left + ((x - x0) / (x1 - x0)) * (right - left);
  /** @type {(y: number) => number} */
  const up = (y) => bottom - ((y - y0) / (y1 - y0)) * (bottom - top);
  chart.replaceChildren(
    svg("path", { class: "grid", d: pathOf(levels.map((y) => [[left, up(y)], [right, up(y)]])) }),
    ...levels.map((y, i) => svg("text", { x: left - 7, y: up(y) + 4, "text-anchor": "end" }, names[i])),
    ...label(x0, x1).map(([x, text]) => svg("text", { x: across(x), y: height - 3, "text-anchor": "middle" }, text)),
    ...series.map((s) => svg("path", { class: s.style, d: pathOf(s.lines.map((line) => line.map(([x, y]) => [across(x), up(y)]))) })),
  );
}
