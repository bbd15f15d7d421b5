// @ts-check

/** @import {Pose} from "./types.js" */
/** @import {Frame, Message, Request, Stage} from "./messages.js" */
/** @import {Connection} from "./connection.js" */

/** The frames that are kept of a real robot. */
const FOLLOWED = 1000;

/** Run is one episode, whose frames may still be arriving. It keeps the request that it answers, which labels it. */
export class Run {
  /** @type {Stage | undefined} */
  stage;
  /** @type {Frame[]} */
  frames = [];
  complete = false;
  /** Whether the answer is a folder of results, and no episode. */
  folder = false;
  began = performance.now();
  /** @type {Frame | undefined} */
  #preview;
  #id = 0;

  /**
   * @param {Connection} connection
   * @param {Request} request
   * @param {(run: Run, message: Message) => void} onMessage
   */
  constructor(connection, request, onMessage) {
    this.connection = connection;
    this.request = request;
    this.onMessage = onMessage;
    this.#ask(request);
  }

  get planner() {
    return this.request.planner ?? "";
  }

  /** @param {Request} request */
  #ask(request) {
    this.complete = false;
    this.#id = this.connection.ask(request, (message) => {
      if (message.stage) {
        this.stage = message.stage;
        this.request.planner = message.stage.planner;
      }
      if (message.preview) this.#preview = message.preview;
      if (message.frame && this.stage?.following) this.frames.push(message.frame);
      else if (message.frame) this.frames[message.frame.step] = message.frame;
      if (message.done || message.error) this.complete = true;
      this.onMessage(this, message);
    });
  }

  /** Drops a real robot's oldest frame once there are enough, and returns how many it dropped. */
  trim() {
    return this.frames.splice(0, this.frames.length - FOLLOWED).length;
  }

  stop() {
    this.connection.forget(this.#id);
    this.complete = true;
  }

  /**
   * Returns the frames up to a step, or up to the last that there is.
   * @param {number} step
   */
  upTo(step) {
    return this.frames.length || !this.#preview ? this.frames.slice(0, step + 1) : [this.#preview];
  }

  /**
   * @param {number} step
   * @returns {Frame | undefined}
   */
  at(step) {
    return this.frames[Math.min(step, this.frames.length - 1)] ?? this.#preview;
  }

  /**
   * Returns the request that takes the episode up again at a step that it has reached.
   * @param {number} step
   * @returns {Request}
   */
  from(step) {
    return { ...this.request, past: this.frames.slice(1, step + 1).map((f) => f.action) };
  }

  /**
   * Puts the robot at a pose at some step, and lets the episode go on from there.
   * @param {number} step
   * @param {Pose} pose
   */
  carry(step, pose) {
    const earlier = Object.entries(this.request.carry ?? {}).filter(([at]) => Number(at) < step);
    this.request.carry = { ...Object.fromEntries(earlier), [step]: pose };
    const last = this.frames.at(-1);
    if (last?.end && last.step <= step) return;
    this.stop();
    this.frames = this.frames.slice(0, step + 1);
    // This stands in until the planner has thought again.
    if (this.frames[step]) this.frames[step] = { ...this.frames[step], pose, carried: step > 0, beams: undefined };
    this.#ask(this.from(step));
  }

  /** @param {number} control */
  steer(control) {
    if (!this.complete) this.connection.steer(this.#id, control);
  }
}
