package lifecycle

import (
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
)

// activityIndex finds the events that say who did what. It has eight bytes for each,
// and none of their words: a reader gets those from the log.
type activityIndex struct {
	blocks []activityBlock
	// actors holds each name once, and actorIDs its place there.
	actors   []string
	actorIDs map[string]uint32
}

// activityBlockSize bounds the events that a search by date reads in vain.
const activityBlockSize = 64

type activityBlock struct {
	first uint64
	// earliest and latest are in Unix seconds. Clocks differ, so times are not in order.
	earliest, latest int64
	entries          []activityEntry
}

type activityEntry struct {
	// offset is from the block's first position, and skill a hash of the bare name.
	offset, skill uint16
	actor         uint32
}

// isRoutine reports whether an event is the server's own work, at nobody's request.
func isRoutine(data events.Data) bool {
	switch data := data.(type) {
	case *events.TriggerFired:
		return data.By == ""
	case *events.SkillScanned, *events.OpinionRecorded, *events.RunStarted, *events.RunFinished,
		*events.SourceFetched, *events.SourceStalled, *events.UpdatesApproved, *events.LogTrimmed, *events.LogErased:
		return true
	}
	return false
}

// actorOf must be asked before the event is folded, which may end the session that it names.
func (s *State) actorOf(e events.Event) string {
	if name := events.ActorOf(e.Data); name != "" {
		return name
	}
	credential := e.Principal // A principal's ID is that of its first token.
	if ended, ok := e.Data.(*events.SessionEnded); ok {
		credential = ended.Session
	}
	if t := s.credentials.byID[credential]; t != nil {
		return t.holder.name
	}
	return ""
}

func (s *State) indexActivity(e events.Event) {
	if isRoutine(e.Data) {
		return
	}
	x, at := &s.activity, e.Time.Unix()
	last := len(x.blocks) - 1
	if last < 0 || len(x.blocks[last].entries) == activityBlockSize || e.Position-x.blocks[last].first > math.MaxUint16 {
		x.blocks, last = append(x.blocks, activityBlock{first: e.Position, earliest: at, latest: at}), last+1
	}
	block := &x.blocks[last]
	block.earliest, block.latest = min(block.earliest, at), max(block.latest, at)
	block.entries = append(block.entries, activityEntry{uint16(e.Position - block.first), hashBareName(e.Subject), x.actorID(s.actorOf(e))})
}

func (x *activityIndex) actorID(name string) uint32 {
	id, known := x.actorIDs[name]
	if !known {
		if x.actorIDs == nil {
			x.actorIDs = map[string]uint32{}
		}
		id = uint32(len(x.actors))
		x.actorIDs[name], x.actors = id, append(x.actors, name)
	}
	return id
}

func hashBareName(name string) uint16 {
	_, bare := skill.SplitName(name)
	return uint16(crc32.ChecksumIEEE([]byte(bare)))
}

// ActivityFilter selects activity. Its zero value selects all.
type ActivityFilter struct {
	By, Skill string
	// From is included, and Until is not.
	From, Until time.Time
}

// Matches reports whether the event of a candidate is one that f selects.
func (f ActivityFilter) Matches(e events.Event) bool {
	_, bare := skill.SplitName(e.Subject)
	isSkill := f.Skill == "" || f.Skill == e.Subject || f.Skill == bare
	return isSkill && !e.Time.Before(f.From) && (f.Until.IsZero() || e.Time.Before(f.Until))
}

// ActivityCandidate is an event that a filter may select, and who acted in it.
type ActivityCandidate struct {
	Position uint64
	By       string
}

// Activity returns up to limit candidates from before a position, newest first.
func (s *State) Activity(by Principal, f ActivityFilter, before uint64, limit int) (found []ActivityCandidate, err error) {
	if err := s.Authorize(by, ReadActivity, Target{}); err != nil {
		return nil, err
	}
	x, skillHash := &s.activity, hashBareName(f.Skill)
	actor, known := x.actorIDs[f.By]
	if f.By != "" && !known {
		return nil, nil
	}
	for _, block := range slices.Backward(x.blocks) {
		if block.first >= before || block.latest < f.From.Unix() || !f.Until.IsZero() && block.earliest > f.Until.Unix() {
			continue
		}
		for _, entry := range slices.Backward(block.entries) {
			position := block.first + uint64(entry.offset)
			if position >= before || f.By != "" && entry.actor != actor || f.Skill != "" && entry.skill != skillHash {
				continue
			}
			found = append(found, ActivityCandidate{position, x.actors[entry.actor]})
			if len(found) == limit {
				return found, nil
			}
		}
	}
	return found, nil
}
