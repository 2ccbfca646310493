package filemap

import (
	"bytes"
	"math/rand"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pkg/errors"
	"github.com/stretchr/testify/require"

	"gocuda/engine/device"
	"gocuda/engine/device/cpu"
)

const testPiece, testBuffer, testLeast = 64 << 10, 48 << 10, 1 << 10

// card counts what it locks. As on a GPU, locked pages keep their bytes when their file is cut.
type card struct {
	locks, held atomic.Int64
	// refuses makes each lock fail, and gate, if set, holds each up until it is closed.
	refuses bool
	gate    chan struct{}
}

func (c *card) PinFile(mapping []byte) (func(), error) {
	if c.locks.Add(1); c.gate != nil {
		<-c.gate
	}
	if c.refuses {
		return nil, errors.New("refused")
	}
	if _, err := cpu.New(0).(device.FilePinner).PinFile(mapping); err != nil {
		return nil, err
	}
	c.held.Add(1)
	return func() { c.held.Add(-1) }, nil
}

// stream is a source, its buffer and an upload, on one thread.
type stream struct {
	*testing.T
	*Lender
	card      card
	random    *rand.Rand
	recording Recording
	content   []byte
	// buffer holds all that has been published, but for what is lent. expected is what that should be.
	buffer, expected, uploaded []byte
	// read counts the bytes that the source has copied, and mapped those that went up from a mapping, in so many uploads.
	read, mapped, uploads int
}

func newStream(t *testing.T, eager bool) *stream {
	s := &stream{T: t, random: rand.New(rand.NewSource(1)), buffer: make([]byte, 0, 32<<20)}
	s.Lender = New(&s.card, Options{Least: testLeast, Most: testBuffer / 2, Eager: eager})
	s.pieceBytes = testPiece
	t.Cleanup(func() {
		s.Close()
		require.Zero(t, s.card.held.Load())
		require.Zero(t, lockedBytes.Load())
	})
	return s
}

func (s *stream) tick() int64 { return int64(len(s.buffer)) / s.recording.ItemBytes }

// open plays a new file of noise.
func (s *stream) open(r Recording) {
	s.content = make([]byte, r.Start+r.bytes())
	s.random.Read(s.content)
	name := filepath.Join(s.TempDir(), "recording")
	require.NoError(s, os.WriteFile(name, s.content, 0o600))
	var err error
	r.File, err = os.OpenFile(name, os.O_RDWR, 0)
	require.NoError(s, err)
	s.Cleanup(func() { r.File.Close() })
	s.recording = r
	s.recording.Origin = s.tick()
	s.Play(s.recording)
}

// publish gives items until so many bytes wait to go up, or the recording ends.
func (s *stream) publish(waiting int) {
	r := s.recording
	items := int64(waiting-len(s.buffer)+len(s.uploaded)) / r.ItemBytes
	if !r.Repeats {
		items = min(items, r.Origin+r.Items-s.tick())
	}
	for items > 0 {
		place := s.buffer[len(s.buffer):][:items*r.ItemBytes]
		count, lent := s.Lend(r, s.tick(), place)
		for at, left := (s.tick()-r.Origin)%r.Items*r.ItemBytes, count; left > 0; at = 0 {
			bytes := min(left, r.bytes()-at)
			s.expected, left = append(s.expected, s.content[r.Start+at:][:bytes]...), left-bytes
		}
		if !lent {
			s.read += copy(place, s.expected[len(s.buffer):])
		}
		s.buffer, items = s.buffer[:len(s.buffer)+int(count)], items-count/r.ItemBytes
	}
}

// upload sends so many bytes at most, and calls meanwhile before a copy from a mapping has arrived.
func (s *stream) upload(most int, meanwhile func()) error {
	index := int64(len(s.uploaded))
	mapped, count, err := s.Next(index, min(int64(len(s.buffer))-index, int64(most)))
	if err != nil {
		return err
	}
	if mapped == nil {
		s.uploaded = append(s.uploaded, s.buffer[index:][:count]...)
		return nil
	}
	for _, part := range mapped {
		require.GreaterOrEqual(s, len(part), testLeast)
	}
	require.LessOrEqual(s, int(count), testBuffer/2)
	meanwhile()
	if copied := bytes.Join(mapped, nil); s.Arrived(index, count) {
		require.Len(s, copied, int(count))
		s.uploaded, s.mapped, s.uploads = append(s.uploaded, copied...), s.mapped+len(copied), s.uploads+1
	}
	return nil
}

func (s *stream) drain() {
	for len(s.uploaded) < len(s.buffer) {
		require.NoError(s, s.upload(testBuffer, func() {}))
	}
	require.True(s, bytes.Equal(s.expected, s.uploaded))
}

// run plays so many more bytes, a full buffer at a time.
func (s *stream) run(count int) {
	for end := len(s.buffer) + count; len(s.buffer) < end; {
		s.publish(min(testBuffer, end-len(s.buffer)))
		s.drain()
	}
}

func TestAnyOrderOfLoansAndUploadsGivesTheRecording(t *testing.T) {
	for _, itemBytes := range []int64{1, 8, 12, 5000} {
		s := newStream(t, true)
		for i := range 2000 {
			if i%500 == 0 {
				length := []int64{1 << 20, 1 << 20, 1 << 17, 1 << 10}[i/500]
				s.open(Recording{Start: s.random.Int63n(9000), Items: (5000 + s.random.Int63n(length)) / itemBytes, ItemBytes: itemBytes, Repeats: i != 500})
			} else if i%40 == 0 {
				s.recording.Origin = s.tick() - s.random.Int63n(s.recording.Items) // a seek
			}
			if s.publish(s.random.Intn(testBuffer / 2)); len(s.uploaded) < len(s.buffer) {
				require.NoError(t, s.upload(1+s.random.Intn(testBuffer/4), func() { s.publish(s.random.Intn(testBuffer)) }))
			}
		}
		s.drain()
		require.Greater(t, s.mapped, 4*s.read)
		s.Close()
	}
}

func TestALongFileHoldsAFewPiecesAndTheCPUCopiesNothing(t *testing.T) {
	s := newStream(t, true)
	s.open(Recording{Items: 40 * testPiece, ItemBytes: 1})
	for range 40 {
		s.run(testPiece)
		s.threads.Wait()
		require.LessOrEqual(t, s.card.held.Load(), int64(farthest+1))
	}
	require.Equal(t, []int{0, 40 * testPiece, 40}, []int{s.read, s.mapped, int(s.card.locks.Load())})
}

func TestARepeatingFileIsLockedOnceIfItFits(t *testing.T) {
	defer func(usual func() int64) { budget = usual }(budget)
	for pieces, locks := range map[int64]int64{20: 20, 21: 3*21 + farthest} {
		budget = func() int64 { return 20 * testPiece }
		s := newStream(t, true)
		s.open(Recording{Items: pieces * testPiece, ItemBytes: 1, Repeats: true})
		for range 3 * pieces {
			s.run(testPiece)
			s.threads.Wait()
		}
		require.Equal(t, locks, s.card.locks.Load())
		require.Zero(t, s.read)
		s.Close()
	}
}

func TestAnUploadTakesSeveralPassesOfAShortRecordingAndLeavesNoScraps(t *testing.T) {
	const uploads = 100
	for _, pass := range []int64{4 * testLeast, 4200, 5001, 9999} {
		s := newStream(t, true)
		s.open(Recording{Start: 100, Items: pass, ItemBytes: 1, Repeats: true})
		for range uploads {
			s.publish(testBuffer)
			require.NoError(t, s.upload(testBuffer, func() {}))
		}
		require.Equal(t, uploads, s.uploads)
		require.Greater(t, s.mapped, uploads*(testBuffer/2-2*testLeast))
		s.drain()
		s.Close()
	}
}

func TestPastTheBudgetPiecesAreRead(t *testing.T) {
	defer func(usual func() int64) { budget = usual }(budget)
	budget = func() int64 { return testPiece - 1 }
	s := newStream(t, true)
	s.open(Recording{Items: 3 * testPiece, ItemBytes: 1})
	s.run(3 * testPiece)
	require.Zero(t, s.card.locks.Load())
}

func TestARefusalIsNotTriedAgainForEachPiece(t *testing.T) {
	s := newStream(t, true)
	s.card.refuses = true
	s.open(Recording{Items: 40 * testPiece, ItemBytes: 1})
	s.run(40 * testPiece)
	require.LessOrEqual(t, s.card.locks.Load(), int64(mostLocking))
}

func TestWhatIsNotCachedIsNotLocked(t *testing.T) {
	s := newStream(t, true)
	s.open(Recording{Items: testPiece, ItemBytes: 1})
	require.NoError(t, s.recording.File.Truncate(1<<30))
	hole := duplicate(s.recording.File)
	defer hole.close()
	_, _, err := hole.lock(&s.card, 1<<29, testPiece)
	if err == nil {
		t.Skip("this kernel says that every page is cached")
	}
	require.ErrorIs(t, err, errUncached)
	require.Zero(t, s.card.locks.Load())
}

// maps puts a lender in the state in which its trial has chosen to map.
func (s *stream) maps() {
	s.trial = trial{maps: true, settled: true, end: time.Now().Add(time.Hour)}
	s.notBefore = time.Time{}
}

func TestTheSourceNeverWaitsForALock(t *testing.T) {
	s := newStream(t, false)
	s.card.gate = make(chan struct{})
	s.open(Recording{Items: 50 * testPiece, ItemBytes: 1})
	s.maps()
	s.run(20 * testPiece)
	require.Equal(t, 20*testPiece, s.read)
	close(s.card.gate)
	for range 20 {
		s.threads.Wait()
		s.run(testPiece)
	}
	require.GreaterOrEqual(t, s.mapped, (20-nearest)*testPiece)
}

func TestAShortFileIsNeverLocked(t *testing.T) {
	for _, r := range []Recording{{Items: leastPass - 1, ItemBytes: 1, Repeats: true}, {Items: nearest * testPiece, ItemBytes: 1}} {
		s := newStream(t, false)
		s.open(r)
		s.maps()
		s.run(int(r.Items))
		require.Zero(t, s.card.locks.Load())
		require.Nil(t, s.file)
	}
}

func TestAFileThatIsJustLongEnoughIsLocked(t *testing.T) {
	for _, r := range []Recording{{Items: leastPass, ItemBytes: 1, Repeats: true}, {Items: nearest*testPiece + 1, ItemBytes: 1}} {
		s := newStream(t, false)
		s.open(r)
		s.maps()
		s.run(testPiece)
		s.threads.Wait()
		require.Positive(t, s.card.locks.Load())
		s.Close()
	}
}

func TestAFileThatIsCutDuringACopyGivesAnError(t *testing.T) {
	s := newStream(t, true)
	s.open(Recording{Items: 4 * testPiece, ItemBytes: 1})
	s.publish(testBuffer)
	require.NoError(t, s.upload(testBuffer, func() { require.NoError(t, s.recording.File.Truncate(100)) }))
	require.ErrorContains(t, s.upload(testBuffer, nil), "truncated")
	require.Empty(t, s.uploaded)
}

func TestAFileThatGrowsOrIsCutFurtherOnGivesItsItems(t *testing.T) {
	for _, size := range []int64{3 * testPiece, 5 * testPiece} {
		s := newStream(t, true)
		s.open(Recording{Items: 4 * testPiece, ItemBytes: 1})
		s.publish(testBuffer)
		require.NoError(t, s.upload(testBuffer, func() { require.NoError(t, s.recording.File.Truncate(size)) }))
		s.drain()
		s.run(3*testPiece - testBuffer)
		s.Close()
	}
}

func TestAFileThatIsWrittenAnewGivesItsNewItems(t *testing.T) {
	s := newStream(t, true)
	s.open(Recording{Items: 2 * testPiece, ItemBytes: 1, Repeats: true})
	s.run(4 * testPiece)
	time.Sleep(s.file.stamp.resolution())
	s.random.Read(s.content)
	require.NoError(t, os.WriteFile(s.recording.File.Name(), s.content, 0o600))
	s.run(4 * testPiece)
	require.Zero(t, s.read)
}

func TestTheLastFileMayBeCutOnceAnotherIsPlayed(t *testing.T) {
	s := newStream(t, true)
	s.open(Recording{Items: testPiece, ItemBytes: 1})
	s.publish(testBuffer)
	require.NoError(t, s.upload(testBuffer, func() {
		last := s.recording.File
		require.NoError(t, last.Close())
		s.open(Recording{Items: testPiece, ItemBytes: 1})
		require.NoError(t, os.Truncate(last.Name(), 0))
	}))
	s.drain()
	s.run(testPiece)
}
