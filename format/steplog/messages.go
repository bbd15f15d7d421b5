package steplog

import (
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/steps"
)

// areMessages reports whether rows are messages of separate topics, and not steps:
// most actions have no reading beside them, or some sensor is never beside an action.
func (r *rows) areMessages() bool {
	var actions, bareActions, bareReadings int
	beside, apart := make([]int, len(r.sensors)), make([]int, len(r.sensors))
	for row := range r.actions {
		// An episode's first and last rows often have no action anyway.
		inner := !r.begins(row) && (!r.log.Layout.ActionAfter || !r.ends(row))
		senses := false
		for i, s := range r.sensors {
			switch {
			case math.IsNaN(s.at(row)):
				continue
			case r.acts(row):
				beside[i]++
			case inner:
				apart[i]++
			}
			senses = true
		}
		switch {
		case r.acts(row) && !senses:
			actions++
			bareActions++
		case r.acts(row):
			actions++
		case senses && inner:
			bareReadings++
		}
	}
	const few = 3 // readings, which could be apart by chance
	for i := range r.sensors {
		if beside[i] == 0 && apart[i] > few {
			return true
		}
	}
	return bareReadings > 0 && 2*bareActions > actions && 100*bareReadings >= bareActions
}

// dropCommandFields leaves out the columns that never change and come only with
// an action, as the unused fields of a ROS Twist do. They would pass for its readings.
func (r *rows) dropCommandFields() {
	var dropped []string
	r.sensors = slices.DeleteFunc(r.sensors, func(s sensor) bool {
		last := math.NaN()
		for row := range r.actions {
			x := s.at(row)
			if math.IsNaN(x) {
				continue
			}
			if !r.acts(row) || x != last && !math.IsNaN(last) {
				return false
			}
			last = x
		}
		dropped = append(dropped, s.Name)
		return true
	})
	if dropped != nil {
		r.report.notef("what comes only with an action and never changes is left out: %.200s", strings.Join(dropped, ", "))
	}
}

// joinMessages makes a step of each action, with the last reading of each sensor,
// and the sum of the rewards, before the next action.
func (r *rows) joinMessages() {
	j := joiner{
		rows:     r,
		streamed: r.actionsAreStreamed(),
		uses:     make([]int32, len(r.actions)),
		sources:  make([]int, len(r.sensors)),
	}
	for row := range r.actions {
		if r.begins(row) {
			r.inEpisode = false
		}
		if r.log.Layout.ActionAfter {
			j.read(row)
			j.act(row)
		} else {
			j.act(row)
			j.read(row)
		}
		if r.pays(row) && r.inEpisode {
			r.addReward(row)
			j.uses[row]++
		}
	}
	for row, line := range r.lines {
		switch {
		case j.uses[row] > 0:
		case r.acts(row):
			r.report.leaveOut(int(line), replacedAction)
		case r.senses(row):
			r.report.leaveOut(int(line), staleReading)
		default:
			r.report.leaveOut(int(line), emptyRow)
		}
	}
	r.dropUnusedActions()
}

// joiner adds messages to a log's last step, and counts those that later ones replace.
type joiner struct {
	*rows
	streamed bool
	// uses counts the cells of each row that are in the log.
	uses []int32
	// actionSource and sources are the rows of the last step's action and readings.
	actionSource int
	sources      []int
}

func (j *joiner) act(row int) {
	if !j.acts(row) {
		return
	}
	if last := j.log.Len() - 1; j.streamed && j.inEpisode && !j.log.Sensed(last) {
		j.log.Actions[last] = j.actions[row]
		j.uses[j.actionSource]--
	} else {
		j.addStep(j.actions[row])
	}
	j.actionSource = row
	j.uses[row]++
}

func (j *joiner) read(row int) {
	if !j.senses(row) {
		return
	}
	if !j.inEpisode {
		j.addStep(steps.NoAction)
	}
	earlier := j.log.Reading(j.log.Len() - 1)
	for i, s := range j.sensors {
		if math.IsNaN(s.at(row)) {
			continue
		}
		if !math.IsNaN(earlier[i]) {
			j.uses[j.sources[i]]--
		}
		j.sources[i] = row
		j.uses[row]++
	}
	j.addReadings(row)
}

// actionsAreStreamed reports whether actions come faster than readings, so that
// only the last before a reading counts. Otherwise one with none lost its reading.
func (r *rows) actionsAreStreamed() bool {
	var actions, unanswered int
	waiting := false
	for row := range r.actions {
		if r.acts(row) {
			actions++
			if waiting && !r.begins(row) {
				unanswered++
			}
			waiting = true
		}
		if r.senses(row) {
			waiting = false
		}
	}
	return 4*unanswered > actions
}

// dropUnusedActions leaves the log only the names of the actions that it has.
func (r *rows) dropUnusedActions() {
	log := r.log
	renumbered := map[int16]int16{steps.NoAction: steps.NoAction}
	var names []string
	for step, action := range log.Actions {
		if _, ok := renumbered[action]; !ok {
			renumbered[action] = int16(len(names))
			names = append(names, log.ActionNames[action])
		}
		log.Actions[step] = renumbered[action]
	}
	log.ActionNames = names
}
