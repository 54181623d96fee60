package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// onSmallDisk serves from a file system of 6 MiB. hog is another's file on it.
func onSmallDisk(t *testing.T) (s *testenv.Server, hog string) {
	t.Parallel()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=6m"); err != nil {
		t.Skip("cannot mount a small file system:", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	s = testenv.Serve(t, testenv.Options{Args: []string{"--data", dir}})
	s.Data = dir
	return s, filepath.Join(dir, "hog")
}

func TestOwnDraftsLeaveRoomForDecisions(t *testing.T) {
	s, _ := onSmallDisk(t)
	fill(t, s, "nearly full")
}

func TestFillingDiskRefusesDraftsAndRecovers(t *testing.T) {
	s, hog := onSmallDisk(t)
	if err := os.WriteFile(hog, make([]byte, 4<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	fill(t, s, "disk is nearly full")
	if err := os.Remove(hog); err != nil {
		t.Fatal(err)
	}
	if err := submitSized(t, s, "recovered", 1100<<10); err != nil {
		t.Fatal(err)
	}
}

func TestFullDiskRefusesDecisionsAndRecovers(t *testing.T) {
	s, hog := onSmallDisk(t)
	s.Activate("active", "Be revoked.")
	if os.WriteFile(hog, make([]byte, 6<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	s.Wants(2, []string{"revoke", "active", "--reason", "No longer wanted."}, "disk is full")
	if err := os.Remove(hog); err != nil {
		t.Fatal(err)
	}
	s.Revoke("active")
	s.Activate("recovered", "Arrive.")
	s.Kill()
	s.Start()
	s.Wants(0, []string{"verify"})
	if got := testenv.Must(s.Delivered())(t); !slices.Equal(got, []string{"recovered"}) {
		t.Fatalf("delivered %v", got)
	}
}
