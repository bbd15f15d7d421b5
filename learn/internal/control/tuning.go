package control

const (
	// recordHaste divides the patience each time that a reward beats the log's best.
	recordHaste = 8
	// explorerSteps is how many of a log's latest steps an agent that keeps learning counts as tried.
	explorerSteps = 100_000
	// firstTries is how often each action is tried after a step, before any is left to the policy.
	firstTries = 8
	// loopPeriod is how often a choice that keeps coming round gives way to a random one.
	loopPeriod = 3
	// valueBits is how much of a value's mantissa tells choices apart: about three digits,
	// since a belief may never quite repeat.
	valueBits = 10
)
