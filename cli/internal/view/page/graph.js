// @ts-check
// A policy graph, with its nodes on a circle.

/** @import {Point} from "./types.js" */
/** @import {GraphNode} from "./messages.js" */
import { $, say, svg } from "./dom.js";
import { describe } from "./words.js";

/** The radius of the circle, and of a node. */
const RING = 130, NODE = 13;

/** @type {(from: Point, angle: number, length: number) => Point} */
const toward = ([x, y], angle, length) => [x + length * Math.cos(angle), y + length * Math.sin(angle)];

/**
 * Returns the path of an arrow between two nodes. It bends, so that it clears one that leads back.
 * @param {Point} from
 * @param {Point} to
 */
function arrow(from, to) {
  const loop = from === to;
  const angle = loop ? Math.atan2(-from[1], -from[0]) : Math.atan2(to[1] - from[1], to[0] - from[0]);
  const reach = loop ? 50 : Math.hypot(to[0] - from[0], to[1] - from[1]) / 3;
  const leaving = angle - (loop ? 0.6 : 0.25), back = loop ? angle + 0.6 : angle + Math.PI + 0.25;
  const tip = toward(to, back, NODE);
  const curve = `M${toward(from, leaving, NODE)}C${toward(from, leaving, reach)} ${toward(to, back, reach)} ${tip}`;
  return `${curve}M${toward(tip, back - 0.45, 8)}L${tip}L${toward(tip, back + 0.45, 8)}`;
}

/** @param {GraphNode[]} nodes the present one first */
export function showGraph(nodes) {
  const [present] = nodes, ids = nodes.map((node) => node.id).sort((a, b) => a - b);
  /** @type {(id: number) => number} */
  const angleOf = (id) => 2 * Math.PI * (ids.indexOf(id) / ids.length - 0.25);
  const places = new Map(ids.map((id) => [id, toward([0, 0], angleOf(id), RING)]));
  /** @type {(node: GraphNode) => [number, string][]} each next node, with the readings that lead to it */
  const edgesOf = (node) => [...Map.groupBy(node.edges ?? [], (edge) => edge.to)].map(([to, edges]) =>
    [to, edges.map(({ observation }) => (observation === null ? "any other" : describe(observation))).join(", ")]);

  const arrows = nodes.toReversed().flatMap((node) => edgesOf(node).flatMap(([next, readings]) => {
    const from = places.get(node.id), to = places.get(next);
    return from && to ? [svg("path", { class: node === present ? "present" : "", d: arrow(from, to) }, svg("title", {}, readings))] : [];
  }));
  const discs = nodes.map((node) => {
    const [x, y] = toward([0, 0], angleOf(node.id), RING), label = toward([x, y], angleOf(node.id), NODE + 9);
    const anchor = Math.abs(x) < 1 ? "middle" : x > 0 ? "start" : "end";
    return svg("g", { class: node === present ? "present" : "" },
      svg("circle", { cx: x, cy: y, r: NODE }),
      svg("text", { class: "id", x, y }, String(node.id)),
      svg("text", { x: label[0], y: label[1], "text-anchor": anchor }, describe(node.action)));
  });
  $("graph").replaceChildren(...arrows, ...discs);
  const next = edgesOf(present).map(([to, readings]) => `After ${readings} it goes to node ${to}.`);
  const partial = nodes.some((node) => node.edges?.some((edge) => !places.has(edge.to)));
  say("graph-note", [`At node ${present.id} it does ${describe(present.action)}.`, ...next, partial ? "Only the nearest nodes are drawn." : ""].join(" "));
}
