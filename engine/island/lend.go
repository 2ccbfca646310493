package island

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/family"
	"gocuda/engine/filemap"
	"gocuda/engine/run"
)

// borrow lets the source that writes a feed lend its file's pages to the upload, if nothing else reads its buffer.
func (isl *island) borrow(f *feed) {
	pinner, pins := isl.device.(device.FilePinner)
	gains := !isl.info.Synchronous || isl.debug.Map || isl.debug.Pretend
	first := f.readers[0]
	if !pins || !gains || isl.debug.NoMap || !isl.driven || f.upload == nil || !first.fromFile() {
		return
	}
	if len(f.readers) < first.writer.buffer.Readers || slices.ContainsFunc(f.readers, func(in *input) bool { return in.writer == nil }) {
		return
	}
	// The source fills the room that one upload has made while the next is under way. Its buffer is mapped twice.
	most := max(int64(len(f.buffer.Memory))/4, run.LeastDirect)
	f.lender = filemap.New(pinner, filemap.Options{Least: run.LeastDirect, Most: most, Eager: isl.debug.Map})
	first.writer.node.lender.Store(f.lender)
}

// fill gives a source's items from a tick on. It lends those that it can, and moves the others into the buffer.
func (n *node) fill(io *family.IO, tick int64, items []byte) error {
	lender := n.lender.Load()
	if lender == nil || io.Recording.File == nil {
		return io.Move(tick, items)
	}
	for len(items) > 0 {
		bytes, lent := lender.Lend(filemap.Recording(io.Recording), tick, items)
		if !lent {
			if err := io.Move(tick, items[:bytes]); err != nil {
				return err
			}
		}
		tick, items = tick+bytes/io.Recording.ItemBytes, items[bytes:]
	}
	return nil
}

// changeRecording tells a source's lender of a new recipe. The user may overwrite the last file once the setter has returned.
func (n *node) changeRecording(recipe *family.Recipe) {
	if lender := n.lender.Load(); lender != nil {
		lender.Play(filemap.Recording(recipe.IO.Recording))
	}
}

// send starts to upload what is new in the stream's bytes from an index on, or as much of that as is all lent or all in the buffer.
func (f *feed) send(index int64, available []byte) {
	if f.lender == nil {
		f.upload.Send(index, available, f.arrived)
		return
	}
	from, end := f.upload.Arrived(), index+int64(len(available))
	if f.upload.Busy() || end <= from {
		return
	}
	switch mapped, bytes, err := f.lender.Next(from, end-from); {
	case err != nil:
		f.readers[0].node.island.fail(err)
	case mapped == nil:
		f.upload.Send(from, available[from-index:][:bytes], f.arrived)
	default:
		f.upload.Append(mapped, func() {
			if !f.lender.Arrived(from, bytes) {
				f.upload.Retract(from)
			}
			f.arrived()
		})
	}
}

// endLoans must be called after the feed's last copy.
func (f *feed) endLoans() {
	if f.lender != nil {
		f.lender.Close()
	}
}
