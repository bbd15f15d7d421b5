package steplog

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/steps"
)

// This file decides which column is what, and makes the log.

func (t *table) names() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

// find returns the column that a user gave by name or by number.
func (t *table) find(role, given string) (*column, error) {
	i := steps.Find(t.names(), given)
	if n, err := strconv.Atoi(given); i < 0 && err == nil && n >= 1 && n <= len(t.columns) {
		i = n - 1
	}
	if i < 0 {
		return nil, fmt.Errorf("for %s: %w", role, suggest.Unknown("column", given, t.names()))
	}
	return t.columns[i], nil
}

// role returns the column that a user gave, or else the first with a usual name, or nil.
func (t *table) role(role, given string, usual ...string) (*column, error) {
	if given != "" {
		return t.find(role, given)
	}
	for _, name := range usual {
		if i := steps.Find(t.names(), name); i >= 0 {
			return t.columns[i], nil
		}
	}
	return nil, nil
}

func (t *table) rename(names []string) error {
	if names != nil && len(names) != len(t.columns) {
		return fmt.Errorf("it has %d columns, but %d names were given", len(t.columns), len(names))
	}
	for i, name := range names {
		t.columns[i].name = name
	}
	for i, c := range t.columns {
		if c.name == "" {
			c.name = fmt.Sprint("column", i+1)
		}
		if steps.Find(t.names()[:i], c.name) >= 0 {
			return fmt.Errorf("two columns are named %s; rename one", c.name)
		}
	}
	return nil
}

// guessAction returns the only column of a few recurring words.
func (t *table) guessAction() (*column, error) {
	var wordy []*column
	for _, c := range t.columns {
		if s, err := t.interpret(c); err == nil && s.Kind == steps.Text && !stamps(s, len(c.rows)) {
			wordy = append(wordy, c)
		}
	}
	if len(wordy) != 1 {
		return nil, fmt.Errorf("no column is named action; choose one of %.200s with --action", strings.Join(t.names(), ", "))
	}
	return wordy[0], nil
}

var clockName = regexp.MustCompile(`(?i)^(#|i|n|no\.?|id|idx|index|row|line|step|seq|sequence|frame|tick|sample|t|ts|date|datetime|elapsed|time|timestamp|unnamed: 0)([ _(\[]\(?(m?s|us|ns|sec|seconds|stamp|no|number)[)\]]?)?$`)

var remarksName = regexp.MustCompile(`(?i)^(note|remark|comment)s?$`)

// stamps reports whether labels are nearly all different, as times of day are.
func stamps(s sensor, rows int) bool {
	return len(s.Labels) > steps.MaxLabels || len(s.Labels) > 5 && 3*len(s.Labels) > rows && !slices.ContainsFunc(s.Labels, func(label string) bool {
		return !strings.ContainsAny(label, "0123456789")
	}) && strings.ContainsAny(s.Labels[0], ":-/")
}

// clock reports whether a column tells the time or counts the rows, rather
// than sensing: it is named so, or it keeps rising within each episode.
func clock(c *column, s sensor, episodes []int) bool {
	if s.Kind == steps.Text {
		return stamps(s, len(c.rows)) || len(c.name) > 2 && clockName.MatchString(c.name)
	}
	var rises, falls int
	for row := 1; row < len(c.rows); row++ {
		if _, begins := slices.BinarySearch(episodes, row); begins {
			continue
		}
		if x, before := s.values[c.rows[row]], s.values[c.rows[row-1]]; x > before {
			rises++
		} else if x < before {
			falls++
		}
	}
	if s.Kind == steps.Boolean {
		return false
	}
	return falls == 0 && rises >= 7 || clockName.MatchString(c.name) && rises > 3*falls
}

// episodes returns the rows at which the episode column changes or the header was repeated.
func (t *table) episodes(c *column) (rows []int) {
	if c != nil {
		last := ""
		for row, i := range c.rows {
			if id := c.cell(int(i)); id != "" && !strings.EqualFold(id, last) { // an empty cell goes on as before
				rows, last = append(rows, row), id
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(rows, t.restarts...)))), func(row int) bool {
		return row == 0 || row == len(t.lines)
	})
}

func (t *table) log(l steps.Layout) (log *steps.Log, notes []string, err error) {
	names := l.Names
	if names == nil && !t.named && len(l.Header) == len(t.columns) {
		names = l.Header
	}
	if err := t.rename(names); err != nil {
		return nil, nil, err
	}
	l.Header = t.names()
	action, err1 := t.role("the action", l.Action, actionNames...)
	reward, err2 := t.role("the reward", l.Reward, "reward", "rewards")
	episode, err3 := t.role("the episode", l.Episode, "episode", "episodes")
	if err = errors.Join(err1, err2, err3); err == nil && action == nil {
		action, err = t.guessAction()
	}
	if err != nil {
		return nil, nil, err
	}
	log = &steps.Log{Layout: l, Episodes: t.episodes(episode)}
	rest := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c == action || c == reward || c == episode })
	sensors, notes, err := t.sensors(log, rest)
	if err == nil {
		err = t.actions(log, action)
	}
	if err == nil && reward != nil {
		err = t.rewards(log, reward)
	}
	if err != nil {
		return nil, nil, err
	}
	log.Layout.Columns = log.ColumnNames() // other logs are then read alike, whatever theirs look like
	if l.ActionAfter {
		delay(log)
	} else if slices.Index(t.columns, action) > slices.Index(t.columns, sensors[len(sensors)-1]) {
		notes = append(notes, fmt.Sprintf("each row's action (%s) is taken to come before its readings; if it came after them, add --action-after", action.name))
	}
	return log, notes, nil
}

// sensors fills in the log's readings, from the chosen columns or else from
// those of the rest that sense something, and returns the columns used.
func (t *table) sensors(log *steps.Log, rest []*column) (used []*column, notes []string, err error) {
	if log.Layout.Columns != nil {
		chosen := rest[:0:0]
		for _, name := range log.Layout.Columns {
			c, err := t.find("a reading", name)
			if err != nil {
				return nil, nil, err
			}
			if !slices.Contains(rest, c) || slices.Contains(chosen, c) {
				return nil, nil, fmt.Errorf("the column %s is given two uses", c.name)
			}
			chosen = append(chosen, c)
		}
		rest = chosen
	}
	var values [][]float64
	for _, c := range rest {
		s, err := t.interpret(c)
		switch {
		case err != nil:
			return nil, nil, err
		case log.Layout.Columns != nil && len(s.Labels) > steps.MaxLabels:
			return nil, nil, fmt.Errorf("the column %s has more than %d labels; leave it out of --columns", c.name, steps.MaxLabels)
		case log.Layout.Columns != nil:
		case !slices.ContainsFunc(s.values, func(x float64) bool { return !math.IsNaN(x) }):
			continue // such as the one after a separator at the end of each line
		case remarksName.MatchString(c.name):
			notes = append(notes, fmt.Sprintf("the column %s looks like remarks, so it is left out; to keep it, list it in --columns", c.name))
			continue
		case clock(c, s, log.Episodes):
			notes = append(notes, fmt.Sprintf("the column %s looks like a time or a row number, so it is left out; to keep it, list it in --columns", c.name))
			continue
		}
		used, values, log.Columns = append(used, c), append(values, s.values), append(log.Columns, s.Column)
	}
	if len(used) == 0 {
		return nil, nil, errors.New("it has no column of readings; choose some with --columns")
	}
	log.Readings = make([]float64, len(t.lines)*len(used))
	for i, c := range used {
		for row, cell := range c.rows {
			log.Readings[row*len(used)+i] = values[i][cell]
		}
	}
	return used, notes, nil
}

func (t *table) actions(log *steps.Log, c *column) error {
	s := labels(c)
	if len(s.Labels) == 0 || len(s.Labels) > steps.MaxActions {
		return fmt.Errorf("the column %s needs from 1 to %d different actions; choose another with --action, or round them", c.name, steps.MaxActions)
	}
	log.ActionNames, log.Actions = s.Labels, make([]int16, len(c.rows))
	for row, i := range c.rows {
		if log.Actions[row] = steps.NoAction; !math.IsNaN(s.values[i]) {
			log.Actions[row] = int16(s.values[i])
		}
	}
	return nil
}

func (t *table) rewards(log *steps.Log, c *column) error {
	s, err := t.interpret(c)
	if err == nil && s.Kind == steps.Text {
		err = fmt.Errorf("the column %s has words, but rewards are numbers", c.name)
	}
	if err != nil {
		return err
	}
	log.Rewards = make([]float64, len(c.rows))
	for row, i := range c.rows {
		if x := s.values[i]; !math.IsNaN(x) {
			log.Rewards[row] = x
		}
	}
	return nil
}

// delay moves each action, with its reward, on to the row whose readings it led to.
func delay(log *steps.Log) {
	copy(log.Actions[1:], log.Actions)
	if log.Rewards != nil {
		copy(log.Rewards[1:], log.Rewards)
	}
	for _, row := range append([]int{0}, log.Episodes...) {
		if log.Actions[row] = steps.NoAction; log.Rewards != nil {
			log.Rewards[row] = 0
		}
	}
}
