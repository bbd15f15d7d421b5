package steplog

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/steps"
)

// Log returns the table's steps, laid out as l says. It may be called once.
func (t *Table) Log(l steps.Layout) (*steps.Log, Report, error) {
	report := t.skipped
	report.Rows = len(t.lines)
	for _, omission := range report.LeftOut {
		report.Rows += omission.Rows
	}
	log, err := t.log(l, &report)
	if err != nil {
		return nil, Report{}, located(t.name, err)
	}
	return log, report, nil
}

func (t *Table) log(l steps.Layout, report *Report) (*steps.Log, error) {
	if err := t.rename(l); err != nil {
		return nil, err
	}
	roles, err := t.findRoles(l)
	if err != nil {
		return nil, err
	}
	r := rows{log: &steps.Log{Layout: l}, lines: t.lines, report: report, episodes: t.findEpisodes(roles, report)}
	if r.sensors, err = t.sensors(roles, l, r.episodes, report); err != nil {
		return nil, err
	}
	if r.actions, err = t.actions(r.log, roles.action, report); err != nil {
		return nil, err
	}
	if r.rewards, err = t.rewards(roles.reward); err != nil {
		return nil, err
	}
	messages := r.areMessages()
	if messages && l.Columns == nil {
		r.dropCommandFields()
	}
	log := r.log
	log.Layout.Header = columnNames(t.columns)
	log.Layout.Labelled = nil
	for _, s := range r.sensors {
		log.Columns = append(log.Columns, s.Column)
		if s.Kind == steps.Text {
			log.Layout.Labelled = append(log.Layout.Labelled, s.Name)
		}
	}
	log.Layout.Columns = log.ColumnNames() // other logs are then read alike, whatever theirs look like

	action := strings.Join(columnNames(roles.action), ",")
	if messages {
		report.notef("actions and readings are on rows of their own, "+
			"so each action (%s) is paired with the last readings before the next", action)
		r.joinMessages()
	} else {
		if !l.ActionAfter && t.place(roles.action[0]) > t.place(r.sensors[len(r.sensors)-1].source) {
			report.notef("each row's action (%s) is taken to come before its readings; "+
				"if it came after them, add --action-after", action)
		}
		r.copySteps()
	}
	if !log.Holds(log.Len()) {
		return nil, steps.ErrFull
	}
	return log, checkUsable(log, action, report)
}

// place returns the index of a column, or of the list that it is an item of.
func (t *Table) place(c *column) int {
	return slices.IndexFunc(t.columns, func(list *column) bool { return list == c || slices.Contains(list.items, c) })
}

// checkUsable refuses a log with nothing to learn from, and notes one with little.
func checkUsable(log *steps.Log, action string, report *Report) error {
	usable := log.Usable()
	if usable == 0 {
		return fmt.Errorf("it has no usable step: no action (%s) is followed by a reading in its episode; "+
			"check --action, --episode and --action-after", action)
	}
	if inner := log.Len() - 2*(len(log.Episodes)+1); 2*usable < inner {
		report.notef("only %d of its %d steps have both an action (%s) and a reading; "+
			"an empty action is a move that is not known, so repeat one that goes on", usable, log.Len(), action)
	}
	return nil
}

// rewards returns the reward of each row, with NaN for none. It is nil without a column.
func (t *Table) rewards(c *column) ([]float64, error) {
	if c == nil {
		return nil, nil
	}
	s, err := t.interpret(c)
	if err != nil {
		return nil, err
	}
	if s.Kind == steps.Text {
		return nil, fmt.Errorf("the column %s has words, but rewards are numbers", c.name)
	}
	if i := slices.IndexFunc(s.values, func(x float64) bool { return math.IsInf(x, 0) }); i >= 0 {
		return nil, faultf(t.lineOf(c, i), "the column %s has %s, but a reward is finite; write a large number", c.name, c.cell(i))
	}
	rewards := make([]float64, len(c.rows))
	for row := range rewards {
		rewards[row] = s.at(row)
	}
	return rewards, nil
}

// rows turns a table's rows, once they are understood, into a log's steps.
type rows struct {
	lines    []int32
	actions  []int16
	sensors  []sensor
	rewards  []float64
	episodes []int

	log    *steps.Log
	report *Report
	// inEpisode is whether the log's last step is of the present episode.
	inEpisode bool
}

func (r *rows) begins(row int) bool {
	_, found := slices.BinarySearch(r.episodes, row)
	return row == 0 || found
}

func (r *rows) ends(row int) bool { return row+1 == len(r.actions) || r.begins(row+1) }

func (r *rows) acts(row int) bool { return r.actions[row] != steps.NoAction }

func (r *rows) pays(row int) bool { return r.rewards != nil && !math.IsNaN(r.rewards[row]) }

func (r *rows) senses(row int) bool {
	return slices.ContainsFunc(r.sensors, func(s sensor) bool { return !math.IsNaN(s.at(row)) })
}

// addStep adds a step with no readings yet.
func (r *rows) addStep(action int16) {
	log := r.log
	if !r.inEpisode && log.Len() > 0 {
		log.Episodes = append(log.Episodes, log.Len())
	}
	r.inEpisode = true
	log.Actions = append(log.Actions, action)
	for range r.sensors {
		log.Readings = append(log.Readings, math.NaN())
	}
	if r.rewards != nil {
		log.Rewards = append(log.Rewards, 0)
	}
}

// addReadings gives the last step a row's readings.
func (r *rows) addReadings(row int) {
	readings := r.log.Reading(r.log.Len() - 1)
	for i, s := range r.sensors {
		if x := s.at(row); !math.IsNaN(x) {
			readings[i] = x
		}
	}
}

// addReward adds a row's reward to that of the last step.
func (r *rows) addReward(row int) {
	if r.pays(row) {
		r.log.Rewards[r.log.Len()-1] += r.rewards[row]
	}
}

const (
	emptyRow       = "no action, reading or reward"
	replacedAction = "another action came before any reading"
	staleReading   = "newer readings came before the next action"
)

// copySteps makes a step of each row. If actions came after readings, a row's
// action and reward go with the next row's readings.
func (r *rows) copySteps() {
	r.log.Readings = make([]float64, 0, (len(r.lines)+len(r.episodes)+1)*len(r.sensors))
	awaiting := false // whether the last step waits for this row's readings
	for row, action := range r.actions {
		if r.begins(row) {
			r.inEpisode = false
			awaiting = false
		}
		switch {
		case !r.acts(row) && !r.senses(row) && !r.pays(row):
			r.report.leaveOut(int(r.lines[row]), emptyRow)
		case !r.log.Layout.ActionAfter:
			r.addStep(action)
			r.addReadings(row)
			r.addReward(row)
		default:
			if !awaiting {
				r.addStep(steps.NoAction)
			}
			r.addReadings(row)
			// An episode's last action has no readings after it, and is kept for its reward.
			awaiting = !r.ends(row) || r.acts(row) && r.pays(row)
			if awaiting {
				r.addStep(action)
			}
			// With no last action, a reward on the last row can only be for arriving there.
			r.addReward(row)
		}
	}
}
