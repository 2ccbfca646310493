// Package blocks registers every family. They are grouped as GNU Radio groups them; general is its gnuradio.blocks.
package blocks

import (
	// Each package registers its families as it loads.
	_ "gocuda/engine/blocks/analog"
	_ "gocuda/engine/blocks/channels"
	_ "gocuda/engine/blocks/digital"
	_ "gocuda/engine/blocks/fec"
	_ "gocuda/engine/blocks/fft"
	_ "gocuda/engine/blocks/files"
	_ "gocuda/engine/blocks/filter"
	_ "gocuda/engine/blocks/general"
)
