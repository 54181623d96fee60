package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

// WriteBackup copies the log as it is now, and the archives that it names. Both only
// grow, so the server carries on meanwhile. What is damaged is named in the
// backup, and does not stop it.
func WriteBackup(ctx context.Context, to io.Writer, log *Log, archives *Archives) error {
	cut, faults, err := VerifyLog(ctx, log)
	if err != nil {
		return err
	}
	out, sum := bufio.NewWriterSize(to, 64<<10), sha256.New()
	lines := json.NewEncoder(io.MultiWriter(out, sum))
	if err := lines.Encode(line{Header: &header{formatVersion, time.Now().UTC(), cut.Position()}}); err != nil {
		return err
	}
	for _, stored := range cut.Stored() {
		data, err := archives.Checked(ctx, stored.Archive, stored.Digest)
		if errors.Is(err, ErrDamaged) {
			faults = append(faults, ArchiveFault(stored))
			continue
		} else if err != nil {
			return err
		}
		if err := lines.Encode(line{Archive: &archive{stored.ID, data}}); err != nil {
			return err
		}
	}
	if err := log.Scan(ctx, 0, cut.Position(), func(m Message) error {
		return lines.Encode(line{Message: messageOf(m)})
	}); err != nil {
		return err
	}
	if err := writeFaults(lines, faults); err != nil {
		return err
	}
	if err := lines.Encode(line{Trailer: &trailer{hex.EncodeToString(sum.Sum(nil))}}); err != nil {
		return err
	}
	return out.Flush()
}

func messageOf(m Message) *message {
	if json.Valid(m.Body) {
		return &message{Subject: m.Subject, Notes: m.Notes, Event: m.Body}
	}
	return &message{Subject: m.Subject, Notes: m.Notes, Bytes: m.Body}
}

func writeFaults(lines *json.Encoder, faults []api.Fault) error {
	for _, fault := range faults {
		if err := lines.Encode(line{Fault: &fault}); err != nil {
			return err
		}
	}
	return nil
}
