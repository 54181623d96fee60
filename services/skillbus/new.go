package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Write a skill from the template",
		Long: `Write NAME/SKILL.md from the template, and print its path.

Capitals, spaces and punctuation in NAME are folded to lower case and hyphens.
To write the skill into another folder, put that folder before the name.`,
		Example: `  skillbus new weekly-report
  skillbus new examples/skills/weekly-report`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one name, as in: skillbus new weekly-report")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			parent, typed := filepath.Split(strings.TrimRight(args[0], `/\`))
			name, err := skill.FoldName(typed)
			if err != nil {
				return invalid(err)
			}
			if _, err := os.Stat(filepath.Clean(parent)); errors.Is(err, fs.ErrNotExist) {
				return invalid(fmt.Errorf("there is no folder %s; create it, or give a name without a slash", parent))
			}
			dir := filepath.Join(parent, name)
			// A folder that cannot be listed is missing, or fails the write below.
			entries, _ := os.ReadDir(dir)
			if slices.ContainsFunc(entries, skill.IsSkillEntry) {
				return invalid(fmt.Errorf("a skill already exists in %s; edit it, or choose another name", dir))
			}
			b, err := skill.Template(name)
			if err != nil {
				return err
			}
			if err := b.Write(dir); err != nil {
				return err
			}
			fmt.Println(term.Line(filepath.Join(dir, skill.FileName)))
			fmt.Fprintln(os.Stderr, "Replace its TODO lines, then check it with", term.Command("skillbus lint "+term.Line(dir)))
			return nil
		},
	}
}
