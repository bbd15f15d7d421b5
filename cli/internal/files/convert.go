package files

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
)

// Convert writes a model or a policy, which was opened by the name in, in the format
// that the suffix of out names. o.Note is told of anything that the output does not keep.
func Convert(ctx context.Context, document Document, in, out string, o problem.Options) error {
	kind := kindOfName(out)
	if kind != Model && kind != Policy {
		return usage.Errorf("the suffix of %s names no format: use one of .mdp, .pomdp, .pomdpx, .policy, .alpha, .pg", out)
	}
	saved, isPolicy := document.(PolicyFile)
	switch {
	case isPolicy && kind == Model:
		return usage.Errorf("a policy cannot become a model")
	case !isPolicy && kind == Policy:
		return usage.Errorf("to get a policy from a model, run: reckon solve %s -o %s", in, out)
	case !isPolicy:
		return convertModel(ctx, document, in, out, o)
	}
	if err := CheckPolicyOutput(out); err != nil {
		return err
	}
	return SavePolicy(out, saved.Policy, "")
}

func convertModel(ctx context.Context, document Document, in, out string, o problem.Options) error {
	if err := CheckOutputs(Output{out, Model}); err != nil {
		return err
	}
	world, err := AsWorld(in, document)
	if err != nil {
		return err
	}
	simulation, err := world.Simulation(ctx)
	if err != nil {
		return err
	}
	m, err := simulation.Table(ctx, o)
	if err != nil {
		return err
	}
	write := pomdp.Write
	if suffix(out) == ".pomdpx" {
		write = pomdpx.Write
	}
	if err := atomicfile.Write(out, func(w io.Writer) error { return write(w, m) }); err != nil {
		return err
	}
	switch kind := simulation.Scene().Kind; {
	case kind == trace.Maze:
		o.Note("this maze has perfect sensors, and no reading before the first move")
	case kind == trace.Room:
		o.Note("this is the room's grid, which has a bumper and no motion noise")
	case m.Costs() && suffix(out) == ".pomdpx":
		o.Note(".pomdpx has no costs, so they are written as negative rewards; reckon reads them back as costs")
	}
	if info, _ := os.Stat(out); info != nil && info.Size() > maxModelBytes {
		o.Note(fmt.Sprintf("%s is past the %d GB that reckon reads", out, maxModelBytes>>30))
	}
	return nil
}
