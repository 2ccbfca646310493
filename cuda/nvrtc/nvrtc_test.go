package nvrtc

import (
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// processState is what belongs to the whole process, and NVRTC would change.
type processState struct {
	interrupt, terminate struct{ handler, flags, _, _ uintptr }
	stack                syscall.Rlimit
}

func readProcessState(t *testing.T) (s processState) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGINT), 0, uintptr(unsafe.Pointer(&s.interrupt)), 8, 0, 0)
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGTERM), 0, uintptr(unsafe.Pointer(&s.terminate)), 8, 0, 0)
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_STACK, &s.stack))
	return s
}

func TestCompilingLeavesTheProcessAlone(t *testing.T) {
	before := readProcessState(t)
	require.NotZero(t, before.interrupt.handler)
	compiler, err := Load(Newest, AnyCard)
	if err != nil {
		t.Skip(err)
	}
	done := make(chan error, 1)
	go func() {
		_, err := compiler.Compile(`extern "C" __global__ void stage(float *x) { *x = sinf(*x); }`, 80)
		done <- err
	}()
	for compiling := true; compiling; {
		compiling = len(done) == 0
		require.Equal(t, before, readProcessState(t))
	}
	require.NoError(t, <-done)
}

func TestPlainCharIsSignedWhereTheHostsIsNot(t *testing.T) {
	compiler, err := Load(Newest, AnyCard)
	if err != nil {
		t.Skip(err)
	}
	const source, asOnARM = `static_assert((char)-1 < 0, "unsigned"); extern "C" __global__ void stage() {}`, "-Xcudafe=--unsigned_chars"
	defer func(usual []string) { options = usual }(options)
	options = append([]string{asOnARM}, optionsFor("amd64")...)
	_, err = compiler.Compile(source, 80)
	require.ErrorContains(t, err, "static assertion failed")
	options = append([]string{asOnARM}, optionsFor("arm64")...)
	_, err = compiler.Compile(source, 80)
	require.NoError(t, err)
}
