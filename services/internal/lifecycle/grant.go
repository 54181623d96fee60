package lifecycle

import "github.com/skillbus/skillbus/pkg/api"

// Grant returns what a skill's active version may use in the hands of by. An
// unconfined one has its agent's ceiling in place of its own.
func (s *State) Grant(by api.Token, name string) (api.Grant, error) {
	sk, err := s.visible(by, name)
	if err != nil {
		return api.Grant{}, err
	}
	grant := api.Grant{Name: name, Status: sk.status(sk.current(by))}
	grant.Tools, grant.Domains = []string{}, []string{}
	if v := sk.deliveredTo(by); v != nil {
		grant.Digest, grant.Ceiling, grant.Unconfined = v.Digest, v.Level, v.Unconfined
		grant.Tools, grant.Domains = append(grant.Tools, v.Manifest.Tools...), append(grant.Domains, v.Manifest.Domains...)
		if v.Unconfined && by.Role == api.Agent {
			grant.Ceiling = by.Ceiling
		} else if v.Unconfined {
			grant.Ceiling = s.LastToken(sk.Agent).Ceiling
		}
	}
	return grant, s.Held()
}
