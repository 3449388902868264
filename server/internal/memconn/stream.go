package memconn

import (
	"io"
	"net"
	"sync"
)

// stream is one direction of a connection.
type stream struct {
	mu             sync.Mutex
	buf            buffer
	reader, writer side
	finished       bool // no more bytes will be written
	writing        bool // a write has its turn and may be waiting for room
}

func newStream() *stream {
	s := new(stream)
	s.reader.changed.L = &s.mu
	s.writer.changed.L = &s.mu
	return s
}

func (s *stream) read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch err := s.reader.err(); {
		case err != nil || len(p) == 0:
			return 0, err
		case s.buf.len > 0:
			s.writer.changed.Broadcast()
			return s.buf.read(p), nil
		case s.finished:
			return 0, io.EOF
		}
		s.reader.wait()
	}
}

func (s *stream) write(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.writing {
		if err := s.writeErr(); err != nil {
			return 0, err
		}
		s.writer.wait()
	}
	s.writing = true
	for err = s.writeErr(); err == nil; err = s.writeErr() {
		if n += s.put(p[n:]); n == len(p) {
			break
		}
		s.writer.wait()
	}
	s.writing = false
	s.writer.changed.Broadcast()
	return n, err
}

func (s *stream) tryWrite(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.writeErr(); err != nil || s.writing {
		return 0, err
	}
	return s.put(p), nil
}

func (s *stream) put(p []byte) int {
	n := s.buf.write(p)
	if n > 0 {
		s.reader.changed.Broadcast()
	}
	return n
}

func (s *stream) writeErr() error {
	err := s.writer.err()
	if err == nil && (s.finished || s.reader.closed) {
		return io.ErrClosedPipe
	}
	return err
}

func (s *stream) finish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writer.closed {
		return net.ErrClosed
	}
	s.finished = true
	s.wakeAll()
	return nil
}

func (s *stream) closeWriter() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writer.closed, s.finished = true, true
	s.wakeAll()
}

func (s *stream) closeReader() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reader.closed {
		return net.ErrClosed
	}
	s.reader.closed, s.buf = true, buffer{}
	s.wakeAll()
	return nil
}

func (s *stream) wakeAll() {
	s.reader.changed.Broadcast()
	s.writer.changed.Broadcast()
}
