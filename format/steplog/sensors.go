package steplog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/steps"
)

var remarksName = regexp.MustCompile(`(?i)^(note|remark|comment)s?$`)

// findSensors returns the columns without a role that sense something.
func (t *Table) findSensors(columns []*column, r roles, episodes []int, report *Report) ([]sensor, error) {
	var sensors []sensor
	var clocks []string
	for _, c := range columns {
		if remarksName.MatchString(c.name) && !r.has(c) {
			if !labels(c).empty() {
				report.notef("the column %s looks like remarks, so it is left out; to keep it, list it in --columns", c.name)
			}
			continue
		}
		if err := t.splitLists(c); err != nil {
			return nil, err
		}
		for _, leaf := range c.leaves() {
			if r.has(c) || r.has(leaf) {
				continue
			}
			s, err := t.interpret(leaf)
			if err != nil {
				return nil, err
			}
			if s.empty() { // such as the one after a separator at the end of each line
				report.Empty = append(report.Empty, s.Name)
				continue
			}
			clock, err := t.isClock(s, episodes)
			switch {
			case err != nil:
				return nil, err
			case clock:
				clocks = append(clocks, s.Name)
			case len(s.Labels) > steps.MaxLabels:
				report.notef("the column %s has more than %d labels, so it is left out", s.Name, steps.MaxLabels)
			default:
				sensors = append(sensors, s)
			}
		}
	}
	if len(clocks) == 1 {
		report.notef("the column %s looks like a time or a row number, so it is left out; "+
			"to keep it, list it in --columns", clocks[0])
	} else if len(clocks) > 1 {
		report.notef("the columns %.300s look like times or row numbers, so they are left out; to keep any, list it in --columns",
			strings.Join(clocks, ", "))
	}
	return sensors, nil
}

// chosenSensors returns the columns that the layout lists.
func (t *Table) chosenSensors(r roles, l steps.Layout) (sensors []sensor, err error) {
	chosen := map[*column]bool{}
	for _, name := range l.Columns {
		columns, err := t.findAll("a reading", name, l)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if r.has(c) || chosen[c] {
				return nil, fmt.Errorf("the column %s is given two uses", c.name)
			}
			chosen[c] = true
			var s sensor
			if steps.Find(l.Labelled, c.name) >= 0 {
				s = labels(c)
			} else if s, err = t.interpret(c); err != nil {
				return nil, err
			}
			if len(s.Labels) > steps.MaxLabels {
				return nil, fmt.Errorf("the column %s has more than %d labels; leave it out of --columns", c.name, steps.MaxLabels)
			}
			sensors = append(sensors, s)
		}
	}
	return sensors, nil
}

// unread names the columns that would be sensors if the layout did not list others.
func (t *Table) unread(sensors []sensor, r roles, episodes []int) (names []string) {
	read := map[*column]bool{}
	for _, s := range sensors {
		read[s.source] = true
	}
	for _, c := range t.columns {
		if read[c] || r.has(c) || !slices.ContainsFunc(c.leaves(), func(leaf *column) bool { return !read[leaf] }) {
			continue
		}
		found, err := t.findSensors([]*column{c}, r, episodes, &Report{})
		if err != nil {
			names = append(names, c.name)
		}
		for _, s := range found {
			if !read[s.source] {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

// sensors returns the chosen columns, or else all that sense something.
func (t *Table) sensors(r roles, l steps.Layout, episodes []int, report *Report) (sensors []sensor, err error) {
	if l.Columns == nil {
		sensors, err = t.findSensors(t.columns, r, episodes, report)
	} else {
		sensors, err = t.chosenSensors(r, l)
	}
	switch {
	case err != nil:
		return nil, err
	case len(sensors) == 0:
		return nil, errors.New("it has no column of readings; choose some with --columns")
	case len(sensors) > steps.MaxColumns:
		return nil, fmt.Errorf("it has %d columns of readings, but the limit is %d; choose some with --columns",
			len(sensors), steps.MaxColumns)
	case l.Header != nil:
		report.Unread = t.unread(sensors, r, episodes)
	}
	for _, s := range sensors {
		if s.Kind == steps.Text {
			s.noteLabels(report)
		}
	}
	return sensors, nil
}

// noteLabels points out labels that are no use to learn from.
func (s sensor) noteLabels(report *Report) {
	const enough = 20 // rows to judge by
	counts, total := make([]int, len(s.Labels)), 0
	for row := range s.source.rows {
		if x := s.at(row); x >= 0 {
			counts[int(x)]++
			total++
		}
	}
	if total >= enough && 2*len(counts) > total {
		report.notef("the column %s has %d different labels in %d rows, so it can hardly be predicted; "+
			"write it as numbers, or leave it out of --columns", s.Name, len(counts), total)
	}
	report.noteSlips(s.Name, s.Labels, counts)
}
