package pages

import "strconv"

// pager is the place in a list that is shown a page at a time.
type pager struct{ Skip, Size, Total int }

func newPager(v request, size, total int) pager {
	number, _ := strconv.Atoi(v.param("page")) // A bad value gives the first page.
	last := max(total-1, 0) / size
	return pager{Skip: min(max(number, 1)-1, last) * size, Size: size, Total: total}
}

// First and Last number the rows that are shown, from 1.
func (p pager) First() int { return p.Skip + 1 }
func (p pager) Last() int  { return min(p.Skip+p.Size, p.Total) }

// Previous and Next are the numbers of those pages, or "" if there are none.
func (p pager) Previous() string {
	if p.Skip == 0 {
		return ""
	}
	return strconv.Itoa(p.Skip / p.Size)
}

func (p pager) Next() string {
	if p.Last() == p.Total {
		return ""
	}
	return strconv.Itoa(p.Skip/p.Size + 2)
}
