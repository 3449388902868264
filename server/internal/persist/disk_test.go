package persist

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var errDisk = errors.New("no space left on the test's disk")

// A testDisk changes real files, lets a hook fail or hold up each step, and knows
// what a power cut would leave: synced bytes, under the names in synced directories.
type testDisk struct {
	t    testing.TB
	root string

	mu             sync.Mutex
	hook           func(step string) error
	names, durable map[string]*inode
}

type inode struct {
	written  []byte
	synced   string
	poisoned bool // a sync has failed, and later ones keep nothing
}

func newTestDisk(t testing.TB, root string, content files) *testDisk {
	d := &testDisk{t: t, root: root, names: map[string]*inode{}}
	for name, data := range content {
		must(t, os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(data), 0o600))
		d.names[name] = &inode{written: []byte(data), synced: data}
	}
	d.durable = maps.Clone(d.names)
	return d
}

// onStep has hook called before each step, such as "sync dump.rdb.posy-tmp".
func (d *testDisk) onStep(hook func(step string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

func (d *testDisk) fail(prefix string) {
	d.onStep(func(step string) error {
		if strings.HasPrefix(step, prefix) {
			return errDisk
		}
		return nil
	})
}

// hold stops the next step with the prefix until release is called.
func (d *testDisk) hold(prefix string) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	d.onStep(func(step string) error {
		if strings.HasPrefix(step, prefix) {
			d.onStep(nil)
			close(arrived)
			<-released
		}
		return nil
	})
	return arrived, func() { close(released) }
}

func (d *testDisk) afterKill() files {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := files{}
	for name, node := range d.names {
		left[name] = string(node.written)
	}
	return left
}

func (d *testDisk) afterPowerCut() files {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := files{}
	for name, node := range d.durable {
		left[name] = node.synced
	}
	return left
}

func (d *testDisk) name(path string) string {
	name, _ := filepath.Rel(d.root, path)
	return filepath.ToSlash(name)
}

func (d *testDisk) step(verb, path string, do func(name string) error) error {
	d.mu.Lock()
	hook := d.hook
	d.mu.Unlock()
	if hook != nil {
		if err := hook(verb + " " + d.name(path)); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return do(d.name(path))
}

func (d *testDisk) OpenFile(path string, flag int) (file, error) {
	f := &testFile{disk: d, path: path}
	return f, d.step("open", path, func(name string) (err error) {
		if f.file, err = (systemDisk{}).OpenFile(path, flag); err == nil && d.names[name] == nil {
			d.names[name] = new(inode)
		}
		f.node = d.names[name]
		return err
	})
}

func (d *testDisk) Rename(from, to string) error {
	return d.step("rename", from, func(name string) error {
		d.names[d.name(to)] = d.names[name]
		delete(d.names, name)
		return os.Rename(from, to)
	})
}

func (d *testDisk) Remove(path string) error {
	return d.step("remove", path, func(name string) error {
		delete(d.names, name)
		return os.Remove(path)
	})
}

func (d *testDisk) Mkdir(path string) error {
	return d.step("mkdir", path, func(string) error { return systemDisk{}.Mkdir(path) })
}

func (d *testDisk) SyncDir(dirPath string) error {
	return d.step("syncdir", dirPath, func(dir string) error {
		maps.DeleteFunc(d.durable, func(name string, _ *inode) bool { return path.Dir(name) == dir })
		for name, node := range d.names {
			if path.Dir(name) == dir {
				d.durable[name] = node
			}
		}
		return nil
	})
}

type testFile struct {
	file
	disk *testDisk
	path string
	node *inode
}

func (f *testFile) Write(p []byte) (int, error) { return f.WriteAt(p, int64(len(f.node.written))) }

// WriteAt takes two steps, so that it can stop halfway.
func (f *testFile) WriteAt(p []byte, offset int64) (n int, err error) {
	for _, half := range [][]byte{p[:len(p)/2], p[len(p)/2:]} {
		if err := f.disk.step("write", f.path, func(string) error {
			f.node.written = append(f.node.written[:int(offset)+n], half...)
			_, err := f.file.WriteAt(half, offset+int64(n))
			return err
		}); err != nil {
			return n, err
		}
		n += len(half)
	}
	return n, nil
}

func (f *testFile) Truncate(size int64) error {
	return f.disk.step("truncate", f.path, func(string) error {
		f.node.written = f.node.written[:size]
		return f.file.Truncate(size)
	})
}

func (f *testFile) Sync() error {
	err := f.disk.step("sync", f.path, func(string) error {
		if !f.node.poisoned {
			f.node.synced = string(f.node.written)
		}
		return nil
	})
	if err != nil {
		f.node.poisoned = true
	}
	return err
}
