package geom

import "math"

// quadtree finds the connected components of a region, by approximate cell
// decomposition. It takes a square that the region's edge may cross to be
// passable. So it never parts what is connected, and it joins what is not only
// across a barrier that is thinner than two of its finest squares.
type quadtree struct {
	corner Point
	side   float64
	nodes  []quad
}

type quad struct {
	children int32 // the first of four, in the order of quarters; 0 for a leaf
	parent   int32 // in the union-find forest of leaves
	blocked  bool  // no point of it is in the region
	certain  bool  // its centre is in the region
}

// newQuadtree covers the region in which depth is positive, down to squares of
// the finest side. The size of depth is at most the distance to the region's edge.
func newQuadtree(box Box, finest float64, depth func(Point) float64) *quadtree {
	t := &quadtree{corner: box.Min, side: box.Size().reach(), nodes: make([]quad, 1)}
	type mixed struct {
		node   int32
		corner Point
	}
	level := []mixed{{0, t.corner}}
	for side := t.side / 2; side > finest/2 && len(level) < maxMixedSquares; side /= 2 {
		var next []mixed
		halfDiagonal := side / math.Sqrt2
		for _, m := range level {
			t.nodes[m.node].children = int32(len(t.nodes))
			for _, offset := range quarters {
				node := int32(len(t.nodes))
				corner := m.corner.Add(offset.Scale(side))
				d := depth(corner.Add(Point{side / 2, side / 2}))
				t.nodes = append(t.nodes, quad{parent: node, blocked: d < -halfDiagonal, certain: d > 0})
				if math.Abs(d) <= halfDiagonal {
					next = append(next, mixed{node, corner})
				}
			}
		}
		level = next
	}
	t.joinAll()
	return t
}

// axis is the difference, in quarters, between a quarter and the next one that way.
type axis int32

const eastward, northward axis = 1, 2

// joinAll unites the leaves that share an edge, and points each at its root.
func (t *quadtree) joinAll() {
	for _, n := range t.nodes {
		if first := n.children; first != 0 {
			t.join(first, first+1, eastward)
			t.join(first+2, first+3, eastward)
			t.join(first, first+2, northward)
			t.join(first+1, first+3, northward)
		}
	}
	for i := range t.nodes {
		t.nodes[i].parent = t.root(int32(i))
	}
}

// join unites the leaves along the edge between node a and the next node b.
func (t *quadtree) join(a, b int32, way axis) {
	switch {
	case t.nodes[a].blocked || t.nodes[b].blocked:
	case t.nodes[a].children == 0 && t.nodes[b].children == 0:
		t.nodes[t.root(a)].parent = t.root(b)
	default:
		across := eastward + northward - way
		t.join(t.child(a, way), t.child(b, 0), way)
		t.join(t.child(a, way+across), t.child(b, across), way)
	}
}

// child returns a quarter of a node, or the node itself if it is a leaf.
func (t *quadtree) child(node int32, quarter axis) int32 {
	if first := t.nodes[node].children; first != 0 {
		return first + int32(quarter)
	}
	return node
}

// root finds a leaf's set, with path halving.
func (t *quadtree) root(node int32) int32 {
	for t.nodes[node].parent != node {
		n := &t.nodes[node]
		n.parent = t.nodes[n.parent].parent
		node = n.parent
	}
	return node
}

// component returns the label of the component that p is in.
func (t *quadtree) component(p Point) int32 {
	node := int32(0)
	p = p.Sub(t.corner)
	for half := t.side / 2; t.nodes[node].children != 0; half /= 2 {
		var quarter axis
		if p.X >= half {
			quarter += eastward
			p.X -= half
		}
		if p.Y >= half {
			quarter += northward
			p.Y -= half
		}
		node = t.child(node, quarter)
	}
	return t.nodes[node].parent
}

// certainComponents returns the labels of those that hold a point of the region.
func (t *quadtree) certainComponents() map[int32]bool {
	labels := map[int32]bool{}
	for _, n := range t.nodes {
		if n.children == 0 && n.certain {
			labels[n.parent] = true
		}
	}
	return labels
}
