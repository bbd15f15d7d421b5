package sweep

import (
	"cmp"
	"encoding/csv"
	"io"
	"os"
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
	err = atomicfile.Write(filepath.Join(f.Dir, episodesFile), func(w io.Writer) error {
		rows := csv.NewWriter(w)
		_ = rows.Write(episodeColumns) // an error recurs at every later write
		s, err = f.summarise(func(r record, cell *CellResult) error { return rows.Write(r.row(cell)) })
		rows.Flush()
		return cmp.Or(err, rows.Error())
	})
	for i := range s.Results {
		cell := &s.Results[i]
		cell.Cause = f.cells[i].cause
		cell.Failed = min(f.cells[i].failed, f.each-cell.Episodes) // another worker may have succeeded since
	}
	return s, Unwritable(err)
}

// IsFolder reports whether a sweep has been begun in dir.
func IsFolder(dir string) bool {
	_, err := readManifest(dir)
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, recordsFile))
	}
	return err == nil
}

// ReadSummary returns the summary of a folder. It writes nothing, so the sweep may be running.
func ReadSummary(dir string) (Summary, error) {
	m, err := readManifest(dir)
	if err != nil {
		return Summary{}, err
	}
	records, err := openStore(dir, m, os.O_RDONLY)
	if err != nil {
		return Summary{}, err
	}
	defer records.file.Close()
	return records.summarise(func(record, *CellResult) error { return nil })
}

// summarise reads all records, and calls visit for each.
func (s *store) summarise(visit func(record, *CellResult) error) (Summary, error) {
	summary := Summary{s.Manifest, make([]CellResult, s.Cells()), s.size()}
	for i := range summary.Results {
		world, planner := s.cell(i)
		versus := make([]difference, min(i%len(s.Planners), references))
		summary.Results[i] = CellResult{World: world, Planner: planner, versus: versus}
	}
	tallies := make([]eval.Tally, s.Cells())
	var own, other block
	err := s.blocks(func(j Job) error {
		cell := &summary.Results[j.Cell]
		if err := s.read(j, &own); err != nil {
			return err
		}
		for r := range own.all {
			if r.cutUnknown {
				r.Cut = r.Steps == s.Steps && !r.Success
			}
			tallies[j.Cell].Add(r.Episode)
			cell.HasGoal = r.hasGoal
			if err := visit(r, cell); err != nil {
				return err
			}
		}
		for i := range cell.versus {
			if err := s.read(Job{j.Cell - j.Cell%len(s.Planners) + i, j.First, j.End}, &other); err != nil {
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
	for i := range summary.Results {
		cell := &summary.Results[i]
		cell.Summary = tallies[i].Summary(cell.HasGoal)
		summary.Missing -= cell.Episodes
	}
	return summary, err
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
