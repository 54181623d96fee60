package pages

import (
	"net/http"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

type skillPage struct {
	versionView
	// Baseline is the approved version that this one is compared with.
	Baseline *api.Version
	Editor   grantEditor

	Warnings, Notes []finding
	Changes, Files  []panel
	Checklist       []skill.Check
	InstallWarnings []skill.Message
	Runs            []listedRun
	Past            pastView

	// Approvable is false once there is nothing left to approve.
	Approvable                                                   bool
	DecisionID                                                   string
	MayGrant, MayRefuse, MayErase, MayKeep, MayShare, MayTrigger bool
	ShareAboveCeiling                                            bool
	Agents                                                       []string
	// ShowsAudience says that there is something to tell or choose about who gets it.
	ShowsAudience bool
	// OthersWait says that another skill has a waiting draft.
	OthersWait bool
	Machines   *skillMachines
}

// ShowsRevocation puts the machines first: a revocation stands, and either no
// version has followed it or some machine has yet to confirm it.
func (p skillPage) ShowsRevocation() bool {
	m := p.Machines
	return m != nil && m.Confirmation != "" && (m.Counts.Unconfirmed > 0 || p.ActiveDigest == nil)
}

// ShowsSpread lists the machines in their usual place.
func (p skillPage) ShowsSpread() bool {
	return p.Machines != nil && !p.ShowsRevocation() && (p.ActiveDigest != nil || p.Machines.Failure != nil)
}

// machinesToShow is nil on one owner's only machine, unless that has yet to confirm a
// revocation, or its report is missing or cannot be read.
func machinesToShow(v request, name string) *skillMachines {
	m := newSkillMachines(v, name)
	hasSeveral := m.Counts.All > 1 || m.Spread != nil && m.Spread.Confirmed > 1
	inDoubt := m.Counts.Unconfirmed > 0 || m.Spread != nil && m.Spread.UnheardCount > 0 || m.Failure != nil
	if v.hasAudience() || hasSeveral || inDoubt {
		return &m
	}
	return nil
}

func (s *site) skill(v request) error {
	detail, err := v.Detail(v.r.PathValue("name"), v.param("digest"))
	if err != nil {
		return err
	}
	if detail.Version.Standing == api.Erased {
		return s.erased(v)
	}
	page := skillPage{versionView: versionView{Detail: detail, folder: &folder{}}}
	if !v.isRefresh() {
		if page, err = s.readVersion(v); err != nil {
			return err
		}
	}
	page.Past, page.OthersWait = newPastView(page.Detail, 0, recentShown), othersWait(v, page.Name)
	if page.Agents, err = agents(v); err != nil {
		return err
	}
	page.ShowsAudience = v.hasAudience() || page.Shared || page.Published || page.Unassigned
	runs, err := v.Runs(page.Name)
	if err != nil {
		return err
	}
	page.Runs = v.listRuns(runs...)
	page.Machines = machinesToShow(v, page.Name)
	page.setPermissions(v)
	return s.render(v, http.StatusOK, "skill", page)
}

// readVersion fills in what comes of the version's files and scan, which no refresh changes.
func (s *site) readVersion(v request) (skillPage, error) {
	view, err := s.versionView(v)
	if err != nil {
		return skillPage{}, err
	}
	page := skillPage{
		versionView: view, Editor: s.grantEditor(v, view),
		Files: view.filePanels(), Checklist: review.Checklist(view.folder.bundle, view.Detail),
		InstallWarnings: view.folder.installWarnings(),
		Approvable:      view.Approvable && !view.Lost(), DecisionID: view.Version.Decide(api.Approve).ID,
	}
	if approved, ok := review.VersionOf(view.Detail, view.Baseline); ok {
		before, err := s.folder(v, view.Name, approved.Digest)
		if err != nil {
			return skillPage{}, err
		}
		page.Baseline, page.Changes = &approved, view.changePanels(before, approved.Digest)
	}
	view.quoteSources()
	for _, f := range view.findings {
		if f.IsWarning() {
			page.Warnings = append(page.Warnings, f)
		} else {
			page.Notes = append(page.Notes, f)
		}
	}
	return page, nil
}

func (p *skillPage) setPermissions(v request) {
	skill, version := lifecycle.Target{Skill: p.Name}, lifecycle.Target{Skill: p.Name, Digest: p.Version.Digest}
	p.MayGrant = v.may(lifecycle.Grant, version)
	p.MayRefuse, p.MayShare = v.may(lifecycle.Refuse, version), v.may(lifecycle.Share, skill)
	p.ShareAboveCeiling = !p.MayShare && v.may(lifecycle.Share, lifecycle.Target{})
	p.MayErase = p.Version.Standing != api.Active && v.may(lifecycle.Erase, version)
	p.MayKeep = v.may(lifecycle.Keep, skill)
	p.MayTrigger = v.may(lifecycle.Trigger, skill) && !p.Unassigned && !p.Withheld
}

func othersWait(v request, current string) bool {
	page, _ := v.List(api.Query{Status: api.PendingApproval, Limit: 2})
	return slices.ContainsFunc(page.Skills, func(s api.Summary) bool { return s.Name != current })
}

// agents lists none for a viewer who may not list tokens.
func agents(v request) (names []string, err error) {
	if !v.may(lifecycle.ListTokens, lifecycle.Target{}) {
		return nil, nil
	}
	tokens, err := v.Tokens()
	for _, token := range tokens {
		if token.Role == api.Agent {
			names = append(names, token.Name)
		}
	}
	return names, err
}
