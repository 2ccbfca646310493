package main

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pkg/errors"
)

const (
	pythonFolder    = "python/gocuda/_generated/"
	twinIndexFile   = "python/gocuda/_swap/twin_index.py"
	grcFolder       = "grc/"
	referenceIndex  = "docs/blocks.md"
	referenceFolder = "docs/blocks/"
)

// owned matches the files that only the generator may make. Any that it no longer generates is removed.
var owned = []string{pythonFolder + "*.py", grcFolder + "*.block.yml", referenceFolder + "*.md"}

// tree holds the text of files, by their paths from the repository's root.
type tree map[string]string

// difference is a file that is not on disk as it is in the tree.
type difference struct{ path, state string }

// The states of a difference.
const (
	stale    = "stale"
	missing  = "missing"
	leftOver = "left over"
)

func (t tree) compare(root string) ([]difference, error) {
	disk := os.DirFS(root)
	if _, err := fs.Stat(disk, "engine/blocks"); err != nil {
		return nil, errors.Wrap(err, "not in the repository's root")
	}
	var differences []difference
	for _, path := range sortedKeys(t) {
		switch text, err := fs.ReadFile(disk, path); {
		case errors.Is(err, fs.ErrNotExist):
			differences = append(differences, difference{path, missing})
		case err != nil:
			return nil, errors.WithStack(err)
		case string(text) != t[path]:
			differences = append(differences, difference{path, stale})
		}
	}
	for _, pattern := range owned {
		paths, err := fs.Glob(disk, pattern)
		if err != nil {
			return nil, errors.WithStack(err)
		}
		for _, path := range paths {
			if _, wanted := t[path]; !wanted {
				differences = append(differences, difference{path, leftOver})
			}
		}
	}
	return differences, nil
}

// write touches only the files that differ, so that the others keep their times.
func (t tree) write(root string, differences []difference) error {
	for _, d := range differences {
		path := filepath.Join(root, d.path)
		var err error
		if d.state == leftOver {
			err = os.Remove(path)
		} else if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, []byte(t[d.path]), 0o644)
		}
		if err != nil {
			return errors.WithStack(err)
		}
	}
	return nil
}
