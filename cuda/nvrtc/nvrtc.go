// Package nvrtc compiles kernels with NVIDIA's run-time compiler. It needs no GPU, driver or headers.
package nvrtc

// #include <stdlib.h>
//
// typedef struct {
//   int (*version)(int *major, int *minor);
//   int (*count_architectures)(int *count);
//   int (*architectures)(int *list);
//   int (*create)(void **program, const char *source, const char *name, int headers, void *texts, void *names);
//   int (*compile)(void *program, int count, char **options);
//   int (*destroy)(void **program);
// } functions;
// typedef struct {
//   int (*size)(void *program, size_t *size);
//   int (*read)(void *program, char *bytes);
// } product;
//
// static int version(functions *f, int *major, int *minor) { return f->version(major, minor); }
// static int count_architectures(functions *f, int *count) { return f->count_architectures(count); }
// static int architectures(functions *f, int *list) { return f->architectures(list); }
// static int create(functions *f, void **program, char *source) { return f->create(program, source, "stage", 0, 0, 0); }
// static int compile(functions *f, void *program, int count, char **options) { return f->compile(program, count, options); }
// static void destroy(functions *f, void *program) { f->destroy(&program); }
// static int product_size(product *p, void *program, size_t *size) { return p->size(program, size); }
// static int product_read(product *p, void *program, char *bytes) { return p->read(program, bytes); }
import "C"

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device/dl"
)

// Compiler is a loaded NVRTC.
type Compiler struct {
	name, version   string
	architectures   []C.int
	functions       C.functions
	log, cubin, ptx C.product
}

// Load returns the newest NVRTC whose major version is no more than newest, which is the driver's, and which supports a
// card whose compute capability is architecture / 10.
func Load(newest, architecture int) (*Compiler, error) {
	library, err := Part{Title: "NVRTC", File: "libnvrtc.so"}.Open(newest, architecture)
	if err != nil {
		return nil, err
	}
	var f C.functions
	var log, cubin, ptx C.product
	if err := library.Bind(map[string]**[0]byte{
		"nvrtcVersion": &f.version, "nvrtcGetNumSupportedArchs": &f.count_architectures, "nvrtcGetSupportedArchs": &f.architectures,
		"nvrtcCreateProgram": &f.create, "nvrtcCompileProgram": &f.compile, "nvrtcDestroyProgram": &f.destroy,
		"nvrtcGetProgramLogSize": &log.size, "nvrtcGetProgramLog": &log.read,
		"nvrtcGetCUBINSize": &cubin.size, "nvrtcGetCUBIN": &cubin.read,
		"nvrtcGetPTXSize": &ptx.size, "nvrtcGetPTX": &ptx.read,
	}); err != nil {
		return nil, err
	}
	var major, minor, count C.int
	if C.version(&f, &major, &minor) != 0 || C.count_architectures(&f, &count) != 0 || count == 0 {
		return nil, errors.Errorf("%s does not answer", library.Name)
	}
	// NVRTC opens this by name when it compiles, and one from a wheel may not look beside itself.
	if filepath.IsAbs(library.Name) {
		_, _ = dl.Open(filepath.Join(filepath.Dir(library.Name), fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))
	}
	architectures := make([]C.int, count)
	C.architectures(&f, &architectures[0])
	c := &Compiler{library.Name, fmt.Sprintf("%d.%d", major, minor), architectures, f, log, cubin, ptx}
	// NVRTC's first compilation replaces the handlers of SIGINT and SIGTERM, and restores them without their flags. So it
	// happens here, and not as a flowgraph starts, when a program is likely to be installing handlers of its own.
	defer dl.KeepSignals()()
	_, _ = c.Compile("", int(architectures[0]))
	return c, nil
}

func (c *Compiler) String() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%s (%s)", c.version, c.name)
}

var options = optionsFor(runtime.GOARCH)

// optionsFor a host's processor ask for no fast maths. Line numbers cost nothing, and let ncu and compute-sanitizer name a
// kernel's file. NVRTC must not raise the stack limit, which is the whole process's, and which children inherit.
func optionsFor(processor string) []string {
	options := []string{"--std=c++17", "--generate-line-info", "--disable-warnings", "--modify-stack-limit=false"}
	// Plain char follows the host's, which is signed only on x86. NVRTC has no option for that, but its front end has.
	if processor != "amd64" {
		options = append(options, "-Xcudafe=--signed_chars")
	}
	return options
}

// Key returns all, beside the source and the architecture, that a binary depends on.
func (c *Compiler) Key() string { return fmt.Sprint("NVRTC ", c.version, options) }

// Version returns its major and minor version.
func (c *Compiler) Version() string { return c.version }

// Target returns what to compile for a card whose compute capability is architecture / 10: its own machine code, or
// PTX for the driver to finish if the card is newer than the compiler.
func (c *Compiler) Target(architecture int) (string, error) {
	i, known := slices.BinarySearch(c.architectures, C.int(architecture))
	switch {
	case known:
		return fmt.Sprint("sm_", architecture), nil
	case i > 0:
		return fmt.Sprint("compute_", c.architectures[i-1]), nil
	}
	return "", errors.Errorf("NVRTC %s cannot compile for a card as old as sm_%d", c.version, architecture)
}

// Compile returns a module for a card.
func (c *Compiler) Compile(source string, architecture int) ([]byte, error) {
	target, err := c.Target(architecture)
	if err != nil {
		return nil, err
	}
	var texts []*C.char
	for _, text := range slices.Concat([]string{source, "--gpu-architecture=" + target}, options) {
		texts = append(texts, C.CString(text))
		defer C.free(unsafe.Pointer(texts[len(texts)-1]))
	}
	f := c.functions
	var program unsafe.Pointer
	if result := C.create(&f, &program, texts[0]); result != 0 {
		return nil, errors.Errorf("NVRTC error %d", result)
	}
	defer C.destroy(&f, program)
	if result := C.compile(&f, program, C.int(len(texts)-1), &texts[1]); result != 0 {
		log, _ := read(c.log, program)
		return nil, errors.Errorf("NVRTC error %d\n%s", result, strings.TrimRight(string(log), "\x00\n"))
	}
	if strings.HasPrefix(target, "sm_") {
		return read(c.cubin, program)
	}
	return read(c.ptx, program)
}

func read(product C.product, program unsafe.Pointer) ([]byte, error) {
	var size C.size_t
	if C.product_size(&product, program, &size) == 0 && size > 0 {
		if bytes := make([]byte, size); C.product_read(&product, program, (*C.char)(unsafe.Pointer(&bytes[0]))) == 0 {
			return bytes, nil
		}
	}
	return nil, errors.New("NVRTC produced nothing")
}
