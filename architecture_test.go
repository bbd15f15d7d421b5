package reckon_test

import (
	"debug/buildinfo"
	"fmt"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	modzip "golang.org/x/mod/zip"

	"github.com/reckon/reckon/internal/testkit"
)

const module = "github.com/reckon/reckon"

// packages returns those of this module, by their folders.
func packages() map[string]*build.Package {
	found := map[string]*build.Package{}
	testkit.Must(0, fs.WalkDir(os.DirFS("."), ".", func(dir string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() {
			return err
		}
		_, noModule := os.Stat(path.Join(dir, "go.mod"))
		if dir != "." && (noModule == nil || e.Name()[0] == '.' || e.Name() == "testdata" || dir == "dist") {
			return fs.SkipDir
		}
		if p, err := build.ImportDir(dir, 0); err == nil {
			found[dir] = p
		}
		return nil
	}))
	return found
}

// place is a package's entry in the table of docs/architecture.md, and its row.
type place struct {
	entry string
	row   int
}

func TestImportsPointDown(t *testing.T) {
	_, table, _ := strings.Cut(string(testkit.Must(os.ReadFile("docs/architecture.md"))), "| --- |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var places []place
	for row, line := range strings.Split(table, "\n") {
		for _, entry := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(strings.Split(line, "|")[2], -1) {
			places = append(places, place{entry[1], row})
		}
	}
	plumbing := places[len(places)-1]
	placeOf := func(dir string) place {
		for _, p := range places {
			if top, tree := strings.CutSuffix(p.entry, "/..."); dir == top || tree && strings.HasPrefix(dir, top+"/") {
				return p
			}
		}
		if !strings.HasPrefix(dir, "internal/") {
			t.Errorf("%s has no row", dir)
		}
		return plumbing
	}
	all := packages()
	for _, p := range places[:len(places)-1] {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(all)), func(dir string) bool { return placeOf(dir) == p }) {
			t.Errorf("there is no %s", p.entry)
		}
	}
	for dir, p := range all {
		if p.Doc == "" {
			t.Errorf("%s does not say what its job is", dir)
		}
		from := placeOf(dir)
		for _, imported := range p.Imports {
			if rest, own := strings.CutPrefix(imported, module); own {
				to := placeOf(path.Clean("." + rest))
				if to.row <= from.row && to != from && to.row != plumbing.row {
					t.Errorf("%s imports %s, which is not below it", dir, imported)
				}
			}
		}
	}
}

func TestTheLibraryStandsAlone(t *testing.T) {
	program := "package main\n"
	for dir, p := range packages() {
		if !p.IsCommand() && !strings.Contains(dir, "internal") && dir != "cli" {
			program += fmt.Sprintf("import _ %q\n", path.Join(module, dir))
		}
	}
	// With our own requirements it needs no network, and could link any of them.
	requirements := strings.Replace(string(testkit.Must(os.ReadFile("go.mod"))), module, "student", 1)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.go": program + "func main() {}\n",
		"go.mod":  fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, testkit.Must(os.Getwd())),
		"go.sum":  string(testkit.Must(os.ReadFile("go.sum"))),
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if out, err := exec.CommandContext(t.Context(), "go", "-C", dir, "build", "-o", "student.exe").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var linked []string
	for _, m := range testkit.Must(buildinfo.ReadFile(filepath.Join(dir, "student.exe"))).Deps {
		linked = append(linked, m.Path)
	}
	if !slices.Contains(linked, module) || slices.ContainsFunc(linked, regexp.MustCompile(`spf13|nats|plot|sbinet|websocket`).MatchString) {
		t.Errorf("it links %v", linked)
	}
}

// go install refuses a module that replaces or excludes another, or that has a
// file which cannot go in a module's zip.
func TestGoInstallTakesTheModule(t *testing.T) {
	if directive := regexp.MustCompile(`(?m)^(replace|exclude)\b`).Find(testkit.Must(os.ReadFile("go.mod"))); directive != nil {
		t.Errorf("go.mod has a %s", directive)
	}
	if _, err := modzip.CheckDir("."); err != nil {
		t.Error(err)
	}
}
