// Edits a floor plan. The Go side says whether the result is a room.

/** @import {Marks, Plan, Point} from "./types.js" */
/** @import {Edits, Robot, Shape} from "./messages.js" */
/** @import {Gesture} from "./camera.js" */
/** @import {Floor} from "./floor.js" */
import { roundStep } from "./dom.js";

/** @typedef {"goals" | "stairs"} Kind */
/** @typedef {{kind: Kind, from: number, to: number}} Stretch a part of a wall, from 0 to 1 */
/** @typedef {{at: Point, stretches: Stretch[]}} Corner with the stretches of the wall after it, which so move with that wall */
/** @typedef {{kind: Kind, points: Point[], radius?: number}} Zone a polygon, or a disc round one point */
/** @typedef {{ring: Corner[], i: number}} Wall the one after a ring's i'th corner */
/** @typedef {{draft: string, earlier: string[], later: string[]}} History of drafts, as JSON */

/** @type {Kind[]} */
const KINDS = ["goals", "stairs"];
const MOST_UNDONE = 200;
/** The pixels within which a press finds a wall or a corner. */
const REACH = matchMedia("(pointer: coarse)").matches ? 22 : 12;

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(a: Point, b: Point, t: number) => Point} */
const between = (a, b, t) => [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t];

/** @type {(a: Point, b: Point, p: Point) => number} how far from a to b the point nearest p is */
const foot = (a, b, p) => Math.max(0, Math.min(((p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1])) / distance(a, b) ** 2 || 0, 1));

/** @type {(a: Point, b: Point, p: Point) => number} */
const offLine = (a, b, p) => distance(p, between(a, b, foot(a, b, p)));

/** @type {(wall: Wall) => [Point, Point]} */
const ends = ({ ring, i }) => [ring[i].at, ring[(i + 1) % ring.length].at];

/** @type {(polygon: Point[], p: Point) => boolean} */
const holds = (polygon, [x, y]) => polygon.filter((a, i) => {
  const b = polygon[(i + 1) % polygon.length];
  return a[1] > y !== b[1] > y && x < between(a, b, (y - a[1]) / (b[1] - a[1]))[0];
}).length % 2 === 1;

/** @type {(x: number) => number} without the tail of binary fractions */
const tidy = (x) => Number(x.toFixed(4));

/** @type {(stretches: Stretch[], from: number, to: number) => Stretch[]} the parts of stretches within a span */
const within = (stretches, from, to) =>
  stretches.map((s) => ({ ...s, from: Math.max(s.from, from), to: Math.min(s.to, to) })).filter((s) => s.to - s.from > 1e-6);

/** @type {(stretches: Stretch[], start: number, share: number) => Stretch[]} stretches moved to a share of another wall */
const rescaled = (stretches, start, share) => stretches.map((s) => ({ ...s, from: start + s.from * share, to: start + s.to * share }));

/** Editor holds a plan in a form in which goals and stairs follow their walls. */
export class Editor {
  tool = "move";
  /** @type {Shape[]} what is marked as wrong */
  faults = [];
  /** @type {{rings: Corner[][], zones: Zone[], robot: Robot}} The first ring is the floor. A map has none. */
  #draft;
  /** @type {string} */
  #original;

  /**
   * @param {Floor} floor
   * @param {Edits} original the room as it was opened, without a map's walls, which stay as they are
   * @param {History | undefined} history to go on from
   * @param {() => void} onChange
   */
  constructor(floor, { plan: scene, robot }, history, onChange) {
    this.floor = floor;
    this.onChange = onChange;
    this.#draft = { rings: [], zones: [], robot };
    if (scene.floor) this.#draft.rings = [scene.floor, ...(scene.obstacles ?? [])].map((points) => points.map((at) => ({ at, stretches: [] })));
    for (const kind of KINDS) {
      const { stretches = [], polygons = [], discs = [] } = scene[kind] ?? {};
      this.#draft.zones.push(...polygons.map((points) => ({ kind, points })), ...discs.map((d) => ({ kind, points: [d.centre], radius: d.radius })));
      for (const line of stretches) line.slice(1).forEach((p, i) => this.#attach(kind, line[i], p));
    }
    this.#original = JSON.stringify(this.#draft);
    /** @type {History} */
    this.history = history ?? { draft: this.#original, earlier: [], later: [] };
    this.#draft = JSON.parse(this.history.draft);
  }

  /** @returns {Wall[]} */
  get #walls() {
    return this.#draft.rings.flatMap((ring) => ring.map((_, i) => ({ ring, i })));
  }

  /** @type {(kind: Kind, p: Point, q: Point) => void} gives a stretch to the walls that it runs along */
  #attach = (kind, p, q) => {
    const slack = 0.011; // of a point that was typed to the centimetre
    for (const wall of this.#walls) {
      const [a, b] = ends(wall), [from, to] = [foot(a, b, p), foot(a, b, q)].sort((s, t) => s - t);
      if ((to - from) * distance(a, b) > slack && [from, to].every((t) => offLine(p, q, between(a, b, t)) < 2 * slack)) {
        wall.ring[wall.i].stretches.push({ kind, from, to });
      }
    }
  };

  /** @returns {Plan} without a map's walls */
  get plan() {
    const { rings, zones } = this.#draft, [floor, ...obstacles] = rings.map((ring) => ring.map((corner) => corner.at));
    /** @type {(kind: Kind) => Marks} */
    const marks = (kind) => ({
      stretches: this.#walls.flatMap((wall) => wall.ring[wall.i].stretches.filter((s) => s.kind === kind)
        .map((s) => [s.from, s.to].map((t) => /** @type {Point} */ (between(...ends(wall), t).map(tidy))))),
      polygons: zones.filter((z) => z.kind === kind && z.radius === undefined).map((z) => z.points),
      discs: zones.flatMap(({ kind: own, points, radius }) => (own === kind && radius !== undefined ? [{ centre: points[0], radius }] : [])),
    });
    return structuredClone({ ...(floor && { floor, obstacles }), goals: marks("goals"), stairs: marks("stairs") });
  }

  get robot() {
    return this.#draft.robot;
  }

  /** @returns {Edits | undefined} unless the room is as it was opened */
  get edits() {
    return this.history.draft === this.#original ? undefined : { plan: this.plan, robot: this.robot };
  }

  draw() {
    this.floor.drawPlan({ ...this.floor.scene, ...this.plan });
    this.floor.drawHandles(this.#draft.rings.flat().map((corner) => corner.at), this.faults);
  }

  /** Makes the draft a step of the history, if it has changed. */
  #commit() {
    const draft = JSON.stringify(this.#draft), { draft: before, earlier } = this.history;
    if (draft === before) return;
    this.history = { draft, earlier: [...earlier, before].slice(-MOST_UNDONE), later: [] };
    this.onChange();
  }

  /** @type {(from: string[], to: string[]) => void} */
  #travel = (from, to) => {
    if (!from.length) return;
    to.push(this.history.draft);
    this.history.draft = from.pop();
    this.#draft = JSON.parse(this.history.draft);
    this.onChange();
  };

  undo() {
    this.#travel(this.history.earlier, this.history.later);
  }

  redo() {
    this.#travel(this.history.later, this.history.earlier);
  }

  revert() {
    this.#draft = JSON.parse(this.#original);
    this.#commit();
  }

  /** @param {Partial<Robot>} changes */
  setRobot(changes) {
    Object.assign(this.#draft.robot, changes);
    this.#commit();
  }

  /** @type {(x: number) => number} to a round length of a few pixels */
  #snapped = (x) => {
    const step = roundStep(12 / this.floor.scale);
    return tidy(Math.round(x / step) * step);
  };

  /** @type {(p: Point) => Point} */
  #snap = ([x, y]) => [this.#snapped(x), this.#snapped(y)];

  /**
   * Begins to use the tool.
   * @param {Point} from
   * @returns {Gesture | undefined} unless there is nothing to use it on
   */
  press(from) {
    if (["move", "erase"].includes(this.tool) && !Object.values(this.#find(from)).some(Boolean)) return undefined;
    return (to, released) => {
      // Each move starts again from the plan as it was, so a tool is one step from there.
      this.#draft = JSON.parse(this.history.draft);
      if (this.tool === "erase" && released) this.#erase(from);
      else if (this.tool !== "erase" && distance(from, to) * this.floor.scale > 4) this.#drag(from, to);
      this.draw();
      if (released) this.#commit();
    };
  }

  /**
   * Returns whatever is under a point.
   * @param {Point} p
   */
  #find(p) {
    /** @type {(measure: (wall: Wall) => number) => Wall | undefined} */
    const nearest = (measure) => this.#walls.filter((wall) => measure(wall) * this.floor.scale < REACH).sort((a, b) => measure(a) - measure(b))[0];
    return {
      corner: nearest((wall) => distance(ends(wall)[0], p)),
      wall: nearest((wall) => offLine(...ends(wall), p)),
      zone: this.#draft.zones.findLast((z) => (z.radius === undefined ? holds(z.points, p) : distance(z.points[0], p) < z.radius)),
      obstacle: this.#draft.rings.slice(1).findLast((ring) => holds(ring.map((corner) => corner.at), p)),
    };
  }

  /** @type {(from: Point, to: Point) => void} */
  #drag = (from, to) => {
    const { corner, wall, zone, obstacle } = this.#find(from), [x0, y0] = this.#snap(from), [x1, y1] = this.#snap(to);
    const grabbed = wall && foot(...ends(wall), from), stretch = wall?.ring[wall.i].stretches.find((s) => s.from <= grabbed && grabbed <= s.to);
    /** @type {(p: Point) => Point} */
    const shifted = ([x, y]) => [tidy(x + x1 - x0), tidy(y + y1 - y0)];
    if (this.tool === "goals" || this.tool === "stairs") {
      const along = this.#wallAlong(from, to);
      if (along) this.#mark(this.tool, along, corner ? ends(corner)[0] : [x0, y0], [x1, y1]);
      else this.#draft.zones.push({ kind: this.tool, points: [[x0, y0]], radius: this.#snapped(Math.max(distance(from, to), 12 / this.floor.scale)) });
    } else if (this.tool === "obstacle") {
      /** @type {Point[]} */
      const box = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
      if (x0 !== x1 && y0 !== y1) this.#draft.rings.push(box.map((at) => ({ at, stretches: [] })));
    } else if (corner) {
      corner.ring[corner.i].at = [x1, y1];
    } else if (stretch) {
      this.#slide(stretch, wall, from, to);
    } else if (wall) {
      const { ring, i } = wall, t = foot(...ends(wall), from), { stretches } = ring[i];
      ring[i].stretches = rescaled(within(stretches, 0, t), 0, 1 / t);
      ring.splice(i + 1, 0, { at: [x1, y1], stretches: rescaled(within(stretches, t, 1), -t / (1 - t), 1 / (1 - t)) });
    } else if (zone) {
      zone.points = zone.points.map(shifted);
    } else {
      for (const corner of obstacle ?? []) corner.at = shifted(corner.at);
    }
  };

  /** @type {(from: Point, to: Point) => Wall | undefined} of the walls where a drag begins, the one that it follows farthest */
  #wallAlong = (from, to) => {
    /** @type {(wall: Wall) => number} */
    const followed = (wall) => Math.abs(foot(...ends(wall), to) - foot(...ends(wall), from)) * distance(...ends(wall)) * this.floor.scale;
    return this.#walls.filter((wall) => offLine(...ends(wall), from) * this.floor.scale < REACH && followed(wall) > 4)
      .sort((a, b) => followed(b) - followed(a))[0];
  };

  /** @type {(stretch: Stretch, wall: Wall, from: Point, to: Point) => void} moves it along its wall, or to the one that is nearest */
  #slide = (stretch, wall, from, to) => {
    const [target] = [wall, ...this.#walls].sort((a, b) => offLine(...ends(a), to) - offLine(...ends(b), to));
    const old = distance(...ends(wall)), span = distance(...ends(target)), length = Math.min((stretch.to - stretch.from) * old, span);
    const behind = (foot(...ends(wall), from) - stretch.from) * old;
    const start = Math.max(0, Math.min(this.#snapped(foot(...ends(target), to) * span - behind), span - length));
    wall.ring[wall.i].stretches = wall.ring[wall.i].stretches.filter((other) => other !== stretch);
    this.#mark(stretch.kind, target, ...[start, start + length].map((along) => between(...ends(target), along / span)));
  };

  /** @type {(kind: Kind, wall: Wall, p: Point, q: Point) => void} in place of any other stretch there */
  #mark = (kind, wall, p, q) => {
    const corner = wall.ring[wall.i], [from, to] = [p, q].map((end) => foot(...ends(wall), end)).sort((s, t) => s - t);
    if (from < to) corner.stretches = [...within(corner.stretches, 0, from), { kind, from, to }, ...within(corner.stretches, to, 1)];
  };

  /** @param {Point} p */
  #erase(p) {
    const { corner, wall, zone, obstacle } = this.#find(p), draft = this.#draft;
    const t = wall ? foot(...ends(wall), p) : 0, stretches = wall?.ring[wall.i].stretches ?? [];
    const stretch = stretches.findIndex((s) => s.from <= t && t <= s.to);
    if (corner && corner.ring.length > 3) {
      const { ring, i } = corner, last = ring[(i + ring.length - 1) % ring.length];
      const first = distance(last.at, ring[i].at), share = first / (first + distance(...ends(corner)));
      last.stretches = [...rescaled(last.stretches, 0, share), ...rescaled(ring[i].stretches, share, 1 - share)];
      ring.splice(i, 1);
    } else if (stretch >= 0) {
      stretches.splice(stretch, 1);
    } else if (zone) {
      draft.zones = draft.zones.filter((other) => other !== zone);
    } else {
      draft.rings = draft.rings.filter((ring, i) => i === 0 || ring !== (obstacle ?? wall?.ring));
    }
  }
}
