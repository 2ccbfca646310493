package files

import (
	"os"

	"gocuda/engine/family"
)

var _ = family.Register(family.Family{
	Stock: "blocks.file_sink",
	Doc: `Writes its items to a file. Several threads do so, straight from the page-locked memory into which they came down.

After close(), or with the name /dev/null, it drops its items.`,
	Differs: "It takes no pipes or other devices. It is never buffered: each item is in the file once it has been consumed, and " +
		"open and close act at once. A write that fails, as on a full disk, ends the flowgraph with a fault.",
	Variants: family.Only(family.Untyped, family.Untyped),
	Params: []family.Param{
		family.ItemSize,
		{Name: "filename", Type: family.Text, Set: "open", SetReports: true, Doc: "The file to write."},
		{Name: "append", Type: family.Bool, Default: false, Doc: "Whether to keep what the file holds."},
		closing,
	},
	Base: "files.Sink", Methods: []string{"close()", "do_update()", "set_unbuffered(unbuffered)"},
	Companions: []family.Companion{{
		ID: "blocks_file_sink", Label: "File Sink", Category: category, Sink: true,
		Fields: []family.Field{
			{For: "filename", ID: "file", Label: "File", Type: "file_save"},
			{ID: "unbuffered", Type: "bool", Default: "False", Options: []string{"False", "True"}, Labels: []string{"Off", "On"}},
		},
		After: []string{"set_unbuffered(${unbuffered})"},
	}},
	Example: family.Values{"filename": {Texts: []string{os.DevNull}}},
	Build: func(b *family.Builder) {
		f := family.Carry(b, "file", func(last *file) (next *file) {
			if !b.ChangedOrInitial("filename") && !b.Changed("close") {
				return last
			}
			if b.ChangedOrInitial("filename") && b.Text("filename") != os.DevNull {
				var err error
				mode := map[bool]int{false: os.O_TRUNC, true: os.O_APPEND}[b.Bool("append")]
				if next, err = open(b.Text("filename"), os.O_WRONLY|os.O_CREATE|mode); b.Fail(err) {
					return last
				}
			}
			last.close()
			return next
		})
		b.Input(b.Element(b.Int("itemsize")))
		b.IO = family.IO{Close: f.close, Move: func(_ int64, items []byte) error {
			if f == nil {
				return nil
			}
			return f.write(items)
		}}
	},
})
