package proc

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestProcessIsPinnedObservedAndStopped(t *testing.T) {
	cores, err := PinClient()
	if err != nil {
		t.Fatal(err)
	}
	p, err := Start(cores, "sleep", "60")
	if err != nil {
		t.Fatal(err)
	}
	for pid, cpu := range map[int]int{p.cmd.Process.Pid: cores.Server, os.Getpid(): cores.Client} {
		var set unix.CPUSet
		err := unix.SchedGetaffinity(pid, &set)
		if cores.Pinned && (err != nil || set.Count() != 1 || !set.IsSet(cpu) || cores.Server == cores.Client) {
			t.Errorf("process %d runs on %v with %+v: %v", pid, set, cores, err)
		}
	}
	if _, err := p.Usage(); err != nil || p.Err() != nil {
		t.Errorf("while running: %v, %v", err, p.Err())
	}
	p.Stop()
	if _, err := os.Stat(p.cmd.Dir); p.Err() == nil || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after Stop: %v, %v", p.Err(), err)
	}
}

func TestErrHoldsTheLastWords(t *testing.T) {
	p, err := Start(Cores{}, "sh", "-c", "echo port in use >&2; exit 3")
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	<-p.exited
	if got := p.Err().Error(); !strings.Contains(got, "exit status 3") || !strings.Contains(got, "port in use") {
		t.Errorf("got %s", got)
	}
}
