import { $, say } from "./dom.js";

const calm = matchMedia("(prefers-reduced-motion)");

/** Playback moves through an episode's frames, which may still be arriving. */
export class Playback {
  index = 0;
  count = 0;
  /** Whether no more frames will come. */
  complete = false;
  playing = false;
  /** When the index last changed, and how long the robot glides from then, in milliseconds. */
  #since = 0;
  #glide = 0;
  #shown = false;
  #waking = false;

  /**
   * @param {() => void} show draws the frame at the index
   * @param {(progress: number) => void} glide draws the way there from the frame before, from 0 to 1
   */
  constructor(show, glide) {
    this.show = show;
    this.glide = glide;
    $("play").onclick = () => this.toggle();
    $("back").onclick = () => this.seek(this.index - 1);
    $("forth").onclick = () => this.seek(this.index + 1);
    $("scrub").oninput = () => this.seek($("scrub").valueAsNumber);
  }

  /** The milliseconds of a step. */
  get #period() {
    return 1000 / $("speed").value;
  }

  /** Begins an episode, and plays it unless the user has asked for less motion. */
  reset() {
    this.count = 0;
    this.complete = false;
    this.playing = !calm.matches;
    this.moveTo(0);
  }

  /**
   * @param {number} count of the frames
   * @param {boolean} complete
   */
  setCount(count, complete) {
    // The start is worth a longer look.
    if (this.count === 0) this.#since = performance.now() + 400;
    Object.assign(this, { count, complete, index: Math.max(0, Math.min(this.index, count - 1)) });
    this.refresh();
  }

  /**
   * Plays on from a frame, unless the user has asked for less motion.
   * @param {number} index
   */
  playFrom(index) {
    this.playing = !calm.matches;
    this.moveTo(index);
  }

  toggle() {
    this.playing = !this.playing;
    if (this.playing) this.moveTo(this.complete && this.index === this.count - 1 ? 0 : this.index + 1);
    else this.refresh();
  }

  /** @param {number} index */
  seek(index) {
    this.playing = false;
    this.moveTo(index);
  }

  /** @param {number} by how many speeds faster */
  changeSpeed(by) {
    $("speed").selectedIndex = Math.max(0, Math.min($("speed").selectedIndex + by, $("speed").length - 1));
  }

  /** @param {number} index */
  moveTo(index) {
    index = Math.max(0, Math.min(index, this.count - 1));
    this.#glide = index === this.index + 1 && !calm.matches ? Math.min(this.#period, 400) : 0;
    this.#since = performance.now();
    this.index = index;
    this.refresh();
  }

  /** Has the frame drawn again, once for however many changes. */
  refresh() {
    this.#shown = false;
    this.#wake();
  }

  #wake() {
    if (!this.#waking) requestAnimationFrame(() => this.#tick());
    this.#waking = true;
  }

  #tick() {
    const last = this.count - 1;
    if (this.playing && performance.now() - this.#since >= this.#period) {
      if (this.index < last) this.moveTo(this.index + 1);
      else if (this.complete) this.seek(last);
    }
    if (!this.#shown) {
      this.#shown = true;
      Object.assign($("scrub"), { max: Math.max(last, 0), value: this.index });
      say("position", `${this.index} / ${Math.max(last, 0)}`);
      $("play").ariaLabel = this.playing ? "Pause" : "Play";
      this.show();
    }
    const progress = this.#glide ? Math.min(1, (performance.now() - this.#since) / this.#glide) : 1;
    this.glide(progress);
    this.#waking = false;
    // While it waits for frames it sleeps, and setCount wakes it.
    if (progress < 1 || (this.playing && (this.index < last || this.complete))) this.#wake();
  }
}
