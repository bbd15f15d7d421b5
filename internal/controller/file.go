package controller

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Suffix is that of a controller's own file, which is JSON.
const Suffix = ".fsc"

const (
	format   = "reckon controller"
	version  = 1
	maxBytes = 256 << 20
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type file struct {
	header
	*Controller
}

// IsNamed reports whether a path is named as one of a controller's own files.
func IsNamed(path string) bool {
	return slices.Contains([]string{Suffix, ".c", ".dot"}, strings.ToLower(filepath.Ext(path)))
}

// Open reads the controller at path, from the files that open gives.
func Open(path string, open func(path string) (io.ReadCloser, error)) (*Controller, error) {
	if !strings.EqualFold(filepath.Ext(path), Suffix) {
		return nil, fmt.Errorf("%s is for other programs; for reckon, solve with -o FILE%s too", path, Suffix)
	}
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(path, f)
}

// Write writes the controller's own file, with a line for each node.
func (c *Controller) Write(w io.Writer) error {
	text, err := json.Marshal(file{header{format, version}, c})
	if err != nil {
		return err
	}
	// A quote within a string is escaped, so only a key can match.
	text = bytes.ReplaceAll(text, []byte(`{"action":`), []byte("\n"+`{"action":`))
	_, err = w.Write(append(text, '\n'))
	return err
}

// Read reads a controller's own file.
func Read(name string, r io.Reader) (*Controller, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is larger than a controller's limit of %d MB", name, maxBytes>>20)
	}
	f := file{Controller: new(Controller)}
	err = json.Unmarshal(text, &f)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: this controller is damaged or cut off (%w); solve its world again", name, line, err)
	}
	switch {
	case f.Format != format:
		return nil, fmt.Errorf("%s is not a controller; make one with: reckon solve WORLD -o FILE%s", name, Suffix)
	case f.Version != version:
		return nil, fmt.Errorf("%s is a controller of version %d, and this reckon reads %d: upgrade reckon", name, f.Version, version)
	case err == nil:
		err = f.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: this controller is damaged: %w; solve its world again", name, err)
	}
	return f.Controller, nil
}

// Check reports a controller that is past a limit, or that could not be followed.
func (c *Controller) Check() error {
	readings := len(c.Readings.Names)
	absent := func(node int) bool { return node < 0 || node >= len(c.Nodes) }
	switch {
	case len(c.Nodes) == 0 || readings == 0:
		return errors.New("it needs a node and a reading")
	case len(c.Nodes) > MaxNodes || len(c.Nodes) > MaxEdges/readings:
		return fmt.Errorf("%d nodes of %d readings each are past the limit of %d nodes and %d edges",
			len(c.Nodes), readings, MaxNodes, MaxEdges)
	case c.First != nil && len(c.First) != readings, slices.ContainsFunc(c.First, absent):
		return errors.New(`"first" needs one of its nodes for each reading`)
	}
	for i, n := range c.Nodes {
		switch {
		case n.Action < 0 || n.Action >= len(c.Actions):
			return fmt.Errorf("node %d takes action %d, but there are %d", i, n.Action, len(c.Actions))
		case len(n.Next) != readings || len(n.Flow) != readings || slices.Min(n.Flow) < 0:
			return fmt.Errorf("node %d needs an edge and a flow for each of %d readings", i, readings)
		case slices.ContainsFunc(n.Next, absent):
			return fmt.Errorf("node %d leads to a node that there is not", i)
		}
	}
	return c.Readings.check()
}

func (r *Readings) check() error {
	misshapen := func(centre []float32) bool { return len(centre) != len(r.Scale) }
	switch {
	case r.Cuts != nil && (len(r.Cuts) != len(r.Names)-1 || !slices.IsSorted(r.Cuts)):
		return errors.New("its cuts must ascend, and lie between its readings")
	case r.Centres != nil && (len(r.Centres) != len(r.Names) || slices.ContainsFunc(r.Centres, misshapen)):
		return errors.New("each reading needs a centre, with a number for each scale")
	}
	return nil
}

// WritePG writes pomdp-solve's policy graph: on each line a node, its action and its edges.
func (c *Controller) WritePG(to io.Writer) error {
	w := new(bytes.Buffer)
	for i, n := range c.Nodes {
		fmt.Fprintf(w, "%d %d ", i, n.Action)
		for _, next := range n.Next {
			fmt.Fprintf(w, " %d", next)
		}
		fmt.Fprintln(w)
	}
	_, err := w.WriteTo(to)
	return err
}
