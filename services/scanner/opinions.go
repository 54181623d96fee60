package scanner

import (
	"context"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/scanner/opinion"
)

// planOpinions is plan for the model, which has jobs and a queue of its own so that
// it delays no scan.
func (s *scanner) planOpinions(name string, mine bool) {
	var due []lifecycle.ScanTask
	var next time.Time
	if mine && s.hasModelInForce() {
		s.log.View(func(state *lifecycle.State) { due, next = state.OpinionsDue(name, time.Now()) })
	}
	s.opinionJobs.dropExcept(name, due)
	for _, task := range due {
		s.enqueueOpinion(task, false)
	}
	if !next.IsZero() {
		time.AfterFunc(time.Until(next), func() { s.changed.Add(name) })
	}
}

func (s *scanner) hasModelInForce() (has bool) {
	s.log.View(func(state *lifecycle.State) { has = state.OpinionModel() == s.model.Digest() })
	return has
}

func (s *scanner) enqueueOpinion(task lifecycle.ScanTask, requested bool) *job {
	if requested {
		task.Author = ""
	}
	j, isNew := s.opinionJobs.add(task, requested)
	if isNew {
		s.opinionQueue.push(j)
	}
	return j
}

// askModel works on the opinions' queue until that is closed.
func (s *scanner) askModel() {
	for j := s.opinionQueue.pop(); j != nil; j = s.opinionQueue.pop() {
		if j.ctx.Err() == nil {
			s.opinionJobs.finish(j, s.recordOpinion(j))
			s.changed.Add(j.Skill)
		}
	}
}

func (s *scanner) recordOpinion(j *job) jobResult {
	var due []lifecycle.ScanTask
	var known uint64
	s.log.View(func(state *lifecycle.State) {
		due, _ = state.OpinionsDue(j.Skill, time.Now())
		known = state.KnownOpinion(j.Skill, j.Digest)
	})
	// The job may have been planned just as the last one ended, and a call has a price.
	if !s.opinionJobs.isWanted(j, due) {
		return jobResult{}
	}
	result := s.opinionOn(j.ctx, j.ScanTask, known)
	if j.ctx.Err() != nil {
		return jobResult{}
	}
	// An answer is kept until the log takes it, since starting over would call again.
	for {
		data, err := s.append(j.ctx, j.Skill, func(state *lifecycle.State) (events.Data, error) { return state.RecordOpinion(j.Skill, result) })
		if recorded, ok := data.(*events.OpinionRecorded); ok && err == nil {
			return jobResult{recorded: true, newWarnings: len(recorded.NewWarnings)}
		}
		if err == nil || !bus.Sleep(j.ctx, outagePause) {
			return jobResult{err: err}
		}
	}
}

// opinionOn calls the model, unless the event at position known is an answer.
func (s *scanner) opinionOn(ctx context.Context, task lifecycle.ScanTask, known uint64) events.OpinionRecorded {
	result := events.OpinionRecorded{Digest: task.Digest, Model: s.model.Digest(), Findings: []events.Finding{}}
	var earlier *events.OpinionRecorded
	var bundle *skill.Bundle
	err := retry(ctx, func() (err error) {
		if known != 0 {
			e, err := s.log.Event(ctx, known)
			if err != nil {
				return err
			}
			earlier, _ = e.Data.(*events.OpinionRecorded)
		}
		bundle, err = s.archives.Bundle(ctx, task.Archive, task.Digest)
		return err
	})
	if earlier != nil && !earlier.Failed {
		result.Findings = earlier.Findings
		return result
	}
	var findings []scan.Finding
	if err == nil {
		findings, err = s.model.Read(ctx, bundle.Files)
	} else {
		findings = []scan.Finding{opinion.Failure(task.Digest, err)}
	}
	if result.Failed = err != nil; result.Failed && ctx.Err() == nil {
		slog.WarnContext(ctx, "no second opinion", "skill", task.Skill, "digest", task.Digest, "error", err)
	}
	for _, f := range opinion.Merge(findings, modelsFindings(earlier)) {
		result.Findings = append(result.Findings, f.Event())
	}
	return result
}

// modelsFindings returns what the model said before it failed, which a retry keeps.
func modelsFindings(failure *events.OpinionRecorded) (findings []scan.Finding) {
	if failure == nil {
		return nil
	}
	for _, f := range failure.Findings {
		kept := scan.Finding{ID: f.ID, Rule: f.Rule, File: f.File, Line: f.Line, Message: f.Message, Excerpt: f.Excerpt, Remedy: f.Remedy}
		if f.Rule == opinion.RuleFinding && kept.Severity.UnmarshalText([]byte(f.Severity)) == nil {
			findings = append(findings, kept)
		}
	}
	return findings
}
