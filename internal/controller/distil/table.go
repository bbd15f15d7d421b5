package distil

import (
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

type tableBuilder struct {
	Config
	*sparse.Tables
	ctx      context.Context
	model    *tabular.Model
	brancher *sparse.Brancher
	roots    []sparse.Branch
	// fallback is the best blind node.
	fallback int32
	// scale is what gains and losses are shares of.
	scale      float64
	work       float64
	successors map[[2]int][]int

	after, fresh []float64
	ends         [][]float64
}

func newTableBuilder(ctx context.Context, m *tabular.Model, c Config) *tableBuilder {
	tables := m.Tables()
	return &tableBuilder{
		Config: c, Tables: tables, ctx: ctx, model: m,
		brancher: sparse.NewBrancher(tables), roots: tables.Roots(), successors: map[[2]int][]int{},
		after: make([]float64, tables.States()), fresh: make([]float64, tables.States()),
		ends: make([][]float64, tables.Observations),
	}
}

// Table returns a controller that follows some alpha vectors, with its exact value.
func Table(ctx context.Context, m *tabular.Model, teacher *tabular.Policy, c Config) (Result, error) {
	t := newTableBuilder(ctx, m, c)
	g := t.build(teacher)
	result := Result{Value: eval.Estimate{Value: g.value, Low: g.value, High: g.value}, Costs: m.Costs()}
	var err error
	result.Controller, err = t.export(g, t.needsVisible(g))
	if t.Hidden == t.States() {
		result.Vectors = func() (*tabular.Policy, error) { return t.vectors(result.Controller) }
	}
	return result, err
}

func (t *tableBuilder) build(teacher *tabular.Policy) *graph {
	blind := t.blindGraph()
	g := t.unroll(blind.clone(), teacher)
	t.survey(g, roughTolerance)
	t.scale = max(math.Abs(g.value), math.Abs(g.value-blind.value))
	best := t.improve(g, blind)
	t.survey(best, fineTolerance)
	return best
}

// blindGraph returns the graph that repeats the best action.
func (t *tableBuilder) blindGraph() *graph {
	g := &graph{nodes: make([]node, len(t.Actions))}
	best := math.Inf(-1)
	for a := range g.nodes {
		g.nodes[a] = node{action: a, block: everywhere, values: make([]float64, t.States())}
		t.evaluate(g, g.nodes[a:a+1], fineTolerance)
		if value := g.nodes[a].dot(t.Start); value > best {
			t.fallback = int32(a)
			best = value
		}
	}
	g.starts = slices.Repeat([]int32{t.fallback}, len(t.roots))
	t.survey(g, roughTolerance)
	t.work = 0
	return g
}

// queue is a heap with the highest priority first.
type queue[T any] []queued[T]

type queued[T any] struct {
	priority float64
	item     T
}

func (q queue[T]) Len() int           { return len(q) }
func (q queue[T]) Less(i, j int) bool { return q[i].priority > q[j].priority }
func (q queue[T]) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue[T]) Push(x any)        { *q = append(*q, x.(queued[T])) }

func (q *queue[T]) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (q *queue[T]) push(priority float64, item T) { heap.Push(q, queued[T]{priority, item}) }
func (q *queue[T]) pop() queued[T]                { return heap.Pop(q).(queued[T]) }

func cloneRow(b sparse.Row) sparse.Row {
	return sparse.Row{Index: slices.Clone(b.Index), P: slices.Clone(b.P)}
}

// unroll gives a node to each of the teacher's vectors that is best at a belief on its
// way, likeliest first. When there are enough, a belief takes the best of those.
func (t *tableBuilder) unroll(g *graph, teacher *tabular.Policy) *graph {
	type opening struct {
		end    *int32
		belief sparse.Row
	}
	var open queue[opening]
	for i, root := range t.roots {
		open.push(root.P, opening{&g.starts[i], root.Belief})
	}
	evaluator := teacher.Evaluator()
	nodeOf := map[int]int32{}
	members := t.members(g)
	for len(open) > 0 {
		next := open.pop()
		belief := next.item.belief
		block := int(belief.Index[0]) / t.Hidden
		if len(nodeOf) >= max(unrollFactor*t.Nodes, leastUnrolled) {
			*next.item.end, _ = t.best(g, members[block], belief, -1)
			continue
		}
		v, _ := evaluator.Best(belief.Distribution(nil))
		if v == tabular.Missing {
			continue
		}
		if _, known := nodeOf[v]; !known {
			vector := teacher.Vectors()[v]
			n := t.newNode(block, vector.Action)
			copy(n.values, vector.Values)
			nodeOf[v] = int32(len(g.nodes))
			members[block] = append(members[block], nodeOf[v])
			g.nodes = append(g.nodes, n)
			_, branches := t.brancher.Branches(belief, n.action)
			for _, b := range branches {
				open.push(next.priority*t.Discount*b.P, opening{&n.next[t.edge(&n, b)], cloneRow(b.Belief)})
			}
		}
		*next.item.end = nodeOf[v]
	}
	return g
}

// needsVisible reports whether the graph must be told the visible part of the state,
// because that does not follow from the observations.
func (t *tableBuilder) needsVisible(g *graph) bool {
	for _, n := range g.nodes {
		ends := map[int]int32{}
		for e, next := range n.next {
			if n.flow[e] == 0 {
				continue
			}
			if other, seen := ends[e%t.Observations]; seen && other != next {
				return true
			}
			ends[e%t.Observations] = next
		}
	}
	return slices.Min(g.starts) != slices.Max(g.starts)
}

// export returns the graph as a controller. Unless that is told the visible part, an
// observation takes the likeliest of its edges.
func (t *tableBuilder) export(g *graph, visible bool) (*controller.Controller, error) {
	c := t.outline(visible)
	readings := len(c.Readings.Names)
	if g.size() > controller.MaxEdges/readings {
		return nil, fmt.Errorf("%d nodes of %d readings each are past the limit of %d edges; lower --nodes",
			g.size(), readings, controller.MaxEdges)
	}
	for i := range g.nodes {
		c.Nodes = append(c.Nodes, t.exportNode(g, i, readings))
	}
	likeliest := 0
	for i, root := range t.roots {
		if root.P > t.roots[likeliest].P {
			likeliest = i
		}
	}
	start := int(g.starts[likeliest])
	if visible {
		c.First = slices.Repeat([]int{start}, readings)
		for i, root := range t.roots {
			for o := range t.Observations {
				c.First[root.Visible*t.Observations+o] = int(g.starts[i])
			}
		}
	}
	c.Minimise(start)
	return c, nil
}

func (t *tableBuilder) exportNode(g *graph, i, readings int) controller.Node {
	n := &g.nodes[i]
	usual := i
	if len(n.next) > 0 && slices.Max(n.flow) > 0 {
		usual = int(n.next[slices.Index(n.flow, slices.Max(n.flow))])
	}
	out := controller.Node{Action: n.action, Next: slices.Repeat([]int{usual}, readings), Flow: make([]float32, readings)}
	heaviest := make([]float64, readings)
	for e, next := range n.next {
		block := t.blocksAfter(n.block, n.action)[e/t.Observations]
		reading := (block*t.Observations + e%t.Observations) % readings
		out.Flow[reading] += float32(n.flow[e])
		if g.nodes[next].mass > 0 && n.flow[e] >= heaviest[reading] {
			out.Next[reading] = int(next)
			heaviest[reading] = n.flow[e]
		}
	}
	return out
}

// outline returns a controller with the table's names, and no nodes.
func (t *tableBuilder) outline(withVisible bool) *controller.Controller {
	c := &controller.Controller{Fingerprint: controller.Fingerprint[int, int, int](t.model)}
	_, actions, readings := t.model.Sets()
	for a := range actions.Len {
		c.Actions = append(c.Actions, controller.Action{Name: actions.Name(a)})
	}
	if visible, _ := t.model.Visible(); withVisible {
		c.Readings.Visible = visible.Len
		readings = tabular.Product(visible, readings)
	}
	for o := range readings.Len {
		c.Readings.Names = append(c.Readings.Names, readings.Name(o))
	}
	return c
}

// vectors returns the values of a controller's nodes, in a table with no visible part.
func (t *tableBuilder) vectors(c *controller.Controller) (*tabular.Policy, error) {
	g := new(graph)
	var vectors []tabular.Vector
	for _, from := range c.Nodes {
		n := t.newNode(0, from.Action)
		for o := range n.next {
			n.next[o] = int32(from.Next[o])
		}
		g.nodes = append(g.nodes, n)
		vectors = append(vectors, tabular.Vector{Action: n.action, Values: n.values, Next: from.Next})
	}
	t.evaluate(g, g.nodes, fineTolerance)
	p, err := tabular.NewPolicy(1, vectors)
	if err == nil {
		p.Origin.Model = t.model
	}
	return p, err
}
