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
	submit := func(from int) {
		for i := from; i < from+batch; i++ {
			testenv.Must(s.Owner().Submit(t.Context(), testenv.Skill(fmt.Sprint("skill-", i), "", "Say hello."), api.SubmitOptions{}))(t)
		}
		s.Await("SkillScanned", from+batch)
	}
	submit(0)
	for _, p := range scanners {
		n := strings.Count(p.Output(), "scanning a version")
		if t.Logf("a scanner took %d", n); n == 0 || n == batch {
			t.Errorf("one of two scanners took %d of %d drafts", n, batch)
		}
	}
	scanners[0].Kill()
	submit(batch)
}
