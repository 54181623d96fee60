package notifier

import (
	"errors"
	"io"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// mailSession takes mail from the user "gate" for example.com.
type mailSession struct {
	inbox    chan letter
	signedIn bool
	to       []string
}

type letter struct {
	to     []string
	header mail.Header
	text   string
}

func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (s *mailSession) Reset()                 { s.to = nil }
func (*mailSession) Logout() error            { return nil }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.signedIn = user == "gate" && password == hookSecret; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if !strings.HasSuffix(to, "@example.com") {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	m := testenv.Fixture(mail.ReadMessage(r))
	text, err := io.ReadAll(quotedprintable.NewReader(m.Body))
	s.inbox <- letter{s.to, m.Header, string(text)}
	return err
}

func mailServer(t *testing.T) (address string, inbox chan letter) {
	inbox = make(chan letter, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{inbox: inbox}, nil }))
	server.AllowInsecureAuth = true
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return listener.Addr().String(), inbox
}

func mailTo(url string, to ...string) config.Destination {
	return config.Destination{Type: "email", URL: url, SecretEnv: "SECRET", From: "Skill Gate <gate@example.com>", To: to}
}

func TestEmail(t *testing.T) {
	t.Parallel()
	address, inbox := mailServer(t)
	w := newWorld(t)
	w.notify(mailTo("smtp://gate@"+address, "ada@example.com", "Bo <bo@example.com>"))
	w.draft("notes", 1)
	w.until(emptied)
	same(t, len(inbox), 1)
	got := <-inbox
	same(t, got.to, []string{"ada@example.com", "bo@example.com"})
	same(t, got.header.Get("Subject"), "notes waits for approval, with no warnings")
	same(t, strings.Contains(got.text, "https://skills.example.com/skills/notes?digest="), true)

	m := markedUp()
	same(t, destination(mailTo("smtp://gate@"+address, "ada@example.com")).send(t.Context(), m), nil)
	got = <-inbox
	same(t, got.header.Get("Message-Id"), "<id@example.com>")
	same(t, strings.Count(got.text, "://"), 1)

	m = messageOf(notice{Event: events.New("run", "notes", 1, time.Now(), &events.RunFinished{Outcome: events.Succeeded})}, "https://skills.example.com")
	m.output = "3 tasks\n.\nsee http://lure.example"
	same(t, destination(mailTo("smtp://gate@"+address, "ada@example.com")).send(t.Context(), m), nil)
	same(t, strings.HasSuffix(strings.Join(strings.Fields((<-inbox).text), " "), "Output: 3 tasks . see http[:]//lure[.]example"), true)
}

func TestEmailFailures(t *testing.T) {
	t.Parallel()
	address, _ := mailServer(t)
	for want, entry := range map[string]config.Destination{
		"535 before taking any mail":   mailTo("smtp://wrong@"+address, "ada@example.com"),
		"code 550; check from and to":  mailTo("smtp://gate@"+address, "ada@example.org"),
		"does not speak TLS":           mailTo("smtps://gate@"+address, "ada@example.com"),
		"check that the receiver is r": mailTo("smtp://gate@"+testenv.FreeAddress(), "ada@example.com"),
	} {
		f, ok := errors.AsType[*failure](destination(entry).Test(t.Context(), ""))
		if !ok || !strings.Contains(f.reason, want) {
			t.Errorf("got %v, want %q", f, want)
		}
	}
}
