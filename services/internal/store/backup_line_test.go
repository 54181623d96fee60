package store

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/events"
)

func TestAnArchiveLineIsWhatPackageJSONWritesAndReads(t *testing.T) {
	id := uuid.NewString()
	for _, size := range []int{0, 1, 2, 3, 3<<16 - 1, 3 << 16, 3<<16 + 1, chunkSize + 2} {
		data := bytes.Repeat([]byte{0xff}, size)
		var got, want bytes.Buffer
		if err := writeArchiveLine(&got, events.Archive{ID: id, Size: int64(size)}, bytes.NewReader(data)); err != nil {
			t.Fatal(err)
		}
		if err := json.NewEncoder(&want).Encode(backupLine{Archive: &backupArchive{id, data}}); err != nil || got.String() != want.String() {
			t.Errorf("the line for %d bytes differs: %v", size, err)
		}
		line := strings.TrimSpace(got.String())
		for _, spelling := range []string{line, strings.ReplaceAll(line, "/", `\/`), strings.ReplaceAll(line, ":", ": ")} {
			if l, err := parseBackupLine([]byte(spelling)); err != nil || l.Archive.ID != id || !bytes.Equal(l.Archive.Bytes, data) {
				t.Errorf("%.80s was misread: %v", spelling, err)
			}
		}
	}
}
