package run

import (
	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// table is constant data on the device, which is held for as long as epochs use it.
type table struct {
	// content is empty unless other epochs may find the table by it.
	content string
	addr    device.Addr
	users   int
}

// sheetBytes is about as much as a driver uploads without waiting for its queue.
const sheetBytes = 64 << 10

// sheet is a block that tables of packets share, so that all those of a batch go up in one copy.
type sheet struct {
	block *table
	// data is the block's image. Its first sent bytes have been uploaded.
	data []byte
	sent int
}

// record returns a form's parameters as its kernel reads them, and the tables that are held for them. A call of sendSheet
// must come before any launch that reads them.
func (h *heap) record(from int64, form *kernel.Form) (record []byte, tables []*table) {
	record = plan.Record(from, form.Fields, func(field kernel.Field) device.Addr {
		t, offset := h.place(field)
		t.users++
		tables = append(tables, t)
		return t.addr.Plus(offset)
	})
	return record, tables
}

// place finds a field's data a place on the device, unless it has one.
func (h *heap) place(field kernel.Field) (t *table, offset int64) {
	switch data := field.Data; {
	case field.Once && len(data) <= sheetBytes:
		return h.enter(data)
	case field.Once:
		return h.upload(data), 0
	default:
		if t = h.tables[string(data)]; t == nil {
			t = h.upload(data)
			t.content = string(data)
			h.tables[t.content] = t
		}
		return t, 0
	}
}

func (h *heap) upload(data []byte) *table {
	addr, size := h.alloc(int64(len(data)))
	if size > 0 {
		h.queue.Upload(addr, data)
	}
	return &table{addr: addr}
}

// enter appends whole words to the sheet, or begins another.
func (h *heap) enter(data []byte) (block *table, offset int64) {
	s := &h.sheet
	if s.block == nil || len(s.data)+len(data) > sheetBytes {
		if h.sendSheet(); s.block != nil {
			h.release(s.block)
		}
		*s = sheet{block: &table{users: 1}, data: s.data[:0]}
		s.block.addr, _ = h.alloc(sheetBytes)
	}
	s.data = append(s.data, data...)
	return s.block, int64(len(s.data) - len(data))
}

// sendSheet uploads what has been entered since the last call.
func (h *heap) sendSheet() {
	if s := &h.sheet; s.sent < len(s.data) && h.sizes[s.block.addr] > 0 {
		h.queue.Upload(s.block.addr.Plus(int64(s.sent)), s.data[s.sent:])
		s.sent = len(s.data)
	}
}

func (h *heap) release(t *table) {
	if t.users--; t.users == 0 {
		delete(h.tables, t.content)
		h.free(t.addr)
	}
}
