package disguise

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minEncoded = 20
	// maxGrowth bounds what compressed text may expand to, so that time stays
	// linear in the input.
	maxGrowth = 20
)

// Payload is something that was encoded.
type Payload struct {
	Offset, End int
	Encoding    string
	Data        []byte
	Text        string // "" unless Data is text
}

func inBlob(c byte) bool {
	return isLetter(c) || c >= '0' && c <= '9' || c == '+' || c == '/' || c == '_' || c == '-'
}

// Decode yields each run of base64, base32 or hex in text that starts before
// limit. A run may be wrapped over lines.
func Decode(text string, limit int) iter.Seq[Payload] {
	return func(yield func(Payload) bool) {
		for i := 0; i < limit; i++ {
			start := i
			for line := i; i < len(text); i++ {
				wrapped := (text[i] == '\n' || text[i] == '\r') && i-line >= 60 && (i-line)%4 == 0
				if wrapped {
					if text[i] == '\r' && i+1 < len(text) {
						i++
					}
					line = i + 1
				} else if !inBlob(text[i]) {
					break
				}
			}
			if i-start < minEncoded {
				continue
			}
			if p := decodeBlob(text[start:i]); p.Data != nil {
				if p.Offset, p.End = start, i; !yield(p) {
					return
				}
			}
		}
	}
}

func decodeBlob(blob string) Payload {
	var data []byte
	encoding := "base64"
	switch {
	case strings.Trim(blob, "0123456789abcdefABCDEF\r\n") == "":
		encoding = "hex"
		data, _ = hex.DecodeString(strings.Join(strings.Fields(blob), ""))
	case strings.Trim(blob, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "":
		encoding = "base32"
		data, _ = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(blob)
	case !strings.ContainsFunc(blob, unicode.IsUpper):
		return Payload{} // a name or a path
	case strings.ContainsAny(blob, "-_"):
		data, _ = base64.RawURLEncoding.DecodeString(blob)
	default:
		data, _ = base64.RawStdEncoding.DecodeString(blob)
	}
	data = inflate(data)
	return Payload{Encoding: encoding, Data: data, Text: readable(data)}
}

// inflate returns data without its gzip or zlib compression, if it has any.
func inflate(data []byte) []byte {
	var r io.Reader
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		r, err = gzip.NewReader(bytes.NewReader(data))
	case bytes.HasPrefix(data, []byte("\x78\x9c")), bytes.HasPrefix(data, []byte("\x78\xda")):
		r, err = zlib.NewReader(bytes.NewReader(data))
	}
	if r == nil || err != nil {
		return data
	}
	plain, _ := io.ReadAll(io.LimitReader(r, maxGrowth*int64(len(data)))) // a cut-off start is still worth reading
	return plain
}

// readable returns data as text, or "" if it is none. PowerShell encodes
// its commands as UTF-16.
func readable(data []byte) string {
	if len(data) > 3 && data[1] == 0 && data[3] == 0 {
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	// Text that follows a wrapped run may have added a few stray bytes.
	n := 0
	for n < len(data) {
		r, size := utf8.DecodeRune(data[n:])
		if r == utf8.RuneError || r < ' ' && r != '\n' && r != '\t' && r != '\r' {
			break
		}
		n += size
	}
	if n < 8 || n < len(data) && n < 44 {
		return ""
	}
	return string(data[:n])
}

// CharacterCodes reads the numbers in text as decimal, hex or binary ASCII.
func CharacterCodes(text string) string {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !inBlob(byte(r)) || r == '+' })
	for _, base := range [...]int{10, 16, 2} {
		var run []byte
		for _, field := range append(fields, "") {
			if n, err := strconv.ParseUint(strings.TrimPrefix(field, "0x"), base, 7); err == nil && n >= ' ' {
				run = append(run, byte(n))
			} else if len(run) >= 12 && bytes.Contains(run, []byte(" ")) && bytes.ContainsAny(run, "aeiou") {
				return string(run)
			} else {
				run = run[:0]
			}
		}
	}
	return ""
}

// Rot13 rotates the ASCII letters of text.
func Rot13(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !isLetter(byte(r)) {
			return r
		}
		a := 'A' | r&0x20
		return a + (r-a+13)%26
	}, text)
}

// Reverse returns text backwards.
func Reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}
