package kernel

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// File is a piece of kernel source. A block's File defines a function with the file's Name.
type File struct{ Name, Text string }

// After returns the file with another, whose functions it calls, in front of it.
func (f File) After(first File) File {
	f.Text = first.Text + f.Text
	return f
}

// Folder has the pieces of a package's kernel source by name. A .cu file may hold several: the first has the file's name,
// and each further one starts with a line "// kernel: name". Each is compiled on its own, under its step's macros.
type Folder map[string]File

var marker = regexp.MustCompile(`^// kernel: (\w+)`)

// ReadFolder reads the .cu files that a package has embedded.
func ReadFolder(files fs.FS) Folder {
	folder := Folder{}
	paths, _ := fs.Glob(files, "*.cu")
	for _, path := range paths {
		text, _ := fs.ReadFile(files, path)
		name, first := strings.TrimSuffix(path, ".cu"), true
		for i, line := range strings.SplitAfter(string(text), "\n") {
			if match := marker.FindStringSubmatch(line); match != nil {
				name, first = match[1], true
			}
			if first && folder[name].Text != "" {
				line = "#error two pieces have the name " + name + "\n"
			}
			if first {
				line, first = fmt.Sprintf("#line %d %q\n%s", i+1, path, line), false
			}
			folder[name] = File{name, folder[name].Text + line}
		}
	}
	return folder
}

// File returns a piece. If there is none, its text tells the compiler so.
func (f Folder) File(name string) File {
	return cmp.Or(f[name], File{name, "#error no .cu file has the kernel " + name + "\n"})
}

//go:embed *.cu
var files embed.FS

var kernels = ReadFolder(files)

// Prelude returns what every kernel starts with.
func Prelude() []File {
	return []File{kernels.File("target"), kernels.File("numbers"), kernels.File("elementary")}
}

// WithRandom returns the file with the counter-based generator and the distributions of random.cu in front of it.
func (f File) WithRandom() File { return f.After(kernels.File("random")) }
