package store

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// backupLine has exactly one of its fields.
type backupLine struct {
	Header  *backupHeader  `json:"skillbus_backup,omitempty"`
	Archive *backupArchive `json:"archive,omitempty"`
	Message *backupMessage `json:"message,omitempty"`
	Fault   *api.Fault     `json:"fault,omitempty"`
	Trailer *backupTrailer `json:"end,omitempty"`
}

type backupHeader struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Position is the last in the log that the backup covers.
	Position uint64 `json:"position"`
}

type backupArchive struct {
	ID    string `json:"id"`
	Bytes []byte `json:"bytes"`
}

type backupMessage struct {
	Subject string `json:"subject"`
	Headers
	Event json.RawMessage `json:"event,omitempty"`
	// Bytes stands in for Event if the message is not JSON.
	Bytes []byte `json:"bytes,omitempty"`
}

type backupTrailer struct {
	SHA256 string `json:"sha256"`
}

// The JSON around an archive's ID and bytes. Package json would hold several copies
// of such a line, and take ten times as long as its base64 does.
const (
	beforeID    = `{"archive":{"id":`
	beforeBytes = `,"bytes":"`
	afterBytes  = `"}}`
)

// writeArchiveLine writes what package json would for a backupLine with an Archive.
func writeArchiveLine(w io.Writer, archive events.Archive, data io.Reader) error {
	id, _ := json.Marshal(archive.ID) // A string cannot fail.
	if _, err := fmt.Fprint(w, beforeID, string(id), beforeBytes); err != nil {
		return err
	}
	// Only the last piece may need padding, so the others' length is a multiple of 3.
	piece := make([]byte, 3*min(archive.Size/3+1, 64<<10))
	var encoded []byte
	for done := false; !done; {
		n, err := io.ReadFull(data, piece)
		done = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !done {
			return err
		}
		encoded = base64.StdEncoding.AppendEncode(encoded[:0], piece[:n])
		if _, err := w.Write(encoded); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(w, afterBytes)
	return err
}

// parseBackupLine reads any line, and is quick for one that writeArchiveLine wrote.
func parseBackupLine(line []byte) (l backupLine, err error) {
	if archive, ok := parseArchiveLine(line); ok {
		return backupLine{Archive: archive}, nil
	}
	err = json.Unmarshal(line, &l)
	return l, err
}

func parseArchiveLine(line []byte) (*backupArchive, bool) {
	rest, ok := bytes.CutPrefix(line, []byte(beforeID+`"`))
	if !ok {
		return nil, false
	}
	id, rest, _ := bytes.Cut(rest, []byte(`"`+beforeBytes))
	encoded, ok := bytes.CutSuffix(rest, []byte(afterBytes))
	if !ok || uuid.Validate(string(id)) != nil {
		return nil, false
	}
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	return &backupArchive{string(id), data}, err == nil
}

// splitLongLines is bufio.ScanLines, which by itself would search a line from its
// start again after every read.
func splitLongLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}
