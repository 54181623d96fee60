package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func editCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "edit NAME",
		Short: "Edit a skill, submit it, and approve it if you may",
		Long: `Open the skill's working copy in $VISUAL or $EDITOR, submit it, and show the diff.
On a terminal, an owner can then approve it.

The working copy holds the edits made so far, and the active version is merged
into it first. The installed skill changes once the draft is approved.`,
		Example: `  skillbus edit notion-tasks
  EDITOR='code --wait' skillbus edit notion-tasks --dir ~/.agents/skills`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			return editSkill(ctx, c, args[0], dir)
		}),
	}
	cmd.Flags().StringVar(&dir, "dir", "", "the skills folder `DIR` (default: the last synced one that holds the skill)")
	return cmd
}

func editSkill(ctx context.Context, c *client.Client, name, dir string) error {
	workingCopy, err := openWorkingCopy(ctx, c, name, dir)
	if err != nil {
		return err
	}
	if workingCopy.Behind {
		fmt.Fprintln(os.Stderr, term.Warn("conflict:"), "the active version changes the same lines as your edits, so this copy lacks its changes")
	}
	receipt, err := editUntilTaken(ctx, c, workingCopy.Dir)
	if err != nil {
		return fmt.Errorf("%w\nYour edits are kept in %s", err, workingCopy.Dir)
	}
	render.LeftOut(receipt)
	if receipt.Standing != api.Pending {
		fmt.Printf("%s is unchanged.\n", receipt.Name)
		return nil
	}
	return offerDecision(ctx, c, receipt)
}

func openWorkingCopy(ctx context.Context, c *client.Client, name, dir string) (folder.Edit, error) {
	detail, err := c.ShowRecent(ctx, name, "")
	if api.CodeOf(err) == api.NotFound {
		// A new skill may wait in an inbox, not yet submitted.
		folded, _ := skill.FoldName(name)
		if found := cmp.Or(dir, folderOf(folded)); folded != "" && folder.Holds(found, folded) {
			detail.Name, err = folded, nil
		}
	}
	if err != nil {
		return folder.Edit{}, err
	}
	if detail.FromSource {
		return folder.Edit{}, api.RefuseEdit(detail.Name)
	}
	if dir = cmp.Or(dir, folderOf(detail.Name)); dir == "" && detail.Project {
		return folder.Edit{}, invalid(fmt.Errorf("%s is a project's skill; name its skills folder with --dir", detail.Name))
	}
	if dir == "" {
		// The working copy needs an inbox, but no agent needs the folder.
		data, err := datadir.Find("")
		if err != nil {
			return folder.Edit{}, err
		}
		dir = data.Path("edit")
	}
	return folder.OpenForEdit(ctx, c, dir, detail, folder.Options{Report: printChange})
}

// folderOf returns a skills folder that holds the skill, or "". It prefers one in
// the project that the user is in.
func folderOf(name string) string {
	dirs := slices.DeleteFunc(folder.Known(), func(dir string) bool { return !folder.Holds(dir, name) })
	workDir, _ := os.Getwd() // any folder will do then
	here, inCheckout := git.Find(workDir)
	for _, dir := range dirs {
		if checkout, _ := git.Find(dir); inCheckout && checkout == here {
			return dir
		}
	}
	return cmp.Or(dirs...)
}

// editUntilTaken offers the editor again for a draft that is refused as invalid.
func editUntilTaken(ctx context.Context, c *client.Client, dir string) (api.Receipt, error) {
	for {
		if err := runEditor(ctx, dir); err != nil {
			return api.Receipt{}, err
		}
		draft, err := folder.ReadDraft(dir)
		if err == nil {
			_, err = draft.Submittable()
		}
		if err == nil {
			return draft.Submit(ctx, c, api.SubmitOptions{Wait: true})
		}
		if !term.IsTerminal(os.Stdin) {
			return api.Receipt{}, invalid(skill.In(dir, err))
		}
		render.Refusal(dir, skill.In(dir, err))
		if again, askErr := term.Confirm(ctx, "Edit it again?"); !again {
			return api.Receipt{}, cmp.Or(askErr, invalid(errors.New("nothing was submitted")))
		}
	}
}

func runEditor(ctx context.Context, dir string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if runtime.GOOS == "windows" && editor == "vi" {
		editor = "notepad"
	}
	words := []string{editor}
	if _, err := exec.LookPath(editor); err != nil {
		if words, err = shell.Fields(editor, nil); err != nil || len(words) == 0 {
			return invalid(fmt.Errorf("%q is not a command; set EDITOR to one, such as vim or 'code --wait'", editor))
		}
	}
	file := skill.FileName
	entries, _ := os.ReadDir(dir) // the editor reports the error
	if i := slices.IndexFunc(entries, skill.IsSkillEntry); i >= 0 {
		file = entries[i].Name()
	}
	// Not stopped with ctx: an interrupt in the editor is the editor's to handle.
	cmd := exec.Command(words[0], append(words[1:], filepath.Join(dir, file))...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return invalid(fmt.Errorf("the editor %s failed (%w), so this command submitted nothing; set EDITOR to choose another", words[0], err))
	}
	return ctx.Err()
}

// offerDecision shows a draft's diff, and lets an owner on a terminal decide.
func offerDecision(ctx context.Context, c *client.Client, receipt api.Receipt) error {
	render.Receipt(receipt, false)
	if owner := askForOwner(ctx, c); owner != nil {
		if err := reviewDraft(ctx, owner, receipt.Name); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
	diff, err := c.Diff(ctx, receipt.Name, "", receipt.Digest)
	if err != nil {
		return err
	}
	if err := render.Diff(diff); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "An owner decides with:", term.Command(render.Executable()+" review "+receipt.Name))
	return nil
}

// askForOwner returns nil without a terminal, or if the user gives no token.
func askForOwner(ctx context.Context, c *client.Client) *client.Client {
	for asked := false; term.IsTerminal(os.Stdin); asked = true {
		if me, err := c.Me(ctx); me.Role.Decides() || err != nil && !api.IsRefused(err) {
			return c
		}
		if asked {
			fmt.Fprintln(os.Stderr, "That is not an owner's token, nor a reviewer's.")
		}
		token, err := term.AskSecret(ctx, "Owner's token to decide now, or Enter just to see the diff: ")
		if err != nil || token == "" {
			break
		}
		c = client.New(c.URL(), token)
	}
	return nil
}
