package review_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestEveryKindOfEventHasADescription(t *testing.T) {
	for _, name := range events.Names() {
		sample, err := os.ReadFile(filepath.Join("..", "..", "..", "events", "testdata", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		e, err := events.Decode(sample)
		if err != nil {
			t.Fatal(err)
		}
		stub, _ := e.WithoutText()
		for _, e := range []events.Event{e, stub} {
			if _, known := review.Describe(e); !known {
				t.Errorf("%s has no words; add a case to event.go", name)
			}
		}
	}
}

func TestAKindFromALaterReleaseIsGivenAsItsJSON(t *testing.T) {
	d, known := review.Describe(events.Event{Data: &events.Unknown{Kind: "SkillStarred", JSON: []byte(`{"stars":5}`)}})
	if want := (review.Description{Action: "SkillStarred", Note: `{"stars":5}`}); known || d != want {
		t.Errorf("got %+v, %v", d, known)
	}
}

func TestTheActivityShortensACommitAsTheQueueDoes(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	d, _ := review.Describe(events.Event{Data: &events.SourceFetched{Scope: "team", Commit: commit}})
	if want := "commit " + api.ShortCommit(commit); d.Note != want {
		t.Errorf("got %q, want %q", d.Note, want)
	}
}
