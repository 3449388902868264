package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
)

func writeConfigFile(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("redis.conf", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFlagsOverrideTheFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	port := freePort(t)
	writeConfigFile(t, "port "+port+"\r\ndatabases 9\r\nrequirepass \"a b\"\r\n")
	conn, exit := serve(ctx, t, "tcp", "127.0.0.1:"+port, "redis.conf", "--databases", "2")
	expectReply(t, conn, "GET k", "-NOAUTH Authentication required.")
	expectReply(t, conn, `AUTH "a b"`, "+OK")
	expectReply(t, conn, "SELECT 2", "-ERR DB index is out of range")
	cancel()
	if code := <-exit; code != exitOK {
		t.Errorf("exit %d", code)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("without a dir, the directory holds %v", entries)
	}
}

func TestBadFile(t *testing.T) {
	writeConfigFile(t, "port 0\n")
	expectRefusal(t, exitUsage, "nothing to listen on", "redis.conf")
	expectRefusal(t, exitUsage, `cannot read the configuration file "missing.conf"`, "missing.conf")
	expectRefusal(t, exitFailure, "logfile", "redis.conf", "--port", freePort(t), "--logfile", "missing/log")
}

func TestLogFile(t *testing.T) {
	writeConfigFile(t, "logfile posy.log\nhz 100\n")
	code, _, stderr := runBriefly(t, "redis.conf", "--port", freePort(t))
	log, _ := os.ReadFile("posy.log")
	if code != exitOK || stderr != "" || !strings.Contains(string(log), "tune Redis: hz") || !strings.Contains(string(log), "ready") {
		t.Errorf("exit %d, standard error %q, log %q", code, stderr, log)
	}
}

func TestPidFileAndSystemd(t *testing.T) {
	writeConfigFile(t, "pidfile posy.pid\nsupervised auto\nrequirepass p\nloglevel nothing\n")
	systemd, err := net.ListenPacket("unixgram", "notify.sock")
	if err != nil {
		t.Skip(err)
	}
	defer systemd.Close()
	t.Setenv("NOTIFY_SOCKET", "notify.sock")
	ctx, cancel := context.WithCancel(t.Context())
	args, exit := []string{"redis.conf", "--port", freePort(t)}, make(chan int, 1)
	go func() {
		exit <- run(ctx, args, t.Output(), t.Output())
		_ = systemd.Close()
	}()
	message := make([]byte, 64)
	if n, _, err := systemd.ReadFrom(message); string(message[:n]) != "READY=1\n" {
		t.Errorf("systemd got %q, %v", message[:n], err)
	}
	if pid, err := os.ReadFile("posy.pid"); string(pid) != fmt.Sprintln(os.Getpid()) {
		t.Errorf("the pidfile holds %q, %v", pid, err)
	}
	cancel()
	code := <-exit
	if _, err := os.Stat("posy.pid"); code != exitOK || err == nil {
		t.Errorf("exit %d; the pidfile: %v", code, err)
	}
}

func TestOnlyAnInterruptCutsTheStopShort(t *testing.T) {
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, os.Interrupt, os.Interrupt} {
		signals <- s
	}
	stops := 0
	awaitInsistence(signals, func() { stops++ }, t.Output())
	if stops != 1 || len(signals) != 1 {
		t.Errorf("%d stops, and %d signals left", stops, len(signals))
	}
}
