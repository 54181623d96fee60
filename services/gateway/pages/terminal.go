package pages

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// A terminal's token is a code that this page makes, and a verifier that never left
// the terminal. The code goes only to this browser's own machine, or to its screen,
// so whoever sends someone a link to this page gets nothing from it.

// TerminalPath is the page that signs a terminal in.
const TerminalPath = "/login/terminal"

var challengePattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

type terminalPage struct {
	Challenge, Check string
	// Port is where the terminal listens on loopback, or 0 if it is on another machine.
	Port  uint64
	Role  api.Role
	Hours int
	// Code is set once the person has agreed, and so is Onward if there is a Port.
	Code, Onward string
}

func (s *site) terminal(v request) (err error) {
	page := terminalPage{Challenge: v.param("challenge"), Role: v.Role, Hours: int(lifecycle.TerminalLifetime.Hours())}
	if port := v.param("port"); port != "" {
		page.Port, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil || !challengePattern.MatchString(page.Challenge) {
		return api.Refuse(api.Invalid, "this is not the whole address that skillbus login printed; copy it again")
	}
	page.Check = api.CheckCode(page.Challenge)
	if v.r.Method == http.MethodPost {
		page.Code = v.formSecret(v.Credential, page.Challenge)
		if err := v.StartTerminal(v.r.Context(), page.Code, page.Challenge); err != nil {
			return err
		}
		if page.Port != 0 {
			page.Onward = link(fmt.Sprintf("http://127.0.0.1:%d/", page.Port), "code", page.Code)
		}
	}
	return s.render(v, http.StatusOK, "terminal", page)
}
