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
	// Unlisted counts the findings beyond those that a scan's event holds.
	Unlisted        int
	Changes, Files  []panel
	Checklist       []skill.Check
	InstallWarnings []skill.Message
	Runs            []listedRun

	// Approvable is false once there is nothing left to approve.
	Approvable                                                   bool
	DecisionID                                                   string
	MayGrant, MayRefuse, MayErase, MayKeep, MayShare, MayTrigger bool
	ShareAboveCeiling                                            bool
	Agents                                                       []string
	// OthersWait says that another skill has a waiting draft.
	OthersWait bool
	Machines   skillMachines
}

func (s *site) skill(v request) error {
	view, err := s.versionView(v)
	if api.IsErased(err) {
		return s.erased(v)
	} else if err != nil {
		return err
	}
	page := skillPage{
		versionView: view, Editor: s.grantEditor(v, view),
		Unlisted: view.FindingCount - len(view.findings), Files: view.filePanels(), Checklist: review.Checklist(view.folder.bundle, view.Detail),
		InstallWarnings: view.folder.installWarnings(),
		Approvable:      view.Approvable && !view.Lost(), DecisionID: view.Version.Decide(api.Approve).ID, OthersWait: othersWait(v, view.Name),
	}
	if approved, ok := review.VersionOf(view.Detail, view.Baseline); ok {
		before, err := s.folder(v, view.Name, approved.Digest)
		if err != nil {
			return err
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
	if page.Agents, err = agents(v); err != nil {
		return err
	}
	runs, err := v.Runs(view.Name)
	if err != nil {
		return err
	}
	page.Runs = v.listRuns(runs...)
	page.Machines = newSkillMachines(v, view.Name)
	page.setPermissions(v)
	slices.Reverse(page.History)
	slices.Reverse(page.Versions)
	return s.render(v, http.StatusOK, "skill", page)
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

// Number is that of the version with this digest.
func (p skillPage) Number(digest string) int {
	v, _ := review.VersionOf(p.Detail, digest)
	return v.Number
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
