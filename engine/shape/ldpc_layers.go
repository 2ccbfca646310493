package shape

import (
	"cmp"
	"slices"

	"gocuda/engine/kernel"
)

// SparseMatrix is a matrix over GF(2). Each row lists the columns of its ones, once each.
type SparseMatrix struct {
	Columns int
	Rows    [][]int
}

// Layers is a parity-check matrix whose rows are sorted into layers, which a decoder takes in turn. It takes the rows of
// a layer all at once.
type Layers struct {
	// The columns form blocks of size columns. Column c is element places[c] % size of block places[c] / size.
	size   int
	places []int
	// A quasi-cyclic matrix has the circulants of each layer of size rows. Any other has blocks of one column, and lists
	// the rows of each layer, which share no column.
	circulants [][]circulant
	listed     [][][]int
	// width is the most rows in a layer.
	width int
}

// circulant joins each row r of a layer to element (r + shift) % size of a block. It may have a hole: one element that it
// joins to no row, as where DVB-S2's accumulator begins.
type circulant struct{ block, shift, hole int }

const (
	noHole = -1
	// Smaller circulants leave most of a warp idle, where lists would fill it.
	smallestCirculant, largestCirculant = 24, 2048
	// The circulants that a layer has in one block do not hear of each other until the next layer, so there must be few.
	mostInBlock = 4
	widestList  = 256
)

// Layers finds the matrix's circulants, if it has any.
func (h SparseMatrix) Layers() *Layers {
	rows, common := len(h.Rows), int(kernel.GCD(int64(len(h.Rows)), int64(h.Columns)))
	for size := min(common, largestCirculant); size >= smallestCirculant; size-- {
		if common%size != 0 {
			continue
		}
		// Most standards write their blocks out one after the other. DVB interleaves its rows, and the columns of its parity bits.
		for _, inOrder := range [][2]int{{rows, h.Columns}, {0, h.Columns - rows}, {0, 0}} {
			l := &Layers{size: size, width: size, places: blockPlaces(h.Columns, max(inOrder[1], 0), size)}
			if l.findCirculants(h, blockPlaces(rows, inOrder[0], size)) {
				return l
			}
		}
	}
	l := &Layers{size: 1, places: blockPlaces(h.Columns, h.Columns, 1)}
	// A second try evens the layers out, since the widest sets the memory of all.
	l.listRows(h, widestList)
	l.listRows(h, min(int(kernel.CeilDiv(int64(rows), int64(len(l.listed))))*5/4, widestList))
	return l
}

// blockPlaces sorts indices into blocks. The first inOrder stay where they are, and the others are dealt to their blocks in turn.
func blockPlaces(count, inOrder, size int) []int {
	places, blocks := make([]int, count), (count-inOrder)/size
	for i := range places {
		if places[i] = i; i >= inOrder {
			places[i] = inOrder + (i-inOrder)%blocks*size + (i-inOrder)/blocks
		}
	}
	return places
}

// findCirculants reports whether the matrix consists of circulants, once its rows and columns are in their places.
func (l *Layers) findCirculants(h SparseMatrix, rowPlaces []int) bool {
	rows := make([][]int, len(h.Rows))
	for r, place := range rowPlaces {
		rows[place] = h.Rows[r]
	}
	for ; len(rows) > 0; rows = rows[l.size:] {
		type tally struct{ ones, elements int }
		diagonals := map[circulant]tally{}
		for r, row := range rows[:l.size] {
			for _, column := range row {
				block, element := l.places[column]/l.size, l.places[column]%l.size
				diagonal := circulant{block, (element - r + l.size) % l.size, noHole}
				seen := diagonals[diagonal]
				if seen.ones < r-1 {
					return false
				}
				diagonals[diagonal] = tally{seen.ones + 1, seen.elements + element}
			}
		}
		var layer []circulant
		inBlock := map[int]int{}
		for c, seen := range diagonals {
			if inBlock[c.block]++; seen.ones < l.size-1 || inBlock[c.block] > mostInBlock {
				return false
			}
			if seen.ones < l.size {
				c.hole = l.size*(l.size-1)/2 - seen.elements
			}
			layer = append(layer, c)
		}
		slices.SortFunc(layer, func(a, b circulant) int { return cmp.Or(a.block-b.block, a.shift-b.shift) })
		l.circulants = append(l.circulants, layer)
	}
	return true
}

// listRows fills each layer with up to so many of the remaining rows, longest first.
func (l *Layers) listRows(h SparseMatrix, width int) {
	left, lastLayer := slices.Clone(h.Rows), make([]int, h.Columns)
	slices.SortStableFunc(left, func(a, b []int) int { return len(b) - len(a) })
	for l.listed, l.width = nil, 1; len(left) > 0; {
		var layer [][]int
		number := len(l.listed) + 1
		left = slices.DeleteFunc(left, func(row []int) bool {
			if len(layer) == width || slices.ContainsFunc(row, func(column int) bool { return lastLayer[column] == number }) {
				return false
			}
			for _, column := range row {
				lastLayer[column] = number
			}
			layer = append(layer, row)
			return true
		})
		l.listed, l.width = append(l.listed, layer), max(l.width, len(layer))
	}
}

// Depth returns how many ones a lane takes in an iteration, one after the other.
func (l *Layers) Depth() (ones int64) {
	for _, layer := range l.circulants {
		ones += int64(len(layer))
	}
	for _, layer := range l.listed {
		ones += int64(len(layer[0]))
	}
	return ones
}
