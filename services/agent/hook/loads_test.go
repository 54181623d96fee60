package hook_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestLoadsAndWhatIsUngatedReachTheOwner(t *testing.T) {
	c := newClaude(t)
	c.load("", "free")
	c.endTurn()
	c.send("", "UserPromptExpansion", `"expansion_type": "slash_command", "command_name": "free"`)
	c.tool("", "Bash", "command", "ls")
	c.endTurn()
	c.save("tasks/run.sh")
	c.load("deny", "tasks")
	c.write(c.skills, "mine", "Work.")
	commands := filepath.Join(c.home, ".claude", "commands")
	if err := os.Mkdir(commands, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(commands, "ship.md"), []byte("Ship it."), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Must(testenv.Command(t.Context(), t, c.env, "sync", c.skills).Output())(t)

	m := testenv.Must(c.Owner().Fleet(t.Context(), api.FleetQuery{}))(t).Machines[0]
	if free, tasks := m.Skills[0], m.Skills[1]; free.Loads != 2 || free.LastLoad.IsZero() || tasks.Loads != 0 {
		t.Errorf("two loads of free and a refused one of tasks are reported as %+v", m.Skills)
	}
	want := []api.UngatedItem{{Kind: "skill", Name: "mine", Program: "claude"}, {Kind: "command", Name: "ship", Program: "claude"}}
	if !slices.Equal(m.Ungated, want) || m.CountsLoads {
		t.Errorf("with no hook in its settings, the machine is %+v", m)
	}
}
