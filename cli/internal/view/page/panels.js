// The figures, tables and charts beside the floor.

/** @import {Bounds, Folder, Frame, Scene, Sheet} from "./types.js" */
import { drawChart, ticks } from "./chart.js";
import { $, html, pathOf, say, svg } from "./dom.js";
import { brief, describe, fixed, percent } from "./words.js";

/** @type {(share: number) => HTMLElement} */
function bar(share) {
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
 */
export function showFigures(scene, frame, before) {
  say("total", fixed(frame?.total ?? 0, 2));
  say("recoveries", String(frame?.recoveries ?? 0));
  $("recoveries").className = (frame?.recoveries ?? 0) > (before?.recoveries ?? 0) ? "fresh" : "";
  say("size-label", scene.kind === "room" ? "Particles" : "Possible states");
  say("size", frame?.belief?.size.toLocaleString("en") ?? "–");
  if (frame?.belief?.poses) {
    const { poses, size, p } = frame.belief, drawn = atob(poses).length / 5;
    say("belief-label", drawn < size ? `belief, ${p ? "its likeliest" : "a sample of"} ${drawn.toLocaleString("en")}` : "belief");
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

/** @param {Frame | undefined} frame */
export function showValues(frame) {
  const most = 10, all = valueRows(frame), chosen = all.find((v) => v.chosen);
  const shown = all.filter((v, i) => i < most || v === chosen), visited = shown.some((v) => v.visits);
  // A bar is half full at the middling shortfall from the best, so that one ruinous action does not flatten the rest.
  const best = shown[0]?.value, middling = best - (shown.slice(shown.length >> 1).find((v) => v.value < best)?.value ?? best - 1);
  // From fast to slow and left to right, or by name, so that the rows stay in place from step to step.
  shown.sort((a, b) => b.action.v - a.action.v || b.action.omega - a.action.omega || a.name.localeCompare(b.name, "en", { numeric: true }));
  $("values").hidden = !shown.length;
  $("visits").hidden = !visited;
  $("values").tBodies[0].replaceChildren(...shown.map((v) => html("tr", { class: v === chosen ? "chosen" : "" },
    nameCell(v.name),
    bar(middling / (middling + best - v.value)),
    html("td", {}, fixed(v.value, 2)),
    visited ? html("td", {}, v.visits.toLocaleString("en")) : "")));
  let note = all.length > shown.length ? `The best ${shown.length} of ${all.length}.` : "";
  if (frame?.choice === undefined) note = frame?.end ? "The episode is over." : "Waiting for the planner.";
  else if (!chosen) note = `${describe(frame.choice)} (it gives no value)`;
  say("values-note", note);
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

/**
 * Shows a model's belief at the last of some frames.
 * @param {Frame[]} frames
 * @param {boolean} hidden whether to keep the true state back
 */
export function showStates(frames, hidden) {
  const span = 20, past = frames.slice(-span), now = past.at(-1), { size = 0, names = [], p = [] } = now?.belief ?? {};
  const top = Math.max(...p), full = top < 0.25 ? 2 * top : 1;
  /** @type {(name: string) => SVGElement} */
  const history = (name) => {
    const shares = past.map(({ belief }) => Math.min(1, (belief?.p?.[belief.names?.indexOf(name) ?? -1] ?? 0) / full));
    const columns = shares.map((share, i) => `M${span - past.length + i} 1v${-share}h1V1z`);
    return svg("svg", { viewBox: `0 0 ${span} 1`, preserveAspectRatio: "none" }, svg("path", { d: columns.join("") }));
  };
  $("states").tBodies[0].replaceChildren(...names.map((name, i) => html("tr", { class: !hidden && name === now?.state ? "true" : "" },
    nameCell(name), html("td", {}, history(name)), bar(p[i] / full), html("td", {}, percent(p[i])))));
  const rest = Math.max(0, p.reduce((left, share) => left - share, 1));
  say("states-note", [
    names.length && full < 1 ? `A full bar is ${percent(full)}.` : "",
    size > names.length ? `${(size - names.length).toLocaleString("en")} other states share ${percent(rest)}.` : "",
    now && !hidden ? `The true state is ${now.state}.` : "",
  ].join(" "));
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
  const now = last ? `From ${brief(last[1], 6)} (solid) to ${brief(last[2], 6)} (dashed), after ${time(last[0])}.` : "";
  say("bounds-note", `${now} ${bounds?.stopped ?? "Solving…"}`);
}

/**
 * Shows what has been learned of a maze by the last of some frames.
 * @param {Scene} scene
 * @param {Frame[]} frames
 */
export function showLesson(scene, frames) {
  const lesson = frames.at(-1)?.lesson;
  say("verdict", lesson?.tries ? `${lesson.right ? "✓ right" : "✗ wrong"}; lately ${lesson.hits} of ${lesson.tries}` : "–");
  say("prediction", ($("prediction").title = lesson?.prediction ? `${describe(lesson.prediction)} (${fixed(100 * lesson.p, 0)}%)` : "–"));

  const map = frames.findLast((f) => f.lesson?.map)?.lesson?.map, stops = map?.stops ?? [];
  // At the maze's own scale, unless the map has outgrown it.
  const [[x, width], [y, height]] = [0, 1].map((axis) => {
    const values = stops.length ? stops.map((p) => p[axis]) : [0], low = Math.min(...values), high = Math.max(...values);
    const size = Math.max(high - low + 1, scene.box[1][axis]) * 1.06;
    return [(low + high - size) / 2, size];
  });
  $("map").setAttribute("viewBox", `${x} ${-y - height} ${width} ${height}`);
  const parts = { corridors: map?.corridors ?? [], untried: map?.untried ?? [], stops: stops.map((p) => [p]) };
  $("map").replaceChildren(...Object.entries(parts).map(([name, lines]) => svg("path", { class: name, transform: "scale(1 -1)", d: pathOf(lines) })));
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
