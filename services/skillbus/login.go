package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
)

func loginCommand() *cobra.Command {
	var paste bool
	cmd := &cobra.Command{
		Use:   "login [CODE]",
		Short: "Print a token, for the code that serve printed or through the browser",
		Long: `Trade the one-time code that skillbus serve printed for a new token of the
built-in owner. Any earlier token of that owner stops working.

With no code, on a server with single sign-on, sign in through the browser for
a token that lasts 12 hours.

The token is printed and saved nowhere. Keep it where no agent can read it,
and do not export it from a shell that starts agents.`,
		Example: `  OWNER=$(skillbus login CODE)
  SKILLBUS_TOKEN=$OWNER skillbus review`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			url, _ := serverURL()
			if len(args) == 0 {
				return loginThroughBrowser(cmd.Context(), url, paste)
			}
			token, err := client.New(url, "").Login(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			fmt.Println(token.Secret)
			fmt.Fprintln(os.Stderr, "Signed in as owner. The token is saved nowhere, so copy it to a password manager: "+
				"an owner's command asks for it unless SKILLBUS_TOKEN is set.")
			return nil
		},
	}
	cmd.Flags().BoolVar(&paste, "paste", false, "paste a code from a browser on another machine, as is done over SSH")
	return cmd
}

func loginThroughBrowser(ctx context.Context, server string, paste bool) error {
	page, err := terminalPage(ctx, server)
	if err != nil {
		return err
	}
	if page == "" {
		return fmt.Errorf("%s has no single sign-on; give the code that skillbus serve printed: skillbus login CODE", server)
	}
	token, err := signInThroughBrowser(ctx, server, page, paste)
	if err != nil {
		return err
	}
	fmt.Println(token)
	fmt.Fprintln(os.Stderr, "The token lasts 12 hours, and is saved nowhere. Give it to one command at a time, as SKILLBUS_TOKEN.")
	return nil
}
