// Command reckon plans for robots that cannot see where they are.
package main

import "github.com/reckon/reckon/cli"

func main() { cli.Main() }
