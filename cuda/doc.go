// Package cuda is the back end for NVIDIA GPUs. It drives the card through gorgonia's cu, compiles with NVRTC and
// transforms with cuFFT. All three libraries are loaded on first use.
//
// The driver binding needs CUDA's headers, so the build tag "cuda" turns it on. The folder shim then goes first on the
// paths of CGO_CFLAGS and CGO_LDFLAGS.
package cuda
