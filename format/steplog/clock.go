package steplog

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/steps"
)

// These match a column's name as words returns it.
var (
	// stampName is a time step, or a part of a time stamp or of a ROS header, whatever its values.
	stampName = regexp.MustCompile(`^(dt|delta t(ime)?)$|(^| )(header (seq|frame id)|stamp|timestamp|scan time|time increment|` +
		`nsecs?|nanosecs?|tv [un]?sec|time (m|u|micro)secs?)( |$)`)
	// timeName is a time if it rises. An echo's time does not.
	timeName = regexp.MustCompile(`(^| )(t|ts|time|date|datetime|clock|elapsed|uptime|millis|micros|m?secs?|seconds|ms)` +
		`( (m?s|us|µs|ns|secs?|seconds))?$`)
	// counterName is a row's number if it rises.
	counterName = regexp.MustCompile(`^(i|n|no|id|idx|index|row|line|(time ?)?step|seq|sequence|frame|tick|sample|unnamed 0|)` +
		`( (no|number))?$`)
	// calendarName is a part of a clock if the next column, or the one before, is one too.
	calendarName = regexp.MustCompile(`^((time|t) )?(year|month|day|date|time|hour|hr|min|minute|sec|second|` +
		`ms|us|ns|(m|u|milli|micro|nano)sec(ond)?|milli|micro|nano)s?$`)

	camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	notWord   = regexp.MustCompile(`[^\pL\pN]+`)
)

// words returns a name in lower-case words: /odom/header.frameId gives "odom header frame id".
func words(name string) string {
	name = camelCase.ReplaceAllString(name, "$1 $2")
	return strings.ToLower(strings.TrimSpace(notWord.ReplaceAllString(name, " ")))
}

// trend is how a column changes from one reading to the next.
type trend struct {
	rises, falls, ties int  // within episodes
	restarts           int  // falls between episodes
	even               bool // whether all rises are equal
}

func trendOf(s sensor, episodes []int) trend {
	tr := trend{even: true}
	last, lastRise := math.NaN(), 0.0
	begun := false
	for row := range s.source.rows {
		if len(episodes) > 0 && episodes[0] == row {
			begun = true
			episodes = episodes[1:]
		}
		x := s.at(row)
		switch {
		case math.IsNaN(x):
			continue
		case begun && x < last:
			tr.restarts++
		case begun:
		case x > last:
			tr.even = tr.even && (tr.rises == 0 || math.Abs(x-last-lastRise) < 1e-6*lastRise)
			tr.rises++
			lastRise = x - last
		case x < last:
			tr.falls++
		case x == last:
			tr.ties++
		}
		last = x
		begun = false
	}
	return tr
}

// What it takes for a column with no telling name to be a clock.
const (
	fewestRises = 7
	// A clock may restart with its robot, but a heading wraps round more often.
	mostFalls, risesPerFall = 3, 50
)

// isClock reports whether a column tells the time or counts the rows, rather than sensing.
func (t *Table) isClock(s sensor, episodes []int) (bool, error) {
	name := words(s.Name)
	named := timeName.MatchString(name) || counterName.MatchString(name) || s.source == t.index
	switch s.Kind {
	case steps.Text:
		return timesOfDay(s) || stampName.MatchString(name) || t.inCalendar(s.source) || len(name) > 2 && named, nil
	case steps.Boolean:
		return stampName.MatchString(name) || t.inCalendar(s.source), nil
	}
	tr := trendOf(s, episodes)
	isTime := timeName.MatchString(name) || strings.HasSuffix(name, "stamp")
	if isTime && tr.falls >= fewestRises && tr.rises == 0 && tr.restarts == 0 && !t.inCalendar(s.source) {
		return false, faultf(int(t.lines[0]), "the column %s runs backwards; sort the rows with the oldest first, "+
			"or choose the sensors with --columns", s.Name)
	}
	switch {
	case stampName.MatchString(name), t.inCalendar(s.source), named && tr.rises > 3*tr.falls:
		return true, nil
	case tr.rises < fewestRises || tr.falls > mostFalls || tr.rises < risesPerFall*tr.falls:
		return false, nil
	case tr.falls+tr.restarts == 0:
		return true, nil
	}
	// A place that is only ever approached from one side also rises, but it pauses and recurs.
	recurs := 2*len(s.values) <= tr.rises+tr.ties
	return tr.ties == 0 && tr.even || !recurs && (tr.ties == 0 || tr.falls == 0), nil
}

// inCalendar reports whether a column is one of several that make up a clock, such as minute and second.
func (t *Table) inCalendar(c *column) bool {
	isPart := func(i int) bool {
		return i >= 0 && i < len(t.columns) && calendarName.MatchString(words(t.columns[i].name))
	}
	if !calendarName.MatchString(words(c.name)) {
		return false
	}
	i := slices.Index(t.columns, c)
	return isPart(i-1) || isPart(i+1)
}

// timesOfDay reports whether labels are nearly all different, and are written as dates or times are.
func timesOfDay(s sensor) bool {
	wordy := func(label string) bool { return !strings.ContainsAny(label, "0123456789") }
	return len(s.Labels) > 5 && (3*len(s.Labels) > len(s.source.rows) || len(s.Labels) > steps.MaxLabels) &&
		!slices.ContainsFunc(s.Labels, wordy) && strings.ContainsAny(s.Labels[0], ":-/")
}
