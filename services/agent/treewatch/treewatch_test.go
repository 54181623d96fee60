package treewatch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skillbus/skillbus/services/agent/treewatch"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func settlesAfter(t *testing.T, tree *treewatch.Tree, since time.Time, dir string) time.Time {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		if at, settled := tree.Changed(dir); settled && !at.Before(since) {
			return at
		}
		must(t, tree.Wait(ctx, nil, nil, func() {}))
	}
	t.Fatalf("no change was seen in %s", dir)
	return time.Time{}
}

func TestChangesAreSeenWhereverAFolderGoes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("root/a/deep", 0o755), os.MkdirAll("root/still", 0o755), os.Symlink("../outside", "root/link"))
	tree, err := treewatch.New(10*time.Millisecond, "root")
	must(t, err)
	defer tree.Close()
	seesWrite := func(dir, file string) {
		t.Helper()
		settlesAfter(t, tree, time.Time{}, dir)
		start := time.Now()
		must(t, os.WriteFile(filepath.Join(dir, file), nil, 0o644))
		settlesAfter(t, tree, start, dir)
	}
	before := settlesAfter(t, tree, time.Time{}, "root/still")
	must(t, os.MkdirAll("root/still/node_modules/x", 0o755))
	seesWrite("root/a", "deep/1")

	must(t, os.Mkdir("root/b", 0o755), os.Rename("root/a", "root/b/a"))
	seesWrite("root/b/a", "deep/2")

	must(t, os.Mkdir("outside", 0o755))
	seesWrite("root/link", "3")
	if after := settlesAfter(t, tree, time.Time{}, "root/still"); !after.Equal(before) {
		t.Error("a local file or a neighbour counted as a change")
	}

	start := time.Now()
	must(t, os.RemoveAll("root"), os.MkdirAll("root/c", 0o755))
	settlesAfter(t, tree, start, "root")
	seesWrite("root/c", "4")
}

// A folder that is renamed and deleted at once makes fsnotify report an error
// while it holds its lock. This is how a revoked skill leaves.
func TestFoldersThatAreMovedAwayAndDeletedStopNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	const folders = 200
	for i := range folders {
		must(t, os.MkdirAll(fmt.Sprint("root/", i), 0o755))
	}
	must(t, os.Mkdir("root/still", 0o755))
	tree, err := treewatch.New(time.Millisecond, "root")
	must(t, err)
	before := settlesAfter(t, tree, time.Time{}, "root/still")
	for i := range folders {
		start := time.Now()
		must(t, os.Rename(fmt.Sprint("root/", i), "gone"), os.Remove("gone"))
		settlesAfter(t, tree, start, "root")
	}
	if after, _ := tree.Changed("root/still"); !after.Equal(before) {
		t.Error("a neighbour's removal counted as a change")
	}
	tree.Close()
}
