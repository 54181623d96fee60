package mcptools

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxDraft bounds the text of a draft's files together.
const maxDraft = 4 << 20

// draft is a skill.Draft, described for a model.
type draft struct {
	Name        string    `json:"name" jsonschema:"lowercase letters, digits and hyphens, such as notion-tasks"`
	Description string    `json:"description" jsonschema:"what the skill does and when to use it, in one to three sentences"`
	Content     string    `json:"content" jsonschema:"the instructions in Markdown: a title, one line of purpose, and the sections When to Use, Steps, Output Format and Common Mistakes"`
	Ceiling     string    `json:"classification_ceiling,omitempty" jsonschema:"the most sensitive data it handles: PUBLIC (the default), INTERNAL (a project's own), CONFIDENTIAL (personal) or RESTRICTED (keys, audits)"`
	Tools       []string  `json:"requires_tools,omitempty" jsonschema:"every tool it uses, such as exec, browser, web_fetch, web_search, read_file, write_file or mcp__server; it is held to this list"`
	Domains     []string  `json:"network_domains,omitempty" jsonschema:"every host it contacts, such as api.notion.com; it is held to this list"`
	Triggers    []trigger `json:"triggers,omitempty" jsonschema:"schedules on which you are woken to run it"`
	Files       []file    `json:"files,omitempty" jsonschema:"text files to put beside SKILL.md"`
}

type trigger struct {
	Cron     string `json:"cron" jsonschema:"five cron fields in the owner's time zone, such as 0 7 * * *, or @every 90m"`
	Timezone string `json:"timezone,omitempty" jsonschema:"an IANA zone such as Asia/Tokyo, only if the cron is not in the owner's"`
}

type file struct {
	Path       string `json:"path" jsonschema:"relative, with slashes, such as scripts/fetch.sh"`
	Content    string `json:"content"`
	Executable bool   `json:"executable,omitempty"`
}

func (d draft) bundle() (*skill.Bundle, error) {
	fields := skill.Draft{Name: d.Name, Description: d.Description, Content: d.Content, Tools: d.Tools, Domains: d.Domains}
	if err := fields.Ceiling.UnmarshalText([]byte(d.Ceiling)); err != nil {
		return nil, fmt.Errorf("classification_ceiling %w", err)
	}
	for _, t := range d.Triggers {
		fields.Triggers = append(fields.Triggers, skill.Trigger(t))
	}
	size := len(d.Content)
	for _, f := range d.Files {
		size += len(f.Content)
		fields.Files = append(fields.Files, skill.DraftFile(f))
	}
	if size > maxDraft {
		return nil, fmt.Errorf("this draft has %d bytes, and MCP takes 4 MiB; write it to a folder and run: skillbus submit FOLDER", size)
	}
	return fields.Bundle()
}

type checkResult struct {
	Flagged  bool             `json:"flagged"`
	Findings []events.Finding `json:"findings,omitempty"`
	Advice   []string         `json:"advice,omitempty"`
	Next     string           `json:"next"`
}

// scans bounds the memory that many calls at once take in a gateway.
var scans = semaphore.NewWeighted(4)

func checkSkill(ctx context.Context, _ *mcp.CallToolRequest, d draft) (*mcp.CallToolResult, checkResult, error) {
	bundle, err := d.bundle()
	if err != nil {
		return nil, checkResult{}, err
	}
	if err := scans.Acquire(ctx, 1); err != nil {
		return nil, checkResult{}, err
	}
	defer scans.Release(1)
	report := scan.BundleWithin(ctx, bundle, scan.DefaultLimits())
	c := checkResult{Flagged: report.Flagged(), Advice: advice(bundle, report.Usage)}
	for _, f := range first(report.Findings) {
		c.Findings = append(c.Findings, f.Event())
	}
	switch {
	case c.Flagged:
		c.Next = "Nothing was submitted. Fix the high and critical findings, or be ready to tell the owner why the skill needs them."
	case len(c.Advice)+len(c.Findings) > 0:
		c.Next = "Nothing was submitted. Follow what applies of the advice and findings, then call draft_skill."
	default:
		c.Next = "Nothing was submitted, and nothing needs fixing. Call draft_skill with the same fields."
	}
	return nil, c, nil
}

// advice gives what the author's checklist would have changed.
func advice(bundle *skill.Bundle, seen skill.Usage) []string {
	manifest, _ := bundle.Manifest() // Draft.Bundle has parsed it
	var lines []string
	for _, check := range skill.Lint(bundle, manifest.Name, seen) {
		for _, m := range check.Messages {
			if check.Outcome == skill.OutcomeAdvice || check.Outcome == skill.OutcomeError {
				lines = append(lines, (&skill.Error{Path: m.File, Line: m.Line, Message: m.Text}).Error())
			}
		}
	}
	return first(lines)
}

// usageOf takes what the server's scan saw, which spares a second scan.
func usageOf(seen events.Usage) skill.Usage {
	level, _ := skill.ParseLevel(seen.Level) // A draft that is not scanned yet has none.
	return skill.Usage{Tools: seen.Tools, Hosts: seen.Hosts, Level: level}
}

type draftResult struct {
	status
	Advice  []string `json:"advice,omitempty"`
	LeftOut []string `json:"left_out,omitempty" jsonschema:"local files, such as .env, that are never part of a skill"`
	Dropped []string `json:"dropped_files,omitempty" jsonschema:"files of the approved version that this one lacks"`
}

func draftSkill(ctx context.Context, g Gate, d draft) (draftResult, error) {
	bundle, err := d.bundle()
	if err != nil {
		return draftResult{}, err
	}
	// The base makes this an update of the skill that the agent knows by this
	// name, whichever scope that is in.
	options := api.SubmitOptions{Wait: true}
	manifest, _ := bundle.Manifest() // Draft.Bundle has parsed it
	if known, err := g.ShowRecent(ctx, manifest.Name, ""); err == nil && known.ActiveDigest != nil {
		options.Base = *known.ActiveDigest
	}
	receipt, err := g.Submit(ctx, bundle, options)
	if err != nil {
		return draftResult{}, err
	}
	detail, err := g.ShowRecent(ctx, receipt.Name, receipt.Digest)
	if err != nil {
		return draftResult{}, fmt.Errorf("the draft was taken, but its scan cannot be read; call skill_status: %w", err)
	}
	answer := draftResult{status: statusOf(receipt.Summary, detail.Findings), LeftOut: first(bundle.LeftOut)}
	answer.Advice = advice(bundle, usageOf(detail.Usage))
	answer.Dropped = dropped(ctx, g, receipt.Summary, bundle)
	if len(answer.Dropped) > 0 {
		answer.Next += " This version lacks the dropped_files; if it needs them, draft it again with them."
	}
	return answer, nil
}

// dropped catches a revision that forgot the files which it did not change.
func dropped(ctx context.Context, g Gate, s api.Summary, revised *skill.Bundle) (paths []string) {
	if s.ActiveDigest == nil {
		return nil
	}
	active, err := g.Download(ctx, s.Name, *s.ActiveDigest)
	if err != nil {
		return nil // the owner's diff shows them in any case
	}
	for _, old := range active.Files {
		if !skill.IsSkillFile(old.Path) && !slices.ContainsFunc(revised.Files, func(f skill.File) bool { return f.Path == old.Path }) {
			paths = append(paths, old.Path)
		}
	}
	return first(paths)
}
