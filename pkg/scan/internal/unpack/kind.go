package unpack

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Kind is what a file is, going by its bytes and never by its name.
type Kind int

// The kinds of file.
const (
	Text    Kind = iota
	Archive      // one that Members reads
	Sealed       // an archive that it does not
	Program      // machine code or bytecode
	Media        // a picture, font, sound, film or PDF
	Binary       // anything else
)

const gzipMagic = "\x1f\x8b"

func has(data []byte, magics ...string) bool {
	return slices.ContainsFunc(magics, func(m string) bool { return len(data) >= len(m) && string(data[:len(m)]) == m })
}

func isTar(data []byte) bool {
	return len(data) >= 512 && has(data[257:], "ustar") && bytes.IndexByte(data[:257], 0) >= 0
}

func isBzip2(data []byte) bool { return len(data) > 10 && has(data, "BZh") && has(data[4:], "1AY&SY") }

// KindOf tells the kind of a file. One that reads as text is Text, whatever
// signature it starts with.
func KindOf(data []byte) Kind {
	start := data[:min(len(data), 1024)]
	switch {
	case has(data, "PK\x03\x04", "PK\x05\x06", gzipMagic), isTar(data), isBzip2(data):
		return Archive
	case has(data, "\x7fELF", "\x00asm", "\xfe\xed\xfa", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "dex\n0", "\x1bLua", "\x1bLJ", "!<arch>\n"):
		return Program
	case has(data, "\xff\xfe", "\xfe\xff"), looksLikeText(start) && (!has(data, "%PDF") || utf8.Valid(data)):
		return Text
	case has(data, "MZ"), len(data) > 4 && has(data[2:], "\r\n"), data[0] == 0x80 && len(data) > 1 && data[1] >= 2 && data[1] <= 5:
		return Program // Windows, Python bytecode, a pickle
	case has(data, "7z\xbc\xaf", "Rar!", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "MSCF", "\x04\x22\x4d\x18", "xar!"):
		return Sealed
	case has(data, "\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "BM", "II*\x00", "MM\x00*", "\x00\x00\x01\x00", "icns", "8BPS", "%PDF",
		"\x00\x01\x00\x00", "OTTO", "true", "ttcf", "wOFF", "wOF2", "ID3", "\xff\xfb", "OggS", "fLaC", "\x1a\x45\xdf\xa3"),
		len(data) > 8 && has(data[4:], "ftyp"):
		return Media
	}
	return Binary
}

// looksLikeText allows for a few stray bytes, as in Latin-1.
func looksLikeText(data []byte) bool {
	odd := 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c >= utf8.RuneSelf:
			r, n := utf8.DecodeRune(data[i:])
			if i += n - 1; r == utf8.RuneError {
				odd++
			}
		case c < '\t' || c > '\r' && c < ' ' && c != 0x1b:
			odd += 4
		}
	}
	return odd*6 <= len(data)
}
