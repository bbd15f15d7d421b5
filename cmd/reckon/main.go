// Command reckon plans for robots that cannot see where they are.
package main

import (
	"os"

	"github.com/reckon/reckon/internal/cli"
)

func main() { os.Exit(cli.Run(cli.New())) }
