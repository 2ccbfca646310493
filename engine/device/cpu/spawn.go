package cpu

// #include <signal.h>
// #include <spawn.h>
// #include <stdlib.h>
//
// static int spawn_shell(pid_t *pid, char **arguments, char **environment) {
//   sigset_t none, all;
//   sigemptyset(&none);
//   sigfillset(&all);
//   posix_spawnattr_t attributes;
//   posix_spawnattr_init(&attributes);
//   posix_spawnattr_setsigmask(&attributes, &none);
//   posix_spawnattr_setsigdefault(&attributes, &all);
//   posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
//   int error = posix_spawn(pid, "/bin/sh", NULL, &attributes, arguments, environment);
//   posix_spawnattr_destroy(&attributes);
//   return error;
// }
import "C"

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/pkg/errors"
)

const compileTimeout = 2 * time.Minute

// runCompiler gives a compiler its source on standard input, and returns what it prints.
//
// It avoids os/exec, which the user's program could upset in three ways. Ctrl-C goes to the whole process group, so the
// compiler gets its own. A forked child would keep pipes open, so files replace them. A program that ignores SIGCHLD, or
// reaps all its children, loses their exit status, so a shell writes that to a file.
func runCompiler(cc, source string, args ...string) (string, error) {
	return inScratchDir(func(dir string) (string, error) {
		if err := os.WriteFile(filepath.Join(dir, "source"), []byte(source), 0o600); err != nil {
			return "", errors.WithStack(err)
		}
		const script = `(exec "$@") <"$0/source" >"$0/output" 2>&1; echo $? >"$0/status"`
		if err := runShell(append([]string{"sh", "-c", script, dir, cc}, args...)); err != nil {
			return "", errors.WithMessage(err, cc)
		}
		output, _ := os.ReadFile(filepath.Join(dir, "output"))
		status, _ := os.ReadFile(filepath.Join(dir, "status"))
		switch status := strings.TrimSpace(string(status)); status {
		case "0":
			return string(output), nil
		case "":
			return "", errors.Errorf("%s was killed, or took more than %v", cc, compileTimeout)
		default:
			return "", errors.Errorf("%s: exit status %s\n%s", cc, status, strings.TrimSpace(string(output)))
		}
	})
}

// runShell returns once the shell has ended, or has been killed for taking too long.
func runShell(args []string) error {
	// The arguments and the environment each end in a null pointer.
	var texts []*C.char
	for _, list := range [][]string{args, os.Environ()} {
		for _, text := range list {
			texts = append(texts, C.CString(text))
			defer C.free(unsafe.Pointer(texts[len(texts)-1]))
		}
		texts = append(texts, nil)
	}
	var pid C.pid_t
	if errno := C.spawn_shell(&pid, &texts[0], &texts[len(args)+1]); errno != 0 {
		return errors.WithStack(syscall.Errno(errno))
	}
	defer time.AfterFunc(compileTimeout, func() { _ = syscall.Kill(-int(pid), syscall.SIGKILL) }).Stop()
	for {
		if _, err := syscall.Wait4(int(pid), nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return nil
		}
	}
}
