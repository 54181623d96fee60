package lifecycle

import "github.com/skillbus/skillbus/pkg/api"

// Grant returns what a skill's active version may use in the hands of by.
func (s *State) Grant(by Principal, name string) (api.Grant, error) {
	sk, err := s.skill(by, ReadSkills, name, "")
	if err != nil {
		return api.Grant{}, err
	}
	return s.grantOf(by, sk, sk.deliveredTo(by)), s.Held()
}

// RunGrant returns what a run may use: what its own version was granted,
// whichever is active by now. It is nothing unless the run is in progress and
// may go on.
func (s *State) RunGrant(by Principal, name, id string) (api.Grant, error) {
	if _, err := s.skill(by, ReadSkills, name, ""); err != nil {
		return api.Grant{}, err
	}
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return api.Grant{}, err
	}
	v := sk.Version(run.Digest)
	if v == nil || run.Status != api.RunRunning || sk.withdrawn(run) != "" || v.Level > by.Ceiling {
		return api.Grant{}, api.Refuse(api.Conflict, "this run of %s is %s, and may use nothing", name, sk.describe(run).Status)
	}
	return s.grantOf(by, sk, v), s.Held()
}

// grantOf allows nothing if v is nil. An unconfined version has its agent's
// ceiling in place of its own.
func (s *State) grantOf(by Principal, sk *Skill, v *Version) api.Grant {
	grant := api.Grant{Name: sk.Name, Status: sk.status(sk.current(by))}
	grant.Tools, grant.Domains = []string{}, []string{}
	if v == nil {
		return grant
	}
	grant.Digest, grant.Ceiling, grant.Unconfined = v.Digest, v.Level, v.Unconfined
	grant.Tools, grant.Domains = append(grant.Tools, v.Manifest.Tools...), append(grant.Domains, v.Manifest.Domains...)
	if v.Unconfined && by.Role == api.Agent {
		grant.Ceiling = by.Ceiling
	} else if v.Unconfined {
		grant.Ceiling = s.principalOf(sk.holder).Ceiling
	}
	return grant
}
