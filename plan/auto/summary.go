package auto

import (
	"fmt"
	"math"
	"strings"
)

// Summary says in one line what was chosen, and what it is expected to earn.
func (p *Prepared[S, A, O]) Summary() string {
	var text strings.Builder
	switch p.Chosen {
	case States:
		fmt.Fprintf(&text, "a table of %d states, %s", len(p.tables.stateIndex), p.describeSolution())
	case Cells:
		fmt.Fprintf(&text, "a table of %d cells of states, %s", p.tables.States, p.describeSolution())
	case Network:
		fmt.Fprintf(&text, "a belief tree with a neural value, learned from %d beliefs", p.BeliefValue.Samples)
	case Blind:
		text.WriteString("a blind policy")
	}
	for i, s := range p.Scores {
		separator := ","
		if i == 0 {
			separator = "; in trials"
		}
		fmt.Fprintf(&text, "%s %s %.3g ± %.2g", separator, s.Method, s.Mean, 2*s.Error)
	}
	fmt.Fprintf(&text, "; %s earns %.3g", p.describeBlind(), p.blindValue())
	return text.String()
}

func (p *Prepared[S, A, O]) describeSolution() string {
	if p.Solution.Optimal {
		return fmt.Sprintf("solved for a value of %.4g", p.Solution.Value)
	}
	return fmt.Sprintf("with %d alpha vectors worth %.4g", len(p.Solution.Vectors), p.Solution.Value)
}

func (p *Prepared[S, A, O]) describeBlind() string {
	return fmt.Sprintf("repeating %+v", p.probe.Actions[p.Blind.Action])
}

// blindValue is exact where the states are listed.
func (p *Prepared[S, A, O]) blindValue() float64 {
	if p.Chosen == States && !p.probe.Restricts {
		return p.tables.AtStart(p.Values.Lower)
	}
	return p.Blind.Mean
}

// Warning is empty, unless nothing was found that clearly beats a blind policy.
func (p *Prepared[S, A, O]) Warning() string {
	lead := math.Inf(-1) // over the blind policy, less its uncertainty
	if p.Chosen == States && len(p.Scores) == 0 {
		const rounding = 1e-3
		lead = p.Solution.Value - p.blindValue() - rounding*math.Abs(p.Solution.Value)
	}
	for _, s := range p.Scores {
		if s.Method == p.Chosen {
			lead = max(lead, s.lead(p.Blind))
		}
	}
	switch {
	case lead > 0:
		return ""
	case p.Solution.Optimal && p.Chosen == States:
		return fmt.Sprintf("no policy does better in this model than %s", p.describeBlind())
	default:
		return fmt.Sprintf("nothing was found that does better than %s; more effort, or a reward for progress, may help", p.describeBlind())
	}
}
