package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// sortKey is where a skill stands in a list: the best score first, then the latest
// arrival, then by name. An order that ignores a field leaves it 0.
type sortKey struct {
	score    int
	listedAt uint64
	name     string
}

func (key sortKey) compare(other sortKey) int {
	if order := cmp.Or(cmp.Compare(other.score, key.score), cmp.Compare(other.listedAt, key.listedAt)); order != 0 {
		return order
	}
	return strings.Compare(key.name, other.name)
}

func (key sortKey) in(order api.Sort) sortKey {
	switch order {
	case api.ByRelevance:
		return key
	case api.ByNewest:
		return sortKey{listedAt: key.listedAt, name: key.name}
	}
	return sortKey{name: key.name}
}

// A cursor holds a sort key and not an offset, so no skill is skipped when those
// before it are decided. In order of name it is the name.
const cursorFormat = "%d,%d,%s"

func (key sortKey) cursor(order api.Sort) string {
	if isByName(order) {
		return key.name
	}
	return fmt.Sprintf(cursorFormat, key.score, key.listedAt, key.name)
}

func isByName(order api.Sort) bool { return order == "" || order == api.ByName }

// inOrder sorts keys, and keeps each once: an agent may have added a skill that
// is also shared.
func inOrder(keys []sortKey) []sortKey {
	slices.SortFunc(keys, sortKey.compare)
	return slices.Compact(keys)
}

// pageOf returns the sorted keys that follow a cursor, and the cursor of the next
// page if there is one.
func pageOf(keys []sortKey, order api.Sort, cursor string, limit int) (page []sortKey, next string, err error) {
	after := sortKey{name: cursor}
	switch {
	case isByName(order):
	case order != api.ByNewest && order != api.ByRelevance:
		return nil, "", api.Refuse(api.Invalid, "%.40q is not an order; use name, newest or relevance", order)
	case cursor != "":
		if _, err := fmt.Sscanf(cursor, cursorFormat, &after.score, &after.listedAt, &after.name); err != nil {
			return nil, "", api.Refuse(api.Invalid, "%.80q does not follow a page in this order; start from the first page", cursor)
		}
	}
	if cursor != "" {
		keys = keysAfter(keys, after)
	}
	if limit = min(limit, api.MaxPage); len(keys) > limit {
		return keys[:limit], keys[limit-1].cursor(order), nil
	}
	return keys, "", nil
}

func keysAfter(keys []sortKey, after sortKey) []sortKey {
	i, found := slices.BinarySearchFunc(keys, after, sortKey.compare)
	if found {
		i++
	}
	return keys[i:]
}

// listedAt is the position at which v joined the list that it is in now.
func (sk *Skill) listedAt(v *Version) uint64 {
	if v.Standing == api.Pending {
		return v.submitted
	}
	return max(v.submitted, sk.decidedAt)
}
