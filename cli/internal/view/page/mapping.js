// @ts-check
// What a learner makes of a walk in a maze.

/** @import {Point} from "./types.js" */
/** @import {Frame, Scene} from "./messages.js" */
import { $, pathOf, say, svg } from "./dom.js";
import { describe, fixed } from "./words.js";

const RECENT = 20;

/**
 * Returns how many of the latest predictions up to a step were right.
 * @param {Frame[]} frames
 * @param {number} step
 */
export const recentHits = (frames, step) => (frames[step]?.mapping?.hits ?? 0) - (frames[step - RECENT]?.mapping?.hits ?? 0);

/** @type {(corridors: Point[][]) => number} */
function countCells(corridors) {
  const cells = new Set();
  for (const [[x0, y0], [x1, y1]] of corridors) {
    const length = Math.abs(x1 - x0) + Math.abs(y1 - y0);
    for (let i = 0; i <= length; i++) cells.add(`${x0 + i * Math.sign(x1 - x0)},${y0 + i * Math.sign(y1 - y0)}`);
  }
  return cells.size;
}

/**
 * Shows what has been learned by the last of some frames.
 * @param {Scene} scene
 * @param {Frame[]} frames
 */
export function showMapping(scene, frames) {
  const { step = 0, mapping = undefined } = frames.at(-1) ?? {};
  const predicted = mapping?.predicted ? `${describe(mapping.predicted)}: ${mapping.right ? "✓ right" : "✗ wrong"}` : "nothing";
  say("verdict", step ? predicted : "–");
  say("score", step ? `${mapping?.hits} of ${step} in all, and ${recentHits(frames, step)} of the last ${Math.min(step, RECENT)}` : "–");
  say("prediction", mapping?.expected ? `${describe(mapping.expected)} (${fixed(100 * mapping.p, 0)}%)` : "–");

  const map = frames.findLast((f) => f.mapping?.map)?.mapping?.map;
  const stops = map?.stops ?? [], corridors = map?.corridors ?? [];
  say("mapped", `${countCells(corridors)} cells so far`);
  // At the maze's own scale, unless the map has outgrown it.
  const [[x, width], [y, height]] = [0, 1].map((axis) => {
    const values = stops.length ? stops.map((p) => p[axis]) : [0], low = Math.min(...values), high = Math.max(...values);
    const size = Math.max(high - low + 1, scene.box[1][axis]) * 1.06;
    return [(low + high - size) / 2, size];
  });
  $("map").setAttribute("viewBox", `${x} ${-y - height} ${width} ${height}`);
  const parts = { corridors, untried: map?.untried ?? [], stops: stops.map((p) => [p]) };
  $("map").replaceChildren(...Object.entries(parts).map(([name, lines]) =>
    svg("path", { class: name, transform: "scale(1 -1)", d: pathOf(lines) })));
}
