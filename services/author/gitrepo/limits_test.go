package gitrepo

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// packOf lays out a pack that claims count objects.
func packOf(count uint32, objects ...[]byte) []byte {
	return slices.Concat(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), count), slices.Concat(objects...), make([]byte, 20))
}

// objectOf lays out an object that claims a size. base is a delta's.
func objectOf(kind plumbing.ObjectType, size int, base, data []byte) []byte {
	out := bytes.NewBuffer(append(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(size&15)}, uint64(size>>4)), base...))
	deflate := zlib.NewWriter(out)
	_, _ = deflate.Write(data)
	deflate.Close()
	return out.Bytes()
}

func TestAPackIsHeldToWhatItDeclares(t *testing.T) {
	t.Parallel()
	zeros := make([]byte, 1<<16)
	blob, hash := objectOf(plumbing.BlobObject, len(zeros), nil, zeros), plumbing.ComputeHash(plumbing.BlobObject, zeros)
	// Each byte 0x80 of a delta copies 64 KiB.
	delta := func(claimed, copies int) []byte {
		data := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(zeros))), uint64(claimed)<<16)
		data = append(data, bytes.Repeat([]byte{0x80}, copies)...)
		return objectOf(plumbing.REFDeltaObject, len(data), hash[:], data)
	}
	for _, c := range []struct {
		name string
		pack []byte
		want string
	}{
		{"a fair delta", packOf(2, blob, delta(2, 2)), "<nil>"},
		{"a delta that is its own base", packOf(2, blob, delta(1, 1)), "<nil>"},
		{"too many objects", packOf(maxObjects + 1), "more than 500000 files"},
		{"a huge file", packOf(1, objectOf(plumbing.BlobObject, 1<<30, nil, zeros)), "more than 128 MiB"},
		{"a file larger than it claims", packOf(1, objectOf(plumbing.BlobObject, 10, nil, zeros)), "cannot be read"},
		{"a huge delta", packOf(2, blob, delta(1<<14, 1<<14)), "more than 128 MiB"},
		{"a delta larger than it claims", packOf(2, blob, delta(1, 1<<14)), "cannot be read"},
		{"a delta without its base", packOf(1, delta(1, 1)), "no base"},
		{"a download that was cut", packOf(2, blob)[:40], "cannot be read"},
	} {
		if _, err := readPack(t.Context(), opener(c.pack)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
	p := testenv.Must(readPack(t.Context(), opener(packOf(1, blob))))(t)
	p.recent.Clear()
	p.unpacked = maxUnpacked
	if _, err := p.read(hash, plumbing.BlobObject); !errors.Is(err, ErrOverLimit) {
		t.Errorf("unpacking past the limit: %v", err)
	}
}

func TestATreeIsHeldToItsLimits(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepository(t)
	open := func(tree string) *Tree {
		head := testenv.Must(new(Access).Look(t.Context(), repo.FileURL(), repo.Git("commit-tree", "-m", "A commit", tree)))(t)
		t.Cleanup(head.Close)
		return testenv.Must(head.Fetch(t.Context()))(t)
	}
	folder := func(format, hash string, n int) string {
		var listing string
		for i := range n {
			listing += fmt.Sprintf(format+"%d\n", hash, i)
		}
		return repo.GitWith(listing, "mktree", "--missing")
	}
	// Six small objects name a hundred thousand million files.
	blob := repo.GitWith("text", "hash-object", "-w", "--stdin")
	bomb := folder("100644 blob %s\tf", blob, 1000)
	for range 4 {
		bomb = folder("040000 tree %s\td", bomb, 100)
	}
	tree := open(bomb)
	skill.FindIn(tree, ".")
	if !errors.Is(tree.Err(), ErrOverLimit) {
		t.Errorf("searching a tree without end: %v", tree.Err())
	}

	tree = open(folder("100644 blob %s\tf", blob, 1))
	tree.read = maxRead
	if _, err := tree.ReadFile("f0"); !errors.Is(err, ErrOverLimit) {
		t.Errorf("reading past the limit: %v", err)
	}

	tree = open(folder("040000 tree %s\tlost", strings.Repeat("1", 40), 1))
	if skill.FindIn(tree, "."); tree.Err() == nil {
		t.Error("a missing folder passes for an empty one")
	}

	tree = open(folder("040000 tree %s\td", repo.GitWith("100644 blob "+blob+"\t..\n", "mktree"), 1))
	if _, problems := skill.FindIn(tree, "."); len(problems) != 1 || tree.Err() != nil {
		t.Errorf("a file named ..: %v, %v", problems, tree.Err())
	}
}

func TestAServerIsHeldToItsLimits(t *testing.T) {
	t.Parallel()
	tooSlow := errors.New("too slow")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := func(text string) error {
			_, err := fmt.Fprintf(w, "%04x%s", len(text)+4, text)
			return err
		}
		hash := strings.Repeat("1", 40)
		switch r.URL.Path {
		case "/page/info/refs":
			_, _ = io.WriteString(w, "<html>a private page")
		case "/silent/info/refs":
			cancel(tooSlow)
			<-r.Context().Done()
		default:
			ref := hash + " refs/" + strings.Repeat("x", 60_000) + "\n"
			for err := line(hash + " HEAD\x00shallow\n"); err == nil; {
				err = line(ref)
			}
		}
	}))
	defer server.Close()
	if _, err := new(Access).Look(ctx, server.URL+"/endless", ""); !errors.Is(err, ErrOverLimit) {
		t.Errorf("refs without end: %v", err)
	}
	if _, err := new(Access).Look(ctx, server.URL+"/page", ""); !strings.Contains(fmt.Sprint(err), "not that of a git server") {
		t.Errorf("a web page: %v", err)
	}
	if _, err := new(Access).Look(ctx, server.URL+"/silent", ""); !errors.Is(err, tooSlow) {
		t.Errorf("no answer: %v", err)
	}
}

func opener(pack []byte) func() io.ReadSeeker {
	return func() io.ReadSeeker { return bytes.NewReader(pack) }
}

func TestALargeDownloadIsUnreadableOnDisk(t *testing.T) {
	const line = "a line of a skill\n"
	download := bytes.Repeat([]byte(line), maxInMemory/len(line)+1000)
	s := spool{dir: filepath.Join(t.TempDir(), "missing")}
	if err := s.fill(bytes.NewReader(download)); err != nil {
		t.Fatal(err)
	}
	if stored := testenv.Must(io.ReadAll(io.NewSectionReader(s.file, 0, s.size)))(t); bytes.Contains(stored, []byte(line)) {
		t.Error("the file holds the text")
	}
	for _, offset := range []int64{0, 1, 4099, maxInMemory + 15} {
		r := s.open()
		testenv.Must(r.Seek(offset, io.SeekStart))(t)
		if !bytes.Equal(testenv.Must(io.ReadAll(r))(t), download[offset:]) {
			t.Errorf("it differs when read from %d", offset)
		}
	}
	s.close()
	if _, err := os.Stat(s.file.Name()); err == nil {
		t.Error("the file is left")
	}
}
