// Package files declares file_source and file_sink. They run no kernels: a copyPool moves their items between the file and
// the scheduler's buffer.
package files

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/pkg/errors"

	"gocuda/engine/family"
)

const category family.Category = "File Operators"

var closing = family.Param{Name: "close", Type: family.Bool, Default: false, Hidden: true, Doc: "Closes the file."}

// file is an open regular file. The nil file is one that has been closed.
type file struct {
	os *os.File
	// size is its length in bytes when it was opened, plus what has been written since.
	size    int64
	appends bool
	pool    copyPool
}

func open(name string, flags int) (*file, error) {
	// Even opening a pipe would disturb its other end.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.Errorf("filename must name a regular file, got %q; the stock block takes pipes and devices", name)
	}
	opened, err := os.OpenFile(name, flags|syscall.O_NONBLOCK, 0o664)
	if err != nil {
		return nil, failure("open", name, err)
	}
	f := &file{os: opened, appends: flags&os.O_APPEND != 0}
	info, err := opened.Stat()
	if err != nil {
		f.close()
		return nil, failure("open", name, err)
	}
	f.size = info.Size()
	return f, nil
}

func failure(verb, name string, err error) error {
	if path := new(fs.PathError); errors.As(err, &path) {
		err = path.Err
	}
	return errors.Wrapf(err, "cannot %s %q", verb, name)
}

func (f *file) close() {
	if f != nil {
		_ = f.os.Close() // writes are not buffered, so their errors have been reported
	}
}

// read fills memory from so many bytes of the file after a start. It skips some of them at first, and goes round at their end.
func (f *file) read(memory []byte, start, bytes, skipped int64) error {
	err := f.pool.run(memory, skipped, func(piece []byte, at int64) (done int, err error) {
		for count := 0; done < len(piece) && err == nil; done += count {
			from := (at + int64(done)) % bytes
			count, err = f.os.ReadAt(piece[done:][:min(int64(len(piece)-done), bytes-from)], start+from)
		}
		return done, err
	})
	if errors.Is(err, io.EOF) {
		err = errors.Errorf("it has been truncated since it was opened with %d bytes", f.size)
	}
	return failure("read", f.os.Name(), err)
}

// write appends memory to the file.
func (f *file) write(memory []byte) (err error) {
	if f.appends { // others may append too, so the end of the file is not known here
		_, err = f.os.Write(memory)
	} else {
		err = f.pool.run(memory, f.size, f.os.WriteAt)
	}
	f.size += int64(len(memory))
	return failure("write", f.os.Name(), err)
}
