// Package controller holds finite-state controllers: policies that need no belief. Each
// node takes an action, and each reading leads on to a node.
//
// It reads and writes their files, and follows them. Package distil builds them.
package controller

import (
	"encoding/json"
	"fmt"
	"slices"
)

// The limits of a controller.
const (
	MaxNodes = 1 << 15 // so that a node fits the 16-bit int of a microcontroller
	MaxEdges = 1 << 23
)

// Unknown stands for a reading that is missing, or that a controller does not list.
const Unknown = -1

// Controller is a policy graph, with all that is needed to follow it.
type Controller struct {
	// World is the name that it was solved under, for people.
	World string `json:"world"`
	// Fingerprint tells its model from others.
	Fingerprint []float64 `json:"fingerprint"`
	// Period is how many seconds an action lasts, in a room.
	Period   float64  `json:"period,omitempty"`
	Actions  []Action `json:"actions"`
	Readings Readings `json:"readings"`
	// First, if a reading before the first move matters, has the node to start at for
	// each. Without such a reading, the start is node 0.
	First []int  `json:"first,omitempty"`
	Nodes []Node `json:"nodes"`
}

// Action is one of a model's. Those that it lists come first, in its order.
type Action struct {
	Name string `json:"name"`
	// Value is the JSON of an action that the model does not list.
	Value json.RawMessage `json:"value,omitempty"`
	// Numbers are those within an action that is a struct or is not listed.
	Numbers []float64 `json:"numbers,omitempty"`
}

// Node is a state of a controller.
type Node struct {
	Action int `json:"action"`
	// Next has the node that each reading leads to.
	Next []int `json:"next"`
	// Flow has how often an episode takes each edge, on average and discounted.
	Flow []float32 `json:"flow"`
}

// Usual returns the node's likeliest reading.
func (n *Node) Usual() int { return slices.Index(n.Flow, slices.Max(n.Flow)) }

// Share returns the chance of a reading at the node, given that the episode goes on.
func (n *Node) Share(reading int) float64 {
	total := 0.0
	for _, flow := range n.Flow {
		total += float64(flow)
	}
	if total == 0 {
		return 1 / float64(len(n.Flow))
	}
	return float64(n.Flow[reading]) / total
}

// Start returns the first node, given a reading before the first move.
func (c *Controller) Start(reading int) int {
	if reading == Unknown || c.First == nil {
		return 0
	}
	return c.First[reading]
}

// Next returns where a reading leads. One that is Unknown takes the likeliest edge.
func (c *Controller) Next(node, reading int) int {
	n := &c.Nodes[node]
	if reading == Unknown {
		reading = n.Usual()
	}
	return n.Next[reading]
}

// Minimise merges the nodes that act alike after every sequence of readings, drops those
// that cannot be reached, and numbers the rest breadth first from start.
func (c *Controller) Minimise(start int) {
	class := c.equivalence()
	number := map[int]int{} // by class
	var order []int
	visit := func(node int) int {
		if _, seen := number[class[node]]; !seen {
			number[class[node]] = len(order)
			order = append(order, node)
		}
		return number[class[node]]
	}
	visit(start)
	for reading, node := range c.First {
		c.First[reading] = visit(node)
	}
	if len(order) == 1 {
		c.First = nil
	}
	var nodes []Node
	for len(nodes) < len(order) {
		old := c.Nodes[order[len(nodes)]]
		node := Node{Action: old.Action, Flow: make([]float32, len(old.Next))}
		for _, next := range old.Next {
			node.Next = append(node.Next, visit(next))
		}
		nodes = append(nodes, node)
	}
	for i, old := range c.Nodes {
		if n, kept := number[class[i]]; kept {
			for reading, flow := range old.Flow {
				nodes[n].Flow[reading] += flow
			}
		}
	}
	c.Nodes = nodes
}

// equivalence returns each node's class, by Moore's partition refinement.
func (c *Controller) equivalence() []int {
	class := make([]int, len(c.Nodes))
	for classes := 0; ; {
		index := map[string]int{}
		finer := make([]int, len(class))
		for i, n := range c.Nodes {
			signature := []int{n.Action, class[i]}
			for _, next := range n.Next {
				signature = append(signature, class[next])
			}
			key := fmt.Sprint(signature)
			if _, known := index[key]; !known {
				index[key] = len(index)
			}
			finer[i] = index[key]
		}
		if len(index) == classes {
			return finer
		}
		class, classes = finer, len(index)
	}
}
