package doctor

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// Kind is a kind of thing that an agent loads.
type Kind string

// The kinds.
const (
	Skill    Kind = "skill"
	Command  Kind = "command"
	Subagent Kind = "subagent"
	Plugin   Kind = "plugin"
)

// State is how an item stands with the gate, by what the last sync recorded.
type State string

// The states. The first three are gated.
const (
	Approved   State = "approved"
	Edited     State = "edited"     // it differs from its approved version
	Unapproved State = "unapproved" // in a gated or a project's folder, with no active version
	Original   State = "original"   // it loads until an owner decides
	Ungated    State = "ungated"
)

// Item is one thing that an agent will load.
type Item struct {
	// Agent is "" for a folder that is known only from sync.
	Agent  string `json:"agent"`
	Folder string `json:"folder"`
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Path   string `json:"path"`
	State  State  `json:"state"`
	Gated  bool   `json:"gated"`
	// Flagged and Findings are from a scan of the files as they are now.
	Flagged  bool           `json:"flagged"`
	Findings []scan.Finding `json:"findings"`
}

func (m Machine) inventory(ctx context.Context, places []place) []Item {
	items := []Item{}
	for _, p := range places {
		items = append(items, p.items()...)
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range items {
		workers.Go(func() error {
			if ctx.Err() == nil {
				report := m.scan(items[i])
				items[i].Flagged, items[i].Findings = report.Flagged(), report.Findings
			}
			return nil
		})
	}
	_ = workers.Wait() // what cannot be scanned is flagged
	return items
}

func (p place) item(kind Kind, name, path string) Item {
	return Item{Agent: p.agent, Folder: p.dir, Kind: kind, Name: name, Path: path, State: Ungated}
}

func (p place) items() []Item {
	switch p.kind {
	case Plugin:
		return []Item{p.item(Plugin, p.name, p.dir)}
	case Skill:
		return p.skills()
	default:
		return p.markdownFiles(p.dir, "", map[string]bool{})
	}
}

// markdownFiles follows links, as Claude Code does. A subfolder is a prefix of the name.
func (p place) markdownFiles(dir, prefix string, seen map[string]bool) (items []Item) {
	if seen[fspath.Resolve(dir)] {
		return nil
	}
	seen[fspath.Resolve(dir)] = true
	entries, _ := os.ReadDir(dir) // the agent cannot read it either
	for _, e := range entries {
		path, ext := filepath.Join(dir, e.Name()), filepath.Ext(e.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			items = append(items, p.markdownFiles(path, prefix+e.Name()+":", seen)...)
		} else if err == nil && strings.EqualFold(ext, ".md") {
			items = append(items, p.item(p.kind, prefix+strings.TrimSuffix(e.Name(), ext), path))
		}
	}
	return items
}

func (p place) skills() (items []Item) {
	present, _ := folder.LookupAll(p.dir) // the agent cannot read it either
	for _, top := range present {
		if p.skipsApproved && top.Grant != nil {
			continue
		}
		if skill.IsPlugin(top.Dir) {
			items = append(items, p.skillItem(Plugin, top.Dir, top))
			continue
		}
		dirs, _ := skill.Find(top.Dir) // likewise
		for _, dir := range dirs {
			items = append(items, p.skillItem(Skill, dir, top))
		}
	}
	return items
}

// skillItem describes dir, which is at or under the folder top.
func (p place) skillItem(kind Kind, dir string, top folder.Skill) Item {
	item := p.item(kind, filepath.Base(dir), dir)
	switch {
	case dir != top.Dir:
		if slices.Contains(folder.Originals(p.dir), filepath.Join(fspath.Resolve(p.dir), dir[len(p.dir):])) {
			item.State = Original
		}
		return item
	case top.Custody == folder.Foreign:
		return item
	case top.Custody == folder.Original:
		item.State = Original
	case top.Grant == nil:
		item.State = Unapproved
	case top.Intact(top.Grant.Digest):
		item.State = Approved
	default:
		item.State = Edited
	}
	item.Name, item.Gated = cmp.Or(top.Name, item.Name), item.State != Original
	return item
}

func (m Machine) scan(item Item) scan.Report {
	if item.Kind == Skill || item.Kind == Plugin {
		report := m.Scanner.Dir(item.Path)
		// Sync links in the own files of a skill that comes from dotfiles.
		report.Findings = slices.DeleteFunc(report.Findings, func(f scan.Finding) bool {
			return item.State == Approved && f.Rule == "unreadable" && isLinkToFile(filepath.Join(item.Path, f.File))
		})
		return report
	}
	// A command is a skill in one file, whose frontmatter may lack a name.
	report := m.Scanner.Bundle(&skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: readFile(item.Path)}}})
	for i := range report.Findings {
		report.Findings[i].File = filepath.Base(item.Path)
	}
	return report
}

func isLinkToFile(path string) bool {
	_, notLink := os.Readlink(path)
	info, err := os.Stat(path)
	return notLink == nil && err == nil && info.Mode().IsRegular()
}

// readFile returns nothing for a pipe or a device.
func readFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, skill.MaxSize))
	return data
}
