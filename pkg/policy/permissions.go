package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
)

// Unconfined is the permission that lifts the limits on tools and hosts.
var Unconfined = events.Permission{Kind: events.GrantUnconfined}

// Declared lists what a manifest asks for.
func Declared(m events.Manifest) []events.Permission {
	declared := make([]events.Permission, 0, len(m.Tools)+len(m.Domains)+len(m.Triggers))
	for _, tool := range m.Tools {
		declared = append(declared, events.Permission{Kind: events.GrantTool, Value: tool})
	}
	for _, host := range m.Domains {
		declared = append(declared, events.Permission{Kind: events.GrantHost, Value: host})
	}
	for _, trigger := range m.Triggers {
		declared = append(declared, events.Permission{Kind: events.GrantCron, Value: trigger.Cron, Timezone: trigger.Timezone})
	}
	return declared
}

// GrantOf arranges permissions for checking uses against them.
func GrantOf[L Level](permissions []events.Permission, ceiling L) Grant[L] {
	return Grant[L]{
		Tools:      append([]string{}, Values(permissions, events.GrantTool)...),
		Domains:    append([]string{}, Values(permissions, events.GrantHost)...),
		Ceiling:    ceiling,
		Read:       Values(permissions, events.GrantRead),
		Write:      Values(permissions, events.GrantWrite),
		Secrets:    Values(permissions, events.GrantSecret),
		Unconfined: slices.Contains(permissions, Unconfined),
	}
}

// Values lists the values of the permissions of one kind.
func Values(permissions []events.Permission, kind events.PermissionKind) (values []string) {
	for _, p := range permissions {
		if p.Kind == kind {
			values = append(values, p.Value)
		}
	}
	return values
}

// Triggers lists the cron permissions.
func Triggers(permissions []events.Permission) (triggers []events.Trigger) {
	for _, p := range permissions {
		if p.Kind == events.GrantCron {
			triggers = append(triggers, events.Trigger{Cron: p.Value, Timezone: p.Timezone})
		}
	}
	return triggers
}

// Without returns the permissions that others lacks. Two spellings of one
// permission are the same, so an update cannot undo a removal by respelling it.
// The result may share memory with permissions.
func Without(permissions, others []events.Permission) []events.Permission {
	if len(permissions) == 0 || len(others) == 0 {
		return permissions
	}
	if slices.Equal(permissions, others) {
		return nil
	}
	excluded := make(map[events.Permission]bool, len(others))
	for _, p := range others {
		excluded[canonical(p)] = true
	}
	return slices.DeleteFunc(slices.Clone(permissions), func(p events.Permission) bool { return excluded[canonical(p)] })
}

// With returns the permissions, followed by each of more that they lack. The
// result may share memory with permissions.
func With(permissions, more []events.Permission) []events.Permission {
	permissions = slices.Clip(permissions)
	added := map[events.Permission]bool{}
	for _, p := range Without(more, permissions) {
		if key := canonical(p); !added[key] {
			added[key] = true
			permissions = append(permissions, p)
		}
	}
	return permissions
}

// Common returns the permissions that others has too.
func Common(permissions, others []events.Permission) []events.Permission {
	return Without(permissions, Without(permissions, others))
}

func canonical(p events.Permission) events.Permission {
	switch p.Kind {
	case events.GrantTool:
		name, specifier, narrowed := strings.Cut(strings.TrimSpace(p.Value), "(")
		p.Value = strings.ToLower(strings.TrimSpace(name))
		if narrowed {
			p.Value += "(" + specifier
		}
	case events.GrantHost:
		p.Value = cmp.Or(canonicalHost(p.Value), p.Value)
	case events.GrantCron:
		p.Value = strings.ToLower(strings.Join(strings.Fields(p.Value), " "))
	case events.GrantRead, events.GrantWrite:
		p.Value = cleanFolder(p.Value)
	case events.GrantSecret, events.GrantUnconfined:
	}
	return p
}
