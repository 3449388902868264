// Package proc starts, pins, observes and stops server processes.
package proc

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Usage is what a process has consumed. Zero means unknown.
type Usage struct {
	CPU      time.Duration // of all threads, in user and kernel mode
	Resident int64         // bytes
}

// Cores names the CPUs of the servers and of the client. The zero value pins nothing.
type Cores struct {
	Pinned         bool
	Server, Client int
}

// Process is a running child, with a temporary directory of its own.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs a program on the servers' core.
func Start(cores Cores, path string, args ...string) (*Process, error) {
	dir, err := os.MkdirTemp("", "posy-bench-")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	defer log.Close()
	p := &Process{exec.Command(path, args...), make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, log, log
	if err := start(p.cmd, cores); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	go func() {
		_ = p.cmd.Wait() // Err reports it
		close(p.exited)
	}()
	return p, nil
}

// Err is nil while the process runs. Afterwards it holds the end of its output.
func (p *Process) Err() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(filepath.Join(p.cmd.Dir, "log"))
		return fmt.Errorf("the server ended (%v): %q", p.cmd.ProcessState, log[max(0, len(log)-600):])
	default:
		return nil
	}
}

// Stop kills the process, which has nothing to save, and removes its directory.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
	_ = os.RemoveAll(p.cmd.Dir)
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
