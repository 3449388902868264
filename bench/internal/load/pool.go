// Package load sends requests that were encoded ahead of time, and checks the replies.
package load

import "strconv"

// Pool is a sequence of steps. A step is one or more commands that go in order
// on one connection. Different steps may overtake each other.
type Pool struct {
	wire  []byte
	wants []Want
	ends  []position // of each step
}

type position struct{ wire, want int }

// Add appends a step of one command.
func (p *Pool) Add(want Want, args ...string) {
	p.ends = append(p.ends, position{})
	p.Then(want, args...)
}

// Then appends a command to the last step.
func (p *Pool) Then(want Want, args ...string) {
	p.wire = appendCommand(p.wire, args)
	p.wants = append(p.wants, want)
	p.ends[len(p.ends)-1] = position{len(p.wire), len(p.wants)}
}

// Len returns the number of steps.
func (p *Pool) Len() int { return len(p.ends) }

// Wire returns the encoded requests of steps [from, to).
func (p *Pool) Wire(from, to int) []byte {
	return p.wire[p.start(from).wire:p.start(to).wire]
}

func (p *Pool) wanted(from, to int) []Want {
	return p.wants[p.start(from).want:p.start(to).want]
}

func (p *Pool) start(step int) position {
	if step == 0 {
		return position{}
	}
	return p.ends[step-1]
}

func appendCommand(b []byte, args []string) []byte {
	b = appendHeader(b, '*', len(args))
	for _, arg := range args {
		b = append(append(appendHeader(b, '$', len(arg)), arg...), '\r', '\n')
	}
	return b
}

func appendHeader(b []byte, mark byte, n int) []byte {
	return append(strconv.AppendInt(append(b, mark), int64(n), 10), '\r', '\n')
}
