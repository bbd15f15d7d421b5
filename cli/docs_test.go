package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/command"
	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/testkit"
)

// The commands of each page, and of each command's help, are run in order in a
// folder of their own.
//
//   - A console block is run as it stands, and prints what is shown, with
//     anything for "...".
//   - In an sh block, and in help, the lines that call reckon are rehearsed: they
//     have to succeed, with their effort cut.
//   - A command within a sentence or a table has to name real flags.
func TestDocs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("they are written for a Unix shell")
	}
	pages := map[string]string{}
	for _, path := range append(testkit.Must(filepath.Glob("../docs/*.md")), "../README.md") {
		pages[filepath.Base(path)] = string(testkit.Must(os.ReadFile(path)))
	}
	for _, cmd := range append(command.New().Commands(), command.New()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") && !strings.Contains(cmd.Example, cmd.CommandPath()+"\n") {
			t.Errorf("%s has no example in its help", cmd.CommandPath())
		}
		pages[cmd.Name()+" --help"] = "```sh\n" + cmd.Example + "\n```"
	}

	stock := shell{t, t.TempDir()}
	testkit.Must(0, os.CopyFS(filepath.Join(stock.dir, "examples"), os.DirFS("../examples")))
	stock.run(string(testkit.Must(os.ReadFile("testdata/readers-files.sh"))))
	for name, text := range pages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := shell{t, t.TempDir()}
			testkit.Must(0, os.CopyFS(sh.dir, os.DirFS(stock.dir)))
			text = strings.ReplaceAll(text, "go run ./cmd/reckon ", "reckon ")
			for _, b := range block.FindAllStringSubmatch(text, -1) {
				if b[1] == "console" {
					sh.replay(b[2])
				} else {
					sh.rehearse(b[2])
				}
			}
			for _, mention := range inline.FindAllStringSubmatch(text, -1) {
				checkFlags(t, strings.Fields(mention[1]))
			}
		})
	}
}

var (
	block  = regexp.MustCompile("(?s)```(console|sh)(\n.*?)\n```")
	inline = regexp.MustCompile("`reckon\\s([^`]+)`")
	// entry is a command, with its here-document if it has one, and its output.
	entry = regexp.MustCompile(`(?s)^([^\n]*<<EOF\n.*?\nEOF|[^\n]*)\n?(.*)`)
	call  = regexp.MustCompile(`(^\s*|\| )reckon `)
)

type shell struct {
	*testing.T
	dir string
}

func (sh shell) run(script string) string {
	sh.Helper()
	cmd := exec.CommandContext(sh.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = sh.dir, append(os.Environ(), "SLURM_ARRAY_TASK_ID=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		sh.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (sh shell) replay(block string) {
	for _, text := range strings.Split(block, "\n$ ")[1:] {
		e := entry.FindStringSubmatch(text)
		want := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(e[2]), `\.\.\.`, ".*") + "$")
		if got := sh.run(e[1]); !want.MatchString(got) {
			sh.Errorf("%s prints\n%s\nand not\n%s", e[1], got, e[2])
		}
	}
}

func (sh shell) rehearse(block string) {
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		if call.MatchString(line) {
			sh.run(call.ReplaceAllString(line, "${1}rehearse "))
		}
	}
}

func checkFlags(t *testing.T, words []string) {
	cmd, _, err := command.New().Find(words)
	if err != nil {
		t.Errorf("reckon %s: %v", words, err)
		return
	}
	cmd.InitDefaultHelpFlag()
	for _, word := range words {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if strings.HasPrefix(word, "--") && cmd.Flag(name) == nil ||
			len(word) == 2 && word[0] == '-' && cmd.Flags().ShorthandLookup(name) == nil {
			t.Errorf("%s has no flag %s", cmd.CommandPath(), word)
		}
	}
}

// rehearse is reckon with its effort cut, once its flags have been parsed and checked.
func rehearse() {
	root := command.New()
	for _, cmd := range root.Commands() {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if cmd.Name() == "worker" || slices.ContainsFunc([]string{"serve", "ros", "roomba"}, cmd.Flags().Changed) {
				return nil // they wait for other machines, and have tests of their own
			}
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			cmd.SetContext(ctx)
			set := func(flag, value string) { testkit.Must(0, cmd.Flags().Set(flag, value)) }
			if usesMacro(cmd, args) {
				set("preparation", "0.001")
			}
			switch cmd.Name() {
			case "run":
				set("episodes", "2")
				set("steps", "3")
			case "solve":
				set("timeout", "0.1")
			case "reproduce": // it reads no file, and even one episode of each kind takes long
				stop()
			case "view":
				set("listen", "127.0.0.1:0")
				cmd.SetOut(onWrite(stop)) // which is of its address
			}
			if err := run(cmd, args); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
	}
	os.Exit(command.Run(root))
}

// usesMacro reports whether a command's planner is the one that takes --preparation.
func usesMacro(cmd *cobra.Command, args []string) bool {
	planner := cmd.Flag("planner")
	if planner == nil || len(args) == 0 || cmd.Flags().Changed("policy") {
		return false
	}
	world, err := files.OpenSimulation(cmd.Context(), files.Disk, args[0])
	return err == nil && slices.Contains(world.Planners(), "macro") && slices.Contains([]string{"auto", "macro"}, planner.Value.String())
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

// The true maze bears out the readings in the tutorial's dialogue.
func TestTheTutorialsRobotIsReal(t *testing.T) {
	text := testkit.Must(os.ReadFile("../docs/tutorial.md"))
	cmd := exec.CommandContext(t.Context(), "reckon", "drive", "../examples/mazes/office.txt")
	cmd.Stdin = strings.NewReader(regexp.MustCompile(`(?s)<<EOF\n(.*?\n)EOF`).FindStringSubmatch(string(text))[1])
	if out := string(testkit.Must(cmd.Output())); !strings.Contains(out, "action") || strings.Contains(out, "error") || strings.Contains(out, "recovered") {
		t.Errorf("the true maze answers\n%s", out)
	}
}
