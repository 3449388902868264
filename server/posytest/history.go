package posytest

import (
	"slices"
	"sync"
)

// maxHistory keeps a benchmark or a long test from filling the memory.
const maxHistory = 64 << 20

// Commands returns the commands that clients have sent, oldest first, as they
// spelled them. Those that failed are included, and those that scripts called are
// not. It fails the test if they come to more than 64 MiB.
func (s *Server) Commands() [][]string {
	s.t.Helper()
	h := &s.received
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.size > maxHistory {
		s.t.Fatalf("posytest: Commands keeps at most %d MiB: count them with INFO commandstats instead", maxHistory>>20)
	}
	commands := make([][]string, len(h.commands))
	for i, args := range h.commands {
		commands[i] = slices.Clone(args)
	}
	return commands
}

type history struct {
	mu       sync.Mutex
	commands [][]string
	size     int64
}

func (h *history) add(args [][]byte) {
	const argumentOverhead = 32
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, arg := range args {
		h.size += int64(len(arg)) + argumentOverhead
	}
	if h.size > maxHistory {
		h.commands = nil
		return
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	h.commands = append(h.commands, texts)
}
