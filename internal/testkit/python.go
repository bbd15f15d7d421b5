package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// HasPython reports whether there is a Python with a module. Where RECKON_NEED_PYTHON is set,
// its lack is an error.
func HasPython(module string) (bool, error) {
	const find = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
	err := exec.Command("python3", "-c", find, module).Run()
	if err != nil && os.Getenv("RECKON_NEED_PYTHON") != "" {
		return false, fmt.Errorf("there is no python3 with %s: %w", module, err)
	}
	return err == nil, nil
}

// NeedPython skips a test unless [HasPython].
func NeedPython(tb testing.TB, module string) {
	tb.Helper()
	if !Must(HasPython(module)) {
		tb.Skipf("it needs python3 with %s", module)
	}
}
