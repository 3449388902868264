package load

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// sockets lets one goroutine drive many connections.
type sockets interface {
	// write sends as much as fits without a long wait.
	write(socket int, p []byte) (int, error)
	// wait appends the sockets that have input to ready. It may return none before the limit.
	wait(ready []int, limit time.Duration) ([]int, error)
	// read takes input from a socket that wait has just returned.
	read(socket int, p []byte) (int, error)
	close()
}

// readSize is the least room that a read is given.
const readSize = 64 << 10

// sleepingSockets is the portable form, with a reading goroutine for each connection.
type sleepingSockets struct {
	conns   []net.Conn
	inputs  chan input
	current input
	closed  chan struct{}
	readers sync.WaitGroup
}

type input struct {
	socket int
	data   []byte
	err    error
	taken  chan<- struct{}
}

func newSleepingSockets(conns []net.Conn) *sleepingSockets {
	s := &sleepingSockets{conns: conns, inputs: make(chan input, len(conns)), closed: make(chan struct{})}
	for i := range conns {
		s.readers.Go(func() { s.receive(i) })
	}
	return s
}

func (s *sleepingSockets) receive(socket int) {
	buffer, taken := make([]byte, readSize), make(chan struct{}, 1)
	for {
		n, err := s.conns[socket].Read(buffer)
		s.inputs <- input{socket, buffer[:n], err, taken}
		select {
		case <-taken:
		case <-s.closed:
			return
		}
	}
}

func (s *sleepingSockets) write(socket int, p []byte) (int, error) {
	_ = s.conns[socket].SetWriteDeadline(time.Now().Add(10 * time.Millisecond))
	n, err := s.conns[socket].Write(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = nil
	}
	return n, err
}

func (s *sleepingSockets) wait(ready []int, limit time.Duration) ([]int, error) {
	select {
	case s.current = <-s.inputs:
		return append(ready, s.current.socket), nil
	case <-time.After(limit):
		return ready, nil
	}
}

func (s *sleepingSockets) read(_ int, p []byte) (int, error) {
	n := copy(p, s.current.data)
	if s.current.err == nil {
		s.current.taken <- struct{}{}
	}
	return n, s.current.err
}

func (s *sleepingSockets) close() {
	close(s.closed)
	for _, conn := range s.conns {
		_ = conn.SetReadDeadline(time.Now())
	}
	s.readers.Wait()
	hangUpAll(s.conns)
}

func hangUpAll(conns []net.Conn) {
	var all sync.WaitGroup
	for _, conn := range conns {
		all.Go(func() { hangUp(conn) })
	}
	all.Wait()
}
