package engine

import (
	"maps"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

func wired(t *testing.T, twin family.Twin, changes family.Values) *family.Recipe {
	arguments := anyArguments(twin)
	maps.Copy(arguments, changes)
	b := example{twin.Name(), arguments}.on(t, nil)
	require.NoError(t, b.Wire(len(b.Recipe().Inputs.Ports), len(b.Recipe().Outputs.Ports)))
	return b.Recipe()
}

// assertTagKeepsItsItem checks that the output which gets a tag is made of the inputs around that tag's.
func assertTagKeepsItsItem(t *testing.T, name string, r *family.Recipe, offset int64) {
	for _, tag := range r.Tags.Move(family.Incoming{Offset: offset, Made: &family.Label{}}) {
		assert.InDelta(t, offset, r.Rate.Required(0, tag.Offset+1), float64(r.History+r.Rate.Granule()+8), name)
	}
}

func TestEveryMovedTagKeepsItsItemForWeeks(t *testing.T) {
	eachTwin(func(twin family.Twin) {
		awkward := family.Values{}
		for _, p := range twin.Params {
			if p.Type == kernel.F32 && (p.Name == "rate" || p.Name == "resamp_ratio") {
				awkward[p.Name] = number(0.73)
			}
		}
		if r := wired(t, twin, awkward); r.Tags.Move != nil {
			assertTagKeepsItsItem(t, twin.Name(), r, 1<<42)
		}
	})
}

func TestAResamplersTagsKeepTheirItemsThroughManyChangesOfPhase(t *testing.T) {
	twin, err := family.Find("mmse_resampler_ff")
	require.NoError(t, err)
	r := wired(t, twin, family.Values{"resamp_ratio": number(1.75)})
	const changes = 1000
	for tick := range int64(changes) {
		r, err = twin.Recipe(family.BuildContext{
			Previous: r, Wiring: r.Wiring, At: family.Position{Ticks: tick}, Changes: family.Values{"phase_shift": number(0)},
		})
		require.NoError(t, err)
	}
	assertTagKeepsItsItem(t, twin.Name(), r, 2*changes)
}

// inlineCode returns all of a recipe's inline steps that is compiled.
func inlineCode(r *family.Recipe) (code []any) {
	for _, step := range r.Steps {
		site := kernel.Site{Device: device.Info{MaxLanes: 1, SharedBytes: math.MaxInt32}, Out: step.Out}
		for _, in := range step.In {
			site.In = append(site.In, in.Type)
		}
		code = append(code, step.In, step.Out)
		if form := step.Shape.Form(site); form.Inline != nil {
			code = append(code, form.Inline.Expr, form.Defines, form.Files)
			for _, field := range form.Fields {
				code = append(code, field.Name, field.Type, field.Table)
			}
		}
	}
	return code
}

// A running stage keeps its code, so a setter that changed any would give wrong samples.
func TestNoSetterChangesTheCodeOfAnInlineStep(t *testing.T) {
	values := []family.Value{number(0), number(1), number(3), number(0.5), number(101), list(), list(1), list(1, 0, 1, 0, 1, 0, 1, 0, 1)}
	eachTwin(func(twin family.Twin) {
		first := wired(t, twin, nil)
		for _, p := range twin.Params {
			for _, value := range values {
				changes, err := twin.Check(family.Values{p.Name: value})
				if p.Set == "" || p.Type == family.Object || err != nil || first.IO.Move != nil {
					continue
				}
				if next, err := twin.Recipe(family.BuildContext{Previous: first, Wiring: first.Wiring, Changes: changes}); err == nil {
					assert.Equal(t, inlineCode(first), inlineCode(next), "%s: %s", twin.Name(), p.Name)
				}
			}
		}
	})
}

func TestTablesThatDoNotFitEachOtherAreRefused(t *testing.T) {
	for name, mistakes := range map[string][]family.Values{
		"constellation_decoder_cb": {{"first_edges": list(0), "cells": list(0)}},
		"linear_equalizer":         {{"cells": list(4)}},
		"symbol_sync_cc":           {{"cells": list(-1)}},
		"constellation_soft_decoder_cf": {
			{"points": list(1), "labels": list(0)}, {"labels": list(0, 1)}, {"side": number(2), "table": list(1, 2, 3, 4)}, {"side": number(-1), "table": list(1, 2)},
		},
	} {
		twin, err := family.Find(name)
		require.NoError(t, err)
		for _, mistake := range mistakes {
			arguments := anyArguments(twin)
			maps.Copy(arguments, mistake)
			_, err := New(name, "cpu", arguments)
			assert.ErrorAs(t, err, new(family.BadArgument), "%s: %v", name, mistake)
		}
	}
}
