// A room or a maze from above.

/** @import {Belief, Marks, Plan, Point, Pose, Scene} from "./types.js" */
/** @import {Shape} from "./messages.js" */
import { Camera } from "./camera.js";
import { roundStep } from "./dom.js";
import { paintShapes } from "./shapes.js";
import { brief } from "./words.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const TURN = 2 * Math.PI;

/** Floor draws on layers, so that a moving robot costs no redrawing of walls or particles. */
export class Floor {
  /** @type {Scene} */
  scene = { kind: "model", box: [[0, 0], [1, 1]], radius: 1 };
  /** @type {Plan} */
  #plan = {};
  /** @type {Record<string, string>} */
  #colours = {};
  /** @type {Map<Pen, Belief | undefined>} what each of the two belief layers shows */
  #drawn = new Map();

  /**
   * @param {HTMLElement} element with four canvases
   * @param {() => void} onBlank is called when all but the plan needs drawing again
   */
  constructor(element, onBlank) {
    this.element = element;
    this.onBlank = onBlank;
    this.pens = [...element.querySelectorAll("canvas")].map((canvas) => /** @type {Pen} */ (canvas.getContext("2d")));
    this.camera = new Camera(element, () => this.#layOut());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#layOut());
  }

  /** Pixels to the metre or cell. */
  get scale() {
    return this.camera.scale;
  }

  get #size() {
    return this.camera.size;
  }

  /**
   * Shows a scene. The zoom stays if its box does.
   * @param {Scene} scene
   * @param {number} [margin]
   */
  setScene(scene, margin = 0) {
    const [[left, bottom], [right, top]] = scene.box;
    this.scene = this.#plan = scene;
    this.element.closest(".scenery")?.style.setProperty("--aspect", String(Math.min((right - left) / (top - bottom), 2)));
    this.camera.fit(scene.box, margin);
  }

  #layOut() {
    const { width, height } = this.#size, style = getComputedStyle(this.element);
    if (!width) return;
    for (const name of ["floor", "solid", "wall", "muted", "grey", "belief", "robot", "rival", "goal", "stairs"]) {
      this.#colours[name] = style.getPropertyValue(`--${name}`);
    }
    for (const pen of this.pens) {
      Object.assign(pen.canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.lineJoin = "round";
    }
    this.#drawn.clear();
    this.drawPlan(this.#plan);
    this.onBlank();
  }

  /** @type {(p: number[]) => Point} */
  #pixel = (p) => this.camera.pixel(p);

  /** @type {(layer: number) => Pen} */
  #blank = (layer) => {
    this.pens[layer].clearRect(0, 0, this.#size.width, this.#size.height);
    return this.pens[layer];
  };

  /** @type {(lines: number[][][], closed?: boolean) => Path2D} */
  #path = (lines, closed = false) => {
    const path = new Path2D();
    for (const line of lines.filter((line) => line?.length)) {
      path.moveTo(...this.#pixel(line[0]));
      // Not closePath, which takes time in proportion to the whole path.
      for (const p of closed ? [...line.slice(1), ...line.slice(0, 2)] : line.slice(1)) path.lineTo(...this.#pixel(p));
    }
    return path;
  };

  /** @type {(pen: Pen, path: Path2D, colour: string, width: number, dashes?: number[]) => void} */
  #stroke = (pen, path, colour, width, dashes = []) => {
    Object.assign(pen, { strokeStyle: this.#colours[colour], lineWidth: width });
    pen.setLineDash(dashes);
    pen.stroke(path);
  };

  /** @type {(pen: Pen, path: Path2D, colour: string, opacity?: number) => void} */
  #fill = (pen, path, colour, opacity = 1) => {
    Object.assign(pen, { fillStyle: this.#colours[colour], globalAlpha: opacity });
    pen.fill(path);
    pen.globalAlpha = 1;
  };

  /** @type {(at: number[], radius: number, path?: Path2D) => Path2D} */
  #circle = (at, radius, path = new Path2D()) => {
    const [x, y] = this.#pixel(at);
    path.moveTo(x + radius, y);
    path.arc(x, y, Math.abs(radius), 0, TURN);
    return path;
  };

  /** @param {Plan} plan */
  drawPlan(plan) {
    const pen = this.#blank(0), { floor = [], obstacles = [], partitions = [], goals = {}, stairs = {} } = (this.#plan = plan);
    const { width, height } = this.#size;
    /** @type {(marks: Marks) => Path2D} */
    const zones = ({ polygons = [], discs = [] }) => discs.reduce((path, d) => this.#circle(d.centre, d.radius * this.scale, path), this.#path(polygons, true));
    this.#fill(pen, this.#path([floor], true), "floor");
    this.#fill(pen, zones(goals), "goal", 0.3);
    // Stairs have treads, so that they differ from a goal by more than colour.
    const treads = new Path2D();
    for (let y = 0; y < height; y += 6) treads.rect(0, y, width, 3);
    pen.save();
    pen.clip(zones(stairs));
    this.#fill(pen, treads, "stairs", 0.7);
    pen.restore();
    this.#stroke(pen, zones(stairs), "stairs", 1.5);

    for (const obstacle of obstacles) this.#fill(pen, this.#path([obstacle]), "solid");
    // A goal's edge shows even in an obstacle, where it is a mistake to be found.
    this.#stroke(pen, zones(goals), "goal", 1.5);
    // Walls are as thick as the robot can bear, and a map's thousands of tiny ones are thinner still.
    const thickness = Math.max(floor.length > 200 ? 0.9 : 2, Math.min((this.scene.radius * this.scale) / 2.5, 3.5));
    pen.lineCap = "round";
    this.#stroke(pen, this.#path([floor, ...obstacles], true), "wall", thickness);
    this.#stroke(pen, this.#path(partitions), "wall", thickness);
    pen.lineCap = "butt";
    this.#stroke(pen, this.#path(goals.stretches ?? []), "goal", 9);
    this.#stroke(pen, this.#path(stairs.stretches ?? []), "floor", 5);
    this.#stroke(pen, this.#path(stairs.stretches ?? []), "stairs", 15, [3.5, 3.5]);

    if (this.scene.kind !== "room") return;
    const metres = roundStep(90 / this.scale), length = metres * this.scale;
    this.#stroke(pen, new Path2D(`M${width - 2} ${height - 8}v5h${-length}v-5`), "muted", 1);
    Object.assign(pen, { fillStyle: this.#colours.muted, font: "11px system-ui, sans-serif", textAlign: "right" });
    pen.fillText(`${brief(metres)} m`, width - length - 8, height - 2);
  }

  /**
   * Shows one belief fading into another. A layer keeps its belief, so each is drawn once.
   * @param {Belief | undefined} from
   * @param {Belief | undefined} to
   * @param {number} progress
   */
  drawBeliefs(from, to, progress) {
    const [a, b] = this.pens.slice(1, 3), swapped = this.#drawn.get(a) === to || this.#drawn.get(b) === from;
    for (const [pen, belief, opacity] of /** @type {const} */ ([[swapped ? b : a, from, 1 - progress], [swapped ? a : b, to, progress]])) {
      pen.canvas.style.opacity = String(opacity);
      if (opacity > 0 && this.#drawn.get(pen) !== belief) {
        this.#drawn.set(pen, belief);
        this.#drawBelief(this.#blank(this.pens.indexOf(pen)), belief);
      }
    }
  }

  /**
   * @param {Pen} pen
   * @param {Belief | undefined} belief
   */
  #drawBelief(pen, belief) {
    const packed = new DataView(Uint8Array.from(atob(belief?.poses ?? ""), (c) => c.charCodeAt(0)).buffer), [low, high] = this.scene.box;
    const count = packed.byteLength / 5, size = Math.max(1.6, Math.min((this.scene.radius * this.scale) / 4.5, 2.6));
    Object.assign(pen, { fillStyle: this.#colours.belief, globalAlpha: count > 500 ? 0.45 : 0.7 });
    for (let i = 0; i < count; i++) {
      const [x, y] = this.#pixel([0, 1].map((axis) => low[axis] + ((high[axis] - low[axis]) * packed.getUint16(5 * i + 2 * axis, true)) / 65535));
      const heading = (-packed.getUint8(5 * i + 4) * TURN) / 256, cos = Math.cos(heading), sin = Math.sin(heading);
      pen.beginPath();
      if (belief?.p) {
        // A state of a maze is an arrowhead, larger and darker the likelier it is.
        const weight = Math.sqrt(belief.p[i]), length = this.scale * (0.14 + 0.2 * weight), tip = 0.46 * this.scale;
        pen.globalAlpha = 0.45 + 0.55 * weight;
        for (const [back, side] of [[0, 0], [1, 0.55], [0.72, 0], [1, -0.55]]) {
          pen.lineTo(x + (tip - back * length) * cos - side * length * sin, y + (tip - back * length) * sin + side * length * cos);
        }
      } else {
        // A particle is a drop that points where it heads.
        pen.arc(x, y, size, heading + 1.2, heading - 1.2);
        pen.lineTo(x + 3 * size * cos, y + 3 * size * sin);
      }
      pen.fill();
    }
  }

  /**
   * Draws each robot at the end of its path.
   * @param {{poses: Pose[], rival?: boolean}[]} robots
   * @param {Shape[]} shapes which lie under them
   */
  drawRobots(robots, shapes) {
    const pen = this.#blank(3), radius = Math.max(7, this.scene.radius * this.scale);
    paintShapes(pen, this.camera, this.#colours, shapes);
    for (const { poses, rival } of robots) {
      const pose = poses.at(-1);
      if (!pose) continue;
      const body = this.#circle(pose, radius), [x, y] = this.#pixel(pose), colour = rival ? "rival" : "robot";
      // In a maze the path soon covers everything, so only its end is drawn.
      this.#stroke(pen, this.#path([this.scene.kind === "maze" ? poses.slice(-7) : poses]), colour, 2, rival ? [5, 4] : []);
      // The belief shows through, or the robot would hide it just when it is right.
      this.#fill(pen, body, colour, rival ? 0.15 : 0.72);
      this.#stroke(pen, body, rival ? "rival" : "wall", 1.8, rival ? [4, 3] : []);
      this.#stroke(pen, new Path2D(`M${x} ${y}l${radius * Math.cos(pose[2])} ${-radius * Math.sin(pose[2])}`), rival ? "rival" : "wall", 1.8);
    }
  }

  /**
   * Draws, in place of the robots, the corners that can be dragged.
   * @param {Point[]} corners
   * @param {Shape[]} shapes which lie under them
   */
  drawHandles(corners, shapes) {
    const pen = this.#blank(3), path = corners.reduce((path, p) => this.#circle(p, 5, path), new Path2D());
    paintShapes(pen, this.camera, this.#colours, shapes);
    this.#fill(pen, path, "floor");
    this.#stroke(pen, path, "belief", 2);
  }
}
