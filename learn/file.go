package learn

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/reckon/reckon/learn/internal/chmm"
)

// A learned file is one line of text, with Magic and the format's version, and
// then a gzip stream of one gob value. That has the log, and the parameters
// that are slow to find. All else is rebuilt from the log, in linear time.
// Format 2 added the Config, the hidden states, and drafts.
const (
	Magic   = "reckon learned model, format "
	version = 2
	// maxStored bounds the gob value. The longest log takes at most 9 bytes for each of [MaxCells].
	maxStored = 256 << 20
)

var errTooLarge = fmt.Errorf("a learned model can hold at most %d MB, uncompressed", maxStored>>20)

type stored struct {
	Log        *Log
	Config     Config
	Parameters parameters
	// Draft is whether the parameters are still to be found.
	Draft bool
}

// Write saves the model.
func (m *Model) Write(w io.Writer) error {
	return stored{Log: m.Log(), Config: m.config, Parameters: m.parameters}.write(w)
}

func (s stored) write(w io.Writer) error {
	var value bytes.Buffer
	if err := gob.NewEncoder(&value).Encode(s); err != nil {
		return err
	}
	if value.Len() >= maxStored {
		return errTooLarge
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", Magic, version); err != nil {
		return err
	}
	zw, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	_, err = value.WriteTo(zw)
	return errors.Join(err, zw.Close())
}

// Read loads what a Model or a [Draft] wrote, in this or any earlier release.
func Read(r io.Reader) (*Model, error) {
	br, v := bufio.NewReader(r), 0
	if _, err := fmt.Fscanf(br, Magic+"%d\n", &v); err != nil {
		return nil, errors.New("not a learned model; make one with reckon learn")
	}
	if v < 1 || v > version {
		return nil, fmt.Errorf("it is in format %d, but this reckon reads formats up to %d; use a newer one", v, version)
	}
	s, err := decode(br)
	if errors.Is(err, errTooLarge) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("the learned model is damaged or cut short (%w); copy it again, as binary, or learn it anew", err)
	}
	if s.Draft {
		return Draft{s.Log, s.Config}.Fit(context.Background())
	}
	if v == 1 {
		s.Config = s.Parameters.config(s.Log)
	}
	if err := s.Config.check(); err != nil {
		return nil, err
	}
	m, err := assemble(s.Log, s.Config, s.Parameters)
	if err != nil {
		return nil, err
	}
	for _, hmm := range s.Parameters.HMMs {
		if err := hmm.Restore(m.Observations()); err != nil {
			return nil, err
		}
	}
	if states := s.Parameters.States; states != nil {
		if err := states.Check(len(s.Log.ActionNames), m.Observations()); err != nil {
			return nil, err
		}
	}
	return m.ready()
}

// config returns settings that would give these parameters, for a file in format 1.
func (p *parameters) config(log *Log) Config {
	c := Config{Learner: p.Learner, K: p.K, NoGeometry: p.Maze == nil, Bins: map[string][]float64{}, Tolerance: map[string]Tolerance{}}
	for i, column := range log.Columns {
		if column.Kind != Number {
			continue
		}
		if c.Tolerance[column.Name] = p.Scales[i].Tolerance; p.Maze == nil || i != p.Maze.Distance {
			c.Bins[column.Name] = p.Scales[i].Cuts
		}
	}
	return c
}

// Draft is what an [Agent] has lived through, before any training on it.
type Draft struct {
	log    *Log
	config Config
}

// Len returns the number of steps in its log.
func (d Draft) Len() int { return d.log.Len() }

// Write saves the draft, which is quick. [Read] then does the training.
func (d Draft) Write(w io.Writer) error {
	return stored{Log: d.log, Config: d.config, Draft: true}.write(w)
}

// Fit is [Fit] for a log that may not yet show a goal, or that it is of a maze.
func (d Draft) Fit(ctx context.Context) (*Model, error) {
	m, err := untrained(d.log, d.config)
	if err != nil && d.config.Goal != nil { // a goal that does not fit must not cost the log
		d.config.Goal = nil
		return d.Fit(ctx)
	} else if err != nil {
		return nil, err
	}
	if m.Learner() == "map" && !m.mapped() {
		m.parameters.Learner = Auto
	}
	return m.train(ctx)
}

func decode(r io.Reader) (s stored, err error) {
	zr, err := gzip.NewReader(r)
	if err != nil {
		return s, err
	}
	limited := &io.LimitedReader{R: zr, N: maxStored}
	if err = gob.NewDecoder(limited).Decode(&s); err == nil {
		_, err = io.Copy(io.Discard, limited) // the checksum is at the end
	}
	if limited.N == 0 {
		return s, errTooLarge
	} else if err != nil {
		return s, err
	}
	if s.Log == nil {
		return s, errors.New("it has no log")
	}
	if err := s.Log.check(); err != nil || s.Draft {
		return s, err
	}
	return s, s.Parameters.restore(s.Log)
}

func (p *parameters) restore(log *Log) error {
	valid := p.K >= 1 && p.K <= MaxK && len(p.Scales) == len(log.Columns) && len(p.Members) <= len(predictors) &&
		(p.Maze == nil && p.Map == nil || p.Maze != nil && p.Maze.valid(log)) && !slices.Contains(p.HMMs, (*chmm.Model)(nil)) &&
		!slices.ContainsFunc(p.Members, func(m Member) bool { return !(m.Weight >= 0 && m.Weight <= 1 && m.Bits < 1e6 && m.Bits > -1) })
	for i := 0; valid && i < len(p.Scales); i++ {
		valid = p.Scales[i].valid() && (log.Columns[i].Kind != Boolean || len(p.Scales[i].Cuts) == 1)
	}
	if !valid {
		return errors.New("its parameters do not fit its log")
	}
	if p.Map != nil {
		return p.Map.Restore()
	}
	return nil
}
