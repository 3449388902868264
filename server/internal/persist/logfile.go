package persist

import "sync"

// A logFile is the open end of the log. One goroutine at a time writes to it,
// while another may sync it.
type logFile struct {
	file   file
	number uint64
	size   int64

	mu     sync.Mutex
	closed bool
	// syncErr stays: the system reports a lost write once, and a second sync
	// would succeed without having made up for it.
	syncErr error
}

func (l logDir) open(number uint64, size int64) (*logFile, error) {
	f, err := l.disk.OpenFile(l.pathOf(number, kindLog), 0)
	if err != nil {
		return nil, err
	}
	return &logFile{file: f, number: number, size: size}, nil
}

func (f *logFile) write(records []byte) error {
	if _, err := f.file.WriteAt(records, f.size); err != nil {
		// Should this fail too, what is left is a torn tail, which the next attempt
		// overwrites with the same bytes.
		_ = f.file.Truncate(f.size)
		return err
	}
	f.size += int64(len(records))
	return nil
}

func (f *logFile) sync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.syncErr == nil && !f.closed {
		f.syncErr = f.file.Sync()
	}
	return f.syncErr
}

// close is for a file that is synced or given up, so an error would add nothing.
func (f *logFile) close() {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	_ = f.file.Close()
}
