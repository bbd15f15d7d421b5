package controller

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Signature is in the first line of a controller's C code and of its drawing.
const Signature = "A finite-state controller, written by reckon."

const (
	// An edge is rare if it has less than this share of its node's.
	rareShare = 0.02
	// mostLabels is how many readings are named on one arrow.
	mostLabels = 4
)

// arrow is the edges from one node to another.
type arrow struct {
	to       int
	readings []int
	share    float64
}

// arrows gathers edges by where they lead, in the order of their first readings.
func arrows(next []int, share func(reading int) float64) (all []*arrow) {
	byNode := map[int]*arrow{}
	for reading, to := range next {
		if byNode[to] == nil {
			byNode[to] = &arrow{to: to}
			all = append(all, byNode[to])
		}
		byNode[to].readings = append(byNode[to].readings, reading)
		byNode[to].share += share(reading)
	}
	return all
}

// WriteDot writes the graph for Graphviz. A node's rare edges are folded into a line of
// its label, which says where they lead.
func (c *Controller) WriteDot(to io.Writer) error {
	w := new(bytes.Buffer)
	fmt.Fprintf(w, "// %s\ndigraph controller {\n\tlabel=%s\n", Signature, dotText(c.World))
	fmt.Fprint(w, "\tnode [shape=box, style=rounded]\n\tstart [shape=point]\n\tstart -> 0\n")
	for _, a := range arrows(c.First, func(int) float64 { return 0 }) {
		if a.to != 0 {
			fmt.Fprintf(w, "\tstart -> %d [label=%s]\n", a.to, dotText(c.Readings.describe(a.readings)...))
		}
	}
	for i := range c.Nodes {
		c.drawNode(w, i)
	}
	fmt.Fprintln(w, "}")
	_, err := w.WriteTo(to)
	return err
}

func (c *Controller) drawNode(w *bytes.Buffer, i int) {
	n := &c.Nodes[i]
	var common []*arrow
	var rare []string
	for _, a := range arrows(n.Next, n.Share) {
		if a.share >= rareShare || a.to == n.Next[n.Usual()] {
			common = append(common, a)
		} else {
			rare = append(rare, fmt.Sprint(a.to))
		}
	}
	label := []string{shown(c.Actions[n.Action].Name)}
	if rare != nil {
		label = append(label, "rarely to "+strings.Join(abridged(rare), ", "))
	}
	fmt.Fprintf(w, "\t%d [label=%s, xlabel=%[1]d]\n", i, dotText(label...))
	for _, a := range common {
		lines := append(c.Readings.describe(a.readings), fmt.Sprintf("%.0f%%", 100*a.share))
		fmt.Fprintf(w, "\t%d -> %d [label=%s]\n", i, a.to, dotText(lines...))
	}
}

// describe names some readings, which ascend. Neighbours between cuts make one interval.
func (r *Readings) describe(readings []int) (lines []string) {
	if len(readings) == len(r.Names) && len(readings) > mostLabels {
		return []string{"any"}
	}
	for i := 0; i < len(readings); i++ {
		first := readings[i]
		if r.Cuts == nil {
			lines = append(lines, shown(r.Names[first]))
			continue
		}
		for i+1 < len(readings) && readings[i+1] == readings[i]+1 {
			i++
		}
		lines = append(lines, Interval(r.Cuts, first, readings[i]))
	}
	return abridged(lines)
}

// Interval names a run of the readings between some cuts.
func Interval(cuts []float32, first, last int) string {
	switch {
	case first == 0 && last == len(cuts):
		return "any"
	case first == 0:
		return fmt.Sprintf("under %.4g", cuts[last])
	case last == len(cuts):
		return fmt.Sprintf("from %.4g", cuts[first-1])
	}
	return fmt.Sprintf("%.4g to %.4g", cuts[first-1], cuts[last])
}

func abridged(items []string) []string {
	if len(items) <= mostLabels+1 {
		return items
	}
	return append(items[:mostLabels:mostLabels], fmt.Sprintf("and %d more", len(items)-mostLabels))
}

// Graphviz expands escapes and entities even within quotes.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotText returns a label that shows some lines as they are.
func dotText(lines ...string) string {
	const longest = 200 // Graphviz limits a quoted string
	escaped := make([]string, len(lines))
	for i, line := range lines {
		printable := strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return ' '
		}, line)
		escaped[i] = dotEscapes.Replace(fmt.Sprintf("%.*s", longest, printable))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
