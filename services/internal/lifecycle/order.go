package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// place is where a skill stands in a list: the best score first, then the latest
// arrival, then by name. An order that ignores a field leaves it 0.
type place struct {
	score   int
	arrived uint64
	name    string
}

func (p place) compare(other place) int {
	if order := cmp.Or(cmp.Compare(other.score, p.score), cmp.Compare(other.arrived, p.arrived)); order != 0 {
		return order
	}
	return strings.Compare(p.name, other.name)
}

func (p place) in(order api.Sort) place {
	switch order {
	case api.ByRelevance:
		return p
	case api.ByNewest:
		return place{arrived: p.arrived, name: p.name}
	}
	return place{name: p.name}
}

// A cursor holds a place and not an offset, so no skill is skipped when those
// before it are decided. In order of name it is the name.
const cursorFormat = "%d,%d,%s"

func (p place) cursor(order api.Sort) string {
	if isByName(order) {
		return p.name
	}
	return fmt.Sprintf(cursorFormat, p.score, p.arrived, p.name)
}

func isByName(order api.Sort) bool { return order == "" || order == api.ByName }

// inOrder sorts places, and keeps each once: an agent may have added a skill that
// is also shared.
func inOrder(places []place) []place {
	slices.SortFunc(places, place.compare)
	return slices.Compact(places)
}

// pageOf returns the sorted places that follow a cursor, and the cursor of the next
// page if there is one.
func pageOf(places []place, order api.Sort, cursor string, limit int) (page []place, next string, err error) {
	after := place{name: cursor}
	switch {
	case isByName(order):
	case order != api.ByNewest && order != api.ByRelevance:
		return nil, "", api.Refuse(api.Invalid, "%.40q is not an order; use name, newest or relevance", order)
	case cursor != "":
		if _, err := fmt.Sscanf(cursor, cursorFormat, &after.score, &after.arrived, &after.name); err != nil {
			return nil, "", api.Refuse(api.Invalid, "%.80q does not follow a page in this order; start from the first page", cursor)
		}
	}
	if cursor != "" {
		places = placesAfter(places, after)
	}
	if limit = min(limit, api.MaxPage); len(places) > limit {
		return places[:limit], places[limit-1].cursor(order), nil
	}
	return places, "", nil
}

func placesAfter(places []place, after place) []place {
	i, found := slices.BinarySearchFunc(places, after, place.compare)
	if found {
		i++
	}
	return places[i:]
}

// arrived is the position at which v joined the list that it is in now.
func (sk *Skill) arrived(v *Version) uint64 {
	if v.Standing == api.Pending {
		return v.submitted
	}
	return max(v.submitted, sk.decidedAt)
}
