package daemon

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"
)

// SplitCommand splits a command as a shell would. A run's own variables are not
// set yet, so they are left as they are for a shell that the command may start.
func SplitCommand(command string, env []string) ([]string, error) {
	variables := expand.ListEnviron(env...)
	words, err := shell.Fields(command, func(name string) string {
		if strings.HasPrefix(name, "SKILLBUS_") {
			return "${" + name + "}"
		}
		return variables.Get(name).String()
	})
	if err != nil {
		return nil, fmt.Errorf("--wake: %w; the command is started without a shell, so for pipes and redirections use: sh -c '...'", err)
	}
	return words, nil
}
