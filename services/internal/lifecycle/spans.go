package lifecycle

import (
	"slices"
	"sort"

	"github.com/skillbus/skillbus/events"
)

// Spans is a set of positions in the log, in order.
type Spans []events.Span

// Add includes a span that lies after all the others.
func (set *Spans) Add(span events.Span) {
	if n := len(*set); n > 0 && (*set)[n-1].Last+1 == span.First {
		(*set)[n-1].Last = span.Last
	} else {
		*set = append(*set, span)
	}
}

// Count is the number of positions.
func (set Spans) Count() (n uint64) {
	for _, span := range set {
		n += span.Last - span.First + 1
	}
	return n
}

// from returns the index of the first span that reaches a position.
func (set Spans) from(position uint64) int {
	return sort.Search(len(set), func(i int) bool { return set[i].Last >= position })
}

func (set Spans) overlaps(span events.Span) bool {
	i := set.from(span.First)
	return i < len(set) && set[i].First <= span.Last
}

// without returns the positions that are not in other.
func (set Spans) without(other Spans) (left Spans) {
	for _, span := range set {
		for _, cut := range other[other.from(span.First):] {
			if cut.First > span.Last || span.First > span.Last {
				break
			}
			if cut.First > span.First {
				left = append(left, events.Span{First: span.First, Last: cut.First - 1})
			}
			span.First = max(span.First, min(cut.Last, span.Last)+1)
		}
		if span.First <= span.Last {
			left = append(left, span)
		}
	}
	return left
}

// removeFirst removes the first n positions inside within, or as many as there are.
func (set *Spans) removeFirst(n uint64, within events.Span) {
	var taken Spans
	start := set.from(within.First)
	for _, span := range (*set)[start:] {
		span.First, span.Last = max(span.First, within.First), min(span.Last, within.Last)
		if n == 0 || span.First > span.Last {
			break
		}
		size := min(n, span.Last-span.First+1)
		taken, n = append(taken, events.Span{First: span.First, Last: span.First + size - 1}), n-size
	}
	end := start + len(taken)
	*set = slices.Replace(*set, start, end, (*set)[start:end].without(taken)...)
}
