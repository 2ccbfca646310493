package general

import (
	"github.com/pkg/errors"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var tagPolicies = &block.Enum{
	Class: "gr.tag_propagation_policy_t", Members: []string{"TPP_DONT", "TPP_ALL_TO_ALL", "TPP_ONE_TO_ONE", "TPP_CUSTOM"},
}

var _ = block.Register(block.Family{
	Stock: "blocks.multiply_matrix",
	Doc: `Mixes its inputs through a matrix, with an input for each column and an output for each row.

	yi[n] = A[i][0] · x0[n] + A[i][1] · x1[n] + …

A vector of rows on the set_A port replaces the matrix. Its size cannot change.`,
	Variants: block.Suffixes("ff cc"),
	Params: []block.Param{
		{Name: "A", Type: block.Object, Set: "set_A", SetArg: "new_A", SetReports: true, Doc: "The matrix, as a list of rows."},
		{
			Name: "tag_propagation_policy", Type: kernel.I32, Enum: tagPolicies, Default: 1,
			Doc: "How tags pass. With TPP_CUSTOM, they go where the matrix is not zero.",
		},
		{Name: "entries", Type: block.In, Length: &block.Range{Min: 1, Max: block.MaxStreams * block.MaxStreams}, Hidden: true},
		{Name: "rows", Type: kernel.I64, Range: &block.Range{Min: 1, Max: block.MaxStreams}, Hidden: true},
	},
	Messages: block.Handlers{"set_A": matrixMessage},
	Base:     "matrix.Matrix",
	Methods:  []string{"get_A()"},
	Companions: []block.Companion{{
		ID: "blocks_multiply_matrix_xx", Label: "Multiply by Matrix", Category: block.MathOperators,
		Fields: []block.Field{
			{For: "A", Label: "Matrix", Default: "((1, 0), (0, 1))", Hide: "part"},
			{For: "tag_propagation_policy", Label: "Tags", Type: "enum"},
		},
		Inputs:  []block.Socket{{Count: "${len(A[0])}"}},
		Outputs: []block.Socket{{Count: "${len(A)}"}},
		Asserts: []string{"${len(A) > 0 and len(A[0]) > 0}"},
	}},
	Build: buildMultiplyMatrix,
})

func buildMultiplyMatrix(b *block.Builder) {
	entries, rows := b.List("entries"), int(b.Int("rows"))
	columns := len(entries) / rows
	if before := b.Before("entries"); before != nil {
		if were := int(real(b.Before("rows")[0])); were != rows || len(before) != len(entries) {
			b.Refuse("A must keep its %d entries in %d rows, got %d in %d", len(before), were, len(entries), rows)
			return
		}
	}
	x := b.Inputs(b.In, 1, columns, columns)
	b.Outputs(1, rows, rows, func(row, _ int) block.Stream {
		weights := kernel.Table("row", b.In, entries[row*columns:][:columns])
		mix := shape.Call(kernels.File("multiply_matrix"), weights, kernel.Const(int64(columns)))
		return b.Apply(shape.Indexed{Func: mix, Reach: shape.Rowwise(1, 1)}, b.Out, x...)
	})
	// The rule is there under every policy, because the user may choose TPP_CUSTOM later.
	b.MoveTags(func(tag block.Incoming) (tags []block.Tag) {
		for row := range rows {
			if entries[row*columns+tag.Port] != 0 {
				tags = append(tags, tag.To(row, tag.Offset))
			}
		}
		return tags
	})
	b.Propagate([]block.Policy{block.Dropped, block.AllToAll, block.OneToOne, block.Moved}[b.Int("tag_propagation_policy")])
}

func matrixMessage(m block.Message) ([]block.Change, error) {
	rows, ok := m.Entries[".rows"]
	if !ok {
		return nil, errors.New("the message is no vector of rows")
	}
	return []block.Change{{Values: block.Values{"entries": m.Entries[""], "rows": rows}}}, nil
}
