package pages_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// toolsDir holds the npm packages that drive Firefox and check accessibility.
const toolsDir = "testdata/browser"

// historyStories depend on how a browser handles Back, a reload or a link, so they run
// in Chromium and in Firefox.
var historyStories = map[string]func(*browser){
	"back to a skill": goBackToARedraftedSkill, "back to the queue": goBackToATickedQueue, "back to kept pages": goBackToKeptPages,
	"back to a confirmation": goBackToAConfirmation, "grant": editAGrant,
	"unfinished decision": keepAnUnfinishedDecision, "links": followLinks, "two pages of drafts": clearAQueueOfTwoPages,
	"outcomes": outliveAnOutcome,
}

func TestInFirefox(t *testing.T) {
	t.Parallel()
	f := startFirefox(t)
	for name, story := range historyStories {
		t.Run(name, func(t *testing.T) { story(&browser{t: t, firefox: f}) })
	}
}

func needTools(t *testing.T) {
	if _, err := os.Stat(filepath.Join(toolsDir, "node_modules")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this test needs: npm ci --prefix services/gateway/pages/" + toolsDir)
	}
}

// firefox is a driver that talks to Puppeteer, since Firefox lacks chromedp's protocol.
type firefox struct {
	commands  *json.Encoder
	answers   *json.Decoder
	downloads string
}

func startFirefox(t *testing.T) *firefox {
	needTools(t)
	program := findProgram(t, "firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
	downloads := t.TempDir()
	cmd := exec.Command("node", filepath.Join(toolsDir, "firefox.js"), program, downloads)
	cmd.Stderr = os.Stderr
	commands, answers := testenv.Must(cmd.StdinPipe())(t), testenv.Must(cmd.StdoutPipe())(t)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// The end of its input closes the browser, also when this process is killed.
		if err := errors.Join(commands.Close(), cmd.Wait()); err != nil {
			t.Error(err)
		}
	})
	return &firefox{json.NewEncoder(commands), json.NewDecoder(answers), downloads}
}

type firefoxCommand struct {
	Verb     string `json:"verb"`
	Selector string `json:"selector"`
	Text     string `json:"text"`
}

func (f *firefox) ask(command firefoxCommand) (string, error) {
	if err := f.commands.Encode(command); err != nil {
		return "", err
	}
	var answer struct{ Value, Error string }
	if err := f.answers.Decode(&answer); err != nil {
		return "", fmt.Errorf("the driver has ended: %w", err)
	}
	if answer.Error != "" {
		return "", fmt.Errorf("%v: %s", command, answer.Error)
	}
	return answer.Value, nil
}

func (f *firefox) do(command firefoxCommand) error {
	_, err := f.ask(command)
	return err
}

func (f *firefox) navigate(url string) error {
	return f.do(firefoxCommand{Verb: "navigate", Text: url})
}

func (f *firefox) reload() error {
	_, err := f.evaluate("setTimeout(() => location.reload())")
	return err
}

func (f *firefox) evaluate(expression string) (string, error) {
	return f.ask(firefoxCommand{Verb: "evaluate", Text: expression})
}

func (f *firefox) click(selector string) error {
	return f.do(firefoxCommand{Verb: "click", Selector: selector})
}

func (f *firefox) press(selector, keys string) error {
	return f.do(firefoxCommand{Verb: "press", Selector: selector, Text: keys})
}
