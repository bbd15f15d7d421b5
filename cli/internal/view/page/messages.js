// @ts-check
// What the page and the Go side exchange, beyond types.js. Package trace and messages.go explain each field.

/** @import * as Base from "./types.js" */
/** @import {Marks, Plan, Point, Pose} from "./types.js" */

/**
 * @typedef {object} Shape
 * @property {"polygon" | "line" | "arrow" | "disc" | "text"} kind
 * @property {string} color
 * @property {Point[]} points
 * @property {number} [radius]
 * @property {string} [text]
 * @property {number} [p]
 * @property {boolean} [truth]
 * @property {{width?: number, dashes?: number[], opacity?: number}} [style] of one that the page makes. The width is also a disc's least radius
 */

/** @typedef {{name: string, values: string[], p: number[], truth?: string}} Variable */
/** @typedef {Base.Belief & {sampled?: boolean, variables?: Variable[]}} Belief */
/** @typedef {{action: unknown, value: number, visits?: number, outcomes?: Outcome[], omitted?: number}} Branch */
/** @typedef {{observation?: unknown, p: number, branches?: Branch[], cut?: boolean}} Outcome */
/** @typedef {{id: number, action: unknown, edges?: {observation: unknown, to: number}[]}} GraphNode */
/** @typedef {{stops: Point[] | null, corridors: Point[][] | null, untried: Point[][] | null}} LearnedMap */
/** @typedef {{map?: LearnedMap, expected?: object, p: number, predicted?: object, right: boolean, hits: number}} MapUpdate */

/**
 * @typedef {object} FrameDetails
 * @property {Pose} [estimate]
 * @property {boolean} [carried]
 * @property {Belief} [belief]
 * @property {{from: Point, to: Point[] | null}} [beams]
 * @property {Point[]} [way]
 * @property {Marks} [unmapped]
 * @property {Shape[]} [shapes]
 * @property {GraphNode[]} [graph]
 * @property {boolean} [searched]
 * @property {MapUpdate} [mapping]
 */
/** @typedef {Omit<Base.Frame, "belief"> & FrameDetails} Frame */

/** @typedef {{radius: number, maxSpeed: number, maxTurnRate: number, sensor: string, beams: number}} Robot */
/** @typedef {{plan: Plan, robot: Robot}} Edits */
/** @typedef {Base.Scene & {discount?: number, costs?: boolean}} Scene */
/** @typedef {Base.Stage & {scene: Scene, solved?: boolean, learned?: boolean, following?: boolean, original?: Edits}} Stage */
/** @typedef {Base.Menu & {digest: string}} Menu */
/** @typedef {{world: string, planner: string, measure: string, close?: string[]}} Leader */
/** @typedef {Base.Folder & {played?: number, missing?: number, leaders?: Leader[]}} Folder */

/**
 * @typedef {object} Request
 * @property {"show" | "tree" | "check" | "place"} op
 * @property {string} world
 * @property {string} [planner]
 * @property {string} [versus]
 * @property {string} [seed]
 * @property {number} [steps]
 * @property {number} [episode]
 * @property {Edits} [edits]
 * @property {Record<number, Pose>} [carry]
 * @property {unknown[]} [past]
 * @property {boolean} [byHand]
 */

/**
 * @typedef {object} Message
 * @property {number} id
 * @property {Menu} [menu]
 * @property {Stage} [stage]
 * @property {Folder} [folder]
 * @property {Frame} [preview]
 * @property {Frame} [frame]
 * @property {Branch[]} [tree]
 * @property {Base.Bounds} [bounds]
 * @property {string} [roomFile]
 * @property {string} [error]
 * @property {Point[][]} [where]
 * @property {boolean} [done]
 */

export {};
