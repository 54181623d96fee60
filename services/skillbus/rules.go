package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func rulesCommand() *cobra.Command {
	var configFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the scanner's rules, or explain one",
		Example: `  skillbus rules
  skillbus rules remote-code
  skillbus rules --config skillbus.yaml --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			scanner, err := configuredScanner(configFile)
			if err != nil {
				return err
			}
			rules := scanner.Rules()
			if len(args) == 1 {
				rules = slices.DeleteFunc(rules, func(r scan.Rule) bool { return r.ID != args[0] })
				if len(rules) == 0 {
					return invalid(fmt.Errorf("no rule is called %q; list them with: skillbus rules", args[0]))
				}
			}
			if asJSON {
				return term.PrintJSON(ruleSet{scanner.Digest(), rules})
			}
			for _, r := range rules {
				fmt.Printf("%-21s %s  %s\n", r.ID, render.SeverityLabel(r.Severity), term.Line(r.Message))
			}
			if len(args) == 1 {
				explainRule(rules[0])
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&configFile, "config", "", "take your own rules and severities from this skillbus.yaml `file`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the rule set's digest")
	return cmd
}

type ruleSet struct {
	Digest string      `json:"digest"`
	Rules  []scan.Rule `json:"rules"`
}

func explainRule(r scan.Rule) {
	section := func(title string, texts ...string) {
		if len(texts) == 0 || texts[0] == "" {
			return
		}
		fmt.Printf("\n%s\n", term.Bold(title))
		for _, text := range texts {
			fmt.Printf("  %s\n", strings.ReplaceAll(term.Block(text), "\n", "\n  "))
		}
	}
	section("Remedy", r.Remedy)
	section("Pattern", r.Pattern)
	section("Finds", r.Match...)
	section("Lets pass", r.NoMatch...)
}
