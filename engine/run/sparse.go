package run

import (
	"encoding/binary"
	"slices"
	"sort"

	"gocuda/engine/device"
)

// Mark is a place among the rows that a sparse stream chooses from.
type Mark struct {
	row int64
	// Rank is how many rows before it were kept. It is set once the stream has Computed that far.
	Rank int64
}

// AskRank returns a mark at a row that has not been committed. Its rank comes back with the count of the row's job.
func (s *Stream) AskRank(row int64) *Mark {
	mark := &Mark{row: row}
	s.marks = slices.Insert(s.marks, s.marksBefore(row+1), mark)
	return mark
}

func (s *Stream) marksBefore(row int64) int {
	return sort.Search(len(s.marks), func(i int) bool { return s.marks[i].row >= row })
}

// takeMarks removes those before a row, and returns them.
func (s *Stream) takeMarks(row int64) (taken []*Mark) {
	count := s.marksBefore(row)
	taken, s.marks = s.marks[:count:count], s.marks[count:]
	return taken
}

// countBytes returns the size of a count that is followed by a number for each of so many marks.
func countBytes(marks int) int64 { return 8 * int64(1+marks) }

// runSparse also reads back how many rows each job has kept, in all and before each of its marks. That is one copy.
func (w *worker) runSparse(jobs []job) {
	var size int64
	for i := range jobs {
		jobs[i].StateOut, size = device.Addr(size), size+countBytes(len(jobs[i].marks))
	}
	var marks []byte
	counts := w.heap.fit(&w.results, 2*size)
	for i := range jobs {
		j := &jobs[i]
		if j.StateOut += counts; len(j.marks) > 0 {
			j.StateIn, marks = counts.Plus(size+int64(len(marks))), binary.LittleEndian.AppendUint64(marks, uint64(len(j.marks)))
		}
		for _, mark := range j.marks {
			marks = binary.LittleEndian.AppendUint64(marks, uint64(mark.row))
		}
	}
	if w.Err() != nil {
		return
	}
	if marks != nil {
		w.queue.Upload(counts.Plus(size), marks)
	}
	w.run(jobs)
	staged := w.stage(size)
	if w.readBack(piece{counts, 0, size}); w.Err() != nil {
		return
	}
	next := func() (number int64) {
		number, staged = int64(binary.LittleEndian.Uint64(staged)), staged[8:]
		return number
	}
	for i := range jobs {
		jobs[i].rows = next()
		for _, mark := range jobs[i].marks {
			mark.Rank = next()
		}
	}
}

// keepRows adds those that a job has kept, of so many bytes each, and makes its ranks count from the start of the stream.
func (s *Stream) keepRows(j job, rowBytes int64) {
	for _, mark := range j.marks {
		mark.Rank += s.Bytes() / rowBytes
	}
	s.ring.held.Hi += j.rows * rowBytes
}
