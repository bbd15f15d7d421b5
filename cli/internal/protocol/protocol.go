// Package protocol serves an agent over the line protocol of docs/protocol.md:
// one JSON object a line in, one a line out.
package protocol

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/internal/suggest"
)

// MaxLine is the most bytes in a request.
const MaxLine = 1 << 20

// Agent is what the protocol needs of an agent.
type Agent[A, O any] interface {
	reckon.Agent[A, O]
	reckon.Reporter
	// Predict returns the likeliest observation after a, and its probability,
	// which is 0 if it has no guess.
	Predict(a A) (O, float64)
}

// Codec translates a world's actions and observations to and from JSON.
type Codec[A, O any] interface {
	DecodeAction(json.RawMessage) (A, error)
	// DecodeObservation takes null for a missing reading.
	DecodeObservation(json.RawMessage) (O, error)
	EncodeAction(A) any
	EncodeObservation(O) any
}

// Serve answers requests until in ends. An episode is under way from the
// start, and seed decides those whose reset gives none.
func Serve[A, O any](ctx context.Context, agent Agent[A, O], codec Codec[A, O], seed uint64, in io.Reader, out io.Writer) error {
	s := &session[A, O]{agent: agent, codec: codec}
	episodes := seeds{first: reckon.NewRand(seed)}
	s.reset(episodes.first)
	return serve(in, out, func(line []byte) (any, error) {
		op, request, err := parse(line, keys)
		if err != nil {
			return nil, err
		}
		if op != "reset" {
			return s.answer(ctx, op, request)
		}
		r, err := episodes.next(request)
		if err == nil {
			s.reset(r)
		}
		return acknowledgement{OK: true}, err
	})
}

// serve writes the answer to each line. An answer checks the whole of a request before it changes anything.
func serve(in io.Reader, out io.Writer, answer func(line []byte) (any, error)) error {
	lines, replies := bufio.NewReaderSize(in, MaxLine+1), json.NewEncoder(out)
	replies.SetEscapeHTML(false)
	for {
		line, tooLong, err := lines.ReadLine()
		for more := tooLong; more && err == nil; {
			_, more, err = lines.ReadLine()
		}
		var reply any
		switch {
		case tooLong:
			err = fmt.Errorf("the line is longer than the limit of %d bytes", MaxLine)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		default:
			reply, err = answer(bytes.TrimPrefix(line, []byte("\ufeff")))
		}
		if err != nil {
			reply = map[string]string{"error": err.Error()}
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

type acknowledgement struct {
	OK        bool   `json:"ok"`
	Recovered bool   `json:"recovered,omitempty"`
	Warning   string `json:"warning,omitempty"`
}

// keys lists what each op may carry.
var keys = map[string][]string{
	"reset":   {"op", "seed"},
	"act":     {"op", "actions"},
	"observe": {"op", "action", "observation", "reward"},
	"predict": {"op", "action"},
}

// parse reads a request that has one of some ops, and only that op's keys.
func parse(line []byte, keys map[string][]string) (op string, request jsonobject.Object, err error) {
	request, err = jsonobject.Parse(line, `{"op":"act"}`)
	if err != nil {
		return "", nil, err
	}
	if err := request.Require("op", "a string", &op); err != nil {
		return "", nil, err
	}
	if keys[op] == nil {
		return "", nil, suggest.Unknown("op", op, slices.Sorted(maps.Keys(keys)))
	}
	if err := request.Only(keys[op]...); err != nil {
		return "", nil, fmt.Errorf("%s: %w", op, err)
	}
	return op, request, nil
}

// seeds gives each episode its random numbers.
type seeds struct {
	first  reckon.Rand
	resets uint64
}

// next returns those of the episode that a reset begins.
func (s *seeds) next(request jsonobject.Object) (reckon.Rand, error) {
	r := s.first.Fork(s.resets)
	if request.Has("seed") {
		seed, err := strconv.ParseUint(string(bytes.TrimPrefix(request["seed"], []byte("-"))), 10, 64)
		if err != nil {
			return r, fmt.Errorf(`"seed" must be a whole number of at most 64 bits, not %.40s`, request["seed"])
		}
		if request["seed"][0] == '-' {
			seed = -seed
		}
		r = reckon.NewRand(seed)
	}
	s.resets++
	return r, nil
}

// session answers for an agent.
type session[A, O any] struct {
	agent Agent[A, O]
	codec Codec[A, O]
	moved bool
}

func (s *session[A, O]) reset(r reckon.Rand) {
	s.agent.Reset(r)
	s.moved = false
}

func (s *session[A, O]) answer(ctx context.Context, op string, request jsonobject.Object) (any, error) {
	switch op {
	case "act":
		return s.act(ctx, request)
	case "observe":
		return s.observe(request)
	default:
		return s.predict(request)
	}
}

// openActions returns those that an act lists.
func openActions[A any](request jsonobject.Object, decode func(json.RawMessage) (A, error)) ([]A, error) {
	const mostActions = 1000
	var listed []json.RawMessage
	if err := request.Get("actions", "a list", &listed); err != nil {
		return nil, err
	}
	if request.Has("actions") && (len(listed) == 0 || len(listed) > mostActions) {
		return nil, fmt.Errorf(`"actions" must list from 1 to %d actions, or be left out`, mostActions)
	}
	open := make([]A, len(listed))
	for i, raw := range listed {
		var err error
		if open[i], err = decode(raw); err != nil {
			return nil, fmt.Errorf("actions[%d]: %w", i, err)
		}
	}
	return open, nil
}

func (s *session[A, O]) act(ctx context.Context, request jsonobject.Object) (any, error) {
	open, err := openActions(request, s.codec.DecodeAction)
	if err != nil {
		return nil, err
	}
	a, err := s.agent.Act(ctx, open)
	if err != nil {
		return nil, err
	}
	return map[string]any{"action": s.codec.EncodeAction(a)}, nil
}

func (s *session[A, O]) action(request jsonobject.Object) (a A, err error) {
	if !request.Has("action") {
		return a, errors.New(`"action" is missing`)
	}
	if a, err = s.codec.DecodeAction(request["action"]); err != nil {
		err = fmt.Errorf("action: %w", err)
	}
	return a, err
}

func (s *session[A, O]) observe(request jsonobject.Object) (any, error) {
	if request["observation"] == nil {
		return nil, errors.New(`"observation" is missing; send null if there was no reading`)
	}
	o, err := s.codec.DecodeObservation(request["observation"])
	if err != nil {
		return nil, fmt.Errorf("observation: %w", err)
	}
	var reward float64
	if err := request.Get("reward", "a number", &reward); err != nil {
		return nil, err
	}
	before := s.agent.Stats().Recoveries
	if s.moved || request.Has("action") {
		var a A
		if a, err = s.action(request); err == nil {
			err = s.agent.Observe(a, o, reward)
		}
		s.moved = s.moved || err == nil
	} else {
		err = s.agent.Sense(o)
	}
	return acknowledgement{OK: true, Recovered: s.agent.Stats().Recoveries > before}, err
}

func (s *session[A, O]) predict(request jsonobject.Object) (any, error) {
	a, err := s.action(request)
	if err != nil {
		return nil, err
	}
	return s.prediction(s.agent.Predict(a)), nil
}

func (s *session[A, O]) prediction(o O, p float64) any {
	if p == 0 {
		return map[string]any{"observation": nil}
	}
	return map[string]any{"observation": s.codec.EncodeObservation(o), "p": p}
}
