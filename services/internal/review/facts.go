package review

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// FactGroup is one kind of thing that the scanner saw a version do.
type FactGroup struct {
	Label string
	Uses  []Use
}

// Facts returns what d's version was seen to do, whatever its intent. Empty
// groups are left out.
func Facts(d api.Detail) []FactGroup {
	news, manifest := cmp.Or(d.News, &api.News{}), d.Version.Manifest
	// Only hosts can be declared, and a skill that declares nothing omits none.
	always := func([]string, string) bool { return true }
	coversHost := policy.CoversHost
	if DeclaresNothing(manifest) {
		coversHost = always
	}
	return slices.DeleteFunc([]FactGroup{
		{"Contacts", markUses(d.Usage.Hosts, manifest.Domains, news.HostsSeen, coversHost)},
		{"Mails", markUses(d.Usage.Emails, nil, news.EmailsSeen, always)},
		{"Touches", markUses(d.Usage.PrivateData, nil, news.PrivateDataSeen, always)},
		{"Runs", markUses(d.Usage.OutsideCode, nil, news.OutsideCodeSeen, always)},
	}, func(g FactGroup) bool { return len(g.Uses) == 0 })
}
