package store_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestALargeArchiveIsSharedButCheckedOnDisk(t *testing.T) {
	t.Parallel()
	ctx, b := t.Context(), testenv.Must(bus.Embed(t.TempDir(), "127.0.0.1:0", bus.TLS{}))(t)
	defer b.Close()
	archives := testenv.Must(store.OpenArchives(ctx, b))(t)
	bundle := testenv.Skill("large", "", "Read on.", skill.File{Path: "data.txt", Data: bytes.Repeat([]byte("a line\n"), 300_000)})
	archive, digest := testenv.Must(archives.PutBundle(ctx, bundle))(t), bundle.Digest()

	first := testenv.Must(archives.Bundle(ctx, archive, digest))(t)
	// The second chunk is wrong, and the last too short.
	for chunk, data := range map[string][]byte{"1": make([]byte, 512<<10), "4": {0}} {
		testenv.Must(b.JetStream.Publish(ctx, "skillbus.archives."+archive.ID+"."+chunk, data))(t)
		if _, err := archives.Open(ctx, archive, digest); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("with chunk %s damaged, Open gave %v", chunk, err)
		}
		if !testenv.Must(archives.Repair(ctx, archive, digest, bundle))(t) {
			t.Errorf("chunk %s was not repaired", chunk)
		}
		if got := testenv.Must(io.ReadAll(testenv.Must(archives.Open(ctx, archive, digest))(t)))(t); !bytes.Equal(got, bundle.Pack()) {
			t.Errorf("after the repair of chunk %s, the bytes differ", chunk)
		}
	}
	if second := testenv.Must(archives.Bundle(ctx, archive, digest))(t); second != first {
		t.Error("the files are in memory twice")
	}

	release := testenv.Must(archives.Reserve(ctx, 1<<40))(t)
	brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	if _, err := archives.Reserve(brief, archive.Size); err == nil {
		t.Error("a large skill did not wait for memory")
	}
	testenv.Must(archives.Reserve(brief, 18<<10))(t)()
	release()
	testenv.Must(archives.Reserve(ctx, archive.Size))(t)()
}
