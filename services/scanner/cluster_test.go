package scanner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestProcessesShareTheScansAndTakeOverFromOneThatIsKilled(t *testing.T) {
	t.Parallel()
	c := testenv.StartCluster(t, testenv.ClusterOptions{
		Workers: []string{"gateway,author", "scanner", "scanner"}, Env: []string{"SKILLBUS_LOG_LEVEL=debug"},
	})
	s, scanners := c.Gateway(t, 0), c.Role("scanner")
	const batch = 40
	submitted := 0
	submit := func() {
		for range batch {
			testenv.Must(s.Owner().Submit(t.Context(), testenv.Skill(fmt.Sprint("skill-", submitted), "", "Say hello."), api.SubmitOptions{}))(t)
			submitted++
		}
		s.Await("SkillScanned", submitted)
	}
	scans := func(p *testenv.Process) int { return strings.Count(p.Output(), "scanning a version") }
	// Until it hears the other's heartbeat, each scanner takes every draft.
	testenv.Eventually(t, "a batch that the scanners share", func() bool {
		first, second := scans(scanners[0]), scans(scanners[1])
		submit()
		first, second = scans(scanners[0])-first, scans(scanners[1])-second
		t.Logf("the scanners took %d and %d of %d drafts", first, second, batch)
		return min(first, second) > 0 && max(first, second) < batch
	})
	scanners[0].Kill()
	submit()
}
