//go:build !linux

package proc

import (
	"errors"
	"os/exec"
)

// PinClient pins nothing outside Linux.
func PinClient() (Cores, error) { return Cores{}, nil }

// Usage is unsupported outside Linux.
func (*Process) Usage() (Usage, error) { return Usage{}, errors.ErrUnsupported }

// FamilyMemory is unsupported outside Linux.
func (*Process) FamilyMemory() (int64, error) { return 0, errors.ErrUnsupported }

// CPUModel is unknown outside Linux.
func CPUModel() string { return "" }

func start(cmd *exec.Cmd, _ Cores) error { return cmd.Start() }
