package steplog

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/suggest"
)

// The usual names of the columns that are no sensors, with the likeliest first.
var (
	actionNames  = []string{"action", "actions", "act", "command", "cmd", "move"}
	rewardNames  = []string{"reward", "rewards"}
	episodeNames = []string{"episode", "episodes", "episode id", "episode index", "episode no", "episode number"}
	// endNames are Gymnasium's flags on the last step of an episode.
	endNames = []string{"done", "terminated", "truncated", "terminal"}
)

// roles is the columns that are no sensors. Only the action is needed.
type roles struct {
	action          []*column
	reward, episode *column
}

// has reports whether a column has a role.
func (r roles) has(c *column) bool {
	return c == r.reward || c == r.episode || slices.Contains(r.action, c)
}

func columnNames(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// rename gives each column a name of its own.
func (t *Table) rename(l steps.Layout) error {
	names := l.Names
	unnamed := !slices.ContainsFunc(t.columns, func(c *column) bool { return c.name != "" })
	if names == nil && unnamed && len(l.Header) == len(t.columns) {
		names = l.Header
	}
	if names != nil && len(names) != len(t.columns) {
		return fmt.Errorf("it has %d columns, but %d names were given", len(t.columns), len(names))
	}
	taken := map[string]bool{}
	for i, c := range t.columns {
		if names != nil {
			c.name = names[i]
		}
		if c.name == "" {
			c.name = fmt.Sprint("column", i+1)
		}
		if taken[strings.ToLower(c.name)] {
			return fmt.Errorf("two columns are named %s; rename one", c.name)
		}
		taken[strings.ToLower(c.name)] = true
	}
	return nil
}

var itemName = regexp.MustCompile(`^(.+)\[(\d+)\]$`)

// find returns the column that a user gave by name or by number. role is for the error.
func (t *Table) find(role, given string) (*column, error) {
	given = strings.TrimSpace(given)
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, given) }); i >= 0 {
		return t.columns[i], nil
	}
	if n, err := strconv.Atoi(given); err == nil && n >= 1 && n <= len(t.columns) {
		return t.columns[n-1], nil
	}
	if parts := itemName.FindStringSubmatch(given); parts != nil {
		list, err := t.find(role, parts[1])
		if err == nil {
			err = t.splitLists(list)
		}
		if err != nil {
			return nil, err
		}
		if k, err := strconv.Atoi(parts[2]); err == nil && k < len(list.items) {
			return list.items[k], nil
		}
	}
	return nil, fmt.Errorf("for %s: %w", role, suggest.Unknown("column", given, columnNames(t.columns)))
}

// findAll is find for a column that may hold lists, and returns a column for each item.
func (t *Table) findAll(role, given string, l steps.Layout) ([]*column, error) {
	c, err := t.find(role, given)
	if err != nil {
		return nil, err
	}
	if steps.Find(l.Labelled, c.name) < 0 {
		err = t.splitLists(c)
	}
	return c.leaves(), err
}

// role returns the column that a user gave, or else the first with a usual name
// that is not listed as a sensor, or nil.
func (t *Table) role(role, given string, usual []string, l steps.Layout) (*column, error) {
	if given != "" {
		return t.find(role, given)
	}
	// A ROS topic's column, such as /robot/action/data or field.action, goes by its last word.
	lastPart := func(name string) string {
		name = strings.TrimSuffix(strings.TrimSuffix(name, "/data"), ".data")
		return strings.ToLower(name[strings.LastIndexAny(name, "/.")+1:])
	}
	for _, simplify := range []func(string) string{words, lastPart} {
		simplified := map[*column]string{}
		for _, c := range t.columns {
			simplified[c] = simplify(c.name)
		}
		for _, name := range usual {
			matches := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool {
				return simplified[c] != name || steps.Find(l.Columns, c.name) >= 0
			})
			if len(matches) > 1 {
				return nil, fmt.Errorf("%s could be any of %.200s; choose one with --%s",
					role, strings.Join(columnNames(matches), ", "), usual[0])
			}
			if len(matches) == 1 {
				return matches[0], nil
			}
		}
	}
	return nil, nil
}

func (t *Table) findRoles(l steps.Layout) (r roles, err error) {
	if r.reward, err = t.role("the reward", l.Reward, rewardNames, l); err != nil {
		return r, err
	}
	if r.episode, err = t.role("the episode", l.Episode, episodeNames, l); err != nil {
		return r, err
	}
	names := strings.Split(l.Action, ",")
	if l.Action == "" || steps.Find(columnNames(t.columns), l.Action) >= 0 {
		c, err := t.role("the action", l.Action, actionNames, l)
		if err == nil && c == nil {
			c, err = t.guessAction(r)
		}
		if err != nil {
			return r, err
		}
		names = []string{c.name}
	}
	for _, name := range names {
		columns, err := t.findAll("the action", name, l)
		if err != nil {
			return r, err
		}
		if i := slices.IndexFunc(columns, r.has); i >= 0 {
			return r, fmt.Errorf("the column %s is given two uses", columns[i].name)
		}
		r.action = append(r.action, columns...)
	}
	return r, nil
}

// guessAction returns the only column of a few recurring words.
func (t *Table) guessAction(r roles) (*column, error) {
	var wordy []*column
	for _, c := range t.columns {
		s, err := t.interpret(c)
		if err != nil || s.Kind != steps.Text || r.has(c) || isList(s.Labels[0]) || remarksName.MatchString(c.name) {
			continue
		}
		if clock, _ := t.isClock(s, nil); !clock { // only numbers give an error
			wordy = append(wordy, c)
		}
	}
	if len(wordy) != 1 {
		return nil, fmt.Errorf("no column is named action; choose one or more of %.200s with --action",
			strings.Join(columnNames(t.columns), ", "))
	}
	return wordy[0], nil
}

// findEpisodes returns the rows at which the episode column changes, or the header
// was repeated. Without such a column, a flag such as done ends an episode.
func (t *Table) findEpisodes(r roles, report *Report) []int {
	rows := slices.Clone(t.episodes)
	for _, c := range t.columns {
		isFlag := steps.Find(endNames, c.name) >= 0
		if c != r.episode && (r.episode != nil || !isFlag) {
			continue
		}
		if !isFlag {
			rows = append(rows, changes(c)...)
		} else if ends := t.flagged(c); len(ends) > 0 {
			rows = append(rows, ends...)
			report.notef("an episode is taken to end at each row where %s is true", c.name)
		}
	}
	slices.Sort(rows)
	return slices.DeleteFunc(slices.Compact(rows), func(row int) bool { return row == 0 || row == len(t.lines) })
}

// changes returns the rows in which a column changes. An empty cell goes on as before.
func changes(c *column) (rows []int) {
	last := ""
	for row := range c.rows {
		if row > 0 && c.rows[row] == c.rows[row-1] || isBlank(c.at(row)) {
			continue
		}
		if id := cell.Key(c.at(row)); id != last {
			if last != "" {
				rows = append(rows, row)
			}
			last = id
		}
	}
	return rows
}

// flagged returns the rows after those in which a column is true, unless it is so in most.
func (t *Table) flagged(c *column) (rows []int) {
	s, err := t.interpret(c)
	if err != nil || s.Kind != steps.Boolean {
		return nil
	}
	for row := range c.rows {
		if s.at(row) == 1 {
			rows = append(rows, row+1)
		}
	}
	if 2*len(rows) > len(c.rows) {
		return nil
	}
	return rows
}
