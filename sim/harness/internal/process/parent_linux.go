package process

import "syscall"

// dieWithParent covers the moment between a command's start and the janitor's hearing of it.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
