package kernel

import _ "embed" // for random.cu

//go:embed random.cu
var random string

// WithRandom returns the file with the counter-based generator and the distributions of random.cu in front of it.
func (f File) WithRandom() File { return f.After(File{"random", random}) }
