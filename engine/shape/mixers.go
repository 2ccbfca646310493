package shape

import "gocuda/engine/kernel"

// These are Maps and Folds that a rewrite can recognise.

// Rotate is y[n] = x[n] · exp(j · By.At(n)).
type Rotate struct{ By kernel.Oscillator }

func (r Rotate) Form(at kernel.Site) kernel.Form {
	return Map(Call(kernels.File("rotated"), r.By.Arg())).Form(at)
}

// Product is y[n] = x0[n] · x1[n] · …
type Product struct{}

func (Product) Form(at kernel.Site) kernel.Form { return Fold(Times()).Form(at) }

// Wave is a source. While it is a Tone, it gives Amplitude · exp(j · Phase.At(n)).
type Wave struct {
	Map
	Tone      bool
	Amplitude float64
	Phase     kernel.Oscillator
}
