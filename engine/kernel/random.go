package kernel

import (
	_ "embed"
	"fmt"
)

//go:embed random.cu
var random string

// WithRandom returns the file with the counter-based generator and the distributions of random.cu in front of it.
func (f File) WithRandom() File {
	f.Text = fmt.Sprintf("#line 1 \"random.cu\"\n%s#line 1 \"%s.cu\"\n%s", random, f.Name, f.Text)
	return f
}
