package learn

import "slices"

// table counts outcomes by context.
type table struct {
	rows  map[context4]row
	cells map[[5]int32]int32
}

type context4 [4]int32

type row struct{ total, kinds, top, most int32 }

func newTable() table { return table{map[context4]row{}, map[[5]int32]int32{}} }

func (c context4) with(outcome int32) [5]int32 { return [5]int32{c[0], c[1], c[2], c[3], outcome} }

func (t table) add(c context4, outcome int32) {
	t.cells[c.with(outcome)]++
	r, n := t.rows[c], t.cells[c.with(outcome)]
	if r.total++; n == 1 {
		r.kinds++
	}
	if n > r.most {
		r.top, r.most = outcome, n
	}
	t.rows[c] = r
}

// smooth blends an outcome's share in a context with its chance otherwise, by
// Witten and Bell's rule: the more kinds were seen, the likelier a new one.
func (t table) smooth(c context4, outcome int32, otherwise float64) float64 {
	r, ok := t.rows[c]
	if !ok {
		return otherwise
	}
	return (float64(t.cells[c.with(outcome)]) + float64(r.kinds)*otherwise) / float64(r.total+r.kinds)
}

// prior is what can be said of a percept without any history. It gives every
// combination of levels some chance, so each learner falls back on it.
type prior struct {
	marginals [][]float64 // by column and level
	byAction  table
	common    percept // each column's commonest level
}

func newPrior(d *data) *prior {
	p := &prior{byAction: newTable()}
	for step, symbol := range d.symbols {
		if symbol != missing {
			p.byAction.add(context4{int32(d.log.Actions[step])}, symbol)
		}
	}
	for i := range d.scales {
		s := &d.scales[i]
		shares, total := slices.Repeat([]float64{1 / float64(len(s.Values))}, len(s.Values)), 1.0
		for step := range d.symbols {
			if level := s.level(d.log.Reading(step)[i]); level != missing {
				shares[level]++
				total++
			}
		}
		for level := range shares {
			shares[level] /= total
		}
		p.marginals, p.common.levels = append(p.marginals, shares), append(p.common.levels, int16(slices.Index(shares, slices.Max(shares))))
	}
	d.decode(&p.common)
	return p
}

// independent returns o's chance if the columns had nothing to do with each other.
func (p *prior) independent(o *percept) float64 {
	chance := 1.0
	for i, level := range o.levels {
		if level != missing {
			chance *= p.marginals[i][level]
		}
	}
	return chance
}

func (p *prior) after(action int, o *percept) float64 {
	return p.byAction.smooth(context4{int32(action)}, o.symbol, p.independent(o))
}

// usual returns the commonest percept after an action, or nil if the log never has it.
func (d *data) usual(action int) *percept {
	if r, ok := d.prior.byAction.rows[context4{int32(action)}]; ok {
		return &d.percepts[r.top]
	}
	return nil
}
