package files

import (
	"os"

	"gocuda/engine/block"
)

var _ = block.Register(block.Family{
	Stock: "blocks.file_sink",
	Doc: `Writes its items to a file. Several threads do so, straight from the page-locked memory into which they came down.

After close(), or with the name /dev/null, it drops its items.`,
	Differs: "It takes no pipes or other devices. It is never buffered: each item is in the file once it has been consumed, and " +
		"open and close act at once. A write that fails, as on a full disk, ends the flowgraph with a fault.",
	Variants: block.Only(block.Untyped, block.Untyped),
	Params: []block.Param{
		block.ItemSize,
		{Name: "filename", Type: block.Text, Set: "open", SetReports: true, Doc: "The file to write."},
		{Name: "append", Type: block.Bool, Default: false, Doc: "Whether to keep what the file holds."},
		closing,
	},
	Base: "files.Sink", Methods: []string{"close()", "do_update()", "set_unbuffered(unbuffered)"},
	Companions: []block.Companion{{
		ID: "blocks_file_sink", Label: "File Sink", Category: category, Sink: true,
		Fields: []block.Field{
			{For: "filename", ID: "file", Label: "File", Type: "file_save"},
			{ID: "unbuffered", Type: "bool", Default: "False", Options: []string{"False", "True"}, Labels: []string{"Off", "On"}},
		},
		After: []string{"set_unbuffered(${unbuffered})"},
	}},
	Example: block.Values{"filename": {Texts: []string{os.DevNull}}},
	Build: func(b *block.Builder) {
		f := block.Remember(b, "file", func(last *file) (next *file) {
			if !b.Supplied("filename") && !b.Set("close") {
				return last
			}
			if b.Supplied("filename") && b.Text("filename") != os.DevNull {
				var err error
				mode := map[bool]int{false: os.O_TRUNC, true: os.O_APPEND}[b.Bool("append")]
				if next, err = open(b.Text("filename"), os.O_WRONLY|os.O_CREATE|mode); b.Fail(err) {
					return last
				}
			}
			last.close()
			return next
		})
		b.HostSink(b.Int("itemsize"), block.Host{Close: f.close, Move: func(_ int64, items []byte) error {
			if f == nil {
				return nil
			}
			return f.write(items)
		}})
	},
})
