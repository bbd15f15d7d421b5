package files

import (
	"fmt"
	"os"

	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/usage"
)

// Output is a file that a command is to write. One with an empty Path is not wanted.
type Output struct {
	Path string
	Kind Kind
}

// CheckOutputs finds out, before any work, whether files can be written, and that none
// would replace an input or a file of another kind, or be named as one.
func CheckOutputs(outputs ...Output) error {
	var paths []string
	for _, o := range outputs {
		paths = append(paths, o.Path)
	}
	if err := atomicfile.Check(paths...); err != nil {
		return err
	}
	for _, o := range outputs {
		if err := o.checkKind(); err != nil {
			return err
		}
	}
	return nil
}

func (o Output) checkKind() error {
	if o.Path == "" {
		return nil
	}
	info, err := os.Stat(o.Path)
	exists := err == nil && info.Size() > 0 // an empty file has nothing to lose
	present := KindOf(o.Path)
	switch named := kindOfName(o.Path); {
	case exists && present == Unknown:
		return fmt.Errorf("%s exists and is not %s, so it is not replaced; choose another name, or delete it", o.Path, o.Kind)
	case exists && present != o.Kind:
		return fmt.Errorf("%s is %s, so it is not replaced by %s; choose another name", o.Path, present, o.Kind)
	case !exists && named != Unknown && named != o.Kind:
		return usage.Errorf("%s is named as %s, but would be %s; give it another suffix", o.Path, named, o.Kind)
	}
	return nil
}
