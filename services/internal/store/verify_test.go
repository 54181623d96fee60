package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

var (
	verify = []string{"verify"}
	resume = []string{"resume"}
)

// twoSkills serves the active skills bystander and victim, in that order.
func twoSkills(t *testing.T) *testenv.Server {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	s.Activate("bystander", "Stand by.")
	s.Activate("victim", "The words of the victim.")
	return s
}

// last returns the last event of that name about victim.
func last(s *testenv.Server, name string) events.Event {
	found := slices.DeleteFunc(s.Events(name), func(e events.Event) bool { return e.Subject != "victim" })
	return found[len(found)-1]
}

// deleting restarts the server without these events.
func deleting(t *testing.T, s *testenv.Server, lost ...events.Event) {
	s.Stop()
	s.Tamper(func(b *bus.Bus) {
		for _, e := range lost {
			if err := testenv.Must(b.JetStream.Stream(t.Context(), events.Stream))(t).DeleteMsg(t.Context(), e.Position); err != nil {
				t.Fatal(err)
			}
		}
	})
	s.Start()
}

func wantDelivered(t *testing.T, s *testenv.Server, want ...string) {
	t.Helper()
	if got, err := s.Delivered(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("delivered %v, %v; want %v", got, err, want)
	}
}

func wantHeld(t *testing.T, s *testenv.Server) {
	t.Helper()
	if got, err := s.Delivered(); err == nil || !strings.Contains(err.Error(), "skillbus resume") {
		t.Fatalf("delivered %v, %v; want the gate held", got, err)
	}
	if !strings.Contains(s.Output(), "The gate is on hold") {
		t.Error("serve did not say that the gate is held")
	}
}

func TestLostRevocationHoldsTheGate(t *testing.T) {
	t.Parallel()
	cut := func(block []byte, at int) []byte { return block[:at] }
	editing := func(stop func(*testenv.Server), edit func([]byte, int) []byte) func(*testing.T, *testenv.Server, events.Event) {
		return func(_ *testing.T, s *testenv.Server, e events.Event) {
			stop(s)
			s.EditBlock(events.Stream, e.ID, edit)
			s.Start()
		}
	}
	stop, kill := func(s *testenv.Server) { s.Stop() }, (*testenv.Server).Kill
	for name, damage := range map[string]func(*testing.T, *testenv.Server, events.Event){
		"deleted":            func(t *testing.T, s *testenv.Server, e events.Event) { deleting(t, s, e) },
		"flipped after stop": editing(stop, testenv.FlipBit),
		"flipped after kill": editing(kill, testenv.FlipBit),
		"cut after stop":     editing(stop, cut),
		"cut after kill":     editing(kill, cut),
	} {
		for _, place := range []string{"last", "inside"} {
			t.Run(name+", "+place, func(t *testing.T) {
				s := twoSkills(t)
				s.Revoke("victim")
				revocation := last(s, "SkillRevoked")
				if place == "inside" {
					s.Activate("later", "Come later.")
				}
				damage(t, s, revocation)

				wantHeld(t, s)
				s.Wants(1, verify, "the log has lost")
				s.Revoke("victim")
				s.Wants(0, resume, "resumed")
				s.Activate("newcomer", "Arrive.")
				wantMended := func() {
					if got := testenv.Must(s.Delivered())(t); slices.Contains(got, "victim") || !slices.Contains(got, "bystander") {
						t.Fatalf("delivered %v", got)
					}
					s.Wants(0, verify, "0 faults")
				}
				wantMended()
				s.Stop()
				s.Start()
				wantMended()
			})
		}
	}
}

func TestLostBlockHoldsTheGate(t *testing.T) {
	s := twoSkills(t)
	s.Kill()
	if err := os.Remove(s.Blocks(events.Stream)[0]); err != nil {
		t.Fatal(err)
	}
	s.Start()
	wantHeld(t, s)
	s.Wants(1, verify, "positions 1 to ")
}

func TestLossThatRevisionsShowHoldsOnlyItsSkill(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{"SkillCreated", "SkillScanned"} {
		t.Run(lost, func(t *testing.T) {
			s := twoSkills(t)
			deleting(t, s, last(s, lost))
			wantDelivered(t, s, "bystander")
			if output := s.Wants(1, verify, "victim: the event at position"); strings.Contains(output, "bystander") {
				t.Fatal(output)
			}
			s.Wants(0, resume, "nothing to resume")

			s.Submit(s.Agent(), testenv.Skill("victim", "", "Other words."))
			wantDelivered(t, s, "bystander")
			s.Approve("victim")
			s.Stop()
			s.Start()
			wantDelivered(t, s, "bystander", "victim")
			s.Wants(0, verify)
		})
	}
}

func TestApprovalFromBeforeALossDoesNotExcuseIt(t *testing.T) {
	s := twoSkills(t)
	testenv.Must(s.Owner().Share(t.Context(), "victim", true))(t)
	testenv.Must(s.Owner().Share(t.Context(), "victim", false))(t)
	s.Activate("victim", "A second version.")
	deleting(t, s, last(s, "SkillUnshared"))
	wantDelivered(t, s, "bystander")
}

func TestLostTokenRevocationHoldsTheGate(t *testing.T) {
	s := twoSkills(t)
	s.Wants(0, []string{"token", "create", "leaver", "--role", "agent"})
	s.Wants(0, []string{"token", "revoke", "leaver"})
	s.Wants(0, []string{"token", "create", "joiner", "--role", "agent"})
	deleting(t, s, s.Events("TokenRevoked")[0])
	wantHeld(t, s)
	s.Wants(1, verify, "lost 1 of its events")
}

func TestResumeExcusesOnlyWhatWasLostThen(t *testing.T) {
	s := twoSkills(t)
	s.Revoke("victim")
	s.Revoke("bystander")
	revocations := s.Events("SkillRevoked")
	deleting(t, s, revocations[1])
	s.Wants(0, resume)
	deleting(t, s, revocations[0])
	wantHeld(t, s)
}

func TestDamagedArchiveIsNamedAndMended(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*testing.T, *testenv.Server){
		"flipped after stop": func(_ *testing.T, s *testenv.Server) {
			s.Stop()
			s.EditBlock(store.ArchivesStream, "The words of the victim", testenv.FlipBit)
		},
		"flipped after kill": func(_ *testing.T, s *testenv.Server) {
			s.Kill()
			s.EditBlock(store.ArchivesStream, "The words of the victim", testenv.FlipBit)
		},
		"replaced": func(t *testing.T, s *testenv.Server) {
			id := last(s, "SkillCreated").Data.(*events.SkillCreated).Archive.ID
			s.Stop()
			s.Tamper(func(b *bus.Bus) {
				other := testenv.Skill("victim", "", "The words of an intruder").Pack()
				testenv.Must(b.JetStream.Publish(t.Context(), "skillbus.archives."+id+".0", other))(t)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := twoSkills(t)
			damage(t, s)
			s.Start()
			s.Wants(1, verify, "victim: the archive of", "1 fault")
			dir := t.TempDir()
			installed := func() int {
				testenv.Run(t, s.As(s.AgentToken()), "sync", dir)
				return len(testenv.Must(filepath.Glob(filepath.Join(dir, "*", "SKILL.md")))(t))
			}
			if n := installed(); n != 1 {
				t.Fatalf("%d skills were installed, want only the bystander", n)
			}

			s.Submit(s.Agent(), testenv.Skill("victim", "", "The words of the victim."))
			s.Wants(0, verify, "2 archives: 0 faults")
			if n := installed(); n != 2 {
				t.Fatalf("%d skills were installed after the repair", n)
			}
		})
	}
}

func TestNewerFormatStopsTheServer(t *testing.T) {
	s := twoSkills(t)
	s.Stop()
	s.Tamper(func(b *bus.Bus) {
		testenv.Must(b.JetStream.Publish(t.Context(), events.Subject("victim", "SkillRevoked"), []byte(`{"schemaversion": 2}`)))(t)
	})
	s.Wants(2, serveAgain(s), "written by a newer skillbus; upgrade")
}

func TestSecondServeOnOneFolderIsRefused(t *testing.T) {
	s := twoSkills(t)
	s.Wants(2, serveAgain(s), "another skillbus is using")
	wantDelivered(t, s, "bystander", "victim")
}

func serveAgain(s *testenv.Server) []string {
	return []string{"serve", "--data", s.Data, "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0"}
}
