//go:build cuda

// Stands in for libcuda at link time, so that one build loads with or without a driver. Each driver function is a
// jump through a slot that gocuda_bind_driver fills.
//
// gorgonia's cu calls cuInit as it loads, and exits the process if that fails. Until the driver is bound every slot
// therefore reports success; afterwards, a function that the driver lacks says so.

#include <cuda.h>

#define STRING(name) #name
#define EXPANDED(name) STRING(name)

static CUresult succeed(void) { return CUDA_SUCCESS; }
static CUresult unsupported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

#if defined(__x86_64__)
#define JUMP(slot) "jmp *" slot "(%rip)"
#elif defined(__aarch64__)
#define JUMP(slot) "adrp x16, " slot "\nldr x16, [x16, :lo12:" slot "]\nbr x16"
#else
#error "the CUDA back end needs x86-64 or AArch64"
#endif

// The symbols are hidden, so that they never stand in for the driver that CuPy or PyTorch use.
#define X(name)                                                                                        \
  __attribute__((visibility("hidden"), used)) void *gocuda_slot_##name = succeed;                      \
  __asm__(".pushsection .text\n.balign 8\n.globl " EXPANDED(name) "\n.hidden " EXPANDED(name) "\n.type " \
          EXPANDED(name) ", %function\n" EXPANDED(name) ":\n" JUMP("gocuda_slot_" #name) "\n.popsection");
#include "symbols.h"
#undef X

static const struct {
  const char *symbol;
  void **slot;
} slots[] = {
#define X(name) {EXPANDED(name), &gocuda_slot_##name},
#include "symbols.h"
};

// Returns the symbol of a slot, or NULL after the last.
const char *gocuda_driver_symbol(unsigned index) {
  return index < sizeof slots / sizeof *slots ? slots[index].symbol : 0;
}

void gocuda_bind_driver(unsigned index, void *function) { *slots[index].slot = function ? function : unsupported; }
