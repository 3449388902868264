package transcript

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
)

// hungUp stands in a transcript for the reply of a server that has closed the
// connection.
const hungUp = "(no reply: ConnectionResetError)"

// Check runs each case of the transcript at path as a subtest, in RESP2 and in
// RESP3. Each run calls connect for a new connection, begins with FLUSHALL and
// closes the connection at its end.
func Check(t *testing.T, path string, connect func(t *testing.T) net.Conn) {
	t.Helper()
	f, err := load(path)
	if err != nil {
		t.Fatal(err)
	}
	if len(f.Cases) == 0 {
		t.Fatalf("%s has no cases", path)
	}
	for _, c := range f.Cases {
		t.Run(c.Name, func(t *testing.T) {
			for _, protocol := range protocols {
				t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
					if err := compare(path, connect(t), protocol, c.Steps); err != nil {
						t.Error(err)
					}
				})
			}
		})
	}
}

// compare plays steps and reports every reply that differs from the recorded one.
func compare(path string, conn net.Conn, protocol int, steps []Step) error {
	var faults []error
	err := play(path, conn, protocol, steps, func(step *Step, got string) {
		if want := *step.reply(protocol); got != want {
			faults = append(faults, fmt.Errorf("%s:%d: %s\nwant %s\ngot  %s", path, step.Line, step.Command, want, got))
		}
	})
	return errors.Join(append(faults, err)...)
}

// Record rewrites the transcript at path with the replies of the server that
// dial reaches, whose data it flushes. On an error the file stays as it was.
func Record(path string, dial func() (net.Conn, error)) error {
	f, err := load(path)
	if err != nil {
		return err
	}
	for _, c := range f.Cases {
		for _, protocol := range protocols {
			conn, err := dial()
			if err != nil {
				return err
			}
			keep := func(step *Step, got string) { *step.reply(protocol) = got }
			if err := play(path, conn, protocol, c.Steps, keep); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(path, Format(f), 0o666)
}

// play empties the server, hands each step's reply to visit, and closes conn.
func play(path string, conn net.Conn, protocol int, steps []Step, visit func(*Step, string)) error {
	c := NewConn(conn)
	defer c.Close()
	setup := []string{"FLUSHALL"}
	if protocol == 3 {
		setup = []string{"HELLO 3", "FLUSHALL"}
	}
	for _, command := range setup {
		if _, err := c.Ask(command); err != nil {
			return fmt.Errorf("%s: %s: %w", path, command, err)
		}
	}
	for i, step := range steps {
		reply, err := c.ask(step.Mode, step.Command)
		if isHangUp(err) {
			reply = hungUp
		} else if err != nil {
			return fmt.Errorf("%s:%d: %s: %w", path, step.Line, step.Command, err)
		}
		visit(&steps[i], reply)
	}
	return nil
}

func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || errors.Is(err, net.ErrClosed) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}
