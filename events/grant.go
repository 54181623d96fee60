package events

import "strings"

// Permission is one entry of a grant.
type Permission struct {
	Kind PermissionKind `json:"kind"`
	// Value is the tool, host, folder, variable name or cron expression. It is
	// empty for the kind "unconfined".
	Value string `json:"value,omitempty"`
	// Timezone is a cron's own IANA zone, if it has one.
	Timezone string `json:"timezone,omitempty"`
}

// PermissionKind is what a Permission allows.
type PermissionKind string

// The kinds of permission. GrantUnconfined lifts the limits on tools and hosts.
const (
	GrantTool       PermissionKind = "tool"
	GrantHost       PermissionKind = "host"
	GrantRead       PermissionKind = "read"
	GrantWrite      PermissionKind = "write"
	GrantSecret     PermissionKind = "secret"
	GrantCron       PermissionKind = "cron"
	GrantUnconfined PermissionKind = "unconfined"
)

// String gives the kind and then the value, such as "host api.notion.com".
func (p Permission) String() string {
	return strings.TrimSpace(string(p.Kind) + " " + p.Value + " " + p.Timezone)
}

// GrantPrepared comes just before a SkillApproved whose grant is not simply what
// the manifest declares. It takes effect with the approval that has the same
// decision ID, and never without it.
type GrantPrepared struct {
	Decision
	// Grant is the whole grant.
	Grant []Permission `json:"grant" erase:"drop"`
}

// GrantChanged gives the active version another grant.
type GrantChanged struct {
	Decision
	// Grant is the whole grant from now on. Added and Removed say how it differs
	// from the one before.
	Grant   []Permission `json:"grant" erase:"drop"`
	Added   []Permission `json:"added,omitempty" erase:"drop"`
	Removed []Permission `json:"removed,omitempty" erase:"drop"`
	Endorsement
}

// Name implements Data.
func (*GrantPrepared) Name() string { return "GrantPrepared" }

// Name implements Data.
func (*GrantChanged) Name() string { return "GrantChanged" }
