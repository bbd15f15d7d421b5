// Package bench times reckon on the work that its peers were timed on. It has
// only benchmarks; docs/benchmarks.md has their method and results.
package bench
