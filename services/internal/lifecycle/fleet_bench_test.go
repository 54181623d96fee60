package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// BenchmarkFleetPage has 10,000 machines with a token each, which hold 100 shared skills.
func BenchmarkFleetPage(b *testing.B) {
	l := newFleetLog(b)
	names := []string{"notes", "data/report"}
	for i := len(names); i < 100; i++ {
		names = append(names, fmt.Sprint("skill-", i))
		l.approve(names[i], "first")
		l.add(names[i], &events.SkillShared{})
	}
	for i := range 10_000 {
		agent := l.issue(fmt.Sprint("laptop-", i), api.Agent, skill.Internal, "owner")
		l.report(agent, "laptop", 0, api.Report{Skills: l.active(names...)})
	}
	for b.Loop() {
		if counts := testenv.Must(l.Fleet(theOwner, l.reports, api.FleetQuery{}, l.now))(b).Counts; counts != (api.FleetCounts{All: 10_000}) {
			b.Fatalf("the fleet is %+v", counts)
		}
	}
}
