package backend

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDeviceName(f *testing.F) {
	for _, name := range []string{"auto", "cpu", "cpu:12.3", "cuda:99", "opencl:99.1", "cpu:", "cpu:99999", "gpu\xff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		d, err := Open(name)
		if err != nil {
			require.Regexp(t, "^(device must be|cannot open device) ", err)
			return
		}
		again, err := Open(d.Info().Name)
		require.NoError(t, err)
		require.True(t, d == again, "%s goes by the name of another device", name)
	})
}
