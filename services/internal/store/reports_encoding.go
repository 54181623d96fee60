package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const digestPrefix = "sha256:"

// encodeReport writes a line of JSON, and then each skill as its digest's bytes, a
// byte for Edited, and its name on a line. As JSON the skills take twice the room,
// and NATS keeps a fleet's latest writes in memory.
func encodeReport(report lifecycle.StoredReport) ([]byte, error) {
	skills := report.Skills
	report.Skills = nil
	body, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	body = append(body, '\n')
	for _, held := range skills {
		if body, err = hex.AppendDecode(body, []byte(strings.TrimPrefix(held.Digest, digestPrefix))); err != nil {
			return nil, err
		}
		var edited byte
		if held.Edited {
			edited = 1
		}
		body = append(append(append(body, edited), held.Name...), '\n')
	}
	return body, nil
}

func decodeReport(body []byte) (report lifecycle.StoredReport, err error) {
	line, rest, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(line, &report); err != nil {
		return report, err
	}
	for len(rest) > 0 {
		if len(rest) <= sha256.Size {
			return report, errors.New("its list of skills is cut short")
		}
		held := api.Held{Digest: digestPrefix + hex.EncodeToString(rest[:sha256.Size]), Edited: rest[sha256.Size] == 1}
		line, rest, _ = bytes.Cut(rest[sha256.Size+1:], []byte("\n"))
		held.Name = string(line)
		report.Skills = append(report.Skills, held)
	}
	return report, nil
}
