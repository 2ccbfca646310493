// Package files holds the blocks that read and write recordings.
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
	// size is the bytes that it had when it was opened, and has gained through write.
	size    int64
	appends bool
	crew    crew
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
		_ = f.os.Close() // each write has had its own answer
	}
}

// read fills memory from a byte of the file on.
func (f *file) read(memory []byte, from int64) error {
	err := f.crew.share(memory, from, f.os.ReadAt)
	if errors.Is(err, io.EOF) {
		err = errors.Errorf("it has been truncated since it was opened with %d bytes", f.size)
	}
	return failure("read", f.os.Name(), err)
}

// write adds memory to the file.
func (f *file) write(memory []byte) (err error) {
	if f.appends { // others may append too, so only the system knows where
		_, err = f.os.Write(memory)
	} else {
		err = f.crew.share(memory, f.size, f.os.WriteAt)
	}
	f.size += int64(len(memory))
	return failure("write", f.os.Name(), err)
}
