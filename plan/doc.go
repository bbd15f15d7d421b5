// Package plan holds no code of its own. Its subpackages are online planners, and
// its tests are the contract that they keep.
//
// Packages pomcp, despot, belieftree and random work on any [reckon.Model]. Package
// forward needs a tabular one, and macro a world of macro-actions.
package plan
