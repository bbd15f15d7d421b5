package learn

import (
	"bufio"
	"compress/gzip"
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
const (
	Magic   = "reckon learned model, format "
	version = 1
	// maxStored bounds the gob value, far above that of the longest log.
	maxStored = 1 << 30
)

type stored struct {
	Log        *Log
	Parameters parameters
}

// Write saves the model.
func (m *Model) Write(w io.Writer) error {
	if _, err := fmt.Fprintf(w, "%s%d\n", Magic, version); err != nil {
		return err
	}
	zw, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(zw).Encode(stored{m.Log(), m.parameters}), zw.Close())
}

// Read loads a model that Write saved, in this or any earlier release.
func Read(r io.Reader) (*Model, error) {
	br, v := bufio.NewReader(r), 0
	if _, err := fmt.Fscanf(br, Magic+"%d\n", &v); err != nil {
		return nil, errors.New("not a learned model; make one with reckon learn")
	}
	if v != version {
		return nil, fmt.Errorf("it is in format %d, but this reckon reads format %d; use a newer one", v, version)
	}
	s, err := decode(br)
	if err != nil {
		return nil, fmt.Errorf("the learned model is damaged or cut short (%w); copy it again, as binary, or learn it anew", err)
	}
	d := newData(s.Log, s.Parameters.Scales)
	for _, hmm := range s.Parameters.HMMs {
		if err := hmm.Restore(len(d.percepts)); err != nil {
			return nil, err
		}
	}
	return newModel(d, s.Parameters)
}

func decode(r io.Reader) (s stored, err error) {
	zr, err := gzip.NewReader(r)
	if err != nil {
		return s, err
	}
	limited := io.LimitReader(zr, maxStored)
	if err := gob.NewDecoder(limited).Decode(&s); err != nil {
		return s, err
	}
	if _, err := io.Copy(io.Discard, limited); err != nil { // the checksum is at the end
		return s, err
	}
	if s.Log == nil {
		return s, errors.New("it has no log")
	}
	if err := s.Log.check(); err != nil {
		return s, err
	}
	return s, s.Parameters.restore(s.Log)
}

func (p *parameters) restore(log *Log) error {
	valid := p.K >= 1 && p.K <= MaxK && len(p.Scales) == len(log.Columns) && len(p.Members) <= len(learners) &&
		(p.Maze == nil && p.Map == nil || p.Maze != nil && p.Maze.valid(log)) && !slices.Contains(p.HMMs, (*chmm.Model)(nil)) &&
		!slices.ContainsFunc(p.Members, func(m Member) bool { return !(m.Weight >= 0 && m.Weight <= 1 && m.Bits < 1e6 && m.Bits > -1) })
	for i := 0; valid && i < len(p.Scales); i++ {
		valid = p.Scales[i].valid() && (log.Columns[i].Kind != Boolean || len(p.Scales[i].Values) == 2)
	}
	if !valid {
		return errors.New("its parameters do not fit its log")
	}
	if p.Map != nil {
		return p.Map.Restore()
	}
	return nil
}
