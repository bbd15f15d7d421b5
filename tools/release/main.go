// Release builds the archives of a release, and their checksums, in dist.
//
//	go run ./tools/release                # Linux, macOS and Windows, on amd64 and arm64
//	go run ./tools/release linux/arm64    # only the targets named
//
// The version is the one that Go reads from git: the commit's tag, or else a
// pseudo-version. So an archive and go install give one version for one commit,
// and can work on one sweep.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var everyTarget = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

const (
	program = "./cmd/reckon"
	folder  = "dist"
)

func main() {
	log.SetFlags(0)
	targets := os.Args[1:]
	if len(targets) == 0 {
		targets = everyTarget
	}
	if err := release(targets); err != nil {
		log.Fatal("release: ", err)
	}
}

// release works on the module in the current folder.
func release(targets []string) error {
	if _, err := os.Stat(program); err != nil {
		return errors.New("run it at the top of the checkout")
	}
	changes, err := run(nil, "git", "status", "--porcelain")
	if err != nil {
		return err
	}
	if changes != "" {
		return fmt.Errorf("commit these changes first, so that the version names the code:\n%s", changes)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		name, data, err := build(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		log.Print(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums.Bytes(), 0o666)
}

// build returns the archive for a target, and its name.
func build(target string) (name string, data []byte, err error) {
	system, arch, ok := strings.Cut(target, "/")
	if !ok {
		return "", nil, fmt.Errorf("a target is like %s", everyTarget[0])
	}
	binary, suffix, pack := "reckon", ".tar.gz", tarred
	if system == "windows" {
		binary = "reckon.exe"
		suffix = ".zip"
		pack = zipped
	}
	scratch, err := os.MkdirTemp("", "reckon-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	// The builder's own settings must not narrow the CPUs that the binary runs on.
	env := []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off"}
	built := filepath.Join(scratch, binary)
	if _, err := run(env, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", built, program); err != nil {
		return "", nil, err
	}
	version, committed, err := stamp(built)
	if err != nil {
		return "", nil, err
	}
	sources, err := companions(env)
	if err != nil {
		return "", nil, err
	}
	sources[binary] = built

	name = fmt.Sprintf("reckon-%s-%s-%s", version, system, arch)
	var files []file
	for inside, source := range sources {
		f := file{name: path.Join(name, inside), mode: 0o644, time: committed}
		if inside == binary {
			f.mode = 0o755
		}
		f.data, err = os.ReadFile(source)
		if err != nil {
			return "", nil, err
		}
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	data, err = pack(files)
	return name + suffix, data, err
}

// stamp reads the version that a binary will print, and the time of its commit.
func stamp(binary string) (string, time.Time, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", time.Time{}, err
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			committed, err := time.Parse(time.RFC3339, s.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", time.Time{}, errors.New("the binary has no version: build in a clone, not in a linked worktree")
}

var licence = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// companions maps the name of each file that goes with the binary to where it
// is: the manual, the examples, and the licences of all that is linked in.
func companions(env []string) (map[string]string, error) {
	own, err := run(nil, "git", "ls-files", "-z", "README.md", "CHANGELOG.md", "LICENSE", "docs", "examples")
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	for name := range strings.FieldsFuncSeq(own, func(r rune) bool { return r == 0 }) {
		sources[name] = filepath.FromSlash(name)
	}
	const where = `{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	linked, err := run(env, "go", "list", "-deps", "-f", where, program)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(linked))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if licence.MatchString(e.Name()) && !e.IsDir() {
				sources[path.Join("licenses", module, e.Name())] = filepath.Join(dir, e.Name())
			}
		}
	}
	return sources, nil
}

// run returns a command's output, with env added to its environment.
func run(env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return string(out), nil
}
