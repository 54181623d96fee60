package runner

import (
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	headSize = api.MaxOutput / 4
	// tailSize leaves room for the line that says what was left out.
	tailSize = api.MaxOutput - headSize - 64
)

// output keeps the start and the end of what a command prints.
type output struct {
	head, tail []byte
	total      int64
}

func (o *output) Write(p []byte) (int, error) {
	o.total += int64(len(p))
	n := min(len(p), headSize-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if len(o.tail) > 2*tailSize {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-tailSize:]...)
	}
	return len(p), nil
}

func (o *output) bytes() []byte {
	if o.total <= api.MaxOutput {
		return slices.Concat(o.head, o.tail)
	}
	gap := fmt.Appendf(nil, "\n[%d bytes left out]\n", o.total-headSize-tailSize)
	return slices.Concat(o.head, gap, o.tail[len(o.tail)-tailSize:])
}
