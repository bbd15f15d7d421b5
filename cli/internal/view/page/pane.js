// @ts-check

/** @import {Point, Pose} from "./types.js" */
/** @import {Frame, Scene} from "./messages.js" */
/** @import {Run} from "./run.js" */
import { showBelief } from "./belief.js";
import { $, say } from "./dom.js";
import { Floor } from "./floor.js";
import { showValues } from "./panels.js";
import { bordered, shapesOf, widened } from "./shapes.js";
import { baseName, describe, fixed, outcome } from "./words.js";

/** What the ids of the second pane's elements begin with. */
export const OTHER = "other-";

/**
 * Puts after an element a copy for the second pane.
 * @param {string} id
 */
export function addTwin(id) {
  const twin = $(id).cloneNode(true);
  for (const element of [twin, ...twin.querySelectorAll("[id]")]) element.id = OTHER + element.id;
  twin.dataset.when = `comparing ${twin.dataset.when ?? ""}`.trim();
  $(id).after(twin);
}

/**
 * Returns the frames up to the last that has a belief. The agent is not told of a terminal state.
 * @param {Frame[]} frames
 */
export const believed = (frames) => (frames.at(-1)?.end && !frames.at(-1)?.belief ? frames.slice(0, -1) : frames);

/**
 * Returns the robot's path since it was last put down, whose last step is under way.
 * @param {Frame[]} frames
 * @param {number} progress
 * @returns {Pose[]}
 */
function pathOf(frames, progress) {
  const poses = frames.slice(Math.max(0, frames.findLastIndex((f) => f.carried))).map((f) => f.pose ?? f.estimate);
  const [from, to] = [poses.at(-2), poses.at(-1)];
  if (!from || !to) return poses;
  const turn = Math.atan2(Math.sin(to[2] - from[2]), Math.cos(to[2] - from[2]));
  /** @type {(axis: number) => number} */
  const along = (axis) => from[axis] + (to[axis] - from[axis]) * progress;
  return poses.with(-1, [along(0), along(1), from[2] + turn * Math.min(1, 3 * progress)]);
}

/** Pane shows one run: its picture, its belief and its planner's values. */
export class Pane {
  /** @type {Pose | undefined} where the robot is being put */
  aim;
  /** @type {[Point, Point] | undefined} all that a model has drawn */
  #drawn;

  /**
   * @param {string} prefix of its elements' ids
   * @param {() => void} onBlank
   */
  constructor(prefix, onBlank) {
    this.prefix = prefix;
    this.floor = new Floor($(`${prefix}floor`), onBlank);
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#drawn = undefined;
    if (scene.kind !== "model") this.floor.setScene(scene.kind === "drawing" ? { ...scene, box: [[0, 0], [2, 1]] } : scene);
  }

  /**
   * Makes room for a model's drawing. The picture grows in few steps, and never shrinks.
   * @param {Frame} frame
   */
  include(frame) {
    const box = frame.shapes && widened(this.#drawn, frame.shapes);
    if (!box) return;
    const first = !this.#drawn;
    this.#drawn = box;
    const [low, high] = this.floor.scene.box;
    const fits = [0, 1].every((axis) => box[0][axis] >= low[axis] && box[1][axis] <= high[axis]);
    if (first || !fits) this.floor.setScene({ ...this.floor.scene, box: bordered(box) });
  }

  /**
   * @param {Run} run
   * @param {Scene} scene
   * @param {number} step
   * @param {boolean} hidden whether to keep the truth back
   */
  show(run, scene, step, hidden) {
    const frame = run.at(step);
    for (const id of ["name", "values-name"]) say(this.prefix + id, baseName(run.planner));
    let doing = frame?.step ? `Did ${describe(frame.action)}, sensed ${describe(frame.observation)}` : "At the start";
    if (frame?.end) doing = `${outcome(frame.end, scene.kind)} at step ${frame.step}`;
    say(`${this.prefix}doing`, `${doing}. Reward so far ${fixed(frame?.total ?? 0, 2)}`);
    showValues(frame, this.prefix);
    if (scene.kind === "model" || scene.kind === "drawing") showBelief(believed(run.upTo(step)), frame, hidden, this.prefix);
  }

  /**
   * Draws the way to a step from the one before.
   * @param {Run} run
   * @param {Run | undefined} rival whose robot is on the same floor
   * @param {number} step
   * @param {number} progress from 0 to 1
   * @param {boolean} hidden
   */
  glide(run, rival, step, progress, hidden) {
    /** @type {(of: Run) => number} an episode that is over stands still */
    const progressOf = (of) => (step < of.frames.length ? progress : 1);
    const frames = run.upTo(step), known = believed(frames);
    const moving = known.length === frames.length ? progressOf(run) : 1;
    this.floor.drawBeliefs(known.at(-2)?.belief, known.at(-1)?.belief, moving);

    const robots = [{ poses: pathOf(frames, progressOf(run)), rival: false }];
    if (rival) robots.unshift({ poses: pathOf(rival.upTo(step), progressOf(rival)), rival: true });
    const secret = hidden && Boolean(frames.at(-1)?.pose);
    const shapes = shapesOf(frames.at(-1), hidden);
    if (this.aim && this.floor.camera.pressed) this.floor.drawRobots([{ poses: [this.aim] }], []);
    else this.floor.drawRobots(secret ? [] : robots, shapes);
  }
}
