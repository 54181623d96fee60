package lifecycle

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Identity is who a person is at a provider. Nothing else about them is trusted
// to stay the same, or to be theirs alone.
type Identity struct{ Issuer, Subject string }

// Profile is what a provider says of a person.
type Profile struct {
	Identity
	// Username suggests the name that they get when they first sign in.
	Username, DisplayName string
	Groups                []string
}

// ConfigureSignIn records which provider's groups give which rights.
func (s *State) ConfigureSignIn(want events.SignInConfigured) (events.Data, error) {
	if reflect.DeepEqual(s.signIn, want) {
		return nil, nil
	}
	return &want, nil
}

// AdmitPerson lets in someone who has just signed in at the provider.
func (s *State) AdmitPerson(p Profile) (events.Data, error) {
	if p.Issuer != s.signIn.Issuer {
		return nil, api.Refuse(api.Forbidden, "a gateway has started without this identity provider, which turned it off for all; "+
			"an owner must give every gateway the same oidc settings, and restart them")
	}
	admitted := &events.PersonAdmitted{Issuer: p.Issuer, Subject: p.Subject, DisplayName: fmt.Sprintf("%.100s", p.DisplayName)}
	for _, group := range s.groupsOf(p.Issuer, p.Groups) {
		admitted.Groups = append(admitted.Groups, group.Name)
	}
	if len(admitted.Groups) == 0 {
		return nil, api.Refuse(api.Forbidden, "your account is in no group that may use this server; ask an owner which to join")
	}
	a := s.accounts.byIdentity[p.Identity]
	if a == nil {
		admitted.Person = s.unusedName(cmp.Or(p.Username, p.DisplayName))
		return admitted, nil
	}
	admitted.Person = a.name
	if a.hasToken() && reflect.DeepEqual(a.admission, admitted) {
		return nil, nil
	}
	return admitted, nil
}

// RecheckPerson follows what the provider now says of someone who is let in. Only
// signing in brings back one who is not.
func (s *State) RecheckPerson(p Profile) (events.Data, error) {
	if !s.accounts.byIdentity[p.Identity].hasToken() || len(s.groupsOf(p.Issuer, p.Groups)) == 0 {
		return s.SuspendPerson(p.Identity, events.InNoGroup)
	}
	return s.AdmitPerson(p)
}

// SuspendPerson takes a person's rights away until they sign in again.
func (s *State) SuspendPerson(who Identity, reason string) (events.Data, error) {
	a := s.accounts.byIdentity[who]
	if !a.hasToken() {
		return nil, nil
	}
	return &events.PersonSuspended{Person: a.name, Reason: reason}, nil
}

// Person is Named for someone whom the provider has just vouched for.
func (s *State) Person(who Identity) (Principal, error) {
	return s.Principal(s.accounts.byIdentity[who].tokenID())
}

// AdmittedPeople lists those whose rights rest on a provider's word.
func (s *State) AdmittedPeople() (all []Identity) {
	for who, a := range s.accounts.byIdentity {
		if a.hasToken() {
			all = append(all, who)
		}
	}
	return all
}

func (s *State) groupsOf(issuer string, names []string) (groups []events.Group) {
	for _, group := range s.signIn.Groups {
		if issuer == s.signIn.Issuer && slices.Contains(names, group.Name) {
			groups = append(groups, group)
		}
	}
	return groups
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// unusedName makes a name that no token or scope has ever had, so that what someone
// calls themselves at the provider gives them nothing.
func (s *State) unusedName(suggested string) string {
	local, _, _ := strings.Cut(strings.ToLower(suggested), "@")
	base := cmp.Or(strings.Trim(fmt.Sprintf("%.32s", notInName.ReplaceAllString(local, "-")), "-"), "person")
	name := base
	for n := 2; builtInRoles[name] != "" || s.accounts.byName[name] != nil || s.isScopeInUse(name); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}

// isScopeInUse reports whether a source, a skill or a reviewer has this scope.
func (s *State) isScopeInUse(scope string) bool {
	for _, a := range s.accounts.byName {
		if slices.Contains(a.scopes, scope) {
			return true
		}
	}
	inGroup := slices.ContainsFunc(s.signIn.Groups, func(g events.Group) bool { return slices.Contains(g.Scopes, scope) })
	return inGroup || len(s.byScope[scope]) > 0 || s.Source(scope) != nil
}

func (s *State) signInConfigured(e events.Event, configured *events.SignInConfigured) {
	s.signIn = *configured
	for _, a := range s.accounts.byIdentity {
		s.applyGroups(a, e)
	}
	s.deliveryChangedAt(wholeGate)
}

// personAdmitted gives a person a token that has no secret. Their sessions stand for
// it, so ending it ends them, as for anyone else.
func (s *State) personAdmitted(e events.Event, admitted *events.PersonAdmitted) {
	who := Identity{admitted.Issuer, admitted.Subject}
	a := s.accounts.byIdentity[who]
	if a == nil {
		a = &account{id: e.ID, name: admitted.Person}
		s.accounts.byIdentity[who], s.accounts.byName[a.name] = a, a
	}
	if !a.hasToken() {
		a.token = &token{id: e.ID, holder: a, created: e.Time}
		s.credentials.byID[e.ID] = a.token
	}
	a.admission = admitted
	s.applyGroups(a, e)
	s.touchDependents(a)
}

func (s *State) applyGroups(a *account, e events.Event) {
	all := combineRights(s.groupsOf(a.admission.Issuer, a.admission.Groups))
	if len(all) == 0 {
		a.endToken(e.Time)
		return
	}
	a.role, a.scopes, a.token.ceiling, a.otherGroups = all[0].role, all[0].scopes, all[0].ceiling, all[1:]
}

// rights are what one group gives. A person in several may do what any one of them
// allows, so one group's ceiling never lifts another's role or scopes.
type rights struct {
	role    api.Role
	ceiling skill.Level
	scopes  []string
}

// rolePrecedence puts the auditor last, since the primary rights also set the ceiling
// of what a person submits, and of their agents.
var rolePrecedence = []api.Role{api.Owner, api.Reviewer, api.Member, api.Auditor}

// rightsOf makes the provider's reviewers members too, so that they can connect their laptops.
func rightsOf(groups []events.Group) (all []rights) {
	for _, group := range groups {
		role, ceiling := api.Role(group.Role), levelOr(group.Ceiling, skill.Public)
		all = append(all, rights{role, ceiling, group.Scopes})
		if role == api.Reviewer {
			all = append(all, rights{api.Member, ceiling, nil})
		}
	}
	return all
}

// combineRights returns the rights of some groups, with those of the primary one first.
func combineRights(groups []events.Group) (all []rights) {
	for _, r := range rightsOf(groups) {
		i := slices.IndexFunc(all, func(other rights) bool { return other.role == r.role && other.ceiling == r.ceiling })
		switch {
		case !r.role.IsPerson():
		case i < 0:
			all = append(all, r)
		case len(r.scopes) == 0 || len(all[i].scopes) == 0:
			all[i].scopes = nil
		default:
			all[i].scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[i].scopes, r.scopes))))
		}
	}
	slices.SortFunc(all, func(a, b rights) int {
		return cmp.Or(slices.Index(rolePrecedence, a.role)-slices.Index(rolePrecedence, b.role), cmp.Compare(b.ceiling, a.ceiling))
	})
	if len(all) > 0 && all[0].role == api.Owner {
		// An owner may approve its own drafts, which must not reach to a reviewer's higher ceiling.
		return all[:1]
	}
	return all
}
