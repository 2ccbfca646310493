package device

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/pkg/errors"

	"gocuda/engine/env"
)

// cacheLimit bounds the cache on disk. The oldest files go first.
const cacheLimit = 256 << 20

// CacheDir returns the folder of compiled kernels, and creates it if need be. The files there are code that we
// load, so a folder that another user owns or can write to is an error.
func CacheDir() (string, error) {
	base := env.Get("XDG_CACHE_HOME", filepath.Join(env.Get("HOME", ""), ".cache"))
	if !filepath.IsAbs(base) {
		return "", errors.New("neither XDG_CACHE_HOME nor HOME names a folder")
	}
	dir := filepath.Join(base, "gocuda", "kernels")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", errors.WithStack(err)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", errors.WithStack(err)
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Geteuid() || info.Mode()&0o022 != 0 {
		return "", errors.Errorf("other users can write to %s", dir)
	}
	return dir, nil
}

// Cached returns the binary for a key, from disk or else from compile. The key holds all that the binary
// depends on. A cache that is damaged or cannot be used costs a compilation and nothing else.
func Cached(key string, compile func() ([]byte, error)) (binary []byte, compiled bool, err error) {
	dir, unusable := CacheDir()
	name := sha256.Sum256([]byte(key))
	path := filepath.Join(dir, hex.EncodeToString(name[:]))
	if unusable == nil {
		if binary, ok := readChecked(path); ok {
			return binary, false, nil
		}
	}
	if binary, err = compile(); err != nil {
		return nil, false, err
	}
	if unusable == nil && writeChecked(path, binary) == nil {
		trim(dir, cacheLimit)
	}
	return binary, true, nil
}

// readChecked reads a file that ends in the digest of the rest.
func readChecked(path string) ([]byte, bool) {
	content, err := os.ReadFile(path)
	if err != nil || len(content) < sha256.Size {
		return nil, false
	}
	binary := content[:len(content)-sha256.Size]
	digest := sha256.Sum256(binary)
	return binary, bytes.Equal(digest[:], content[len(binary):])
}

// writeChecked writes a file for readChecked.
func writeChecked(path string, binary []byte) error {
	digest := sha256.Sum256(binary)
	return Replace(path, slices.Concat(binary, digest[:]))
}

// Replace writes a file. Other processes see all of it or none.
func Replace(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return errors.WithStack(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(content)
	if closed := file.Close(); err == nil {
		err = closed
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	return errors.WithStack(err)
}

// trim removes the oldest files until the rest fit the limit.
func trim(dir string, limit int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
