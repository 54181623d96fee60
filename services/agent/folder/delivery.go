package folder

import (
	"fmt"
	"maps"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

func (p *pass) activeByName(delivery api.Delivery) map[string]api.Grant {
	active := make(map[string]api.Grant, len(delivery.Active))
	for i, d := range delivery.Active {
		if isName(d.Name) && d.Digest != "" {
			// An older server sends no grants, and nothing is then allowed without it.
			var grant api.Grant
			if i < len(delivery.Grants) {
				grant = delivery.Grants[i]
			}
			grant.Name, grant.Digest = d.Name, d.Digest
			active[d.Name] = grant
		} else {
			p.noteError("", p.dir, fmt.Errorf("the server delivered %q, which is not a skill's name and digest; ask an owner to run skillbus verify", d.Name))
		}
	}
	return active
}

// resolveClashes picks one skill for each folder name, and reports the others.
// The skill that is there keeps it. A free name goes to the skill that an original
// was imported as, or else to the one without a scope.
func (p *pass) resolveClashes(active map[string]api.Grant) (picked []api.Grant) {
	holders := map[string]string{}
	names := slices.Sorted(maps.Keys(active))
	for _, name := range names {
		if bare := skill.BareName(name); holders[bare] == "" || name == bare {
			holders[bare] = name
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if _, isActive := active[name]; isActive || path == skill.BareName(name) {
			holders[skill.BareName(name)] = name
		}
	}
	for folder, e := range p.record.Skills {
		holders[folder] = e.Name
	}
	for _, name := range names {
		grant, bare := active[name], skill.BareName(name)
		// An original that is this very version is no other skill.
		isOriginal := p.record.Skills[bare] == nil && p.gate.Digests[bare] == grant.Digest && active[holders[bare]].Name == ""
		if isOriginal {
			holders[bare], p.gate.Originals[bare] = name, name
		}
		if holders[bare] == name && (p.record.Skills[bare] != nil || !IsAgentFolder(p.join(bare))) {
			picked = append(picked, grant)
		} else {
			p.reportOnce(Change{Kind: Clash, Name: name, Path: p.join(bare)})
		}
	}
	return picked
}
