package param

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Whole parses a whole number from least to most.
func Whole(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// Number parses a number from least to most.
func Number(text string, least, most float64) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= least && x <= most) {
		return 0, fmt.Errorf("it must be a number from %g to %g", least, most)
	}
	return x, nil
}

// Duration parses a positive Go duration, or a bare number of seconds.
func Duration(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("it must be a positive time, such as 50ms, or a number of seconds")
	}
	return d, nil
}

// Switch parses a truth value, in Go's words or YAML's.
func Switch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "1", "yes", "on":
		return true, nil
	case "false", "f", "0", "no", "off":
		return false, nil
	}
	return false, errors.New("it must be true or false")
}
