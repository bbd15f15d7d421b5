package reckon

import "time"

// Featured is a Model that describes its states by numbers, from which plan/auto
// learns values where states are too many to list. Without it, the numbers
// within a state are found by reflection.
type Featured[S any] interface {
	// Features appends to dst the same count of numbers for every state. States
	// with similar numbers should have similar futures. In an [Exclusive] model,
	// any thread may ask any copy about any copy's state.
	Features(dst []float64, s S) []float64
}

// Costly is a Model whose steps take much longer than 100 ns. Effort is counted,
// not timed, so plan/auto needs to be told in order to take fewer of them.
type Costly interface {
	// StepCost is about how long one Step takes. It is a constant, not a
	// measurement, since results depend on it.
	StepCost() time.Duration
}
