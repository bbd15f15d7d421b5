package distil

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// Teacher is an agent in a simulator. The zero Teacher leaves only blind policies.
type Teacher[S, A, O any] struct {
	Planner reckon.Planner[S, A]
	Belief  reckon.Belief[S, A, O]
	// Table, if the planner has one, gives the first graph.
	Table SolvedTable[A, O]
}

// SolvedTable is a simulator's table, whose observations are classes of its readings.
type SolvedTable[A, O any] interface {
	Model() *tabular.Model
	Policy() *tabular.Policy
	Action(i int) A
	Class(a int, o O) int
	// Lossless reports whether each reading has a class to itself.
	Lossless() bool
}

// Draft is a controller with what it earned in the episodes that shaped it, which flatter it.
type Draft struct {
	Controller *controller.Controller
	Value      eval.Estimate
}

// Beats reports whether d is to be kept in place of an earlier draft. It has had more work,
// so it is unless it is clearly worse.
func (d Draft) Beats(earlier Draft) bool {
	return d.Value.Value+(d.Value.High-d.Value.Value)/2 >= earlier.Value.Value-(earlier.Value.High-earlier.Value.Value)/2
}

// entry is the node before the first move. It has no action, and its edges are the
// readings at the start.
const entry = 0

// particleNode is a node of a graph in a simulator.
type particleNode[S any] struct {
	action int
	edges  []particleEdge[S]
	// belief is that of the states that come to it, and mass their discounted visits.
	belief *embedding
	mass   float64
}

type particleEdge[S any] struct {
	to int
	// states is a sample of those that take it, of so many that were offered.
	states  []S
	offered int
	belief  *embedding
	flow    float64
	// tries counts the nodes that were made for it.
	tries int
}

type simulatorBuilder[S, A, O any] struct {
	Config
	Teacher[S, A, O]
	ctx      context.Context
	model    reckon.Model[S, A, O]
	players  []*player[S, A, O] // one for each thread
	embedder *embedder[S]
	rand     reckon.Rand

	readings controller.Readings
	// examples has a reading of each class, or none if the sample had none.
	examples map[int]O
	actions  []A
	listed   int
	nodes    []particleNode[S]

	// roundSteps is a round's work.
	roundSteps float64
	// value is what the latest survey found.
	value eval.Estimate
}

// stepCost returns how many typical steps one of the model's is worth, given the least that
// a call of a costly model takes.
func stepCost(model any, least time.Duration) float64 {
	if costly, ok := reckon.Optional[reckon.Costly](model); ok {
		return max(1, float64(max(costly.StepCost(), least))/float64(typicalStep))
	}
	return 1
}

// Simulator returns a controller that acts as the teacher does, or better. If m is
// [reckon.Exclusive], it is the teacher's copy.
func Simulator[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], t Teacher[S, A, O], c Config) (Draft, error) {
	b := &simulatorBuilder[S, A, O]{Config: c, Teacher: t, ctx: ctx, model: m, rand: reckon.NewRand(0).Fork(math.MaxUint64)}
	b.roundSteps = c.Effort * simulatorSteps / stepCost(m, 0) / rounds
	if err := b.sample(); err != nil {
		return Draft{}, err
	}
	threads := parallel.Threads(c.Threads)
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](m); exclusive {
		threads = 1
	}
	for range min(threads, raceGroup) {
		b.players = append(b.players, newPlayer(b))
	}
	b.actions = slices.Clone(b.players[0].Actions)
	b.listed = len(b.actions)
	if err := b.begin(); err != nil {
		return Draft{}, err
	}
	best, err := b.draft()
	_, senses := reckon.Optional[reckon.Sensor[S, O]](m)
	if t.Planner == nil || t.Table != nil && t.Table.Lossless() && !senses {
		return best, err
	}
	for round := 0; round < rounds && err == nil && ctx.Err() == nil; round++ {
		if round < rounds-rewiringRounds {
			b.grow()
		}
		b.rewire()
		var next Draft
		next, err = b.draft()
		if next.Value.Value > best.Value.Value {
			best = next
		}
	}
	return best, err
}

// sample numbers the readings, and scales the states, by random actions and the teacher's.
func (b *simulatorBuilder[S, A, O]) sample() (err error) {
	var states []S
	var readings []O
	controller.Walk(b.model, walkSteps, func(s S, o O, _ float64) {
		states = append(states, s)
		readings = append(readings, o)
	})
	taught, err := b.watchTeacher()
	if err := cmp.Or(reckon.Err(b.model), err); err != nil {
		return err
	}
	b.embedder = newEmbedder(b.model, states)
	named, few := distinct(slices.Concat(readings, taught))
	for _, o := range named {
		b.readings.Names = append(b.readings.Names, controller.Name(o))
	}
	if !few {
		classes := particleClasses
		if b.Table != nil {
			classes = tableClasses
		}
		// The classes are finest where the teacher goes.
		named = slices.Concat(readings[:max(len(taught)/4, classes)], taught)
		b.readings, err = quantise(named, classes)
	}
	b.chooseExamples(named)
	return err
}

// watchTeacher returns the readings of some of the teacher's episodes.
func (b *simulatorBuilder[S, A, O]) watchTeacher() (readings []O, err error) {
	if b.Planner == nil {
		return nil, nil
	}
	enough := errors.New("enough")
	watch := func(now *eval.Moment[S, A, O]) error {
		if now.Sensed || now.Episode.Steps > 0 {
			readings = append(readings, now.Observation)
		}
		if float64(len(readings)) >= teacherSteps*min(1, math.Sqrt(b.Effort)) {
			return enough
		}
		b.Progress()
		return nil
	}
	seat := eval.Seat[S, A, O]{Agent: reckon.NewAgent(b.Belief, b.Planner), Model: b.model, Release: func() {}, Watch: watch}
	const episodeSteps = 64
	config := eval.Config{Episodes: teacherSteps, Steps: episodeSteps, Threads: 1, Seed: b.rand.Uint64()}
	_, err = eval.Watch(b.ctx, b.model, func() (eval.Seat[S, A, O], error) { return seat, nil }, config)
	if errors.Is(err, enough) || b.ctx.Err() != nil {
		err = nil
	}
	return readings, err
}

// chooseExamples takes the median reading of each class.
func (b *simulatorBuilder[S, A, O]) chooseExamples(sample []O) {
	classify := controller.NewClassifier(&b.readings, b.model)
	members := map[int][]O{}
	for _, o := range sample {
		members[classify(o)] = append(members[classify(o)], o)
	}
	b.examples = map[int]O{}
	for reading, class := range members {
		slices.SortStableFunc(class, func(o, p O) int {
			return slices.Compare(controller.Numbers(nil, o), controller.Numbers(nil, p))
		})
		b.examples[reading] = class[len(class)/2]
	}
}

// actionIndex returns an action's place, and gives a new action one.
func (b *simulatorBuilder[S, A, O]) actionIndex(a A) int {
	key := fingerprint.For[A]()
	wanted := key(a)
	if i := slices.IndexFunc(b.actions, func(other A) bool { return key(other) == wanted }); i >= 0 {
		return i
	}
	b.actions = append(b.actions, a)
	return len(b.actions) - 1
}

// add adds a node whose edges all lead to one, and returns its place.
func (b *simulatorBuilder[S, A, O]) add(action, to int) int {
	edges := slices.Repeat([]particleEdge[S]{{to: to}}, len(b.readings.Names))
	b.nodes = append(b.nodes, particleNode[S]{action: action, edges: edges})
	return len(b.nodes) - 1
}

// begin makes the first graph: the table's, or else the best blind policy.
func (b *simulatorBuilder[S, A, O]) begin() error {
	b.add(0, entry+1)
	if b.Table != nil {
		return b.beginFromTable()
	}
	p := b.players[0]
	var blind []int
	for i := range min(mostBlind, cmp.Or(b.listed, mostBlind)) {
		action := i
		if b.listed == 0 {
			action = b.actionIndex(p.Sampler.SampleAction(&b.rand))
		}
		blind = append(blind, b.add(action, len(b.nodes)))
	}
	starts := make([]S, fewestSurveyed)
	p.InitialBatch(starts, &b.rand)
	best := p.race(blind, starts, len(starts)/len(blind), b.rand)
	for i := range b.nodes[entry].edges {
		b.nodes[entry].edges[i].to = best
	}
	return nil
}

func (b *simulatorBuilder[S, A, O]) beginFromTable() error {
	t := newTableBuilder(b.ctx, b.Table.Model(), b.Config)
	c, err := t.export(t.build(b.Table.Policy()), false)
	if err != nil {
		return err
	}
	classes := map[int][]int{} // of each reading, by the table's action
	for _, n := range c.Nodes {
		if classes[n.Action] == nil {
			classes[n.Action] = make([]int, len(b.readings.Names))
			for reading := range classes[n.Action] {
				classes[n.Action][reading] = controller.Unknown
				if o, known := b.examples[reading]; known {
					classes[n.Action][reading] = b.Table.Class(n.Action, o)
				}
			}
		}
		node := len(b.nodes) - 1
		added := b.add(b.actionIndex(b.Table.Action(n.Action)), entry)
		for reading, class := range classes[n.Action] {
			b.nodes[added].edges[reading].to = 1 + c.Next(node, class)
		}
	}
	return nil
}

// draft surveys the graph, brings it within the limit, and returns it as a controller.
func (b *simulatorBuilder[S, A, O]) draft() (Draft, error) {
	b.survey()
	for pass := 0; pass < legalPasses && b.legalise(); pass++ {
		b.survey()
	}
	if b.trim() {
		b.survey()
	}
	c := &controller.Controller{Readings: b.readings}
	for _, n := range b.nodes {
		node := controller.Node{Action: n.action}
		for _, e := range n.edges {
			node.Next = append(node.Next, e.to)
			node.Flow = append(node.Flow, float32(e.flow))
		}
		c.Nodes = append(c.Nodes, node)
	}
	start := c.Next(entry, controller.Unknown)
	c.First = slices.Clone(c.Nodes[entry].Next)
	for reading, flow := range c.Nodes[entry].Flow {
		if flow == 0 {
			c.First[reading] = start
		}
	}
	clear(c.Nodes[entry].Flow)
	c.Minimise(start)
	return Draft{c, b.value}, cmp.Or(reckon.Err(b.model), reckon.Err(b.Planner), b.describeActions(c))
}

// describeActions gives a controller the model's actions, and the others that it takes.
func (b *simulatorBuilder[S, A, O]) describeActions(c *controller.Controller) error {
	var kept []int
	for i := range b.listed {
		kept = append(kept, i)
	}
	for i := range c.Nodes {
		n := &c.Nodes[i]
		if !slices.Contains(kept, n.Action) {
			kept = append(kept, n.Action)
		}
		n.Action = slices.Index(kept, n.Action)
	}
	for _, i := range kept {
		action, err := controller.Describe(b.actions[i], i < b.listed)
		if err != nil {
			return err
		}
		c.Actions = append(c.Actions, action)
	}
	return nil
}

// Measure plays a controller in episodes that had no part in making it.
func Measure[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], c *controller.Controller, config Config) (Result, error) {
	const unbatchedCall = 30 * time.Microsecond // of a model in Python
	affordable := measureSteps / stepCost(m, unbatchedCall) / float64(eval.DefaultSteps(m))
	episodes := eval.Config{
		Episodes: int(max(fewestMeasured, min(affordable, mostMeasured))), Seed: config.Seed, Threads: config.Threads,
	}
	summary, err := eval.Watch(ctx, m, func() (eval.Seat[S, A, O], error) { return controller.NewSeat(c, m) }, episodes)
	return Result{Controller: c, Value: summary.Return, Episodes: summary}, err
}
