package scanner

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func TestAuthorsTakeTurns(t *testing.T) {
	q, order := newQueue(), ""
	const authors = "aaaabbc"
	for _, author := range authors {
		q.push(&job{ScanTask: lifecycle.ScanTask{Author: string(author)}})
	}
	for range authors {
		order += q.pop().Author
	}
	if order != "abcabaa" {
		t.Errorf("got %s", order)
	}
}

func TestTwoScannersShareTheSkillsEvenly(t *testing.T) {
	a := peers{self: heartbeat{ID: "a"}, heard: map[string]int{"b": 0}}
	b := peers{self: heartbeat{ID: "b"}, heard: map[string]int{"a": 0}}
	share := 0
	for i := range 1000 {
		name := fmt.Sprint("skill-", i)
		if a.isMine(name) == b.isMine(name) {
			t.Fatalf("%s belongs to both or neither", name)
		} else if a.isMine(name) {
			share++
		}
	}
	if share < 450 || share > 550 {
		t.Errorf("one has %d of 1000", share)
	}
}
