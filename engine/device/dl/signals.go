package dl

// #include <signal.h>
//
// typedef struct { struct sigaction of[32]; } Handlers;
//
// static void save(Handlers *handlers) {
//   for (int signal = 1; signal < 32; signal++) sigaction(signal, NULL, &handlers->of[signal]);
// }
// static void restore(Handlers *handlers) {
//   // PoCL's kernels rely on its handler to skip a division by zero. Go needs only that it runs on the signal stack.
//   sigaction(SIGFPE, NULL, &handlers->of[SIGFPE]);
//   handlers->of[SIGFPE].sa_flags |= SA_ONSTACK;
//   for (int signal = 1; signal < 32; signal++) sigaction(signal, &handlers->of[signal], NULL);
// }
import "C"

// KeepSignals returns a call that puts the process's signal handlers back as they are now. NVRTC and OpenCL drivers
// install their own as they start, even for the signals that Go turns into panics, and for Python's Ctrl-C.
func KeepSignals() (restore func()) {
	handlers := new(C.Handlers)
	C.save(handlers)
	return func() { C.restore(handlers) }
}
