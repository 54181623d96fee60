package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

func TestEachOfManyVersionsIsFoundByItsDigest(t *testing.T) {
	l := newMemoryLog()
	draft := func(n int) string { return fmt.Sprint("version ", n) }
	for newest := 1; newest <= 40; newest++ {
		if _, err := l.on("job")(l.submit(highAgent, draftOf("job", draft(newest), skill.Public))); err != nil {
			t.Fatal(err)
		}
		for n := 1; n <= newest+1; n++ {
			v := l.Skill("job").Version(draftOf("job", draft(n), skill.Public).Digest)
			if (v == nil) != (n > newest) || v != nil && v.Number != n {
				t.Fatalf("of %d versions, the digest of number %d gave %+v", newest, n, v)
			}
		}
	}
}

func TestADraftThatEndsAWithdrawalChangesTheDeliveryTag(t *testing.T) {
	l := newMemoryLog()
	if err := l.activate(draftOf("job", "first", skill.Public)); err != nil {
		t.Fatal(err)
	}
	revocation := l.Skill("job").Active.Decide(api.Revoke)
	revocation.Reason = "No."
	_, _ = l.on("job")(l.Decide(theOwner, "job", revocation))
	before, _ := l.Delivery(highAgent, "")
	_, _ = l.on("job")(l.submit(theOwner, draftOf("job", "second", skill.Public)))
	after, _ := l.Delivery(highAgent, "")
	if len(before.Withdrawn) != 1 || len(after.Withdrawn) != 0 || after.ETag == before.ETag {
		t.Fatalf("the delivery went from %+v to %+v", before, after)
	}
}
