package cpu

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/device/dl"
	"gocuda/engine/env"
)

// options keep IEEE arithmetic: they only let the compiler assume that nothing reads errno or traps.
var options = []string{
	"-std=gnu11", "-O3", map[bool]string{true: "-march=native", false: "-mcpu=native"}[runtime.GOARCH == "amd64"],
	"-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-Werror=implicit-function-declaration",
	"-shared", "-fPIC", "-pipe",
}

func compiler() string { return env.Get("GOCUDA_CC", "cc") }

// versions holds the first line of each compiler's --version.
var versions sync.Map

func compilerVersion(cc string) (string, error) {
	if version, known := versions.Load(cc); known {
		return version.(string), nil
	}
	output, err := runCompiler(cc, "", "--version")
	if err != nil {
		return "", errors.WithMessage(err, "the CPU back end needs a C compiler; install gcc, or name one in GOCUDA_CC")
	}
	version, _, _ := strings.Cut(output, "\n")
	versions.Store(cc, version)
	return version, nil
}

func (*cpu) Compile(source string) (device.Kernel, bool, error) {
	cc := compiler()
	version, err := compilerVersion(cc)
	if err != nil {
		return nil, false, err
	}
	// The library is loaded from a private copy, which nothing can change between the check and the load.
	dir, err := scratchDir()
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	key := strings.Join([]string{cc, version, strings.Join(options, " "), misreadMask, cpuinfo("model name"), cpuinfo("flags|Features"), source}, "\n")
	// The loader answers a path that it has seen with the same library, and a folder's random name may come again.
	path := filepath.Join(dir, fmt.Sprintf("%x.so", sha256.Sum256([]byte(key))))
	binary, compiled, err := device.Cached(key, func() ([]byte, error) { return build(cc, version, source, path) })
	if err == nil && !compiled {
		err = errors.WithStack(os.WriteFile(path, binary, 0o700))
	}
	if err != nil {
		return nil, false, err
	}
	library, err := dl.Open(path)
	if err != nil {
		return nil, compiled, errors.WithMessage(err, "cannot load a kernel; if TMPDIR is mounted noexec, set it to another folder")
	}
	stage := library.Symbol("stage")
	if stage == nil {
		library.Close()
		return nil, compiled, errors.New("the kernel defines no STAGE")
	}
	return loaded{library, stage}, compiled, nil
}

// loaded is a kernel of this back end.
type loaded struct {
	library *dl.Library
	stage   unsafe.Pointer
}

func (*cpu) Unload(k device.Kernel) { k.(loaded).library.Close() }

// When GCC 12.2 vectorises a load whose index is a comparison's result, it takes the bits of the vector's mask for
// indices. No option turns that off alone. Its report shows it as misreadMask, so each release from 12 on is watched.
var watchedGCC = regexp.MustCompile(`\) 1[2-9]\.\d+\.\d`)

const misreadMask = "BIT_FIELD_REF <mask_"

// build compiles a library into a path, and returns it. Loops that would be vectorised wrongly are left as they are.
func build(cc, version, source, path string) ([]byte, error) {
	args, report := slices.Concat(options, []string{"-o", path, "-x", "c", "-", "-lm"}), path+".vect"
	if watchedGCC.MatchString(version) {
		args = append(args, "-fdump-tree-vect="+report)
	}
	_, err := runCompiler(cc, source, args...)
	if text, _ := os.ReadFile(report); err == nil && bytes.Contains(text, []byte(misreadMask)) {
		_, err = runCompiler(cc, source, append(args, "-fno-tree-loop-vectorize")...)
	}
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	return binary, errors.WithStack(err)
}

func scratchDir() (string, error) {
	dir, err := os.MkdirTemp(env.Get("TMPDIR", ""), "gocuda-")
	return dir, errors.Wrap(err, "cannot make a folder for a kernel; set TMPDIR to one of your own")
}
