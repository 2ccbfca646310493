package shape

import (
	"math/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// accumulated returns a matrix in the manner of DVB-S2's, with 3 layers of 30 rows. Its first layer has two circulants in one block.
func accumulated() SparseMatrix {
	const size, layers = 30, 3
	h := SparseMatrix{Columns: (2 + layers) * size, Rows: make([][]int, layers*size)}
	for block, addresses := range [][]int{{0, 21, 40}, {5, 33, 61}} {
		for _, x := range addresses {
			for m := range size {
				row := (x + m*layers) % len(h.Rows)
				h.Rows[row] = append(h.Rows[row], block*size+m)
			}
		}
	}
	for i := range h.Rows {
		if h.Rows[i] = append(h.Rows[i], 2*size+i); i > 0 {
			h.Rows[i] = append(h.Rows[i], 2*size+i-1)
		}
	}
	return h
}

func TestLayersFindInterleavedCirculantsAndTheirHole(t *testing.T) {
	l := accumulated().Layers()
	require.Equal(t, 30, l.size)
	assert.Equal(t, []circulant{{0, 0, noHole}, {0, 23, noHole}, {1, 19, noHole}, {2, 0, noHole}, {4, 29, 29}}, l.circulants[0])
}

func TestLayersFindCirculantsInOrder(t *testing.T) {
	const size = 27
	h := SparseMatrix{Columns: 4 * size}
	for r := range 2 * size {
		h.Rows = append(h.Rows, []int{(r + 5) % size, (2+r/size)*size + r%size})
	}
	assert.Equal(t, [][]circulant{{{0, 5, noHole}, {2, 0, noHole}}, {{0, 5, noHole}, {3, 0, noHole}}}, h.Layers().circulants)
}

func TestListedRowsShareNoColumn(t *testing.T) {
	h := accumulated()
	rand.New(rand.NewSource(1)).Shuffle(len(h.Rows), func(i, j int) { h.Rows[i], h.Rows[j] = h.Rows[j], h.Rows[i] })
	var rows [][]int
	for _, layer := range h.Layers().listed {
		used := map[int]bool{}
		for _, row := range layer {
			for _, column := range row {
				assert.False(t, used[column])
				used[column] = true
			}
		}
		rows = append(rows, layer...)
	}
	assert.ElementsMatch(t, h.Rows, rows)
}
