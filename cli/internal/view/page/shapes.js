// @ts-check
// The shapes of a model that draws itself, and those that a room's step adds to its floor.

/** @import {Point} from "./types.js" */
/** @import {Frame, Shape} from "./messages.js" */
/** @import {Camera} from "./camera.js" */

/** @type {Record<string, string>} the theme's name for each colour of package draw */
const THEME = { black: "wall", grey: "grey", blue: "belief", orange: "robot", green: "goal", red: "stairs", purple: "rival" };

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Record<string, string>} colours by the theme's names
 * @param {Shape[]} shapes
 */
export function paintShapes(pen, camera, colours, shapes) {
  pen.save();
  Object.assign(pen, { font: "13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", lineCap: "round" });
  for (const shape of shapes) {
    const { width = 2, dashes = [], opacity = shape.p ? 0.1 + 0.55 * Math.sqrt(shape.p) : 1 } = shape.style ?? {};
    pen.fillStyle = pen.strokeStyle = colours[THEME[shape.color]];
    pen.globalAlpha = opacity;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    const points = shape.points.map(camera.pixel);
    if (shape.kind === "text") {
      pen.fillText(shape.text ?? "", ...points[0]);
      continue;
    }
    outline(pen, shape.kind, points, Math.max(width, (shape.radius ?? 0) * camera.scale));
    const filled = shape.kind === "disc" || shape.kind === "polygon";
    if (filled) {
      pen.fill();
      pen.strokeStyle = colours.wall;
    }
    // An outline tells the truth from the belief.
    if (!filled || (shape.truth && !shape.style)) pen.stroke();
  }
  pen.restore();
}

/**
 * Makes a shape the pen's path.
 * @param {CanvasRenderingContext2D} pen
 * @param {Shape["kind"]} kind
 * @param {Point[]} points in pixels
 * @param {number} radius
 */
function outline(pen, kind, points, radius) {
  pen.beginPath();
  if (kind === "disc") return pen.arc(...points[0], radius, 0, 2 * Math.PI);
  for (const p of points) pen.lineTo(...p);
  if (kind === "polygon") pen.closePath();
  if (kind !== "arrow") return;
  const [tail, [x, y]] = points, back = Math.atan2(tail[1] - y, tail[0] - x);
  for (const side of [-0.5, 0.5]) {
    pen.moveTo(x, y);
    pen.lineTo(x + 10 * Math.cos(back + side), y + 10 * Math.sin(back + side));
  }
}

/**
 * Returns what a frame draws besides its robot and its particles.
 * @param {Frame | undefined} frame
 * @param {boolean} hidden whether to keep back all that gives the truth away
 * @returns {Shape[]}
 */
export function shapesOf(frame, hidden) {
  const { shapes = [], beams, way = [], unmapped: { polygons = [], discs = [] } = {} } = frame ?? {};
  /** @type {Shape[]} */
  const all = [...shapes];
  // What a real robot's log shows is its own knowledge.
  const truth = Boolean(frame?.pose);
  for (const points of polygons) all.push({ kind: "polygon", color: "grey", points, truth });
  for (const { centre, radius } of discs) all.push({ kind: "disc", color: "grey", points: [centre], radius, truth });
  for (const end of beams?.to ?? []) {
    all.push({ kind: "line", color: "purple", points: [beams?.from ?? end, end], truth, style: { width: 1, opacity: 0.45 } });
    all.push({ kind: "disc", color: "purple", points: [end], truth, style: {} });
  }
  all.push({ kind: "line", color: "green", points: way, style: { dashes: [6, 6] } });
  return all.filter((shape) => shape.points?.length && !(hidden && shape.truth));
}

/**
 * Returns the least box that holds a box, if there is one, and some shapes.
 * @param {[Point, Point] | undefined} box
 * @param {Shape[]} shapes
 */
export function widened(box, shapes) {
  for (const { points, radius = 0 } of shapes) {
    for (const [x, y] of points) {
      const [low, high] = box ?? [[x, y], [x, y]];
      box = [
        [Math.min(low[0], x - radius), Math.min(low[1], y - radius)],
        [Math.max(high[0], x + radius), Math.max(high[1], y + radius)],
      ];
    }
  }
  return box;
}

/**
 * Adds a border, which leaves room for text and gives a point or a line some area.
 * @param {[Point, Point]} box
 * @returns {[Point, Point]}
 */
export function bordered([low, high]) {
  const border = Math.max(high[0] - low[0], high[1] - low[1]) / 25 || 1;
  return [[low[0] - border, low[1] - border], [high[0] + border, high[1] + border]];
}
