package maze_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/reckontest"
	"github.com/reckon/reckon/world/maze"
)

func draw(text string) (*maze.Maze, error) {
	return maze.New(testkit.Must(mazefile.Read("maze", strings.NewReader(text))))
}

func truth(m *maze.Maze, s maze.State, a maze.Action) maze.Observation {
	_, o, _, _ := testkit.Must(m.WithNoise(maze.Noise{})).Step(s, a, new(reckon.Rand))
	return o
}

type move struct {
	Action      maze.Action
	Seen, Truth maze.Observation
}

// walk takes random legal actions.
func walk(m *maze.Maze, steps int, r reckon.Rand) (moves []move) {
	for s := m.Initial(&r); len(moves) < steps; {
		open := reckon.OpenActions(nil, m, m.Actions(), s)
		a := open[r.IntN(len(open))]
		next, o, _, _ := m.Step(s, a, &r)
		moves = append(moves, move{a, o, truth(m, s, a)})
		s = next
	}
	return moves
}

// Its stops are a corner, two dead ends and the goal. The closed corridor does not count.
const hook = `
o---o---o---o---o
|         G     |
o   o---o---o---o
|   |           |
o---o---o---o---o`

func TestWorkedRuns(t *testing.T) {
	m := testkit.Must(draw(hook))
	if stops, goals, starts := m.Size(); stops != 4 || goals != 1 || starts != 4 {
		t.Fatalf("%d stops, %d goals, %d starts", stops, goals, starts)
	}
	r, s := new(reckon.NewRand(1)), maze.State(-1)
	for s < 0 || !m.Legal(s, maze.Back) || !truth(m, s, maze.Back).Right {
		s = m.Initial(r) // until it is at the bottom of the hook
	}
	for i, c := range []struct {
		action maze.Action
		legal  bool
		want   maze.Observation
	}{
		{maze.Forward, false, maze.Observation{}},
		{maze.Back, true, maze.Observation{Right: true, Distance: 33}},
		{maze.Left, false, maze.Observation{Right: true}},
		{maze.Right, true, maze.Observation{Front: true, Distance: 66}},
	} {
		legal, exact := m.Legal(s, c.action), truth(m, s, c.action)
		next, o, reward, done := m.Step(s, c.action, r)
		if legal != c.legal || exact != c.want || math.Abs(o.Distance-exact.Distance) > 8*exact.Distance/maze.CellSize || done != (i == 3) || (reward == 1) != done {
			t.Errorf("%v: legal %v, %+v read as %+v, reward %v, done %v", c.action, legal, exact, o, reward, done)
		}
		s = next
	}
	if next, reward, done := m.Move(s, maze.Forward, r); next != s || reward != 0 || !done {
		t.Errorf("the goal leads to %v and pays %v", next, reward)
	}
}

func cubicle2(noise maze.Noise) *maze.Maze {
	return testkit.Must(testkit.Must(maze.New(testkit.Must(mazefile.Builtin("cubicle2")))).WithNoise(noise))
}

func TestModelsKeepTheRules(t *testing.T) {
	m := testkit.Must(draw(hook))
	if err := errors.Join(
		reckontest.CheckModel(m), reckontest.CheckModel(cubicle2(maze.Noise{Odometry: 8, Walls: 0.3})),
		reckontest.CheckModel(testkit.Must(maze.NewTable(m)).Model()),
	); err != nil {
		t.Error(err)
	}
}

func TestNoise(t *testing.T) {
	const n = 100_000
	var wrong, cells, squares float64
	for _, move := range walk(cubicle2(maze.Noise{Odometry: 8, Walls: 0.1}), n, reckon.NewRand(1)) {
		off := move.Seen.Distance - move.Truth.Distance
		if move.Seen.Distance = move.Truth.Distance; move.Seen != move.Truth {
			wrong++
		}
		cells, squares = cells+move.Truth.Distance/maze.CellSize, squares+off*off
	}
	testkit.Near(t, "the share with a wrong wall", wrong/n, 0.1, 0.004)
	testkit.Near(t, "the variance for each cell", squares/cells, 64.0/3, 0.4)
}

// If a belief is exact, it gives the true state the chance that it gives itself.
func TestBeliefIsCalibrated(t *testing.T) {
	const n = 20_000
	m, r := cubicle2(maze.Noise{Odometry: 25, Walls: 0.3}), new(reckon.NewRand(1))
	b := maze.NewBelief(m)
	var truth, own float64
	for range n {
		b.Reset(*r)
		s := m.Initial(r)
		for range 2 {
			a := maze.Action(r.IntN(4))
			var o maze.Observation
			if s, o, _, _ = m.Step(s, a, r); testkit.Must(b.Update(a, o)) {
				t.Fatal("it lost the true state")
			}
		}
		chances, d := map[maze.State]float64{}, b.Distribution()
		for i, s := range d.States {
			chances[s] += d.P(i)
		}
		truth += chances[s]
		for _, p := range chances {
			own += p * p
		}
	}
	testkit.Near(t, "the mean chance of the true state", truth/n, own/n, 0.008)
}

func TestBeliefRecovers(t *testing.T) {
	m := cubicle2(maze.PaperNoise)
	b, recoveries := maze.NewBelief(m), 0
	for seed := range uint64(5) { // each walk starts somewhere else
		for _, move := range walk(m, 20, reckon.NewRand(seed)) {
			if testkit.Must(b.Update(move.Action, move.Seen)) {
				recoveries++
			}
		}
	}
	before := slices.Clone(b.Distribution().States)
	if _, err := b.Update(maze.Left, maze.Observation{Distance: 5000}); recoveries < 3 || !errors.Is(err, reckon.ErrImpossible) || !slices.Equal(before, b.Distribution().States) {
		t.Errorf("%d recoveries, then %v", recoveries, err)
	}
}

func TestMazesWithNowhereToGo(t *testing.T) {
	for text, want := range map[string]string{
		"o---o\n|   |\no---o":                         "nowhere to start",
		"o---o---o---o\n| S     | G |\no---o---o---o": "no goal can be reached",
	} {
		if _, err := draw(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// spy notes whether it is ever told the open actions.
type spy struct {
	reckon.Agent[maze.Action, maze.Observation]
	told bool
}

func (*spy) Reset(reckon.Rand)                                    {}
func (*spy) Sense(maze.Observation) error                         { return nil }
func (*spy) Observe(maze.Action, maze.Observation, float64) error { return nil }

func (s *spy) Act(_ context.Context, open []maze.Action) (maze.Action, error) {
	s.told = s.told || len(open) > 0
	return maze.Left, nil
}

func TestOpenActionsAreToldOnlyIfWallsAreNeverMisread(t *testing.T) {
	for _, walls := range []float64{0, 0.02} {
		agent := &spy{}
		newAgent := func() (reckon.Agent[maze.Action, maze.Observation], error) { return agent, nil }
		testkit.Must(eval.Run(t.Context(), cubicle2(maze.Noise{Walls: walls}), newAgent, eval.Config{Episodes: 1}))
		if agent.told != (walls == 0) {
			t.Errorf("with wall errors of %v, told is %v", walls, agent.told)
		}
	}
}
