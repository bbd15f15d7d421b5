package suffix

import (
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

func occurrences(text, pattern []int32) (n int32) {
	for i := range len(text) - len(pattern) + 1 {
		if slices.Equal(text[i:i+len(pattern)], pattern) {
			n++
		}
	}
	return n
}

func TestMatchesAndCountsAgreeWithPlainSearch(t *testing.T) {
	testkit.Property(t, 200, func(t *testing.T, r *reckon.Rand) {
		kinds := []int{1, 2, 3, 40}[r.IntN(4)]
		random := func(n int) (tokens []int32) {
			for range n {
				tokens = append(tokens, int32(r.IntN(1+r.IntN(kinds))))
			}
			return tokens
		}
		text, query := random(r.IntN(300)), random(60)
		a := New(len(text), slices.Values(text))
		counts, m := a.Counts(), Match{}
		for i, token := range query {
			m = a.Extend(m, token)
			longest := 0
			for longest <= i && occurrences(text, query[i-longest:i+1]) > 0 {
				longest++
			}
			if int(m.Length) != longest {
				t.Fatalf("the match has %d tokens, want %d", m.Length, longest)
			}
			for s := m; s.State != Root; s = a.Shorten(s) {
				if want := occurrences(text, query[i+1-int(s.Length):i+1]); counts[s.State] != want {
					t.Fatalf("a suffix of %d is counted %d times, want %d", s.Length, counts[s.State], want)
				}
			}
		}
	})
}
