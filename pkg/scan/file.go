package scan

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/skillbus/skillbus/pkg/scan/internal/unpack"
	"github.com/skillbus/skillbus/pkg/skill"
)

const inBinary = "inside a binary file"

// file scans one file, which lies within depth archives.
func (in *inspection) file(name string, data []byte, depth int) {
	if in.stopped {
		return
	}
	defer in.survive(name)
	in.checkLimits()
	if depth == 0 {
		in.pluginFile(name, data)
	}
	switch kind := unpack.KindOf(data); {
	case skill.IsSkillFile(name):
		// Whatever it starts with, an agent is given it as text.
		in.skillFile(name, data)
	case kind == unpack.Text:
		in.document(name, data)
	case kind == unpack.Archive:
		in.archive(name, data, depth)
	case kind == unpack.Sealed:
		in.unreadable(name, errors.New("only zip, tar, gzip and bzip2 archives are opened"))
	case kind == unpack.Program:
		in.add(observation{rule: "executable", file: name, line: 1, text: fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
	case (syntaxOf(name, "") != proseSyntax || isMarkdown(name)) && !isFinderData(name, data):
		// Binary bytes must not keep the rest of a script or page from being read.
		in.document(name, data)
	default:
		if kind == unpack.Binary && !isFinderData(name, data) {
			in.add(observation{rule: "binary-file", file: name, line: 1})
		}
		text := skill.File{Path: name, Data: data}.Content().Text
		in.read(passage{document: in.newDocument(name, ""), text: text, disguise: inBinary, line: 1})
		if zip := appendedZip(data); zip != nil {
			in.archive(name, zip, depth)
		}
	}
}

// isFinderData reports whether a file is one that macOS leaves in folders and archives.
func isFinderData(name string, data []byte) bool {
	name = path.Base(name)
	return name == ".DS_Store" || strings.HasPrefix(name, "._") && bytes.HasPrefix(data, []byte("\x00\x05\x16\x07"))
}

func (in *inspection) archive(name string, data []byte, depth int) {
	if depth == MaxArchiveDepth {
		in.unreadable(name, fmt.Errorf("archives are opened only %d deep", MaxArchiveDepth))
		return
	}
	err := in.budget.Members(name, data, func(m unpack.Member) {
		if len(m.Path) > skill.MaxPathLength {
			in.unreadable(name, fmt.Errorf("a path in it is over the limit of %d bytes", skill.MaxPathLength))
			return
		}
		if escapes(m) {
			in.unreadable(name, fmt.Errorf("%q leads outside the archive", m.Path))
		}
		in.file(name+"!"+m.Path, m.Data, depth+1)
	})
	if err != nil {
		in.unreadable(name, err)
	}
}

func (in *inspection) skillFile(name string, data []byte) {
	manifest, settings, err := skill.ParseWithSettings(data)
	if err == nil {
		in.manifest = &manifest
	}
	in.autoruns.digests = append(in.autoruns.digests, settings...)
	if len(data) > skill.MaxSkillFileSize {
		in.unreadable(name, errors.New("it is over the limit of 1 MiB"))
	}
	d := in.document(name, data)
	if front, _, _, _ := skill.Split(d.text); len(front) > skill.MaxFrontmatterSize {
		in.unreadable(name, errors.New("its frontmatter is over the limit of 64 KiB"))
	}
	in.unasked(d)
}

// contentOf is skill.File.Content, but shares plain UTF-8 with data rather than
// copy it. A Report takes only copies.
func contentOf(name string, data []byte) skill.Content {
	const firstOfByteOrderMark = 0xef
	if len(data) > 0 && data[0] < firstOfByteOrderMark && bytes.IndexByte(data, 0) < 0 && utf8.Valid(data) {
		return skill.Content{Text: unsafe.String(&data[0], len(data))}
	}
	return skill.File{Path: name, Data: data}.Content()
}

func (in *inspection) document(name string, data []byte) *document {
	content := contentOf(name, data)
	text := content.Text
	if content.Ambiguity != "" {
		in.meter.Hold(len(text)) // replacement characters can make it larger than data
		// With the digest in its ID, accepting the finding accepts no other bytes.
		in.add(observation{rule: ambiguousEncoding, file: name, line: 1, detail: content.Ambiguity, text: fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
	}
	if content.EndsLinesWithCR() {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	d := in.newDocument(name, text)
	if skill.IsSkillFile(name) {
		in.instructions = d
	}
	if d.syntax == shellSyntax || d.syntax == scriptSyntax {
		in.programs++
		in.useTool("exec", d, 0)
	}
	in.listPackageFile(d)
	p := passage{document: d, text: text}
	if p.isManual() && d.syntax == proseSyntax {
		in.manuals += len(text)
	}
	in.read(p)
	return d
}
