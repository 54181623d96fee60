package client_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
)

// TestMain runs the examples against the real server.
func TestMain(m *testing.M) {
	if err := withServer(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

// The go command caches a result until a file that a test looked at changes. It
// does not see what TestMain builds.
func TestResultDependsOnTheServersSources(t *testing.T) {
	if err := filepath.WalkDir("../../services", func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
}

func withServer(run func()) error {
	data, err := os.MkdirTemp("", "skillbus")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	binary := filepath.Join(data, "skillbus.exe")
	if out, err := exec.Command("go", "build", "-ldflags=-s", "-o", binary, "../../services/skillbus").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	ownerToken := rand.Text() + rand.Text()
	server := exec.Command(binary, "serve", "--data", data, "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0")
	server.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLBUS_") })
	server.Env, server.Stderr = append(server.Env, "SKILLBUS_OWNER_TOKEN="+ownerToken, "GORACE=halt_on_error=1"), os.Stderr
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	// The pipe closes however this process ends. Windows has no sh, and goes without.
	reaper := exec.Command("sh", "-c", "trap '' INT; read _; kill -s KILL $0", strconv.Itoa(server.Process.Pid))
	if _, err := reaper.StdinPipe(); err == nil && reaper.Start() == nil {
		defer func() { _, _ = reaper.Process.Kill(), reaper.Wait() }()
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if url, _ := os.ReadFile(filepath.Join(data, "url")); len(url) > 0 {
			if err := seed(client.New(strings.TrimSpace(string(url)), ownerToken), ownerToken); err != nil {
				return err
			}
			run()
			return nil
		}
	}
	return errors.New("the server did not start")
}

// seed sets the variables that the examples read, and leaves one skill
// approved and one waiting.
func seed(owner *client.Client, ownerToken string) error {
	ctx := context.Background()
	os.Setenv("SKILLBUS_URL", owner.URL())
	os.Setenv("OWNER_TOKEN", ownerToken)
	for variable, request := range map[string]api.TokenRequest{
		"AGENT_TOKEN": {Name: "assistant", Role: api.Agent}, "SUBSCRIBER_TOKEN": {Name: "audit", Role: api.Subscriber},
	} {
		token, err := owner.CreateToken(ctx, request)
		if err != nil {
			return err
		}
		os.Setenv(variable, token.Secret)
	}
	for _, name := range []string{"weather", "stand-up"} {
		draft := skill.Draft{Name: name, Description: "Report on the day.", Content: "Answer in one line."}
		if _, err := owner.Author(ctx, draft, api.SubmitOptions{Wait: true, Agent: "assistant"}); err != nil {
			return err
		}
	}
	weather, err := owner.Show(ctx, "weather", "")
	if err == nil {
		_, err = owner.Decide(ctx, "weather", weather.Version.Decide(api.Approve))
	}
	return err
}
