package island

import (
	"slices"
	"sort"

	"gocuda/engine/family"
)

// tagQueue holds tags in the order of their offsets, and those on one item in the order in which they came.
//
// A writer with several inputs sends a rising run of tags for each. Each run is merged in as a whole, since placing its tags
// one by one would take time in the square of the batch.
type tagQueue struct {
	// tags end with the latest run, which starts at run and is not merged yet.
	tags []family.Tag
	run  int
	// spare holds the run while it is merged.
	spare []family.Tag
}

// add appends a tag. A queue that is full grows by a whole batch.
func (q *tagQueue) add(tag *family.Tag, batch int) {
	count := len(q.tags)
	if count > 0 && q.tags[count-1].Offset > tag.Offset {
		q.merge()
		q.run = count
	}
	if count == cap(q.tags) {
		q.tags = slices.Grow(q.tags, batch)
	}
	q.tags = append(q.tags, *tag)
}

// merge works from the end, so that it moves only the tags among which the run falls.
func (q *tagQueue) merge() {
	if q.run == 0 {
		return
	}
	q.spare = append(q.spare[:0], q.tags[q.run:]...)
	for early, late := q.run, len(q.spare); late > 0; {
		if at := early + late - 1; early > 0 && q.tags[early-1].Offset > q.spare[late-1].Offset {
			early--
			q.tags[at] = q.tags[early]
		} else {
			late--
			q.tags[at] = q.spare[late]
		}
	}
	q.run = 0
}

// before returns the tags that lie before an offset. They stay in the queue.
func (q *tagQueue) before(offset int64) []family.Tag {
	q.merge()
	return q.tags[:sort.Search(len(q.tags), func(i int) bool { return q.tags[i].Offset >= offset })]
}

// take removes the tags before an offset, and returns them. Their memory is not used again, so a block may point to them.
func (q *tagQueue) take(offset int64) []family.Tag {
	taken := q.before(offset)
	q.tags = q.tags[len(taken):]
	return taken
}

// drop removes so many of the tags that before has returned, and uses their memory again.
func (q *tagQueue) drop(count int) { q.tags = q.tags[:copy(q.tags, q.tags[count:])] }
