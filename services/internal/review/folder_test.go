package review_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestAnOwnerIsWarnedOfFoldersThatHoldKeys(t *testing.T) {
	for folders, want := range map[string]bool{
		"/home /home/me/ /Users/me /root ~/.ssh /home/me/.ssh/work ~/.aws ~/.config ~/.config/gh ~/Library": true,
		"~/notes /home/me/notes /srv/home ~/.config/notes ~/.sshots ~/Library/Notes":                        false,
	} {
		for folder := range strings.FieldsSeq(folders) {
			if got := review.FolderWarning(events.Permission{Kind: events.GrantRead, Value: folder}); (got != "") != want {
				t.Errorf("%s: %q", folder, got)
			}
		}
	}
}
