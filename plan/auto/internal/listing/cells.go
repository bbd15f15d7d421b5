package listing

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/features"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

const (
	// cellsPerAxis and mostCells set how many cells there are. More would leave the
	// solver too few backups.
	cellsPerAxis = 768
	mostCells    = 3072
	// smallestCell is the fewest of the survey's states that make a cell worth splitting.
	smallestCell = 8
)

// Tree is a k-d tree over the numbers of states. Its leaves are the cells.
type Tree []Node

// Node sends a state to the node Below, or to the one after that if its number at
// Index is at least Cut. In a leaf, Index is -1 and Below is the cell.
type Node struct {
	Index, Below int32
	Cut          float64
}

// Cell returns the cell of a state with these numbers.
func (t Tree) Cell(numbers []float64) int32 {
	n := &t[0]
	for n.Index >= 0 {
		next := n.Below
		if numbers[n.Index] >= n.Cut {
			next++
		}
		n = &t[next]
	}
	return n.Below
}

// Cells tabulates a model by cells of the states that its survey met, or returns [ErrTooMany].
func Cells[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], c Config) (*Listing, error) {
	l := newLister(ctx, p, c)
	axes := p.StateSpace.Axes
	most := min(l.most, mostCells, cellsPerAxis*len(axes)*len(axes))
	tree, cells := grow(p.StateSpace.Points(nil, p.States), len(p.States), axes, most)
	var numbers []float64
	l.key = func(s S) uint64 {
		numbers = p.StateSpace.Numbers(numbers[:0], &s)
		return uint64(tree.Cell(numbers))
	}
	r := c.Rand.Fork(4)
	for cell, members := range cells {
		l.find(p.States[members[0]], uint64(cell), Origin{})
		l.members[cell] = shuffled(p.States, members, &r)
	}
	t, err := l.tabulate(false)
	if err != nil {
		return nil, err
	}
	return &Listing{Table: t, Cells: tree}, nil
}

func shuffled[S any](states []S, members []int32, r *reckon.Rand) []S {
	out := make([]S, len(members))
	for i, member := range members {
		j := r.IntN(i + 1)
		out[i] = out[j]
		out[j] = states[member]
	}
	return out
}

// split is how a leaf would be divided: at the mean of the axis that varies most in it.
type split struct {
	node    int
	members []int32
	axis    int
	mean    float32
	// urgency is that variance, times the count of members.
	urgency float64
}

// grow splits the most urgent leaf until there are enough. It returns each cell's points.
func grow(points []float32, n int, axes []features.Axis, most int) (Tree, [][]int32) {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	tree, leaves := Tree{{}}, []split{planSplit(0, all, points, len(axes))}
	for len(leaves) < most {
		at := 0
		for i := range leaves {
			if leaves[i].urgency > leaves[at].urgency {
				at = i
			}
		}
		s := leaves[at]
		if s.urgency == 0 {
			break
		}
		isBelow := func(i int32) bool { return points[int(i)*len(axes)+s.axis] < s.mean }
		above := slices.DeleteFunc(slices.Clone(s.members), isBelow)
		below := slices.DeleteFunc(slices.Clone(s.members), func(i int32) bool { return !isBelow(i) })
		if len(below) == 0 || len(above) == 0 {
			leaves[at].urgency = 0
			continue
		}
		axis := axes[s.axis]
		tree[s.node] = Node{Index: int32(axis.Index), Below: int32(len(tree)), Cut: axis.Mean + float64(s.mean)*axis.Deviation}
		leaves[at] = planSplit(len(tree), below, points, len(axes))
		leaves = append(leaves, planSplit(len(tree)+1, above, points, len(axes)))
		tree = append(tree, Node{}, Node{})
	}
	cells := make([][]int32, len(leaves))
	for cell, leaf := range leaves {
		tree[leaf.node] = Node{Index: -1, Below: int32(cell)}
		cells[cell] = leaf.members
	}
	return tree, cells
}

func planSplit(node int, members []int32, points []float32, axes int) split {
	s := split{node: node, members: members}
	if len(members) < smallestCell {
		return s
	}
	for axis := range axes {
		mean, squares := 0.0, 0.0
		for _, i := range members {
			mean += float64(points[int(i)*axes+axis])
		}
		mean /= float64(len(members))
		for _, i := range members {
			offset := float64(points[int(i)*axes+axis]) - mean
			squares += offset * offset
		}
		if squares > s.urgency {
			s.axis = axis
			s.mean = float32(mean)
			s.urgency = squares
		}
	}
	return s
}
