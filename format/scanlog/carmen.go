package scanlog

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/robot/localise"
)

// MaxLine is the most bytes in a line of a CARMEN log.
const MaxLine = 1 << 20

// carmenReach is the least FLASER reading that is no return. The line does not
// say, and its lasers mark one by 50 m or more.
const carmenReach = 40

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(3)
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(start, []byte("BZh")):
		return bzip2.NewReader(buffered), nil
	}
	return buffered, nil
}

// readCarmen reads the FLASER or ROBOTLASER1 lines of a CARMEN log, whichever kind
// comes first, plain or through gzip or bzip2. As in the field's corrected logs, the
// robot's base is taken to be its laser, and a time is the logger's.
func readCarmen(r io.Reader, options Options, yield func(*Reading) bool) error {
	r, err := decompress(r)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, MaxLine)
	var (
		line    carmenLine
		reading Reading
		kind    string
		pending error // a bad line, which is forgiven if it is the last
		number  int
		scans   int
	)
	for lines.Scan() {
		number++
		line.split(lines.Bytes())
		if len(line.words) == 0 {
			continue
		}
		if pending != nil {
			return pending
		}
		if kind == "" && (line.is("FLASER") || line.is("ROBOTLASER1")) {
			kind = string(bytes.ToUpper(line.words[0]))
		}
		if !line.is(kind) {
			continue
		}
		if err := line.parse(&reading); err != nil {
			pending = fmt.Errorf("line %d: %s: %w", number, kind, err)
			continue
		}
		scans++
		if options.Mount != nil {
			reading.Scan.Mount = *options.Mount
		}
		if !yield(&reading) {
			return nil
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over %d MB", number+1, MaxLine>>20)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case scans == 0 && pending != nil:
		return pending
	case scans == 0:
		return errors.New("it is neither a bag nor a CARMEN log with FLASER or ROBOTLASER1 lines")
	case pending != nil || err != nil:
		options.notef("the log is cut off, and is read as far as it goes")
	}
	return nil
}

// carmenLine hands out a line's numbers in turn, and keeps the first error.
type carmenLine struct {
	words [][]byte
	next  int
	err   error
}

func (l *carmenLine) split(text []byte) {
	*l = carmenLine{words: slices.AppendSeq(l.words[:0], bytes.FieldsSeq(text)), next: 1}
}

func (l *carmenLine) is(kind string) bool { return bytes.EqualFold(l.words[0], []byte(kind)) }

func (l *carmenLine) fail(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

func (l *carmenLine) number() float64 {
	if l.next >= len(l.words) {
		l.fail("it ends early, after %d words", len(l.words))
		return 0
	}
	x, err := strconv.ParseFloat(string(l.words[l.next]), 64)
	if err != nil {
		l.fail("word %d is %.20q, but must be a number", l.next+1, l.words[l.next])
	}
	l.next++
	return x
}

// list reads a count, and then so many numbers.
func (l *carmenLine) list(to []float64) []float64 {
	count := l.number()
	if !(count >= 0 && count <= float64(len(l.words)-l.next)) || count != math.Trunc(count) {
		l.fail("it promises %g readings, but has %d more words", count, len(l.words)-l.next)
		return to
	}
	for range int(count) {
		to = append(to, l.number())
	}
	return to
}

func (l *carmenLine) parse(to *Reading) error {
	scan := localise.Scan{Ranges: to.Scan.Ranges[:0]}
	ignored := 3 // the base's pose
	if l.is("FLASER") {
		scan.Ranges = l.list(scan.Ranges)
		// 180 and 181 beams are both a degree apart.
		scan.AngleMin = -math.Pi / 2
		scan.AngleIncrement = math.Pi / float64(max(2, len(scan.Ranges)/2*2))
		scan.RangeMax = carmenReach
	} else {
		l.next++ // the laser's type
		scan.AngleMin = l.number()
		l.next++ // the field of view
		scan.AngleIncrement = l.number()
		scan.RangeMax = l.number()
		l.next += 2 // the accuracy, and the mode of the remissions
		scan.Ranges = l.list(scan.Ranges)
		l.list(nil)
		ignored += 4 // speeds and safety distances; some logs add a turn axis
	}
	to.Scan = scan
	to.Odometry = localise.Pose{X: l.number(), Y: l.number(), Theta: l.number()}
	const timeHostTime = 3
	l.next = max(l.next+ignored+timeHostTime-1, len(l.words)-1)
	seconds := l.number()
	if l.is("FLASER") && len(l.words) != len(scan.Ranges)+11 {
		l.fail("it has %d words, but with %d readings must have %d", len(l.words), len(scan.Ranges), len(scan.Ranges)+11)
	}
	if !(math.Abs(seconds)+math.Abs(to.Odometry.X)+math.Abs(to.Odometry.Y)+math.Abs(to.Odometry.Theta) < 9e9) {
		l.fail("its pose and time must be finite, and under 9e9")
	}
	to.Time = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	return l.err
}
