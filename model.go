package reckon

// Model is a POMDP with states S, actions A and observations O, given as a
// simulator.
//
// A Model is immutable, so all threads share one, unless it is [Exclusive].
// States are plain values: Step returns a new one and leaves its argument alone.
// All randomness comes from r. Package reckontest checks these rules.
//
// Observations are compared by their contents, through slices, maps and
// pointers. A type with the method Key() uint64 is compared by that instead.
type Model[S, A, O any] interface {
	// Initial draws a start state, which is not terminal.
	Initial(r *Rand) S
	// Step takes action a in state s. If done, next is terminal: it pays
	// nothing more and is never left.
	Step(s S, a A, r *Rand) (next S, o O, reward float64, done bool)
	// Discount is the worth of a reward one step later, in [0, 1].
	Discount() float64
}

// ActionSpace is a Model that lists the actions for planners to choose from.
// Step may accept others too, as when the true actions are continuous.
type ActionSpace[A any] interface {
	// Actions returns at least one action. Callers do not modify the slice.
	Actions() []A
}

// ActionSampler is a Model with too many actions to list, such as continuous ones.
type ActionSampler[A any] interface {
	// SampleAction draws an action that is legal in every state.
	SampleAction(r *Rand) A
}

// Restricted is a Model in which not every action is open in every state.
type Restricted[S, A any] interface {
	// Legal reports whether a is open in s. Agents are told which actions are
	// open, so it depends only on what they can observe. Every state that is
	// not terminal has a legal action.
	Legal(s S, a A) bool
}

// Observer is a Model with an observation model. Without one, a filter keeps the
// particles whose simulated observation equals the real one, which serves only
// for a few discrete observations.
type Observer[S, A, O any] interface {
	// Likelihood is the probability, or density, of observing o after action a
	// has led to next. If O can stand for a missing reading, that has
	// likelihood 1.
	Likelihood(a A, next S, o O) float64
}

// LogObserver is an [Observer] in log space, where the product of hundreds of
// readings does not underflow. It is preferred where a model is both.
type LogObserver[S, A, O any] interface {
	// LogLikelihood is the natural logarithm of the likelihood, or -Inf.
	LogLikelihood(a A, next S, o O) float64
}

// Calibrated is an [Observer] with a likelihood floor, below which a filter
// suspects that its robot has been kidnapped.
type Calibrated[O any] interface {
	// Usual returns a likelihood that o nearly always exceeds, on average over a
	// belief that holds the truth. It is positive.
	Usual(o O) float64
}

// Sensor is a Model with an initial observation: a reading before the first move.
type Sensor[S, O any] interface {
	// Sense draws that reading in the start state s.
	Sense(s S, r *Rand) O
	// SenseLikelihood weighs it, as [Observer] does later ones.
	SenseLikelihood(s S, o O) float64
}

// Mover is a Model that can step without simulating its sensor, which speeds
// up filters and rollouts.
type Mover[S, A any] interface {
	// Move returns what Step would with the same r, less the observation.
	Move(s S, a A, r *Rand) (next S, reward float64, done bool)
}

// Coarsener is a Model with too many observations for a search tree to branch
// on each.
type Coarsener[O any] interface {
	// Coarsen returns one representative for all observations that are alike.
	Coarsen(o O) O
}

// Bounded is a Model that knows how good a state can be.
type Bounded[S any] interface {
	// UpperBound is at least the expected discounted return of any policy from s.
	UpperBound(s S) float64
}

// Valuer is a Model with leaf values, which searches use in place of rollouts.
type Valuer[S any] interface {
	// Value estimates the discounted return from s, which is not terminal.
	Value(s S) float64
}

// Guided is a Model with a cheap policy that does better than random actions.
type Guided[S, A any] interface {
	// Rollout picks a legal action. It reads only the parts of s that an agent
	// can observe, so that its return is a lower bound.
	Rollout(s S, r *Rand) A
}

// Scatterer is a Model that helps a lost filter start over.
type Scatterer[S any] interface {
	// Scatter draws from all states that are not terminal, also from those
	// that Initial never gives.
	Scatter(r *Rand) S
}

// Jitterer is a Model with continuous states, whose particles would otherwise
// dwindle to copies of a few.
type Jitterer[S any] interface {
	// Jitter returns a state close to s that is not terminal and looks the
	// same to the sensor.
	Jitter(s S, r *Rand) S
}

// Goal is a Model whose episodes succeed or fail.
type Goal[S any] interface {
	// AtGoal reports whether an episode that ends in s has succeeded.
	AtGoal(s S) bool
}

// OpenActions appends to dst those of actions that are legal in s.
func OpenActions[S, A any](dst []A, m Restricted[S, A], actions []A, s S) []A {
	for _, a := range actions {
		if m.Legal(s, a) {
			dst = append(dst, a)
		}
	}
	return dst
}
