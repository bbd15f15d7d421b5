package belieftree

import "github.com/reckon/reckon"

// The searches' tuned constants.
const (
	// defaultSteps is the Effort when it gives no limit.
	defaultSteps = 100_000

	defaultParticles     = 100
	defaultObservations  = 8
	defaultDelta         = 0.3
	actionK, actionAlpha = 8, 0.4

	// AdaOPS's are those of its authors' code, and its paper's most particles.
	adaMinParticles, adaMaxParticles = 30, 200
	adaDelta                         = 0.1
	maxDesignEffect                  = 2
	xi                               = 0.95

	// PFT-DPW's are those of its paper for Light Dark.
	pftParticles                         = 20
	pftObservationK, pftObservationAlpha = 4, 0.1
	// pftRollouts is how many states of a new belief are rolled out.
	pftRollouts = 4

	// maxActions is the most that a node samples, so that they fit in one run.
	maxActions = 1024
	// rootDraws is how many times the particles are drawn from the agent's belief,
	// so that discrete states, once merged, have nearly their true weights.
	rootDraws = 16
	// negligible is the share of a belief below which a particle is dropped.
	negligible = 1e-7
	// unexplained is how many nats below the best a state counts as ruled out.
	unexplained = 40
	// tieBreak is the least optimism. It lets the upper bounds decide where the lower
	// ones differ only by rounding, as they do until the search meets a reward.
	tieBreak = 1e-3
	// closedGap is the gap between the bounds, relative to them, that counts as none.
	closedGap = 1e-9
)

// Config holds the settings of [New]. A zero field takes its default.
type Config[S, A any] struct {
	// Effort's iterations are trials. However few its Steps, the root is expanded.
	reckon.Effort
	// Actions replaces the model's own, listed or sampled.
	Actions []A
	// Heuristics gives the upper bound by Upper, or else Value; the lower by the
	// first of NewBeliefValue, Lower, and rollouts; and Propose.
	Heuristics reckon.Heuristics[S, A]

	// Depth ends by default where the discount has fallen to 1%, and at 250 at the latest.
	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Particles is 100 by default.
	Particles int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	// Observations is 8 by default.
	Observations int `flag:"observations" range:"1,2000" help:"the most observations sampled for an action"`
	// Delta is 0.3 by default.
	Delta float64 `flag:"delta" range:"1e-9,2" help:"the L1 distance within which beliefs share a node"`
	// Optimism by default only breaks ties. More suits a lower bound that is far too low, where
	// the search does not reach the rewards; at 1 an agent may put off acting for ever.
	Optimism float64 `flag:"optimism" range:"0,1" help:"a leaf's worth, from 0 (its lower bound) to 1 (its upper)"`
	// A node of N trials has about k·N^α sampled actions; 8 and 0.4 by default.
	ActionK     float64 `flag:"action-k" range:"0.1,1000" help:"k in the k·N^α actions sampled after N visits"`
	ActionAlpha float64 `flag:"action-alpha" range:"1e-9,1" help:"α in the k·N^α actions sampled after N visits"`
}

// AdaOPSConfig holds the settings of [NewAdaOPS], as [Config] does.
type AdaOPSConfig[S, A any] struct {
	reckon.Effort
	Actions    []A
	Heuristics reckon.Heuristics[S, A]

	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// KLD sampling draws from 30 to 200 particles by default. Each distinct state
	// is a bin, where the paper lays a grid.
	Particles    int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	MinParticles int `flag:"min-node-particles" range:"1,2000" help:"the fewest particles in a node of the tree"`
	// Delta is 0.1 by default.
	Delta float64 `flag:"delta" range:"1e-9,2" help:"the L1 distance within which beliefs share a node"`
}

// PFTConfig holds the settings of [NewPFT]. A zero field takes its default.
type PFTConfig[S, A any] struct {
	// Effort's iterations are simulations.
	reckon.Effort
	// Actions replaces the model's own, listed or sampled.
	Actions []A
	// Heuristics values a leaf by the first of NewBeliefValue, Value and rollouts,
	// and gives Propose.
	Heuristics reckon.Heuristics[S, A]

	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Particles is 20 by default.
	Particles int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	// Exploration is by default the spread of the returns met so far in the search.
	Exploration float64 `flag:"exploration" range:"1e-300,1e300" help:"the constant c of UCB1"`
	// These are 8 and 0.4 by default.
	ActionK     float64 `flag:"action-k" range:"0.1,1000" help:"k in the k·N^α actions sampled after N visits"`
	ActionAlpha float64 `flag:"action-alpha" range:"1e-9,1" help:"α in the k·N^α actions sampled after N visits"`
	// These are 4 and 0.1 by default.
	ObservationK     float64 `flag:"observation-k" range:"0.1,1000" help:"k in the k·N^α observations kept after N visits"`
	ObservationAlpha float64 `flag:"observation-alpha" range:"1e-9,1" help:"α in the k·N^α observations kept after N visits"`
}
