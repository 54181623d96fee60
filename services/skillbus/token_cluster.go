package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/skillbus/server"
)

func tokenClusterCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cluster",
		Short:   "Print new secrets for a cluster, as a .env file",
		Long:    "Print new secrets for a cluster's NATS nodes, workers and first owner, as a .env file. It needs no server.",
		Example: `  (umask 077; skillbus token cluster > .env)`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			keys, err := bus.NewKeys()
			if err != nil {
				return err
			}
			_, err = fmt.Println(strings.Join(append(keys.Variables(),
				"SKILLBUS_NATS_ROUTE_PASSWORD="+bus.NewRoutePassword(),
				"SKILLBUS_NATS_SEED="+keys.Seed,
				server.OwnerTokenVariable+"="+app.NewToken(),
			), "\n"))
			return err
		},
	}
}
