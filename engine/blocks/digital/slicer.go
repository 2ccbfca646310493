package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

// slicerFile defines slice and decided_point, for any kernel that makes hard decisions.
var slicerFile = kernels.File("slicer")

// followsConstellation ends the Doc of a twin that takes a constellation.
const followsConstellation = "\n\nIt reads the constellation when it is given, and again at each start and unlock."

var (
	anyTable           = &family.Range{Min: 0, Max: 1 << 24}
	constellationParam = family.Param{
		Name: "constellation", Type: family.Object, Set: "set_constellation", Doc: "One of stock's constellation objects.",
	}
	constellationPoints = family.Param{Name: "points", Type: kernel.CF32, Length: &family.Range{Min: 1, Max: 1 << 20}, Hidden: true}
)

// slicerParams are the hidden parameters that describe a constellation. The family's Base fills them in.
var slicerParams = []family.Param{
	constellationPoints,
	{Name: "dimensionality", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 256}, Default: 1, Hidden: true},
	hiddenList("first_edges", kernel.F32),
	hiddenList("second_edges", kernel.F32),
	hiddenList("cells", kernel.I32),
	{Name: "polar", Type: family.Bool, Default: false, Hidden: true},
	{Name: "symmetry", Type: kernel.I32, Range: constellationPoints.Length, Default: 1, Hidden: true},
}

// slicerValues returns those parameters for a constellation in a tag or a message, which comes as one list: the
// dimensionality, polar and the symmetry, the lengths of the four lists, and their elements. Any other value has no points.
func slicerValues(flat family.Value) family.Values {
	scalars, lists := []string{"dimensionality", "polar", "symmetry"}, []string{"points", "first_edges", "second_edges", "cells"}
	numbers, values, none := flat.Numbers(), family.Values{}, family.Values{"points": family.List()}
	if len(numbers) < len(scalars)+len(lists) {
		return none
	}
	for i, name := range scalars {
		values[name] = family.Scalar(numbers[i])
	}
	rest := numbers[len(scalars)+len(lists):]
	for i, name := range lists {
		length := real(numbers[len(scalars)+i])
		if !(length >= 0 && length <= float64(len(rest))) {
			return none
		}
		values[name], rest = family.List(rest[:int(length)]...), rest[int(length):]
	}
	return values
}

func hiddenList(name string, t kernel.Type) family.Param {
	return family.Param{Name: name, Type: t, Length: anyTable, Default: []float64{}, Hidden: true}
}

// slicerArg passes those parameters as the table that slicerFile reads.
func slicerArg(b *family.Builder) kernel.Arg {
	points, first, second, cells := b.List("points"), b.List("first_edges"), b.List("second_edges"), b.List("cells")
	if grid := (len(first) + 1) * (len(second) + 1); len(cells) != 0 && len(cells) != grid {
		b.Refuse("the length of cells must be 0 or %d, got %d", grid, len(cells))
	}
	table := family.Reals([]float64{float64(len(points)), float64(len(first)), float64(len(second)), float64(len(cells)), b.Float("polar")})
	for _, point := range points {
		table = append(table, complex(real(point), 0), complex(imag(point), 0))
	}
	return kernel.Table("slicer", kernel.F32, slices.Concat(table, first, second, cells))
}

// pointsArg is slicerArg for a kernel that calls decided_point.
func pointsArg(b *family.Builder) kernel.Arg {
	points := b.Value("points").Len()
	for _, symbol := range family.Floats(b.List("cells")) {
		if symbol < 0 || symbol >= float64(points) {
			b.Refuse("the constellation must decide on one of its %d points, got %.0f", points, symbol)
		}
	}
	return slicerArg(b)
}
