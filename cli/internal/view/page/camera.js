// @ts-check

/** @import {Point} from "./types.js" */

/**
 * What a press of the pointer begins. It is told of each move, and of the release. One that is
 * called off is moved back to where it began.
 * @typedef {(at: Point, released: boolean) => void} Gesture
 */

/** A pointer that moves fewer pixels than this has clicked. */
export const CLICK = 8;

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(e: MouseEvent) => Point} */
const placeOf = (e) => [e.clientX, e.clientY];

/** Camera maps a box of the world to an element's pixels, and zooms and pans by mouse or by touch. */
export class Camera {
  /** Pixels to the world's unit. */
  scale = 1;
  size = { width: 0, height: 0 };
  /**
   * Returns what a press begins, or nothing to have it pan.
   * @type {(at: Point) => Gesture | undefined}
   */
  onPress = () => undefined;
  /** Whether a drag is for the gesture even by touch or when zoomed in. Otherwise it then pans. */
  drawing = false;
  /** @type {[Point, Point]} */
  #box = [[0, 0], [1, 1]];
  /** The share of the picture that is left round the box. */
  #margin = 0;
  #zoom = 1;
  /** @type {Point} */
  #centre = [0.5, 0.5];
  /** @type {Map<number, Point>} where each pointer that is down is, in the window */
  #pointers = new Map();
  /** @type {{gesture: Gesture, from: Point, place: Point} | undefined} */
  #press;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onChange is called when all needs drawing again
   */
  constructor(element, onChange) {
    this.element = element;
    this.onChange = onChange;
    new ResizeObserver(() => this.#update()).observe(element);
    element.addEventListener("wheel", (e) => {
      if (this.zoomBy(Math.exp(-e.deltaY / 400), this.#under(placeOf(e)))) e.preventDefault();
    }, { passive: false });
    // One finger may scroll the page, but two are always a pinch.
    element.addEventListener("touchmove", (e) => e.touches.length > 1 && e.cancelable && e.preventDefault(), { passive: false });
    element.onpointerdown = (e) => this.#down(e);
    element.onpointermove = (e) => this.#move(e);
    element.onpointerup = (e) => this.#up(e);
    element.onpointercancel = (e) => {
      this.#pointers.delete(e.pointerId);
      this.#callOff();
    };
  }

  /** Whether a gesture is under way. */
  get pressed() {
    return this.#press !== undefined;
  }

  /**
   * Looks at a box. The zoom stays if the box does.
   * @param {[Point, Point]} box
   * @param {number} margin
   */
  fit(box, margin) {
    const same = String(box) === String(this.#box) && margin === this.#margin;
    this.#box = box;
    this.#margin = margin;
    if (same) this.#update();
    else this.reset();
  }

  reset() {
    const [low, high] = this.#box;
    this.#zoom = 1;
    this.#centre = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
    this.#update();
  }

  /**
   * Zooms about a point, and returns whether that changed anything. Zooming all the way out centres the box again.
   * @param {number} factor
   * @param {Point} [about]
   */
  zoomBy(factor, about = this.#centre) {
    // A room can be drawn larger than it was.
    const least = this.drawing ? 0.25 : 1;
    const zoom = Math.max(least, Math.min(this.#zoom * factor, 60));
    if (zoom === this.#zoom) return false;
    const kept = this.#zoom / zoom;
    this.#centre = [about[0] + (this.#centre[0] - about[0]) * kept, about[1] + (this.#centre[1] - about[1]) * kept];
    this.#zoom = zoom;
    if (zoom === 1 && !this.drawing) this.reset();
    else this.#update();
    return true;
  }

  /** @type {(p: number[]) => Point} */
  pixel = ([x, y]) => [
    this.size.width / 2 + (x - this.#centre[0]) * this.scale,
    this.size.height / 2 - (y - this.#centre[1]) * this.scale,
  ];

  /**
   * @param {Point} place in the window
   * @returns {Point} in the world
   */
  #under([x, y]) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [this.#centre[0] + (x - left - width / 2) / this.scale, this.#centre[1] - (y - top - height / 2) / this.scale];
  }

  #update() {
    const { width, height } = this.element.getBoundingClientRect();
    this.size = { width, height };
    if (!width) return;
    const [[left, bottom], [right, top]] = this.#box;
    const fitted = Math.min((width - 20) / (right - left), Math.max(height - 44, 1) / (top - bottom));
    this.scale = this.#zoom * (1 - this.#margin) * fitted;
    this.element.classList.toggle("zoomed", this.#zoom > 1);
    this.onChange();
  }

  /** @param {PointerEvent} e */
  #down(e) {
    if (e.button > 1) return;
    this.element.setPointerCapture(e.pointerId);
    this.#pointers.set(e.pointerId, placeOf(e));
    this.#callOff();
    if (this.#pointers.size > 1 || e.button === 1 || e.shiftKey) return;
    const from = this.#under(placeOf(e));
    const gesture = this.onPress(from);
    this.#press = gesture && { gesture, from, place: placeOf(e) };
  }

  /** @param {PointerEvent} e */
  #move(e) {
    const before = this.#pointers.get(e.pointerId);
    if (!before) return;
    const now = placeOf(e);
    const dragPans = !this.drawing && (this.#zoom > 1 || e.pointerType === "touch");
    if (this.#press && dragPans && distance(this.#press.place, now) > CLICK) this.#callOff();
    this.#pointers.set(e.pointerId, now);
    const other = [...this.#pointers].find(([id]) => id !== e.pointerId)?.[1];
    if (this.#press) {
      this.#press.gesture(this.#under(now), false);
    } else if (other) {
      this.#pan(before, now, 0.5);
      const between = this.#under([(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
      this.zoomBy(Math.max(distance(now, other), 1) / Math.max(distance(before, other), 1), between);
    } else {
      this.#pan(before, now, 1);
    }
  }

  /**
   * Moves the picture by a share of a pointer's move, unless all of the box is meant to show.
   * @param {Point} from
   * @param {Point} to
   * @param {number} share
   */
  #pan(from, to, share) {
    if (this.#zoom === 1 && !this.drawing) return;
    const unit = share / this.scale;
    this.#centre = [this.#centre[0] - (to[0] - from[0]) * unit, this.#centre[1] + (to[1] - from[1]) * unit];
    this.#update();
  }

  /** @param {PointerEvent} e */
  #up(e) {
    const press = this.#press;
    this.#press = undefined;
    this.#pointers.delete(e.pointerId);
    press?.gesture(this.#under(placeOf(e)), true);
  }

  #callOff() {
    const press = this.#press;
    this.#press = undefined;
    press?.gesture(press.from, false);
  }
}
