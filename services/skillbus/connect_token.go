package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

const (
	// probeTimeout keeps connect quick while the server is out of reach.
	probeTimeout = 5 * time.Second
	// maxNameAttempts allows for several machines with one host name.
	maxNameAttempts = 20
)

// connectOwnAgent gives this machine an agent's token for another's server, as the
// person in SKILLBUS_TOKEN or at the browser. That person's token is saved nowhere.
func connectOwnAgent(ctx context.Context) error {
	server, local := serverURL()
	data, err := datadir.Find("")
	if local != "" || err != nil {
		return err
	}
	works := func() bool { return roleOf(ctx, server, data.RemoteToken(server)) == api.Agent }
	if works() {
		return nil
	}
	token, err := personsToken(ctx, server)
	if err != nil || token == "" {
		return err
	}
	if works() {
		fmt.Fprintln(os.Stderr, "This machine's agent works again.")
		return nil
	}
	agent, err := createOwnAgent(ctx, client.New(server, token))
	if err != nil {
		return err
	}
	if err := data.SaveRemoteToken(server, agent.Secret); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "This machine is now your agent %s, with ceiling %s. Its token is kept in %s.\n",
		term.Line(agent.Name), agent.Ceiling, term.Line(data.Path(datadir.RemoteTokenFile)))
	return nil
}

// roleOf returns "" for a token that does not work, or a server that does not answer.
func roleOf(ctx context.Context, server, token string) api.Role {
	if token == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	me, _ := client.New(server, token).Me(ctx)
	return me.Role
}

// personsToken returns "" where an agent's token is to come from an owner instead.
func personsToken(ctx context.Context, server string) (string, error) {
	page := probeTerminalPage(ctx, server)
	token := os.Getenv("SKILLBUS_TOKEN")
	switch role := roleOf(ctx, server, token); {
	case token == "" && page != "":
		return signInThroughBrowser(ctx, server, page, false)
	case role == api.Member, role.Decides() && page != "":
		return token, nil
	}
	return "", nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// createOwnAgent names the agent after its person and this machine.
func createOwnAgent(ctx context.Context, c *client.Client) (api.IssuedToken, error) {
	me, err := c.Me(ctx)
	if err != nil {
		return api.IssuedToken{}, err
	}
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(strings.ToLower(cmp.Or(host, "agent")), ".")
	base := strings.Trim(fmt.Sprintf("%.60s", notInName.ReplaceAllString(me.Name+"-"+host, "-")), "-")
	request := api.TokenRequest{Name: base, Role: api.Agent, Own: true}
	agent, err := c.CreateToken(ctx, request)
	for n := 2; api.CodeOf(err) == api.Conflict && n <= maxNameAttempts; n++ {
		request.Name = fmt.Sprint(base, "-", n)
		agent, err = c.CreateToken(ctx, request)
	}
	return agent, err
}
