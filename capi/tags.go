package main

// #include <stdlib.h>
// #include "gocuda.h"
import "C"

import (
	"unsafe"

	"github.com/pkg/errors"

	"gocuda/engine/family"
)

//export gocuda_block_see_tag
func gocuda_block_see_tag(
	handle *C.gocuda_block, id C.int64_t, port C.int, offset C.int64_t, key C.gocuda_text,
	pairs C.gocuda_numbers, count C.size_t, list C.int,
) {
	orFault(func() error {
		return withTwin(handle, func(t *twin) error {
			if port < 0 || int(port) >= len(t.inputs) {
				return errors.Errorf("gocuda.%s: a tag came on input %d, which it did not start with", t.Name(), port)
			}
			t.call.Seen = append(t.call.Seen, family.Incoming{
				ID: int64(id), Port: int(port), Offset: int64(offset), Key: C.GoString(key), Value: valueFromC(pairs, count, list),
			})
			return nil
		})
	})
}

// keepText replaces the text that the last tag pointed to.
func (t *twin) keepText(text string) {
	C.free(unsafe.Pointer(t.tagText))
	if t.tagText = nil; text != "" {
		t.tagText = C.CString(text)
	}
}

//export gocuda_block_tag
func gocuda_block_tag(handle *C.gocuda_block, index C.int, result *C.gocuda_tag) *C.gocuda_error {
	return try(func() error {
		return withTwin(handle, func(t *twin) error {
			if result == nil || index < 0 || int(index) >= len(t.call.Tags) {
				return errors.WithStack(family.BadArgument("gocuda: no such tag"))
			}
			tag := t.call.Tags[index]
			give(result, C.gocuda_tag{port: C.int(tag.Port), offset: C.int64_t(tag.Offset), is_signed: flag(tag.Signed)})
			if series, ok := tag.Value.(family.Series); ok {
				tag.Value, result.repeats, result.every = series.Value, C.int64_t(series.Count-1), C.int64_t(series.Every)
			}
			switch value := tag.Value.(type) {
			case float64:
				result.kind, result.number[0] = C.GOCUDA_REAL, C.double(value)
			case complex128:
				result.kind, result.number = C.GOCUDA_COMPLEX, [2]C.double{C.double(real(value)), C.double(imag(value))}
			case int64:
				result.kind, result.integer = C.GOCUDA_INTEGER, C.int64_t(value)
			case uint64:
				result.kind, result.integer = C.GOCUDA_UNSIGNED, C.int64_t(value)
			case bool:
				result.kind, result.integer = C.GOCUDA_FLAG, C.int64_t(flag(value))
			case nil:
				result.kind = C.GOCUDA_NOTHING
			case family.Serialized:
				result.kind, tag.Key = C.GOCUDA_SERIALIZED, string(value)
			case family.Copy:
				result.kind, result.integer = C.GOCUDA_COPY, C.int64_t(value)
			default:
				return errors.Errorf("gocuda.%s: a tag cannot hold a %T", t.Name(), value)
			}
			t.keepText(tag.Key)
			result.text, result.text_bytes = t.tagText, C.size_t(len(tag.Key))
			return nil
		})
	})
}
