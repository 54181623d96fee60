package api

import "time"

// ActivityQuery selects activity. Empty fields select all.
type ActivityQuery struct {
	// By is the name of a person or an agent.
	By string
	// Skill is a full name, or a bare one for that name in every scope.
	Skill string
	// From and To are both included. Each is an RFC 3339 time, or a whole day in the
	// server's zone, such as 2026-03-02.
	From, To string
	// Before is the Next of the page before. An export ignores it and Limit.
	Before uint64
	// Limit defaults to 50 and is at most MaxPage.
	Limit int
}

// ActivityPage is part of the activity, newest first.
type ActivityPage struct {
	Activity []Activity `json:"activity"`
	// Next is the next page's before. It is absent on the last page.
	Next uint64 `json:"next,string,omitempty"`
}

// Activity is one event in words. By, Action, Skill and Object read as a sentence.
type Activity struct {
	// Position is the event's place in the log.
	Position uint64    `json:"position,string"`
	Time     time.Time `json:"time"`
	// By is empty if the server acted by itself.
	By string `json:"by"`
	// Principal tells apart people who have had one name. Events of the first
	// release have none.
	Principal string `json:"principal,omitempty"`
	// Event is the event's kind. Unlike the words, it is fit for programs.
	Event  string `json:"event"`
	Action string `json:"action"`
	Skill  string `json:"skill,omitempty"`
	Digest string `json:"digest,omitempty"`
	Object string `json:"object,omitempty"`
	// Note may hold a skill's or a person's own words.
	Note string `json:"note,omitempty"`
}

// ExportFormat is the form of an export of activity.
type ExportFormat string

// The formats.
const (
	ExportCSV  ExportFormat = "csv"
	ExportJSON ExportFormat = "json"
)
