package cpu

import (
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/device"
)

// When GCC 12.2 vectorises a table lookup whose index is the result of a comparison, it takes the bytes of the SIMD mask
// for the indices. No option turns that off alone, and a user's kernel may have such a lookup anywhere. So each compiler
// is probed once, by running this kernel. The first pragma has it vectorised even where that does not pay.
const probeSource = `#pragma GCC optimize("vect-cost-model=unlimited")
void stage(float *restrict x, long long pass, int group, int job) {
  const float *restrict table = x + 256;
  _Pragma("GCC ivdep") for (int i = 0; i < 256; i++) {
    int positive = x[i] > 0; // the bug needs this variable
    x[i] = table[positive];
  }
}`

// maskAsIndex is how the vectoriser's dump shows the bug. It is trusted only after it has caught the probe.
const maskAsIndex = "BIT_FIELD_REF <mask_"

// workaround is how kernels avoid the bug. The values go from the fastest code to the slowest, and are cached on disk.
type workaround byte

const (
	noWorkaround workaround = iota
	checkDump               // use scalarLoops only for a kernel whose dump has maskAsIndex
	scalarLoops             // vectorise no loop
)

// workaround returns the probe's verdict, from the disk if any process has probed this compiler.
func (cc *compiler) workaround() (_ workaround, err error) {
	cc.probing.Lock()
	defer cc.probing.Unlock()
	if cc.verdict == nil {
		if cc.verdict, _, err = device.CachedIn("probes", cc.key(""), cc.probe); err != nil {
			return 0, err
		}
	}
	return workaround(cc.verdict[0]), nil
}

// probe returns, as one byte, the first workaround under which probeSource computes the right samples.
func (cc *compiler) probe() ([]byte, error) {
	for w := range scalarLoops + 1 {
		binary, err := cc.build(probeSource, w)
		if err != nil {
			return nil, err
		}
		k, err := load(binary)
		if err != nil {
			return nil, err
		}
		// The table has room for any byte as its index, so a miscompiled kernel reads nothing out of bounds.
		data, want := struct{ x, table [256]float32 }{table: [256]float32{5, 7}}, [256]float32{}
		for i := range data.x {
			data.x[i], want[i] = float32(i%3), data.table[min(i%3, 1)]
		}
		new(queue).Launch(k, device.Grid{Groups: 1, Jobs: 1}, 1, unsafe.Slice((*byte)(unsafe.Pointer(&data)), unsafe.Sizeof(data)))
		k.(loaded).library.Close()
		if data.x == want {
			return []byte{byte(w)}, nil
		}
	}
	return nil, errors.Errorf("%s miscompiles a table lookup, even without vectorising; name another compiler in GOCUDA_CC", cc.command)
}
