package compat

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// program returns the path of an installed program. A missing one fails the
// test: a skip would pass for proof.
func program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v: run make compat", err)
	}
	return path
}

// startRedis runs real Redis on loopback until the test ends, and returns its
// address. The arguments are extra flags for redis-server.
func startRedis(t testing.TB, args ...string) (addr string) {
	t.Helper()
	return startPeer(t, "redis-server", args...)
}

// startPeer is like [startRedis], for redis-server or valkey-server.
func startPeer(t testing.TB, name string, args ...string) (addr string) {
	t.Helper()
	// Redis cannot pick its own port, so another process may take ours first.
	var log string
	for range 5 {
		port := freePort(t)
		// The default bus port, 10,000 higher, can be taken or out of range.
		flags := []string{"--bind", "127.0.0.1", "--port", port, "--cluster-port", freePort(t), "--save", "", "--dir", t.TempDir()}
		var ready bool
		if log, ready = launchPeer(t, name, append(flags, args...)); ready {
			return net.JoinHostPort("127.0.0.1", port)
		}
	}
	t.Fatalf("%s did not start:\n%s", name, log)
	return ""
}

// launchPeer returns once the server accepts connections or has exited.
func launchPeer(t testing.TB, name string, args []string) (log string, ready bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program(t, name), args...)
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it by then.

	var lines []string
	for scanner := bufio.NewScanner(output); scanner.Scan(); {
		if strings.Contains(scanner.Text(), "Ready to accept connections") {
			// A full pipe would block Redis.
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return "", true
		}
		lines = append(lines, scanner.Text())
	}
	return strings.Join(lines, "\n"), false
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
