// Package plan holds no code of its own. Its subpackages are online planners,
// each of which works on any [reckon.Model], and its tests are the contract
// that they all keep.
package plan
