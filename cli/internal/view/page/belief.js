// @ts-check
// The belief over a model's states, and over each of their variables.

/** @import {Frame, Variable} from "./messages.js" */
import { $, html, say, svg } from "./dom.js";
import { bar } from "./panels.js";
import { percent } from "./words.js";

/** The steps of a state's history. */
const SPAN = 20;
/** So few states keep their places, which makes a change easy to see. More are sorted. */
const FEW = 4;

/**
 * @param {Frame[]} frames up to the last that has a belief
 * @param {Frame | undefined} now which may be terminal, and so later
 * @param {boolean} hidden whether to keep the true state back
 * @param {string} prefix of the pane's ids
 */
export function showBelief(frames, now, hidden, prefix) {
  const past = frames.slice(-SPAN), last = past.at(-1);
  const { size = 0, sampled = false, names = [], p = [], variables = [] } = last?.belief ?? {};
  const top = Math.max(...p), full = top < 0.25 ? 2 * top : 1;
  // Where hardly two particles are alike, only the variables say anything.
  const continuous = sampled && variables.length > 0 && top < 0.01;
  const states = continuous ? [] : names.map((name, i) => ({ name, p: p[i] }));
  if (states.length > FEW) states.sort((a, b) => b.p - a.p);
  $(`${prefix}states`).tBodies[0].replaceChildren(...states.map(({ name, p }) =>
    html("tr", { class: !hidden && name === last?.state ? "true" : "" },
      nameCell(name), html("td", {}, history(past, name, full)), bar(p / full), html("td", {}, percent(p)))));
  $(`${prefix}variables`).replaceChildren(...variables.flatMap((v) => variableRow(v, hidden)));

  const rest = p.reduce((left, share) => left - share, 1);
  const notes = [];
  if (now !== last) notes.push("This is the belief before the last step, of which the agent is not told.");
  if (states.length && full < 1) notes.push(`A full bar is ${percent(full)}.`);
  if (sampled && !continuous && rest > 0.0005) notes.push(`Other states share ${percent(rest)}.`);
  if (!sampled && size > names.length) {
    notes.push(`${(size - names.length).toLocaleString("en")} other states share ${percent(Math.max(rest, Number.MIN_VALUE))}.`);
  }
  if (last?.state && !hidden) notes.push(`The true state ${now === last ? "is" : "was"} ${last.state}.`);
  say(`${prefix}states-note`, notes.join(" "));
}

/** @type {(name: string) => HTMLElement} a long name wraps after its commas */
const nameCell = (name) => html("td", {}, ...name.split(/(?<=,)/).flatMap((part) => [part, html("wbr")]));

/**
 * Charts a state's probability over some frames.
 * @param {Frame[]} frames
 * @param {string} name
 * @param {number} full the probability that fills the chart
 * @returns {SVGElement}
 */
function history(frames, name, full) {
  const columns = frames.map(({ belief }, i) => {
    const p = belief?.p?.[belief.names?.indexOf(name) ?? -1] ?? 0;
    return `M${SPAN - frames.length + i} 1v${-Math.min(1, p / full)}h1V1z`;
  });
  return svg("svg", { viewBox: `0 0 ${SPAN} 1`, preserveAspectRatio: "none" }, svg("path", { d: columns.join("") }));
}

/**
 * @param {Variable} variable
 * @param {boolean} hidden
 * @returns {HTMLElement[]}
 */
function variableRow({ name, values, p, truth }, hidden) {
  const chances = values.map((value, i) => {
    const chance = html("span", { class: !hidden && value === truth ? "true" : "" }, `${value} `, html("i", {}, percent(p[i])));
    chance.style.setProperty("--share", `${100 * p[i]}%`);
    return chance;
  });
  const unlisted = !hidden && truth && !values.includes(truth) ? [html("em", {}, `truly ${truth}`)] : [];
  return [html("dt", {}, name), html("dd", {}, ...chances, ...unlisted)];
}
