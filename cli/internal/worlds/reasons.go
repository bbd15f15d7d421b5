package worlds

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/controller"
)

// The most of a planner's reasons that are shown.
const (
	shownActions  = 64   // of one node
	shownOutcomes = 16   // of one action
	shownBranches = 5000 // of a whole tree
	shownDepth    = 100
)

// addReasons adds a planner's reasons to a frame.
func (r *recorder[S, A, O]) addReasons(f *trace.Frame, choice reckon.Choice[A]) {
	f.Values = render.Mapped(best(choice.Values, func(v reckon.ActionValue[A]) float64 { return v.Value }), r.value)
	if choice.Tree != nil {
		f.Tree = func() []trace.Branch { return r.tree(choice.Tree) }
	}
	if choice.Graph != nil {
		f.Graph = r.graph(choice.Graph())
	}
}

func (r *recorder[S, A, O]) value(v reckon.ActionValue[A]) trace.Value {
	return trace.Value{Action: r.action(v.Action), Value: v.Value, Visits: v.Visits}
}

// best returns the actions that are worth showing, in the planner's order if that is all of them.
func best[T any](actions []T, value func(T) float64) []T {
	actions = slices.DeleteFunc(slices.Clone(actions), func(a T) bool {
		return math.IsNaN(value(a)) || math.IsInf(value(a), 0)
	})
	if len(actions) > shownActions {
		slices.SortStableFunc(actions, func(a, b T) int { return cmp.Compare(value(b), value(a)) })
	}
	return actions[:min(len(actions), shownActions)]
}

// outcomeName is empty for an outcome that stands for any other observation.
func (r *recorder[S, A, O]) outcomeName(outcome reckon.Outcome[A]) json.RawMessage {
	if label, ok := outcome.Observation.(controller.Label); ok {
		text, _ := json.Marshal(label) // a string cannot fail
		return text
	}
	if o, ok := outcome.Observation.(O); ok {
		return r.observation(o)
	}
	return nil
}

// unopened is a node of a search tree whose actions have not been copied yet.
type unopened[A any] struct {
	into     *trace.Outcome
	branches func() []reckon.Branch[A]
	// reach is the share of the search that went through it.
	reach float64
	depth int
}

// tree copies the parts of a search tree that were searched most.
func (r *recorder[S, A, O]) tree(root func() []reckon.Branch[A]) []trace.Branch {
	var top trace.Outcome
	frontier := []unopened[A]{{into: &top, branches: root, reach: 1}} // by rising reach
	for left := shownBranches; left > 0 && len(frontier) > 0; {
		node := frontier[len(frontier)-1]
		frontier = frontier[:len(frontier)-1]
		for _, child := range r.open(node) {
			at, _ := slices.BinarySearchFunc(frontier, child.reach, func(u unopened[A], reach float64) int {
				return cmp.Compare(u.reach, reach)
			})
			frontier = slices.Insert(frontier, at, child)
		}
		left -= len(node.into.Branches)
	}
	return top.Branches
}

// open copies a node's actions and their outcomes, and returns the nodes below.
func (r *recorder[S, A, O]) open(node unopened[A]) (children []unopened[A]) {
	branches := best(node.branches(), func(b reckon.Branch[A]) float64 { return b.Value })
	visits := len(branches) // one more each, for a search that counts none
	for _, b := range branches {
		visits += b.Visits
	}
	node.into.Cut = false
	for _, b := range branches {
		var outcomes []reckon.Outcome[A]
		if b.Outcomes != nil {
			outcomes = slices.Clone(b.Outcomes())
		}
		slices.SortStableFunc(outcomes, func(a, b reckon.Outcome[A]) int { return cmp.Compare(b.P, a.P) })
		copied := trace.Branch{Value: r.value(b.ActionValue), Omitted: max(0, len(outcomes)-shownOutcomes)}
		for _, o := range outcomes[:len(outcomes)-copied.Omitted] {
			outcome := &trace.Outcome{Observation: r.outcomeName(o), P: o.P, Cut: o.Branches != nil}
			copied.Outcomes = append(copied.Outcomes, outcome)
			if o.Branches != nil && node.depth < shownDepth {
				reach := node.reach * o.P * float64(b.Visits+1) / float64(visits)
				children = append(children, unopened[A]{outcome, o.Branches, reach, node.depth + 1})
			}
		}
		node.into.Branches = append(node.into.Branches, copied)
	}
	return children
}

// graph returns the nodes of a policy graph that are the fewest edges from the present one.
func (r *recorder[S, A, O]) graph(nodes []reckon.Branch[A], present int) (shown []trace.Node) {
	const shownEdges = 64 // of one node
	exists := func(id int) bool { return id >= 0 && id < len(nodes) }
	if !exists(present) {
		return nil
	}
	queue := []int{present}
	for len(shown) < len(queue) {
		id := queue[len(shown)]
		node := trace.Node{ID: id, Action: r.action(nodes[id].Action)}
		var outcomes []reckon.Outcome[A]
		if nodes[id].Outcomes != nil {
			outcomes = nodes[id].Outcomes()
		}
		for _, o := range outcomes {
			if !exists(o.Node) || len(node.Edges) == shownEdges {
				continue
			}
			node.Edges = append(node.Edges, trace.Edge{Observation: r.outcomeName(o), To: o.Node})
			if len(queue) < trace.MaxNodes && !slices.Contains(queue, o.Node) {
				queue = append(queue, o.Node)
			}
		}
		shown = append(shown, node)
	}
	return shown
}
