package macro

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/macrostep"
	"github.com/reckon/reckon/internal/search"
)

// This file follows macro-actions and courses from many states at once.

// newRunner returns the world's own runner, or one that takes a state at a time.
func newRunner[S, A any, M comparable](w World[S, A, M]) macrostep.Runner[S, M] {
	if batched, ok := w.(macrostep.Batched[S, M]); ok {
		return batched.NewRunner()
	}
	return func(results *macrostep.Results[S], states []S, m M, r *reckon.Rand) {
		for i, s := range states {
			next, reward, event, done := w.Run(s, m, r)
			if len(results.Rewards) > 0 {
				results.Rewards[i] = reward
			}
			results.Total += reward
			if event {
				results.Stopped.Add(next, i)
				results.Points = append(results.Points, int32(w.Nearest(next)))
			} else if !done {
				results.Moving.Add(next, i)
			}
		}
	}
}

// run follows a macro-action from each state. Its results take turns in two buffers,
// so the states may be those of the last call's results.
func (s *searcher[S, A, M]) run(states []S, m M, eachReward bool) *macrostep.Results[S] {
	s.latest = 1 - s.latest
	results := &s.results[s.latest]
	results.Reset(len(states), eachReward)
	s.runner(results, states, m, &s.rand)
	s.work.Steps += len(states)
	return results
}

// advance is run. It returns the states that are still under way and the sum of the
// rewards, and puts the states that had an event in s.events.
func (s *searcher[S, A, M]) advance(b []S, m M) (moving []S, reward float64) {
	results := s.run(b, m, false)
	reward = results.Total
	if s.overestimate > 0 {
		for _, i := range results.Stopped.Origins {
			if s.world.OnGrid(b[i]) {
				reward -= s.overestimate
			}
		}
	}
	s.events.Clear()
	s.events.add(results.Points, 1)
	return results.Moving.States, reward
}

// ending is an event in which a course ends.
type ending[S any] struct {
	state  S
	origin int32 // the index of the state that the course began from
	point  int32
	t      int32   // the macro-action in which it came
	weight float32 // the discount after it
}

// follow follows a course from each state, and returns each one's discounted reward,
// and the endings. They are valid until the next call.
func (s *searcher[S, A, M]) follow(states []S, course []M) (rewards []float64, endings []ending[S]) {
	rewards, endings = search.Sized(s.rewards, len(states)), s.endings[:0]
	clear(rewards)
	// The states that are still under way began from these.
	origins := s.origins[:0]
	for i := range states {
		origins = append(origins, int32(i))
	}
	s.origins = origins
	weight := 1.0
	for t := 0; t < horizon && len(states) > 0; t++ {
		results := s.run(states, s.macro(course, t), true)
		for i, origin := range origins {
			rewards[origin] += weight * results.Rewards[i]
		}
		weight *= discount
		for k, i := range results.Stopped.Origins {
			endings = append(endings, ending[S]{results.Stopped.States[k], origins[i], results.Points[k], int32(t), float32(weight)})
		}
		for k, i := range results.Moving.Origins {
			results.Moving.Origins[k] = origins[i]
		}
		states, origins = results.Moving.States, results.Moving.Origins
	}
	for _, origin := range origins {
		rewards[origin] += weight * s.vectors.least
	}
	s.rewards = rewards
	s.endings = endings
	return rewards, endings
}
