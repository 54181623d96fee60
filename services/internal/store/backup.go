package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	formatVersion = 1
	// maxLine holds the largest archive in base64.
	maxLine = skill.MaxArchiveSize/3*4 + 1<<10
)

// ErrInvalidBackup marks a file that is not a whole, unchanged backup.
var ErrInvalidBackup = errors.New("not a whole, unchanged skillbus backup")

// BackupContents describes a backup.
type BackupContents struct {
	Time time.Time
	// Position is the last in the log that the backup covers.
	Position         uint64
	Events, Archives int
	// SecretHashes are those of the credentials in it.
	SecretHashes map[string]bool
	// Faults say what was already damaged when the backup was taken.
	Faults []api.Fault
}

// CheckBackup reads a backup to its end. The error is ErrInvalidBackup unless it is whole.
func CheckBackup(r io.Reader) (BackupContents, error) {
	return readBackup(r, func(backupLine) error { return nil })
}

// readBackup visits the archives and messages. They are not known to be
// intact until it has returned no error.
func readBackup(r io.Reader, visit func(backupLine) error) (BackupContents, error) {
	c := BackupContents{SecretHashes: map[string]bool{}}
	sum, lines := sha256.New(), bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(splitLongLines())
	for n := 1; lines.Scan(); n++ {
		l, err := parseBackupLine(lines.Bytes())
		switch {
		case lines.Err() != nil:
			return c, lines.Err()
		case err != nil || (n == 1) != (l.Header != nil):
			return c, fmt.Errorf("%w: line %d is cut short or is no part of one", ErrInvalidBackup, n)
		case l.Header != nil && l.Header.Version != formatVersion:
			return c, fmt.Errorf("the backup is in format %d, which this skillbus does not read; upgrade it", l.Header.Version)
		case l.Header != nil:
			c.Time, c.Position = l.Header.Time, l.Header.Position
		case l.Trailer != nil:
			if l.Trailer.SHA256 != hex.EncodeToString(sum.Sum(nil)) || uint64(c.Events) > c.Position || lines.Scan() {
				return c, fmt.Errorf("%w: its checksum does not match", ErrInvalidBackup)
			}
			return c, lines.Err()
		default:
			c.count(l)
			if err := visit(l); err != nil {
				return c, err
			}
		}
		sum.Write(lines.Bytes())
		sum.Write([]byte{'\n'})
	}
	if err := lines.Err(); err != nil && !errors.Is(err, bufio.ErrTooLong) {
		return c, err
	}
	return c, fmt.Errorf("%w: it ends before its checksum", ErrInvalidBackup)
}

func (c *BackupContents) count(l backupLine) {
	switch {
	case l.Archive != nil:
		c.Archives++
	case l.Fault != nil:
		c.Faults = append(c.Faults, *l.Fault)
	case l.Message != nil:
		c.Events++
		if hash := l.Message.SecretHash; hash != "" {
			c.SecretHashes[hash] = true
		}
	}
}

// WriteBackup copies the log as it is now, and the archives that it names, with a
// stub for each erased event. The server carries on meanwhile, and only an erasure
// makes it fail. What is damaged is named in the backup, and does not stop it.
func WriteBackup(ctx context.Context, to io.Writer, log *Log, archives *Archives) error {
	if _, err := log.addTombstones(ctx, log.withErasures()); err != nil {
		return err
	}
	cut, faults, err := verifyLog(ctx, log)
	if err != nil {
		return err
	}
	out, sum := bufio.NewWriterSize(to, 64<<10), sha256.New()
	summed := io.MultiWriter(out, sum)
	lines := json.NewEncoder(summed)
	if err := lines.Encode(backupLine{Header: &backupHeader{formatVersion, time.Now().UTC(), cut.Position()}}); err != nil {
		return err
	}
	for _, stored := range cut.Stored() {
		data, err := archives.Open(ctx, stored.Archive, stored.Digest)
		if errors.Is(err, ErrDamaged) {
			faults = append(faults, archiveFault(stored))
			continue
		} else if err != nil {
			return err
		}
		if err := writeArchiveLine(summed, stored.Archive, data); err != nil {
			return err
		}
	}
	if err := log.Scan(ctx, 0, cut.Position(), func(m Message) error {
		return lines.Encode(backupLine{Message: messageOf(withoutStubs(m))})
	}); err != nil {
		return err
	}
	if erased, err := log.erasedSince(ctx, cut); err != nil {
		return err
	} else if erased {
		return api.Refuse(api.Unavailable, "a version was erased during the backup, which may hold some of it; take another")
	}
	for _, fault := range faults {
		if err := lines.Encode(backupLine{Fault: &fault}); err != nil {
			return err
		}
	}
	if err := lines.Encode(backupLine{Trailer: &backupTrailer{hex.EncodeToString(sum.Sum(nil))}}); err != nil {
		return err
	}
	return out.Flush()
}

// withoutStubs empties a tombstone, since a restore moves the positions that it gives.
func withoutStubs(m Message) Message {
	if m.Subject != tombstoneSubject {
		return m
	}
	if e, err := m.Decode(); err == nil {
		e.Position, e.Data = 0, &events.LogErased{Stubs: []events.Stub{}}
		m.Body, _ = json.Marshal(e) // It has just been decoded.
	}
	return m
}

func messageOf(m Message) *backupMessage {
	if json.Valid(m.Body) {
		return &backupMessage{Subject: m.Subject, Headers: m.Headers, Event: m.Body}
	}
	return &backupMessage{Subject: m.Subject, Headers: m.Headers, Bytes: m.Body}
}
