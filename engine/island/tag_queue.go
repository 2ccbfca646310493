package island

import (
	"sort"

	"gocuda/engine/family"
)

// linkedTag is a tag that has stayed in the engine.
type linkedTag struct {
	offset int64
	*family.Label
}

// tagQueue holds tags in the order of their offsets, and those on one item in the order in which they came.
//
// A writer with several inputs sends a rising run of tags for each. Each run is merged in as a whole, since placing its tags
// one by one would take time in the square of the batch.
type tagQueue struct {
	// tags end with the latest run, which starts at run and is not merged yet.
	tags []linkedTag
	run  int
	// spare holds the run while it is merged.
	spare []linkedTag
}

func (q *tagQueue) add(tag linkedTag) {
	if count := len(q.tags); count > 0 && q.tags[count-1].offset > tag.offset {
		q.merge()
		q.run = count
	}
	q.tags = append(q.tags, tag)
}

// merge works from the end, so that it moves only the tags among which the run falls.
func (q *tagQueue) merge() {
	if q.run == 0 {
		return
	}
	q.spare = append(q.spare[:0], q.tags[q.run:]...)
	for early, late := q.run, len(q.spare); late > 0; {
		if at := early + late - 1; early > 0 && q.tags[early-1].offset > q.spare[late-1].offset {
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
func (q *tagQueue) before(offset int64) []linkedTag {
	q.merge()
	return q.tags[:sort.Search(len(q.tags), func(i int) bool { return q.tags[i].offset >= offset })]
}

// drop removes so many of the tags that before has returned, and uses their memory again.
func (q *tagQueue) drop(count int) { q.tags = q.tags[:copy(q.tags, q.tags[count:])] }
