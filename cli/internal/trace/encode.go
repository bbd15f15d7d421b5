package trace

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
)

// encoder writes frames as encoding/json does, several times faster: a solved
// policy acts in less time than reflection takes to describe one step.
type encoder struct {
	text []byte
	err  error
	// recent has where in text some numbers stand, since most of them recur.
	recent [128]struct {
		bits     uint64
		size     int
		from, to int
	}
}

func (e *encoder) reset() { *e = encoder{text: e.text[:0]} }

func (e *encoder) frame(f *Frame) {
	e.int(`{"episode":`, f.Episode)
	e.int(`,"step":`, f.Step)
	e.raw(`,"action":`, f.Action)
	e.raw(`,"observation":`, f.Observation)
	e.float(`,"reward":`, f.Reward, 64)
	e.float(`,"total":`, f.Total, 64)
	e.int(`,"recoveries":`, f.Recoveries)
	if f.Pose != nil {
		list(e, `,"pose":[`, f.Pose[:], func(x float64) { e.float("", x, 64) })
	}
	if f.State != "" {
		e.string(`,"state":`, f.State)
	}
	if b := &f.Belief; b.Size != 0 || b.Poses != nil || b.Names != nil || b.P != nil {
		e.int(`,"belief":{"size":`, b.Size)
		if len(b.Poses) > 0 {
			e.text = append(base64.StdEncoding.AppendEncode(append(e.text, `,"poses":"`...), b.Poses), '"')
		}
		list(e, `,"names":[`, b.Names, func(name string) { e.string("", name) })
		list(e, `,"p":[`, b.P, func(p float32) { e.float("", float64(p), 32) })
		e.text = append(e.text, '}')
	}
	e.raw(`,"choice":`, f.Choice)
	list(e, `,"values":[`, f.Values, func(v Value) {
		if v.Action == nil {
			v.Action = json.RawMessage("null")
		}
		e.raw(`{"action":`, v.Action)
		if e.float(`,"value":`, v.Value, 64); v.Visits != 0 {
			e.int(`,"visits":`, v.Visits)
		}
		e.text = append(e.text, '}')
	})
	if f.End != "" {
		e.string(`,"end":`, string(f.End))
	}
	e.text = append(e.text, "}\n"...)
}

// list writes nothing for no items.
func list[T any](e *encoder, key string, items []T, each func(T)) {
	for _, item := range items {
		e.text, key = append(e.text, key...), ","
		each(item)
	}
	if len(items) > 0 {
		e.text = append(e.text, ']')
	}
}

func (e *encoder) raw(key string, value json.RawMessage) {
	if len(value) > 0 {
		e.text = append(append(e.text, key...), value...)
	}
}

func (e *encoder) int(key string, n int) {
	e.text = strconv.AppendInt(append(e.text, key...), int64(n), 10)
}

func (e *encoder) string(key, s string) {
	e.text, _ = AppendJSON(append(e.text, key...), s) // a string has no error
}

func (e *encoder) float(key string, x float64, size int) {
	e.text = append(e.text, key...)
	bits, from := math.Float64bits(x), len(e.text)
	seen := &e.recent[bits*0x9e3779b97f4a7c15>>57]
	switch abs := math.Abs(x); {
	case seen.bits == bits && seen.size == size:
		e.text = append(e.text, e.text[seen.from:seen.to]...)
		return
	case x == 0 || abs > 1e-5 && abs < 1e20:
		e.text = strconv.AppendFloat(e.text, x, 'f', -1, size)
	case size == 32:
		e.other(float32(x))
	default:
		e.other(x)
	}
	seen.bits, seen.size, seen.from, seen.to = bits, size, from, len(e.text)
}

func (e *encoder) other(v any) {
	text, err := json.Marshal(v)
	e.text, e.err = append(e.text, text...), cmp.Or(e.err, err)
}

// AppendJSON appends what json.Marshal gives, at once if v is a plain name.
func AppendJSON[T any](dst []byte, v T) ([]byte, error) {
	s, plain := any(v).(string)
	for i := 0; plain && i < len(s); i++ {
		c := s[i]
		plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&'
	}
	if plain {
		return append(append(append(dst, '"'), s...), '"'), nil
	}
	text, err := json.Marshal(v)
	return append(dst, text...), err
}
