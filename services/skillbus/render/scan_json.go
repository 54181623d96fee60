package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
)

// jsonList writes a JSON document whose one long list comes an item at a time,
// each on its own line.
type jsonList[T any] struct {
	out       *bufio.Writer
	item      bytes.Buffer
	separator string
	end       string
}

func newJSONList[T any](start, end string) *jsonList[T] {
	l := &jsonList[T]{out: bufio.NewWriterSize(os.Stdout, 64<<10), separator: "\n", end: end}
	fmt.Fprint(l.out, start) // the writer keeps an error until Flush
	return l
}

func (l *jsonList[T]) Write(item T) error {
	l.item.Reset()
	l.item.WriteString(l.separator)
	l.separator = ",\n"
	encoder := json.NewEncoder(&l.item)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(item); err != nil {
		return err
	}
	_, err := l.out.Write(l.item.Bytes()[:l.item.Len()-1])
	return err
}

func (l *jsonList[T]) Close() error {
	fmt.Fprintf(l.out, "\n%s\n", l.end)
	return l.out.Flush()
}

func NewScanJSON() ScanWriter { return newJSONList[ScannedSkill](`{"skills": [`, "]}") }
