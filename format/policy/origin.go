package policy

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// version is that of the record of a policy's origin.
const version = "1"

// A record is the horizon, the steps planned and the bits of each part of the
// fingerprint, as numbers of ten digits.
const (
	fieldDigits = 10
	fields      = 2 + len(sparse.Fingerprint{})
	mostInField = 9_999_999_999
)

// encode returns the record of an origin, or "" if its model is not known.
func encode(o tabular.Origin) (record string) {
	if o.Model != nil {
		o.Fingerprint = new(o.Model.Tables().Fingerprint())
	}
	if o.Fingerprint == nil {
		return ""
	}
	record = fmt.Sprintf("%010d%010d", min(o.Horizon, mostInField), o.Steps)
	for _, part := range o.Fingerprint {
		record += fmt.Sprintf("%010d", math.Float32bits(part))
	}
	return record
}

func decode(f source.File, line int, itsVersion, record string) tabular.Origin {
	if itsVersion != version {
		f.Fail(line, "this policy's record of its model has version %s, and this reckon reads %s: upgrade reckon",
			source.Quote(itsVersion), version)
	}
	if len(record) != fields*fieldDigits {
		f.Fail(line, "this policy's record of its model is damaged: it needs %d digits", fields*fieldDigits)
	}
	next := func(what string, most int) int {
		field := record[:fieldDigits]
		record = record[fieldDigits:]
		return f.Count(line, field, what, 0, most)
	}
	o := tabular.Origin{Horizon: next("the horizon", mostInField), Fingerprint: new(sparse.Fingerprint)}
	o.Steps = next("the number of steps planned", o.Horizon)
	for i := range o.Fingerprint {
		o.Fingerprint[i] = math.Float32frombits(uint32(next("a part of the fingerprint", math.MaxUint32)))
	}
	return o
}

// originAttributes returns the attributes of <Policy> that record an origin.
func originAttributes(o tabular.Origin) string {
	if record := encode(o); record != "" {
		return fmt.Sprintf(` originVersion="%s" origin="%s"`, version, record)
	}
	return ""
}

func readOrigin(f source.File, root source.Element) tabular.Origin {
	if root.Attribute("originVersion") == "" {
		return tabular.Origin{}
	}
	return decode(f, root.Line, root.Attribute("originVersion"), root.Attribute("origin"))
}

// pomdp-solve reads nothing but numbers from an .alpha file, and never returns
// from a comment. So the record goes into further digits of the first value, where
// it is far too small to change what any program reads.
const (
	valueDecimals = 29
	signature     = "000732566" // "reckon" on a telephone
	// zeroExponent keeps a marked 0 as good as 0, and within range.
	zeroExponent = "-200"
)

var markPattern = regexp.MustCompile(fmt.Sprintf(`^(-?\d\.\d{%d})%s(\d)(\d+)([eE][-+]\d+)$`, valueDecimals, signature))

// marked returns a number with the record of an origin in its last digits.
func marked(x float64, o tabular.Origin) string {
	record := encode(o)
	if record == "" {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', valueDecimals, 64), "e")
	if x == 0 {
		exponent = zeroExponent
	}
	return digits + signature + version + record + "e" + exponent
}

// splitMark undoes marked.
func splitMark(f source.File, line int, word string) (number string, o tabular.Origin) {
	parts := markPattern.FindStringSubmatch(word)
	if parts == nil {
		return word, tabular.Origin{}
	}
	return parts[1] + parts[4], decode(f, line, parts[2], parts[3])
}
