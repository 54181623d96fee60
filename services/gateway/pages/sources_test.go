package pages_test

import (
	"os"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

func takeSkillsFromASource(b *browser) {
	t, s := b.serve(testenv.Options{})
	repo := testenv.NewRepository(t)
	for _, name := range []string{"kept", "revoked"} {
		repo.Put(name, testenv.Skill(name, "", "Do it."))
	}
	repo.Put("broken", testenv.Skill("broken", "classification_ceiling: <b>bold</b>", "Do it."))
	first := repo.Commit()
	b.count(`.bar [href="/sources"]`, 0)
	b.click(`.empty [href="/sources"]`)
	b.wantText("#add-source", "everyone who can push there, agents included")
	b.fill("[name=scope]", "team")
	b.fill("[name=url]", "https://user:a-secret@git.example.com/a.git")
	b.click("#add-source button")
	b.wantText("#add-source [role=alert]", "may hold no password")
	b.waitFor("!document.body.innerHTML.includes('a-secret')")
	b.fill("[name=url]", repo.FileURL())
	b.click("#add-source button")
	b.wantText(".source", "2 drafts waiting")
	b.waitFor("location.hash !== '#add-source' && scrollY === 0")
	b.wantText(".source .list", "<b>bold</b>")
	b.count(`.bar [href="/sources"]`, 1)

	testenv.Must(s.Owner().Source(t.Context(), "team", true))(t)
	s.Approve("kept")
	s.Approve("revoked")
	repo.Put("kept", nil)
	repo.Put("revoked", nil)
	repo.Commit()
	b.click(`.source [action$="/pull"] button`)
	b.wantText(".source", "2 active skills, to revoke or keep")
	b.navigate("/skills/team%2Fkept")
	b.wantText("#origin", first[:10])
	b.click("#deleted [value=keep]")
	b.wantText("#deleted", "owner chose to keep it")
	b.navigate("/")
	b.count("#deletions li", 1)
	b.click("#deletions [value=revoke]")
	b.wantText("[role=status]", "Revoked.")
	b.count("#deletions", 0)
	if delivered := testenv.Must(s.Delivered())(t); len(delivered) != 1 || delivered[0] != "team/kept" {
		t.Errorf("the agent receives %v", delivered)
	}

	if err := os.RemoveAll(repo.Dir); err != nil {
		t.Fatal(err)
	}
	b.navigate("/sources")
	b.click(`.source [action$="/pull"] button`)
	b.wantText("#problems", "The source team has been failing")
	b.eval("window.confirm = () => true")
	b.click(`.source [action$="/remove"] button`)
	b.wantText("#sources", "No sources yet")
}
