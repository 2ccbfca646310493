package shape

import (
	"fmt"

	"gocuda/engine/kernel"
)

// Spread is y[n·By + k] = f(x[n], k), for each k below By, which is fixed for the block's life.
type Spread struct {
	Func
	By int64
}

// Form implements kernel.Shape.
func (s Spread) Form(kernel.Site) kernel.Form {
	expr := s.call(fmt.Sprintf("X0((i64)((u64)n / %d))", s.By), fmt.Sprintf("(int)((u64)n %% %d)", s.By))
	return s.inline(Rowwise(1, s.By), kernel.Inline{Expr: expr, Reads: int(min(s.By, 1<<10)), Pointwise: s.By == 1})
}
