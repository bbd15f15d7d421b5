// Package reckon defines the concepts of planning under partial observability
// (POMDPs) that the other packages share.
//
// A [Model] simulates a world. A [Belief] tracks which states the world may be
// in, a [Planner] picks an action from that belief, and [NewAgent] joins the
// two into an [Agent], which acts without ever seeing the true state.
//
// A Model has three methods. Whatever else an algorithm can use is an optional
// interface, such as [ActionSpace] or [Bounded], which it looks up with
// [Optional] once, when it is built.
//
// All randomness flows from a [Rand], so a seed decides every result on one
// binary and class of CPU.
package reckon
