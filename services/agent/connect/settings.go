package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillbus/skillbus/services/agent/atomicfile"
)

const byteOrderMark = "\uFEFF"

// settings is a JSON file that another program owns. Every byte that an edit does
// not concern is kept.
type settings struct {
	path string
	root hujson.Value
	// bom, newline and indent are the file's own style. A file on one line has
	// no newline.
	bom, newline, indent string
	// created is Connection.Made.
	created []string
	changes []string
}

// editSettings plans an edit. The file is read again when the edit is made,
// since its agent may have written it while the owner was reading the plan.
func (p *Plan) editSettings(path string, edit func(*settings) error) error {
	made := p.Made
	edited := func() (*settings, error) {
		file, err := readSettings(path, made)
		if err == nil {
			err = edit(file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s was left alone: %w; put that right and run this again", path, err)
		}
		return file, nil
	}
	file, err := edited()
	if err != nil {
		return err
	}
	p.Made = file.created
	p.add(path, func() error {
		file, err := edited()
		if err != nil {
			return err
		}
		return file.write()
	}, file.changes...)
	return nil
}

func readSettings(path string, made []string) (*settings, error) {
	file := &settings{path: path, created: slices.Clone(made), newline: "\n", indent: "  "}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		file.markCreated()
	} else if err != nil {
		return nil, err
	}
	if rest, ok := bytes.CutPrefix(text, []byte(byteOrderMark)); ok {
		file.bom, text = byteOrderMark, rest
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:max(syntaxErr.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("line %d is not JSON, which is UTF-8 with no comments or trailing commas (%w)", line, syntaxErr)
	}
	if file.root, err = hujson.Parse(text); err != nil {
		return nil, err
	}
	object, ok := file.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(object.Members) > 0 {
		space := string(object.Members[0].Name.BeforeExtra)
		if end := strings.LastIndex(space, "\n"); end < 0 {
			file.newline, file.indent = "", ""
		} else if file.indent = space[end+1:]; strings.Contains(space, "\r") {
			file.newline = "\r\n"
		}
	}
	return file, nil
}

func (f *settings) write() error {
	if isEmpty(&f.root) && slices.Contains(f.created, f.pathKey()) {
		return os.Remove(f.path)
	}
	return atomicfile.Update(f.path, append([]byte(f.bom), f.root.Pack()...), 0o600)
}

func (f *settings) recordChange(format string, args ...any) {
	f.changes = append(f.changes, fmt.Sprintf(format, args...))
}

// pathKey identifies the file, or a container in it, in Connection.Made.
func (f *settings) pathKey(keys ...string) string { return f.path + "#" + strings.Join(keys, ".") }

func (f *settings) markCreated(keys ...string) {
	if !slices.Contains(f.created, f.pathKey(keys...)) {
		f.created = append(f.created, f.pathKey(keys...))
	}
}

// A node is an object or an array, and how deep it lies.
type node struct {
	value *hujson.Value
	depth int
}

// container returns what lies at keys, which is of the same kind as empty, and
// makes what is missing on the way there.
func (f *settings) container(empty string, keys ...string) (node, error) {
	at := node{value: &f.root}
	for i, key := range keys {
		want := "{}"
		if i == len(keys)-1 {
			want = empty
		}
		if member(at.value, key) == nil {
			f.put(at, key, want)
			f.markCreated(keys[:i+1]...)
		}
		if at = (node{member(at.value, key), i + 1}); byte(at.value.Value.Kind()) != want[0] {
			return at, fmt.Errorf("%s should have the form %s", strings.Join(keys[:i+1], "."), want)
		}
	}
	return at, nil
}

// prune removes the container at keys, if it was made here and is empty again.
func (f *settings) prune(keys ...string) {
	parent, key := &f.root, keys[len(keys)-1]
	for _, key := range keys[:len(keys)-1] {
		parent = member(parent, key)
	}
	if isEmpty(member(parent, key)) && slices.Contains(f.created, f.pathKey(keys...)) {
		removeMember(parent, key)
	}
}

func (f *settings) line(depth int) hujson.Extra {
	return hujson.Extra(f.newline + strings.Repeat(f.indent, depth))
}

// formatted lays valid JSON out as the file would have it at that depth.
func (f *settings) formatted(text string, depth int) hujson.ValueTrimmed {
	if f.newline != "" {
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(text), "", f.indent)
		text = strings.ReplaceAll(indented.String(), "\n", string(f.line(depth)))
	}
	v, _ := hujson.Parse([]byte(text))
	return v.Value
}

// put sets a member of an object.
func (f *settings) put(at node, key, text string) {
	value := f.formatted(text, at.depth+1)
	if old := member(at.value, key); old != nil {
		old.Value = value
		return
	}
	object := at.value.Value.(*hujson.Object)
	if len(object.Members) == 0 {
		object.AfterExtra = f.line(at.depth)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: f.line(at.depth + 1), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

// push adds an element to an array.
func (f *settings) push(at node, text string) {
	array := at.value.Value.(*hujson.Array)
	if len(array.Elements) == 0 {
		array.AfterExtra = f.line(at.depth)
	}
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: f.line(at.depth + 1), Value: f.formatted(text, at.depth+1)})
}
