package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// offerSecondOpinion follows a connection. Only --second-opinion accepts the offer,
// and never --yes alone, since it sends skills elsewhere and costs money.
func (o connectOptions) offerSecondOpinion(ctx context.Context, agent connect.Agent) error {
	data, err := datadir.Find("")
	if _, local := serverURL(); agent != connect.Claude || local == "" || err != nil {
		if o.secondOpinion {
			return invalid(errors.New("--second-opinion is for claude and a server on this machine; " +
				"otherwise set scanner.second_opinion in the server's skillbus.yaml"))
		}
		return nil
	}
	file := data.ConfigFile("")
	c, err := config.Load(file)
	if err != nil && !errors.Is(err, config.ErrNoFile) && o.secondOpinion {
		return invalid(err)
	}
	if c.Scanner.SecondOpinion != nil {
		fmt.Fprintf(os.Stderr, "Drafts go to a model for a second opinion. To stop that, remove scanner.second_opinion from %s.\n", term.Line(file))
		return nil
	}
	if o.undo {
		return nil
	}
	model := claudeAsModel()
	fmt.Fprintf(os.Stderr, "\nClaude can give a second opinion on each draft, in a sandbox and with no tools. That sends the\n"+
		"draft's text, whatever its classification and with credentials masked, to %s, at your cost.\n", term.Line(model.AllowHost[0]))
	if !o.secondOpinion {
		fmt.Fprintf(os.Stderr, "It is off. To turn it on:\n    %s\n", term.Command(term.Line(render.Executable()+" connect claude --second-opinion")))
		return nil
	}
	fmt.Println(term.Bold(term.Line(file)) + "\n  add scanner.second_opinion")
	if o.dryRun {
		return nil
	}
	err = mustConfirm(ctx, o.yes, "Turn it on?", "the second opinion stays off; to go ahead without being asked, add --yes")
	if err != nil {
		return err
	}
	if err := config.AddSecondOpinion(file, model); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "It is on once the server has restarted. Claude Code's own sign-in does not reach the sandbox, so give\n"+
		"the token from claude setup-token to skillbus secret set CLAUDE_CODE_OAUTH_TOKEN, or an API key\n"+
		"to skillbus secret set ANTHROPIC_API_KEY.")
	return nil
}

// claudeAsModel is Claude Code with no tools, and with the gateway that it uses here, if any.
func claudeAsModel() config.SecondOpinion {
	model := config.SecondOpinion{
		Command:   []string{"claude", "-p", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"},
		AllowHost: []string{"api.anthropic.com"},
		AllowEnv:  []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_MODEL"},
	}
	if gateway, err := url.Parse(os.Getenv("ANTHROPIC_BASE_URL")); err == nil && gateway.Host != "" {
		model.AllowHost, model.AllowEnv = []string{gateway.Host}, append(model.AllowEnv, "ANTHROPIC_BASE_URL")
	}
	return model
}
