package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

const defaultListen = "127.0.0.1:7420"

// serverURL returns the server that commands talk to, and its data folder if it
// is this machine's own.
func serverURL() (url string, local datadir.Dir) {
	data := datadir.Default()
	url = cmp.Or(strings.TrimRight(os.Getenv("SKILLBUS_URL"), "/"), connectedURL(data), localURL(data))
	if !strings.Contains(url, "://") {
		url = "http://" + url
	}
	if url == localURL(data) {
		local = data
	}
	return url, local
}

func agentToken() string {
	url, _ := serverURL()
	return cmp.Or(os.Getenv("SKILLBUS_TOKEN"), storedToken(url))
}

// storedToken is the local default agent's, or the one that service install kept.
// Neither goes to any server but its own.
func storedToken(url string) string {
	data := datadir.Default()
	if url == localURL(data) {
		return cmp.Or(data.Read(datadir.AgentTokenFile), data.RemoteToken(url))
	}
	return data.RemoteToken(url)
}

// connectedURL is the server of a laptop's connections, if all have the same: a hook
// that names none may hold a token for the default address. A data folder in which a
// server has run keeps to that one.
func connectedURL(data datadir.Dir) string {
	if data == "" || data.Read(datadir.URLFile) != "" {
		return ""
	}
	connections, _ := connect.Connections(string(data)) // Whatever needs them reports a damaged file.
	isOther := func(c connect.Connection) bool { return c.Server != connections[0].Server }
	if len(connections) == 0 || slices.ContainsFunc(connections, isOther) {
		return ""
	}
	return connections[0].Server
}

func localURL(data datadir.Dir) string {
	return cmp.Or(data.Read(datadir.URLFile), "http://"+defaultListen)
}

func agentClient() (*client.Client, error) {
	url, local := serverURL()
	if token := agentToken(); token != "" {
		return client.New(url, token), nil
	}
	if local == "" {
		return nil, fmt.Errorf("there is no token for %s; set SKILLBUS_TOKEN", url)
	}
	return nil, fmt.Errorf("no server has run in %s; start one with skillbus serve, or set SKILLBUS_URL and SKILLBUS_TOKEN", local)
}

// ownerClient acts with SKILLBUS_TOKEN, or asks for a token. No file holds an
// owner's token, since an agent could read it.
func ownerClient(ctx context.Context) (*client.Client, error) {
	url, _ := serverURL()
	if token := os.Getenv("SKILLBUS_TOKEN"); token != "" {
		return client.New(url, token), nil
	}
	if !term.IsTerminal(os.Stdin) {
		return nil, invalid(errors.New("this needs an owner's token, and there is no terminal to ask on; set SKILLBUS_TOKEN"))
	}
	prompt, page := "Owner's token: ", probeTerminalPage(ctx, url)
	if page != "" {
		prompt = "Your token, or Enter to sign in through the browser: "
	}
	token, err := term.AskSecret(ctx, prompt)
	if err == nil && token == "" && page != "" {
		token, err = signInThroughBrowser(ctx, url, page, false)
	}
	return client.New(url, token), err
}

type clientFunc func(ctx context.Context, c *client.Client, args []string) error

// asAgent is the RunE of a command that an agent may run.
func asAgent(run clientFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := agentClient()
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

// asOwner is the RunE of a command that needs an owner.
func asOwner(run clientFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := ownerClient(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

// forEachName goes on past a name that is refused, and then fails.
func forEachName(run func(ctx context.Context, c *client.Client, name string) error) clientFunc {
	return func(ctx context.Context, c *client.Client, names []string) error {
		refused := 0
		for _, name := range names {
			err := run(ctx, c, name)
			if err != nil && (len(names) == 1 || !api.IsRefused(err)) {
				return err
			}
			if err != nil {
				fmt.Fprintf(os.Stderr, "%s %s: %s\n", term.Bad("refused:"), term.Line(name), term.Line(err.Error()))
				refused++
			}
		}
		if refused > 0 {
			return invalid(fmt.Errorf("%d of %d were refused; the rest are done", refused, len(names)))
		}
		return nil
	}
}

// completeSkill completes a first argument with the names of skills.
func completeSkill(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	c, err := agentClient()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
	defer cancel()
	page, _ := c.Page(ctx, api.Query{Search: prefix, Limit: api.MaxPage})
	for _, s := range page.Skills {
		if strings.HasPrefix(s.Name, prefix) {
			names = append(names, s.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// namesOr returns names, or if there are none, those of the skills that match query.
func namesOr(ctx context.Context, c *client.Client, names []string, query api.Query) ([]string, error) {
	if len(names) > 0 {
		return names, nil
	}
	skills, err := c.List(ctx, query)
	for _, s := range skills {
		names = append(names, s.Name)
	}
	return names, err
}
