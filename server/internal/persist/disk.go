package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// A disk makes every change to the files, so that tests can fail any of them.
type disk interface {
	OpenFile(path string, flag int) (file, error)
	Rename(from, to string) error
	Remove(path string) error
	Mkdir(path string) error
	SyncDir(path string) error
}

type file interface {
	io.WriteCloser
	io.WriterAt
	Truncate(size int64) error
	Sync() error
}

type systemDisk struct{}

func (systemDisk) OpenFile(path string, flag int) (file, error) {
	return os.OpenFile(path, os.O_WRONLY|flag, 0o600)
}

func (systemDisk) Rename(from, to string) error { return os.Rename(from, to) }
func (systemDisk) Remove(path string) error     { return os.Remove(path) }
func (systemDisk) Mkdir(path string) error      { return os.MkdirAll(path, 0o700) }

func (systemDisk) SyncDir(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a directory
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

const temporarySuffix = ".posy-tmp"

// replaceFile leaves at path either what was there or all that write wrote,
// whenever the process or the machine may stop.
func replaceFile(disk disk, path string, write func(io.Writer) error) error {
	temporary := path + temporarySuffix
	if err := disk.Remove(temporary); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := disk.OpenFile(temporary, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if err = write(f); err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = disk.Rename(temporary, path)
	}
	if err != nil {
		_ = disk.Remove(temporary) // or else the next start does
		return err
	}
	return disk.SyncDir(filepath.Dir(path))
}

// lockDir takes a lock that ends with the process. A missing directory is not
// created, since a mistyped path would then pass for an empty database.
func lockDir(path string) (*flock.Flock, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("dir must be an existing directory: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("dir %s is not a directory", path)
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" { // which cannot lock a directory
		lock = flock.New(filepath.Join(path, "posy.lock"))
	}
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("locking dir %s: %w", path, err)
	case !locked:
		return nil, fmt.Errorf("dir %s is in use by another server", path)
	}
	return lock, nil
}
