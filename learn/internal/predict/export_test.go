package predict

import "github.com/reckon/reckon/learn/internal/symbols"

// Neighbours returns the place and the metric of each that NSMP found for the action that it expects.
func Neighbours(nsmp symbols.Predictor) (found [][2]int) {
	for _, n := range nsmp.(*ballot).neighbours {
		found = append(found, [2]int{int(n.at), int(n.metric)})
	}
	return found
}

// Scanning returns NSMP without its index.
func Scanning(d *symbols.Data, k int) symbols.Predictor {
	return &ballot{data: d, memory: newScan(d, k)}
}
