package plan

import (
	"encoding/binary"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// Every member of a kernel's structs starts on a word.
const wordBytes = 8

// Job is one stage's part of a launch. The address of a stream is where its element 0 would be.
type Job struct {
	Span kernel.Span
	// Checked means that some op is read before index 0, or under more than one record.
	Checked                         bool
	Out, StateIn, StateOut, Scratch device.Addr
	// Ways match the stage's Ways, and replace Out.
	Ways []device.Addr
	// Rings match the stage's Reads.
	Rings []device.Addr
	// Histories match the stage's LookingBack.
	Histories []History
	// Saves, if above 0, makes the job only copy the Span of the stage's LookingBack[Saves-1] to Out.
	Saves int
	// Records has, for each of the stage's ops, the records that the job touches, oldest first. Each op has one or more.
	Records [][][]byte
}

// History is the elements that lie before index 0 of an input. Those before them are zeros.
type History struct {
	Addr device.Addr
	Len  int64
}

// Record returns an op's parameters as its kernel reads them, for the elements from an index on.
func Record(from int64, fields []kernel.Field, addressOf func(table kernel.Field) device.Addr) []byte {
	record := AppendWords(make([]byte, 0, (1+len(fields))*wordBytes), from)
	for _, field := range fields {
		if field.Table {
			record = AppendWords(record, addressOf(field))
			continue
		}
		var word [wordBytes]byte
		copy(word[:], field.Data)
		record = append(record, word[:]...)
	}
	return record
}

// Pack appends a launch's arguments: an array of sibling jobs, and then the lists of ways and the older records that
// they point to.
func Pack(args []byte, jobs []Job, passes int) []byte {
	var older []byte
	olderAt := len(jobs) * jobs[0].bytes()
	for _, job := range jobs {
		checked := int64(0)
		if job.Checked {
			checked = 1
		}
		if job.Ways != nil {
			job.Out = device.Addr(olderAt + len(older))
			older = AppendWords(older, job.Ways...)
		}
		args = AppendWords(args, job.Span.Lo, job.Span.Len(), checked, int64(passes), int64(job.Saves))
		args = AppendWords(args, job.Out, job.StateIn, job.StateOut, job.Scratch)
		args = AppendWords(args, job.Rings...)
		for _, history := range job.Histories {
			args = AppendWords(args, int64(history.Addr), history.Len)
		}
		for _, records := range job.Records {
			last := len(records) - 1
			args = append(args, records[last]...)
			// An op with one record points at that, so that an element outside the job's footprint reads valid memory.
			at := len(args) - len(records[last])
			if last > 0 {
				at = olderAt + len(older)
			}
			args = binary.LittleEndian.AppendUint32(args, uint32(at))
			args = binary.LittleEndian.AppendUint32(args, uint32(last))
			for _, record := range records[:last] {
				older = append(older, record...)
			}
		}
	}
	return append(args, older...)
}

func (j Job) bytes() int {
	size := (9 + len(j.Rings) + 2*len(j.Histories)) * wordBytes
	for _, records := range j.Records {
		size += len(records[0]) + wordBytes
	}
	return size
}

// AppendWords appends words as kernels read them.
func AppendWords[T int64 | device.Addr](data []byte, words ...T) []byte {
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, uint64(word))
	}
	return data
}
