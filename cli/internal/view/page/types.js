// What the Go side sends. Package trace and messages.go explain each field.

/** @typedef {[number, number]} Point */
/** @typedef {[number, number, number]} Pose */
/** @typedef {{centre: Point, radius: number}} Disc */
/** @typedef {{stretches?: Point[][], polygons?: Point[][], discs?: Disc[]}} Marks */
/** @typedef {{floor?: Point[], obstacles?: Point[][], partitions?: Point[][], goals?: Marks, stairs?: Marks}} Plan */
/** @typedef {Plan & {kind: "room" | "maze" | "model" | "drawing", box: [Point, Point], radius: number}} Scene */
/** @typedef {{size: number, poses?: string, names?: string[], p?: number[]}} Belief */

/**
 * @typedef {object} Frame
 * @property {number} step
 * @property {unknown} [action]
 * @property {unknown} [observation]
 * @property {number} total
 * @property {number} recoveries
 * @property {Pose} pose
 * @property {string} [state]
 * @property {Belief} [belief]
 * @property {unknown} [choice]
 * @property {{action: unknown, value: number, visits?: number}[]} [values]
 * @property {string} [end]
 */

/**
 * @typedef {object} Stage
 * @property {Scene} scene
 * @property {string} planner
 * @property {string[]} [planners]
 * @property {number} [steps]
 * @property {{sign: string, label: string, keys: string[]}[]} [controls]
 * @property {boolean} [mapped]
 * @property {string} [title]
 * @property {{index: number, steps: number, total: number, end?: string}[]} [episodes]
 * @property {string} [warning]
 */

/** @typedef {{worlds: string[], world: string, planner: string, seed: string, steps: number, maxSteps: number}} Menu */
/** @typedef {{world: string, points: [number, number, number][] | null, stopped?: string}} Bounds */
/** @typedef {{name: string, blocks: {text?: string, rows?: string[][]}[] | null, raw: boolean}} Sheet a document */
/** @typedef {{documents: Sheet[] | null, pictures: string[] | null}} Folder */

export {};
