package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// reviewGrant lets the owner edit the grant that a draft will be approved with.
func reviewGrant(ctx context.Context, detail api.Detail, grant []events.Permission) ([]events.Permission, error) {
	// The list only grows, so that each entry keeps its number.
	entries := review.GrantEntries(detail)
	for {
		for _, p := range grant {
			if !slices.ContainsFunc(entries, func(entry review.GrantEntry) bool { return entry.Permission == p }) {
				entries = append(entries, review.GrantEntry{Permission: p, Granted: true})
			}
		}
		for i, entry := range entries {
			box := "[ ]"
			if slices.Contains(grant, entry.Permission) {
				box = "[x]"
			}
			fmt.Printf("%3d %s %s\n", i+1, box, render.GrantEntry(entry))
		}
		fmt.Fprintln(os.Stderr, "Numbers tick and untick. Add with: tool T, host H, read DIR, write DIR, secret VAR, cron CRON [ZONE]. Enter goes back.")
		answer, err := term.Ask(ctx, "grant> ")
		if err != nil || answer == "" {
			return grant, err
		}
		edited, err := applyGrantAnswer(grant, entries, answer)
		if err != nil {
			fmt.Fprintln(os.Stderr, term.Bad(term.Line(err.Error())))
			continue
		}
		warnOfFolders(policy.Without(edited, grant))
		grant = edited
	}
}

func applyGrantAnswer(grant []events.Permission, entries []review.GrantEntry, answer string) ([]events.Permission, error) {
	kind, text, _ := strings.Cut(answer, " ")
	if answer[0] < '0' || answer[0] > '9' {
		p, err := policy.Normalize(review.ParsePermission(strings.ToLower(kind), text))
		return policy.With(grant, []events.Permission{p}), err
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(answer, ",", " ")) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > len(entries) {
			return nil, fmt.Errorf("%q is not in the list; give numbers from 1 to %d", word, len(entries))
		}
		chosen := []events.Permission{entries[n-1].Permission}
		if slices.Contains(grant, chosen[0]) {
			grant = policy.Without(grant, chosen)
		} else {
			grant = policy.With(grant, chosen)
		}
	}
	return grant, nil
}
