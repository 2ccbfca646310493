package shape

import (
	"cmp"
	"math"
	"slices"

	"gocuda/engine/kernel"
)

const (
	// A tuner joins once its tuning has lasted so many outputs. One that hops more often would not repay its spectra.
	settlingOutputs = 32 * bankPoints
	// The spectra of the input take so many bytes at a time, on a GPU and on a CPU.
	wideChunkBytes, narrowChunkBytes = 96 << 20, 8 << 20
	// mostGaps bounds the stretches of uneven blocks in one batch, each of which is a job for every tuner.
	mostGaps = 8
)

// bankTeam is a Bank while it runs.
type bankTeam struct {
	*Bank
	memory kernel.Memory
	seats  []bankSeat
	// twiddles are uploaded with the first work. verdicts has a byte for each block, and chunk the input's spectra.
	twiddles, verdicts, chunk kernel.Buffer
}

// bankSeat is what a team keeps of one member.
type bankSeat struct {
	tuned tuning
	// outputs counts those under that tuning. The member's levels are taken over a stretch of so many inputs.
	outputs, stretch int64
	// tapsGain is Σ |tap| with the mixer's gain.
	tapsGain float64
	// table has the spectra of the tuning, once it is made.
	table kernel.Buffer
	made  bool
}

// Open implements kernel.Joint.
func (b *Bank) Open(memory kernel.Memory) kernel.Team {
	return &bankTeam{Bank: b, memory: memory, seats: make([]bankSeat, b.Members)}
}

// bankJob is the part of a share that the bank takes.
type bankJob struct {
	tuner
	*bankSeat
	share kernel.Share
	// place is the share's among those that are due.
	place int
	span  kernel.Span
}

// jobOf returns the outputs of a share whose inputs are all known, and mixed by the latest oscillator.
func (t *bankTeam) jobOf(share kernel.Share, forced bool) (j bankJob, ok bool) {
	j = bankJob{bankSeat: &t.seats[share.Member], share: share, span: share.Span}
	if j.tuner, ok = t.tunerOf(share.Shapes); !ok || j.parts() > t.Parts {
		return j, false
	}
	if now := j.tuning(); now != j.tuned {
		*j.bankSeat = bankSeat{tuned: now, table: j.table, tapsGain: gain(j.Taps) * math.Abs(j.gain)}
	}
	oldest := max(j.Horizon, 0)
	for _, since := range share.Since[:len(share.Since)-1] {
		oldest = max(oldest, since)
	}
	j.span.Lo = max(j.span.Lo, kernel.CeilDiv(max(oldest+j.Depth()-1-j.Advance, 0), j.Decimation))
	j.outputs += j.span.Len()
	return j, !j.span.Empty() && j.tapsGain < wildLevel && (forced || j.outputs >= settlingOutputs)
}

// Plan implements kernel.Team.
func (t *bankTeam) Plan(shares []kernel.Share, forced bool) kernel.Work {
	type grid struct{ decimation, advance int64 }
	var most []bankJob
	alike := map[grid][]bankJob{}
	for place, share := range shares {
		if j, ok := t.jobOf(share, forced); ok {
			// A filter whose decimation has been set may have its outputs elsewhere.
			key := grid{j.Decimation, j.Advance}
			j.place = place
			if alike[key] = append(alike[key], j); len(alike[key]) > len(most) {
				most = alike[key]
			}
		}
	}
	if most == nil {
		return kernel.Work{}
	}
	b := t.batchOf(most)
	own := 0.0
	for _, j := range most {
		own += j.own * float64(j.span.Len())
	}
	if !t.fits(b.bankLayout) || !forced && own < t.cost(b.bankLayout, int64(len(most)), b.blocks) {
		return kernel.Work{}
	}
	b.reserve()
	return kernel.Work{ReadsBack: true, Run: func(l kernel.Launcher) [][]kernel.Span { return b.run(l, shares) }}
}

// bankBatch is one piece of a team's work.
type bankBatch struct {
	*bankTeam
	bankLayout
	jobs []bankJob
	// outputs covers those of all jobs, in so many blocks, and inputs is what those read.
	outputs, inputs kernel.Span
	blocks          int64
	// chunkBlocks is how many blocks are transformed at a time.
	chunkBlocks int64
	// stale are the jobs whose tables must be made. first means that nothing has been uploaded yet.
	stale []bankJob
	first bool
}

func (t *bankTeam) batchOf(jobs []bankJob) *bankBatch {
	// A tile is skipped where none of its tuners has outputs, so those that are in step go together.
	slices.SortStableFunc(jobs, func(a, b bankJob) int { return cmp.Compare(a.span.Lo, b.span.Lo) })
	b := &bankBatch{bankTeam: t, jobs: jobs}
	var tuners []tuner
	for _, j := range jobs {
		tuners, b.outputs = append(tuners, j.tuner), b.outputs.Union(j.span)
		b.inputs = b.inputs.Union(kernel.Span{Lo: j.Newest(j.span.Lo) - (j.Depth() - 1), Hi: j.Newest(j.span.Hi-1) + 1})
	}
	b.bankLayout = t.layoutOf(tuners)
	b.blocks = kernel.CeilDiv(b.outputs.Len(), b.hop)
	return b
}

// reserve finds the batch its memory.
func (b *bankBatch) reserve() {
	tile, bytes := b.tile(), int64(wideChunkBytes)
	if b.Device.Synchronous {
		bytes = narrowChunkBytes
	}
	blockBytes, step := b.decimation*bankPoints*kernel.CF32.Size, tile.blocks*tile.vector
	chunks := kernel.CeilDiv(b.blocks*blockBytes, bytes)
	b.chunkBlocks, b.first = kernel.CeilDiv(b.blocks, chunks*step)*step, b.twiddles.Bytes == 0
	b.memory.Fit(&b.chunk, (b.chunkBlocks+(b.parts-1)*tile.vector)*blockBytes)
	b.memory.Fit(&b.verdicts, b.blocks)
	b.memory.Fit(&b.twiddles, int64(len(twiddles(bankPoints).Fields[0].Data)))
	for _, j := range b.jobs {
		if !j.made {
			b.memory.Fit(&j.table, b.spectraBytes())
			j.made, j.stretch, b.stale = true, j.levelInputs(), append(b.stale, j)
		}
	}
}

func (b *bankBatch) upload(l kernel.Launcher) {
	if b.first {
		l.Upload(b.twiddles.Addr, twiddles(bankPoints).Fields[0].Data)
	}
	var tables [16][]byte
	for stale := b.stale; len(stale) > 0; {
		count := min(len(stale), len(tables))
		l.SideBySide(count, func(i int) { tables[i] = stale[i].spectra(b.bankLayout, b.Device.Wide) })
		for i, j := range stale[:count] {
			l.Upload(j.table.Addr, tables[i])
		}
		stale = stale[count:]
	}
}

// args returns the Batch of bank.cu for some blocks. The products also get a Tuner for each job.
func (b *bankBatch) args(blocks kernel.Span, withTuners bool) []int64 {
	stretch, tapsGain := int64(math.MaxInt64), 1.0
	for _, j := range b.jobs {
		stretch, tapsGain = min(stretch, j.stretch), max(tapsGain, j.tapsGain)
	}
	tile := b.tile()
	args := []int64{
		int64(b.jobs[0].share.In[0]), int64(b.chunk.Addr), int64(b.verdicts.Addr), int64(b.twiddles.Addr),
		b.inputs.Lo, b.inputs.Hi, b.jobs[0].Advance, b.outputs.Lo + blocks.Lo*b.hop,
		b.decimation, b.parts, b.hop, kernel.CeilDiv(blocks.Len(), tile.blocks*tile.vector) * tile.blocks,
		int64(len(b.jobs)), stretch, int64(math.Float32bits(float32(wildLevel / tapsGain))),
	}
	for i := 0; withTuners && i < len(b.jobs); i++ {
		j := b.jobs[i]
		args = append(args, int64(j.table.Addr), int64(j.share.Out), j.span.Lo, j.span.Hi,
			int64(j.mix.At(j.Advance)), int64(j.mix.Step*kernel.Angle(j.Decimation)))
	}
	return args
}

func (b *bankBatch) run(l kernel.Launcher, shares []kernel.Share) (left [][]kernel.Span) {
	b.upload(l)
	l.Launch(bankLevels, int(b.blocks), 1, b.args(kernel.Span{Hi: b.blocks}, false))
	gaps := gapsIn(l.ReadBack(b.verdicts.Addr, b.blocks))
	tile := b.tile()
	for first := int64(0); first < b.blocks; first += b.chunkBlocks {
		chunk := kernel.Span{Lo: first, Hi: min(first+b.chunkBlocks, b.blocks)}
		for _, gap := range gaps {
			chunk = trimmed(chunk, gap)
		}
		if chunk.Empty() {
			continue
		}
		tiles := kernel.CeilDiv(chunk.Len(), tile.blocks*tile.vector)
		signals := (tiles*tile.blocks + b.parts - 1) * b.decimation
		l.Launch(bankForward, int(kernel.CeilDiv(signals, bankSignals)), 1, b.args(chunk, false))
		l.Launch(bankProducts, int(tiles*kernel.CeilDiv(int64(len(b.jobs)), tile.tuners)), 1, b.args(chunk, true))
	}

	for _, share := range shares {
		left = append(left, []kernel.Span{share.Span})
	}
	for _, j := range b.jobs {
		spans := []kernel.Span{{Lo: j.share.Span.Lo, Hi: j.span.Lo}}
		for _, gap := range gaps {
			gap = gap.Times(b.hop)
			spans = append(spans, kernel.Span{Lo: max(b.outputs.Lo+gap.Lo, j.span.Lo), Hi: min(b.outputs.Lo+gap.Hi, j.span.Hi)})
		}
		left[j.place] = slices.DeleteFunc(spans, kernel.Span.Empty)
	}
	return left
}

// trimmed returns a span without a gap that covers either of its ends.
func trimmed(span, gap kernel.Span) kernel.Span {
	if gap.Lo <= span.Lo {
		span.Lo = max(span.Lo, gap.Hi)
	} else if gap.Hi >= span.Hi {
		span.Hi = min(span.Hi, gap.Lo)
	}
	return span
}

// gapsIn returns at most mostGaps spans of blocks, which cover all that are uneven.
func gapsIn(uneven []byte) (gaps []kernel.Span) {
	for bridged := int64(0); bridged == 0 || len(gaps) > mostGaps; bridged = 2*bridged + 1 {
		gaps = gaps[:0]
		for block, verdict := range uneven {
			switch at, last := int64(block), len(gaps)-1; {
			case verdict == 0:
			case last >= 0 && at-gaps[last].Hi <= bridged:
				gaps[last].Hi = at + 1
			default:
				gaps = append(gaps, kernel.Span{Lo: at, Hi: at + 1})
			}
		}
	}
	return gaps
}
