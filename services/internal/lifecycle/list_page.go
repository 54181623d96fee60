package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// PageSize is the size that was asked for, or else the usual one, within api.MaxPage.
func PageSize(asked, usual int) int { return min(cmp.Or(max(asked, 0), usual), api.MaxPage) }

// page picks the first items that follow a cursor, from any number in any order. A cursor
// is a place in the order and not an offset, so nothing is skipped when earlier items go.
type page[T any] struct {
	size    int
	compare func(a, b T) int
	// after is nil for the first page.
	after *T

	// items keeps one more than size, which shows that there is a next page. Once it
	// is full, all after that one are of no interest.
	items []T
	full  bool
}

// add offers an item. It returns false if no later one in the order can matter.
func (p *page[T]) add(item T) bool {
	if p.after != nil && p.compare(item, *p.after) <= 0 {
		return true
	}
	if p.full && p.compare(item, p.items[p.size]) > 0 {
		return false
	}
	p.items = append(p.items, item)
	if len(p.items) == 2*(p.size+1) {
		slices.SortFunc(p.items, p.compare)
		p.items, p.full = p.items[:p.size+1], true
	}
	return true
}

// result returns the page in order, and whether another follows its last item.
func (p *page[T]) result() (items []T, more bool) {
	slices.SortFunc(p.items, p.compare)
	return p.items[:min(len(p.items), p.size)], len(p.items) > p.size
}

// sortKey is where a skill stands in a list: the best score first, then the latest
// to be listed, then by name.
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

// listedAt is the position at which v joined the list that it is in now.
func (sk *Skill) listedAt(v *Version) uint64 {
	if v.Standing == api.Pending {
		return v.submitted
	}
	return max(v.submitted, sk.decidedAt)
}

// cursorFormat is that of a sortKey. In order of name, a cursor is the name alone.
const cursorFormat = "%d,%d,%s"

// skillPage is a page of skills in one of the API's orders.
type skillPage struct {
	keys  page[sortKey]
	order api.Sort
}

func newSkillPage(order api.Sort, cursor string, size int) (*skillPage, error) {
	p := &skillPage{page[sortKey]{size: size, compare: sortKey.compare}, cmp.Or(order, api.ByName)}
	switch {
	case !slices.Contains([]api.Sort{api.ByName, api.ByNewest, api.ByRelevance}, p.order):
		return nil, api.Refuse(api.Invalid, "%.40q is not an order; use name, newest or relevance", order)
	case cursor == "":
	case p.order == api.ByName:
		p.keys.after = &sortKey{name: cursor}
	default:
		after := &sortKey{}
		if _, err := fmt.Sscanf(cursor, cursorFormat, &after.score, &after.listedAt, &after.name); err != nil {
			return nil, api.Refuse(api.Invalid, "%.80q does not follow a page in this order; start from the first page", cursor)
		}
		p.keys.after = after
	}
	return p, nil
}

// add leaves out the parts of the key that the order ignores.
func (p *skillPage) add(key sortKey) {
	switch p.order {
	case api.ByName:
		key.score, key.listedAt = 0, 0
	case api.ByNewest:
		key.score = 0
	}
	p.keys.add(key)
}

// result returns the page, and the cursor of the next one if there is one.
func (p *skillPage) result() (keys []sortKey, next string) {
	keys, more := p.keys.result()
	if !more {
		return keys, ""
	}
	last := keys[len(keys)-1]
	if p.order == api.ByName {
		return keys, last.name
	}
	return keys, fmt.Sprintf(cursorFormat, last.score, last.listedAt, last.name)
}
