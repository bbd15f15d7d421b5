// Package build says which reckon is running, and on what.
package build

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"
)

// Origin is all that a result depends on, besides its inputs and its seed.
type Origin struct {
	// Version is the module's. Where that does not identify the code, as after
	// an edit that was not committed, it ends with the Binary.
	Version string `json:"version"`
	// Binary is the start of the executable's SHA-256.
	Binary string `json:"binary"`
	// CPU is the architecture, with the extensions that change how sums are rounded.
	CPU string `json:"cpu"`
}

func (o Origin) String() string {
	return fmt.Sprintf("reckon %s (binary %s) on %s", o.Version, o.Binary, o.CPU)
}

// Here returns this process's Origin.
var Here = sync.OnceValues(func() (Origin, error) {
	binary, err := digest()
	if err != nil {
		return Origin{}, fmt.Errorf("cannot identify this binary: %w", err)
	}
	o := Origin{"devel", binary, runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		o.Version = info.Main.Version
	}
	if o.Version == "devel" || strings.HasSuffix(o.Version, "+dirty") {
		o.Version += "." + binary
	}
	for i, has := range []bool{cpu.X86.HasFMA, cpu.X86.HasAVX2, cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ} {
		if has {
			o.CPU += [...]string{"+fma", "+avx2", "+avx512"}[i]
		}
	}
	return o, nil
})

func digest() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}
