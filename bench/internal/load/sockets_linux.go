package load

import (
	"errors"
	"io"
	"net"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// spinningSockets never sleeps and stays out of Go's scheduler and poller. A batch
// costs one send, one receive and a share of a poll, and the server never pays
// for waking the client.
type spinningSockets []unix.PollFd

func newSpinningSockets(conns []net.Conn) (sockets, error) {
	var s spinningSockets
	var errs error
	for _, conn := range conns {
		raw, err := conn.(*net.TCPConn).SyscallConn()
		if err == nil {
			err = raw.Control(func(fd uintptr) {
				dup, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
				s, errs = append(s, unix.PollFd{Fd: int32(dup), Events: unix.POLLIN}), errors.Join(errs, err)
			})
		}
		errs = errors.Join(errs, err, conn.Close())
	}
	if errs != nil {
		s.close()
		return nil, errs
	}
	return s, nil
}

func (s spinningSockets) write(socket int, p []byte) (int, error) {
	return outcome(unix.RawSyscall6(unix.SYS_SENDTO, uintptr(s[socket].Fd),
		uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0))
}

func (s spinningSockets) read(socket int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(s[socket].Fd),
		uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), 0, 0, 0)
	if n == 0 {
		return 0, io.EOF
	}
	return outcome(n, 0, errno)
}

func (s spinningSockets) wait(ready []int, _ time.Duration) ([]int, error) {
	var noWait unix.Timespec
	n, err := outcome(unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&s[0])), uintptr(len(s)),
		uintptr(unsafe.Pointer(&noWait)), 0, 0, 0))
	for i := 0; n > 0; i++ {
		if s[i].Revents != 0 {
			ready = append(ready, i)
			n--
		}
	}
	return ready, err
}

func outcome(n, _ uintptr, errno unix.Errno) (int, error) {
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR:
		return 0, nil
	}
	return 0, errno
}

func (s spinningSockets) close() {
	var conns []net.Conn
	for _, socket := range s {
		file := os.NewFile(uintptr(socket.Fd), "socket")
		if conn, err := net.FileConn(file); err == nil {
			conns = append(conns, conn)
		}
		file.Close()
	}
	hangUpAll(conns)
}
