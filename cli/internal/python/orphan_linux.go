package python

import (
	"os/exec"
	"syscall"
)

// dieWithParent has the kernel end the process when reckon ends, even if it is stuck in
// compiled code.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
