package mazefile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/world/maze"
)

// In a drawing, lines of posts and lines of cells alternate. Posts and upright
// walls stand at a fixed pitch, usually of four characters.

const posts = "O+.*"

// topWall matches a line of posts. At an unusual pitch it takes two cells, so
// that a box around a title does not pass for a maze.
var topWall = regexp.MustCompile(`^[O+.*](---[O+.*]|((-+| +)[O+.*]){2,}$)`)

var errGap = errors.New("the outer wall has a gap; close it, and mark a way out with G")

// drawing returns the lines from the top wall to the last that looks like part
// of a maze. Those before and after are comments.
func drawing(lines []line) []line {
	first := slices.IndexFunc(lines, func(l line) bool {
		return strings.Contains(l.text, "-") && topWall.MatchString(l.text)
	})
	if first < 0 {
		return nil
	}
	wall := strings.Repeat("-", pitch(lines[first].text)-1)
	for last := len(lines) - 1; ; last-- {
		text := lines[last].text
		isPosts := strings.ContainsAny(text[:1], posts) && strings.Contains(text, wall) && !strings.HasPrefix(text, "* ")
		if last == first || text[0] == '|' || isPosts {
			return lines[first : last+1]
		}
	}
}

// pitch returns the distance from one post of a top wall to the next.
func pitch(top string) int { return 1 + strings.IndexAny(top[1:], posts) }

func readDrawing(name string, lines []line) (maze.Plan, error) {
	step := pitch(lines[0].text)
	for i, l := range lines {
		if err := checkLine(lines, i, step); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, l.number, err)
		}
	}
	plan := make(maze.Plan, len(lines)/2)
	for y := range plan {
		above, row, below := lines[2*y].text, lines[2*y+1].text, lines[2*y+2].text
		for x := 0; x+step < len(row); x += step {
			plan[y] = append(plan[y], maze.Cell{
				Open: [4]bool{
					maze.East:  row[x+step] == ' ',
					maze.North: above[x+1] == ' ',
					maze.West:  row[x] == ' ',
					maze.South: below[x+1] == ' ',
				},
				Start: strings.Contains(row[x:x+step], "S"),
				Goal:  strings.Contains(row[x:x+step], "G"),
			})
		}
	}
	return plan, nil
}

// checkLine says what is wrong with the i'th line of a drawing.
func checkLine(lines []line, i, step int) error {
	text, width := lines[i].text, len(lines[0].text)
	ofPosts, last := i%2 == 0, i == len(lines)-1
	// A line that is too short or too long has all its later marks out of place.
	if len(text) != width && strings.Trim(text, posts+"-| SG") == "" {
		return fmt.Errorf("this line has %d characters, but the top wall has %d", len(text), width)
	}
	for x, mark := range text {
		if err := checkMark(mark, x, ofPosts, x%step == 0); err != nil {
			return err
		}
	}
	switch {
	case (width-1)%step != 0:
		return errors.New("the top wall must end with a post")
	case last && (!ofPosts || i == 0):
		return errors.New("the bottom wall is missing")
	}
	for x := 1; ofPosts && x < width; x += step {
		wall := text[x : x+step-1]
		if strings.Contains(wall, " ") && strings.Contains(wall, "-") {
			return fmt.Errorf("the wall at character %d is only partly drawn", x+1)
		}
		if wall[0] == ' ' && (i == 0 || last) {
			return errGap
		}
	}
	return nil
}

// checkMark says what is wrong with the character at x. upright is whether x is
// in line with the posts.
func checkMark(mark rune, x int, ofPosts, upright bool) error {
	var allowed, expected string
	switch {
	case ofPosts && upright:
		allowed, expected = posts+"-| ", "a post, such as o or +"
	case ofPosts:
		allowed, expected = "- ", "a wall of - or a blank"
	case upright:
		allowed, expected = "| ", "a wall | or a blank"
	default:
		allowed, expected = "SG ", "a cell with S, G or a blank"
	}
	switch {
	case strings.ContainsRune(allowed, mark):
		return nil
	case mark == '.' && ofPosts != upright:
		return fmt.Errorf(`the dot "." at character %d marks a wall that is not known; draw the wall, or leave a blank`, x+1)
	}
	return fmt.Errorf("%q at character %d is out of place: expected %s", string(mark), x+1, expected)
}
