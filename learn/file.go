package learn

import (
	"context"
	"errors"
	"io"

	"github.com/reckon/reckon/learn/internal/mazemap"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
)

// Magic begins a learned file.
const Magic = wire.Magic

// Write saves the model.
func (m *Model) Write(w io.Writer) error {
	file := wire.File{Log: logToWire(m.Log()), Config: configToWire(m.config), Parameters: *m.parameters()}
	return file.Write(w)
}

func (m *Model) parameters() *wire.Parameters {
	p := &wire.Parameters{
		Learner: m.name,
		K:       m.task.K,
		Scales:  wire.Each(m.task.Quantizers, symbols.Quantizer.ToWire),
		Maze:    m.maze.ToWire(),
	}
	for _, part := range m.parts {
		part.Save(p)
	}
	return p
}

// Read loads what [Model.Write] or [Agent.Checkpoint] wrote, in this or any earlier
// release. A checkpoint has to be trained, which takes as long as Fit and fails if ctx ends.
func Read(ctx context.Context, r io.Reader) (*Model, error) {
	file, log, config, err := read(r)
	if err != nil {
		return nil, err
	}
	if file.Draft {
		return fitLived(ctx, log, config)
	}
	m, err := restore(log, config, &file.Parameters)
	if err != nil {
		return nil, wire.Damaged(err)
	}
	return m, nil
}

// ReadLog is Read for only the log and the settings, and never trains.
func ReadLog(r io.Reader) (*Log, Config, error) {
	_, log, config, err := read(r)
	return log, config, err
}

func read(r io.Reader) (*wire.File, *Log, Config, error) {
	file, err := wire.Read(r)
	if err != nil {
		return nil, nil, Config{}, err
	}
	log, config := logFromWire(file.Log), configFromWire(file.Config)
	if err := errors.Join(log.Validate(), config.complete()); err != nil {
		return nil, nil, Config{}, wire.Damaged(err)
	}
	return file, log, config, nil
}

func restore(log *Log, c Config, p *wire.Parameters) (*Model, error) {
	if p.K < 1 || p.K > MaxK {
		return nil, errors.New("its number of neighbours is not valid")
	}
	quantizers, err := symbols.QuantizersFromWire(p.Scales, log)
	if err != nil {
		return nil, err
	}
	maze, err := mazemap.LayoutFromWire(p.Maze, log)
	if err != nil {
		return nil, err
	}
	m := assemble(log, c, quantizers, maze, p.K)
	return m, m.load(p)
}

func (m *Model) load(p *wire.Parameters) error {
	for _, part := range m.parts {
		if err := part.Load(p); err != nil {
			return err
		}
	}
	return nil
}
