package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestSearch(t *testing.T) {
	l := newMemoryLog()
	for _, m := range []skill.Manifest{
		{Name: "rag", Description: "Retrieval."},
		{Name: "rag-tuning", Description: "Tune chunks.", Tags: []string{"AI", "deep learning"}},
		{Name: "answers", Description: "Answer with RAG, from PostgreSQL.", Category: "Data"},
		{Name: "ragas", Description: "Evaluate answers. Post to #ai-news."},
		{Name: "coverage", Description: "Review code for C++ and C#, or Node.js."},
		{Name: "code-review", Description: "Use  OAuth2\ntokens. Étude."},
		{Name: "minutes", Description: "会議の議事録をNotionに保存する สรุปการประชุม 회의록을"},
	} {
		d := draftOf(m.Name, m.Description, skill.Public)
		d.Manifest.Tags, d.Manifest.Category = m.Tags, m.Category
		if err := l.activate(d); err != nil {
			t.Fatal(err)
		}
	}
	for search, want := range map[string]string{
		"rag": "rag rag-tuning answers ragas", `"rag"`: "rag-tuning rag answers", "erage": "", "cover": "coverage",
		"sql": "answers", "postgresql": "answers", "oauth": "code-review", "éTUDE": "code-review", "data rag": "answers",
		"code review": "code-review coverage", `"code review"`: "code-review", "“review code”": "coverage", `"code rev`: "code-review",
		`"use oauth2 tokens"`: "code-review", `"review use"`: "", "rag-": "rag-tuning rag answers ragas", "rag-t": "rag-tuning",
		"#deep": "", `#"Deep Learning"`: "rag-tuning", "#ai tune": "rag-tuning", "#ai-news": "ragas", "#rag": "",
		"c++": "coverage", "c#": "coverage", ".js": "coverage", `# "" - cover`: "coverage",
		"議事録": "minutes", "notion": "minutes", "ประชุม": "minutes", "회의록": "minutes", "議録": "",
	} {
		// One at a time, so that every cursor is used.
		var got []string
		for q := (api.Query{Search: search, Sort: api.ByRelevance, Limit: 1}); ; {
			page, err := l.List(theOwner, q)
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range page.Skills {
				got = append(got, s.Name)
			}
			if q.After = page.Next; q.After == "" {
				break
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s finds %v, want %s", search, got, want)
		}
		if catalog, _ := l.Catalog(highAgent, api.CatalogQuery{Search: search}); catalog.Total != len(got) {
			t.Errorf("%s finds %d in the catalogue, and %d in the list", search, catalog.Total, len(got))
		}
	}
	if page, _ := l.List(theOwner, api.Query{Search: "rag"}); page.Skills[0].Name != "answers" {
		t.Errorf("unless another order is asked for, the first is by name, not %s", page.Skills[0].Name)
	}
	for _, q := range []api.Query{{Sort: "best"}, {Sort: api.ByNewest, After: "rag"}} {
		if _, err := l.List(theOwner, q); api.CodeOf(err) != api.Invalid {
			t.Errorf("%+v: %v", q, err)
		}
	}
}

func TestPagesOfAnySizeGiveEachSkillOnceInOrder(t *testing.T) {
	l := newMemoryLog()
	var newestFirst []string
	for i := range 23 {
		d := draftOf(fmt.Sprintf("skill-%02d", i*7%23), "text", skill.Public)
		if err := l.activate(d); err != nil {
			t.Fatal(err)
		}
		// The agent has each in one way or in several.
		l.add(d.Manifest.Name, &events.SkillPublished{})
		for bit, data := range []events.Data{&events.SkillShared{}, &events.SkillAdded{Agent: "low"}, &events.SkillAssigned{Agent: "low"}} {
			if (1+i%7)&(1<<bit) != 0 {
				l.add(d.Manifest.Name, data)
			}
		}
		newestFirst = slices.Insert(newestFirst, 0, d.Manifest.Name)
	}
	for order, want := range map[api.Sort][]string{api.ByName: slices.Sorted(slices.Values(newestFirst)), api.ByNewest: newestFirst} {
		for size := 1; size <= len(want)+1; size++ {
			for _, by := range []lifecycle.Principal{theOwner, lowAgent} {
				var got []string
				for q := (api.Query{Sort: order, Limit: size}); len(got) == 0 || q.After != ""; {
					page := testenv.Must(l.List(by, q))(t)
					if len(page.Skills) != min(size, len(want)-len(got)) || len(page.Skills) == 0 {
						t.Fatalf("after %v, a page of %d by %s has %d", got, size, order, len(page.Skills))
					}
					for _, s := range page.Skills {
						got = append(got, s.Name)
					}
					q.After = page.Next
				}
				if !slices.Equal(got, want) {
					t.Fatalf("pages of %d by %s give %s %v", size, order, by.Name, got)
				}
			}
		}
	}
}
