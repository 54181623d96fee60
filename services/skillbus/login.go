package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
)

func loginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login CODE",
		Short: "Trade the code that serve printed for the owner's token",
		Long: `Trade the one-time code that skillbus serve printed for a new token of the
built-in owner. Any earlier token of that owner stops working.

The token is printed and saved nowhere. Keep it where no agent can read it,
and do not export it from a shell that starts agents.`,
		Example: `  OWNER=$(skillbus login CODE)
  SKILLBUS_TOKEN=$OWNER skillbus review`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			url, _ := serverURL()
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
}
