// Package format holds no code of its own. Its subpackages turn bytes into
// values and back, and its tests are the contract that the model and policy
// formats keep.
package format
