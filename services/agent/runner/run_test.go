package runner

import (
	"bytes"
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
)

func TestOutputKeepsItsStartAndEnd(t *testing.T) {
	for _, size := range []int{6, api.MaxOutput, api.MaxOutput + 1, 10 * api.MaxOutput} {
		printed := slices.Concat([]byte("<<<"), bytes.Repeat([]byte("x"), size-6), []byte(">>>"))
		var o output
		for chunk := range slices.Chunk(printed, 1000) {
			_, _ = o.Write(chunk)
		}
		got := o.bytes()
		if len(got) > api.MaxOutput || !bytes.HasPrefix(got, []byte("<<<")) || !bytes.HasSuffix(got, []byte(">>>")) ||
			bytes.Equal(got, printed) != (size <= api.MaxOutput) || bytes.Contains(got, []byte("left out")) != (size > api.MaxOutput) {
			t.Errorf("of %d bytes, %d were kept", size, len(got))
		}
	}
}
