package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

const (
	browserTimeout = 10 * time.Minute
	pasteAdvice    = "set SKILLBUS_TOKEN to what skillbus login --paste prints"
)

// terminalPage returns the page that signs a terminal in to a server, or "" if it
// has no identity provider. A server of the first release knows no such question.
func terminalPage(ctx context.Context, server string) (string, error) {
	offer, err := client.New(server, "").SignIn(ctx)
	if api.CodeOf(err) == api.NotFound {
		return "", nil
	}
	return offer.TerminalURL, err
}

// probeTerminalPage is terminalPage for a caller that goes on if the server is down.
func probeTerminalPage(ctx context.Context, server string) string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	page, _ := terminalPage(ctx, server)
	return page
}

// browserLogin is one sign-in of this terminal, as [api.SignIn] describes it.
type browserLogin struct {
	server, page string
	// paste is for a browser on another machine, which cannot reach this one.
	paste    bool
	verifier string
}

// signInThroughBrowser returns a person's short-lived token, and saves it nowhere.
func signInThroughBrowser(ctx context.Context, server, page string, paste bool) (string, error) {
	page = strings.TrimSpace(page)
	if u, err := url.Parse(page); err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return "", fmt.Errorf("the server names %.200q as its sign-in page, which is no web address", page)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout, errors.New("nobody signed in within 10 minutes; run the command again"))
	defer cancel()
	l := browserLogin{server: server, page: page, paste: paste || os.Getenv("SSH_CONNECTION") != "", verifier: rand.Text() + rand.Text()}
	if l.paste {
		return l.readCode(ctx)
	}
	return l.awaitCode(ctx)
}

// announce prints the page's address, and returns it.
func (l browserLogin) announce(query url.Values) string {
	challenge := app.HashSecret(l.verifier)
	query.Set("challenge", challenge)
	address := l.page + "?" + query.Encode()
	fmt.Fprintf(os.Stderr, "Sign in at this address, and check that the page shows %s:\n    %s\n",
		term.Bold(api.CheckCode(challenge)), term.Line(address))
	return address
}

// redeem returns the token that a code makes, if the server accepts it.
func (l browserLogin) redeem(ctx context.Context, code string) (string, error) {
	token := app.TerminalToken(strings.TrimSpace(code), l.verifier)
	me, err := client.New(l.server, token).Me(ctx)
	if api.CodeOf(err) == api.Unauthenticated {
		return "", invalid(errors.New("that is not the code that the page made for this terminal; run the command again"))
	} else if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Signed in as %s, with the role %s.\n", term.Line(me.Name), term.Line(string(me.Role)))
	return token, nil
}

func (l browserLogin) readCode(ctx context.Context) (string, error) {
	l.announce(url.Values{})
	if !term.IsTerminal(os.Stdin) {
		code, _ := bufio.NewReader(os.Stdin).ReadString('\n') // An empty code is refused like a wrong one.
		return l.redeem(ctx, code)
	}
	code, err := term.Ask(ctx, "Paste the code from the page: ")
	if err != nil {
		return "", err
	}
	return l.redeem(ctx, code)
}

// awaitCode listens on loopback, where any program may send a wrong code.
func (l browserLogin) awaitCode(ctx context.Context) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, pasteAdvice)
	}
	tokens := make(chan string, 1)
	web := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, err := l.redeem(r.Context(), r.FormValue("code"))
		if err != nil {
			http.Error(w, "The terminal is not signed in: "+err.Error(), http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "The terminal is signed in. You can close this tab.")
		select {
		case tokens <- token:
		default:
		}
	})}
	go func() { _ = web.Serve(listener) }()
	defer func() {
		// The browser's answer is on its way. A spare connection of its own may never be used.
		draining, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		_ = web.Shutdown(draining)
	}()
	openBrowser(l.announce(url.Values{"port": {fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)}}))
	fmt.Fprintln(os.Stderr, "If your browser is on another machine, press Ctrl-C, and", pasteAdvice+".")
	select {
	case token := <-tokens:
		return token, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// openBrowser does nothing without a terminal, so that an agent's command puts no
// question before its user. If it fails, the address has been printed.
func openBrowser(address string) {
	if !term.IsTerminal(os.Stdin) {
		return
	}
	open := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		open = exec.Command("open", address)
	case "windows":
		open = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	go func() { _ = open.Run() }()
}
