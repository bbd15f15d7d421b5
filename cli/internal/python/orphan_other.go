//go:build !linux

package python

import "os/exec"

// dieWithParent leaves it to a thread of the host to notice that reckon has ended.
func dieWithParent(*exec.Cmd) {}
