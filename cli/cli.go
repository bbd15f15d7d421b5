// Package cli is the reckon command, as a library.
package cli

import (
	"os"

	"github.com/reckon/reckon/cli/internal/command"
)

// Main runs the command that os.Args names, and exits with its status.
func Main() { os.Exit(command.Run(command.New())) }
