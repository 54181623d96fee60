package hook

import (
	"context"
	"errors"
	"os"

	"github.com/skillbus/skillbus/pkg/api"
)

// unsetOwnerToken adds to ShellScript, so that the shell does not inherit an owner's
// token. SKILLBUS_TOKEN stays only if it is known to be an agent's.
func (h Hook) unsetOwnerToken(ctx context.Context) error {
	line := "\nunset SKILLBUS_OWNER_TOKEN"
	if os.Getenv("SKILLBUS_TOKEN") != "" && !h.isAgent(ctx) {
		line += " SKILLBUS_TOKEN"
	}
	file, err := os.OpenFile(h.ShellScript, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

func (h Hook) isAgent(ctx context.Context) bool {
	c, err := h.Connect()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, gatedTimeout)
	defer cancel()
	me, err := c.Me(ctx)
	return err == nil && me.Role == api.Agent
}
