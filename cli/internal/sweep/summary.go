package sweep

import (
	"cmp"
	"encoding/csv"
	"io"
	"path/filepath"
	"strconv"

	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
)

// A planner is compared with those before it, but with no more than the first
// so many, since all pairs of a large grid are too many to read.
const references = 20

// Summary describes the episodes in a folder.
type Summary struct {
	Manifest
	// Results has every cell in order, even those without an episode.
	Results []CellResult
	// Missing counts the episodes that the folder lacks, whether they failed or not.
	Missing int
}

// CellResult is how one planner did in one world.
type CellResult struct {
	World string
	Planner
	eval.Summary
	// Failed counts the episodes that failed, and Cause is that of the first.
	Failed int
	Cause  string
	// versus has its differences from the first planners.
	versus []difference
}

// difference is one planner's results minus another's, episode by episode. Both
// met the same starts, so their luck cancels.
type difference struct {
	episodes                           int
	success, reward, discounted, steps eval.RunningStats
}

func (d *difference) add(a, b record) {
	d.episodes++
	d.success.Add(float64(bit(a.Success) - bit(b.Success)))
	d.reward.Add(a.Reward - b.Reward)
	d.discounted.Add(a.Return - b.Return)
	d.steps.Add(float64(a.Steps - b.Steps))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Summarise writes episodes.csv, and returns a summary of it.
func (f *Folder) Summarise() (s Summary, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s = Summary{f.Manifest, make([]CellResult, f.Cells()), f.size()}
	for i, state := range f.cells {
		world, planner := f.cell(i)
		s.Results[i] = CellResult{World: world, Planner: planner, Cause: state.cause, versus: make([]difference, min(i%len(f.Planners), references))}
	}
	tallies := make([]eval.Tally, f.Cells())
	err = atomicfile.Write(filepath.Join(f.Dir, episodesFile), func(w io.Writer) error {
		rows := csv.NewWriter(w)
		_ = rows.Write(episodeColumns) // an error recurs at every later write
		var own, other block
		err := f.blocks(func(j Job) error {
			cell := &s.Results[j.Cell]
			if err := f.read(j, &own); err != nil {
				return err
			}
			for r := range own.all {
				if r.cutUnknown {
					r.Cut = r.Steps == f.Steps && !r.Success
				}
				tallies[j.Cell].Add(r.Episode)
				cell.HasGoal = r.hasGoal
				if err := rows.Write(r.row(cell)); err != nil {
					return err
				}
			}
			for i := range cell.versus {
				if err := f.read(Job{j.Cell - j.Cell%len(f.Planners) + i, j.First, j.End}, &other); err != nil {
					return err
				}
				for a := range own.all {
					if b, ok := other.at(a.Index); ok {
						cell.versus[i].add(a, b)
					}
				}
			}
			return nil
		})
		rows.Flush()
		return cmp.Or(err, rows.Error())
	})
	for i := range s.Results {
		cell := &s.Results[i]
		cell.Summary = tallies[i].Summary(cell.HasGoal)
		cell.Failed = min(f.cells[i].failed, f.each-cell.Episodes) // another worker may have succeeded since
		s.Missing -= cell.Episodes
	}
	return s, Unwritable(err)
}

var episodeColumns = []string{
	"world", "planner", "episode", "success", "reward", "discounted_return", "steps", "recoveries", "iterations", "nodes", "model_steps",
}

func (r record) row(cell *CellResult) []string {
	whole := strconv.Itoa
	exact := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	success := ""
	if r.hasGoal {
		success = whole(bit(r.Success))
	}
	return []string{
		table.Text(cell.World), table.Text(cell.Label), whole(r.Index), success, exact(r.Reward), exact(r.Return), whole(r.Steps),
		whole(r.Stats.Recoveries), whole(r.Stats.Iterations), whole(r.Stats.Nodes), whole(r.Stats.Steps),
	}
}
