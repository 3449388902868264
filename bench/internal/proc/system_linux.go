package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// PinClient chooses two CPUs and confines this process to one of them.
// Where only one is allowed, it pins nothing.
func PinClient() (Cores, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		return Cores{}, err
	}
	var cpus []int
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	cores := Cores{Pinned: true, Server: cpus[len(cpus)-1], Client: cpus[0]}
	for _, cpu := range cpus {
		if siblings(cpu) != siblings(cores.Server) { // two threads of one core would slow each other
			cores.Client = cpu
		}
	}
	runtime.GOMAXPROCS(1)
	for range 2 { // the second pass finds the threads that were born during the first
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return Cores{}, err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if err := pin(id, cores.Client); err != nil && !errors.Is(err, unix.ESRCH) {
				return Cores{}, err
			}
		}
	}
	return cores, nil
}

func siblings(cpu int) string {
	list, _ := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))
	return string(list)
}

func pin(thread, cpu int) error {
	var set unix.CPUSet
	set.Set(cpu)
	return unix.SchedSetaffinity(thread, &set)
}

// start forks from a thread on the servers' core, so that the child sees one CPU from its first instruction.
func start(cmd *exec.Cmd, cores Cores) error {
	// Ctrl-C reaches only the harness, and even a killed harness leaves no server behind.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if cores.Pinned {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := pin(0, cores.Server); err != nil {
			return err
		}
		defer func() { _ = pin(0, cores.Client) }() // PinClient has shown that this works
	}
	return cmd.Start()
}

// Usage reads the process's CPU clock, which counts nanoseconds, and its resident memory.
func (p *Process) Usage() (Usage, error) {
	pid := p.cmd.Process.Pid
	var cpu unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &cpu); err != nil { // as clock_getcpuclockid(3) gives
		return Usage{}, err
	}
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return Usage{}, err
	}
	var virtual, pages int64
	_, err = fmt.Sscan(string(statm), &virtual, &pages)
	return Usage{time.Duration(cpu.Nano()), pages * int64(os.Getpagesize())}, err
}

// FamilyMemory returns the resident bytes of the process and its children. A page
// that they share counts once.
func (p *Process) FamilyMemory() (int64, error) {
	pid := strconv.Itoa(p.cmd.Process.Pid)
	total, err := proportionalSize(pid)
	children, _ := os.ReadFile("/proc/" + pid + "/task/" + pid + "/children")
	for child := range strings.FieldsSeq(string(children)) {
		size, _ := proportionalSize(child) // it may have just ended
		total += size
	}
	return total, err
}

func proportionalSize(pid string) (int64, error) {
	rollup, err := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if err != nil {
		return 0, err
	}
	var kilobytes int64
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10, err
}

// CPUModel returns the processor's name, if the system gives one.
func CPUModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, rest, _ := strings.Cut(string(info), "model name")
	model, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(model, "\t :")
}
