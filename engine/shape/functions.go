package shape

import "gocuda/engine/kernel"

// Sum returns the function that adds two elements, or one and an argument. Integers wrap.
func Sum(args ...kernel.Arg) Func { return Call(kernels.File("sum_of"), args...) }

// Times returns the function that multiplies two elements, or one and an argument. Integers wrap.
func Times(args ...kernel.Arg) Func { return Call(kernels.File("product_of"), args...) }

// Larger returns the function that picks the larger of two floats, neither of which is NaN.
func Larger() Func { return Call(kernels.File("larger")) }

// Power returns y[n] = |x[n]|², for real or complex floats.
func Power() Map { return Map{File: kernels.File("power_of")} }

// Magnitude returns y[n] = |x[n]|, for complex floats.
func Magnitude() Map { return Map{File: kernels.File("magnitude_of")} }

// Conjugate returns y[n] = conj(x[n]).
func Conjugate() Map { return Map{File: kernels.File("conjugate")} }

// MultiplyConjugate returns y[n] = x0[n] · conj(x1[n]).
func MultiplyConjugate() Map { return Map{File: kernels.File("multiply_conjugate")} }
