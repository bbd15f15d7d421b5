// The figures, tables and charts beside the floor.

/** @import {Bounds, Folder, Frame, Scene, Sheet} from "./types.js" */
import { drawChart, ticks } from "./chart.js";
import { $, html, say } from "./dom.js";
import { brief, describe, figure, fixed } from "./words.js";

/** @type {(share: number) => HTMLElement} */
export function bar(share) {
  const filled = html("div");
  filled.style.setProperty("--share", `${100 * share}%`);
  return html("td", { class: "bar" }, filled);
}

/** @type {(text: string) => HTMLElement} */
const nameCell = (text) => html("td", { title: text }, text);

/**
 * @param {Scene} scene
 * @param {Frame | undefined} frame
 * @param {Frame | undefined} before
 * @param {Frame | undefined} believed the last that has a belief
 */
export function showFigures(scene, frame, before, believed) {
  say("total", fixed(frame?.total ?? 0, 2));
  say("recoveries", String(frame?.recoveries ?? 0));
  $("recoveries").className = (frame?.recoveries ?? 0) > (before?.recoveries ?? 0) ? "fresh" : "";
  say("size-label", scene.kind === "room" || believed?.belief?.sampled ? "Particles" : "Possible states");
  say("size", believed?.belief?.size.toLocaleString("en") ?? "–");
  if (believed?.belief?.poses) {
    const { poses, size, p } = believed.belief, drawn = atob(poses).length / 5;
    const belief = believed === frame ? "belief" : "belief before the last step";
    say("belief-label", drawn < size ? `${belief}, ${p ? "its likeliest" : "a sample of"} ${drawn.toLocaleString("en")}` : belief);
  }
  for (const key of /** @type {const} */ (["action", "observation"])) say(key, ($(key).title = describe(frame?.[key])));
}

/**
 * Lists the actions that were weighed, best first. Those that read the same, as
 * continuous ones can, make one row, with the chosen one's value or else the best.
 * @param {Frame | undefined} frame
 */
function valueRows(frame) {
  const choice = JSON.stringify(frame?.choice);
  const values = (frame?.values ?? []).map((v) => ({ ...v, chosen: JSON.stringify(v.action) === choice })).sort((a, b) => b.value - a.value);
  return [...Map.groupBy(values, (v) => describe(v.action))]
    .map(([name, alike]) => ({ ...(alike.find((v) => v.chosen) ?? alike[0]), name, visits: alike.reduce((sum, v) => sum + (v.visits ?? 0), 0) }))
    .sort((a, b) => b.value - a.value);
}

/**
 * @param {Frame | undefined} frame
 * @param {string} prefix of the pane's ids
 */
export function showValues(frame, prefix) {
  const most = 10, all = valueRows(frame), chosen = all.find((v) => v.chosen);
  const shown = all.filter((v, i) => i < most || v === chosen), visited = shown.some((v) => v.visits);
  // A bar is half full at the middling shortfall from the best, so that one ruinous action does not flatten the rest.
  const best = shown[0]?.value, middling = best - (shown.slice(shown.length >> 1).find((v) => v.value < best)?.value ?? best - 1);
  // From fast to slow and left to right, or by name, so that the rows stay in place from step to step.
  shown.sort((a, b) => b.action?.v - a.action?.v || b.action?.omega - a.action?.omega || a.name.localeCompare(b.name, "en", { numeric: true }));
  $(`${prefix}values`).hidden = !shown.length;
  $(`${prefix}visits`).hidden = !visited;
  $(`${prefix}values`).tBodies[0].replaceChildren(...shown.map((v) => html("tr", { class: v === chosen ? "chosen" : "" },
    nameCell(v.name),
    bar(middling / (middling + best - v.value)),
    html("td", {}, figure(v.value)),
    visited ? html("td", {}, v.visits.toLocaleString("en")) : "")));
  let note = all.length > shown.length ? `The best ${shown.length} of ${all.length}.` : "";
  if (frame?.choice === undefined) note = frame?.end ? "The episode is over." : "Waiting for the planner.";
  else if (!chosen) note = `${describe(frame.choice)} (it gives no value)`;
  say(`${prefix}values-note`, note);
}

/**
 * Charts a figure of each frame, and marks the filter's recoveries.
 * @param {SVGElement} chart
 * @param {(frame: Frame) => number} figure
 * @param {Frame[]} frames
 * @param {Frame[]} rivals
 * @param {number} index
 */
export function showCourse(chart, figure, frames, rivals, index) {
  /** @type {(list: Frame[]) => number[][]} */
  const line = (list) => list.map((f) => [f.step, figure(f)]);
  drawChart(chart, [
    { style: "later", lines: [line(frames.slice(index))] },
    { style: "rival", lines: [line(rivals)] },
    { style: "past", lines: [line(frames.slice(0, index + 1))] },
    { style: "recoveries", lines: frames.filter((f, i) => f.recoveries > (frames[i - 1]?.recoveries ?? 0)).map((f) => line([f])) },
    { style: "now", lines: [line(frames.slice(index, index + 1))] },
  ], (low, high) => ticks(low, high, 5, 1).map((step) => [step, String(step)]));
}

/** @param {Bounds | undefined} bounds */
export function showBounds(bounds) {
  const points = bounds?.points ?? [], last = points.at(-1);
  /** @type {(column: number) => number[][][]} */
  const lines = (column) => [points.map((p) => [Math.log10(Math.max(p[0], 1e-6)), p[column]])];
  /** @type {(seconds: number) => string} */
  const time = (seconds) => (seconds < 1 ? `${brief(1000 * seconds, 2)} ms` : `${brief(seconds, 2)} s`);
  drawChart($("bounds"), [{ style: "upper", lines: lines(2) }, { style: "lower", lines: lines(1) }], (low, high) => {
    const places = ticks(low, high, 4, 0.5).map((x) => Math.log10(Number((10 ** x).toPrecision(1))));
    return (places.length > 1 ? places : [low, high]).map((x) => [x, time(10 ** x)]);
  });
  const now = last ? `After ${time(last[0])}, a policy is known that earns at least ${brief(last[1], 6)} (solid) in discounted reward, and none can earn over ${brief(last[2], 6)} (dashed).` : "";
  say("bounds-note", `${now} ${bounds?.stopped ?? "Solving…"}`);
}

/** @param {Folder} folder */
export function showFolder({ documents, pictures }) {
  const [readable, raw] = [false, true].map((raw) => documents?.filter((d) => d.raw === raw) ?? []);
  /** @type {(rows: string[][]) => HTMLElement} */
  const table = (rows) => html("div", { class: "scroll" },
    html("table", {}, ...rows.map((row, i) => html("tr", {}, ...row.map((text) => html(i ? "td" : "th", {}, text))))));
  /** @type {(sheet: Sheet) => HTMLElement} */
  const sheetCard = ({ name, blocks, raw }) => html("details", raw && readable.length ? { class: "card" } : { class: "card", open: "" },
    html("summary", {}, name), ...(blocks ?? []).map(({ text, rows }) => (rows ? table(rows) : html("p", { class: "note" }, text ?? ""))));
  /** @type {(name: string) => HTMLElement} */
  const pictureCard = (name) => {
    const src = `picture/${encodeURIComponent(name)}`;
    return html("figure", { class: "card" }, html("figcaption", {}, name), html("a", { href: src, target: "_blank" }, html("img", { src, alt: name })));
  };
  $("folder").replaceChildren(...(pictures ?? []).map(pictureCard), ...[...readable, ...raw].map(sheetCard));
}
