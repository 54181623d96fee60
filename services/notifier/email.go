package notifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/skillbus/skillbus/pkg/api"
)

// email sends plain text over SMTP.
func email(address *url.URL, password, from string, to []string) (sendFunc, error) {
	author, err := mail.ParseAddress(from)
	if err != nil {
		return nil, fmt.Errorf("from %q is not an email address; give one such as skillbus@example.com", from)
	}
	recipients, err := mail.ParseAddressList(strings.Join(to, ", "))
	if err != nil {
		return nil, fmt.Errorf("to %q is not a list of email addresses; give one such as [you@example.com]", to)
	}
	client, err := smtpClient(address, password)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, m message) error {
		msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
		msg.FromMailAddress(author)
		msg.ToMailAddress(recipients...)
		msg.Subject(m.title)
		msg.SetMessageIDWithValue(m.id + author.Address[strings.LastIndex(author.Address, "@"):])
		msg.SetGenHeader("Auto-Submitted", "auto-generated")
		msg.SetBodyString(gomail.TypeTextPlain, strings.TrimSpace(m.body()+"\n\n"+m.link+"\n\n"+m.outputSection(api.MaxOutput))+"\n")
		// An error on closing the connection must not send the email twice.
		if err := client.DialAndSendWithContext(ctx, msg); err != nil && !msg.IsDelivered() {
			return smtpFailure(err)
		}
		return nil
	}, nil
}

// smtpClient insists on TLS, unless the server is on this machine.
func smtpClient(address *url.URL, password string) (*gomail.Client, error) {
	host, user := address.Hostname(), address.User.Username()
	options := []gomail.Option{gomail.WithTimeout(attemptTimeout)}
	port, auth := "587", gomail.SMTPAuthAutoDiscover
	switch {
	case address.Scheme == "smtps" || address.Port() == "465":
		port, options = "465", append(options, gomail.WithSSL())
	case host == "localhost" || net.ParseIP(host).IsLoopback():
		auth, options = gomail.SMTPAuthPlainNoEnc, append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	inAddress, _ := address.User.Password()
	password = cmp.Or(password, inAddress)
	if (user == "") != (password == "") {
		return nil, errors.New("to sign in, put the user in the address, as in smtp://user@host:587, " +
			"and name the password's variable in secret_env")
	} else if user != "" {
		options = append(options, gomail.WithSMTPAuth(auth), gomail.WithUsername(user), gomail.WithPassword(password))
	}
	number, _ := strconv.Atoi(cmp.Or(address.Port(), port))
	return gomail.NewClient(host, append(options, gomail.WithPort(number))...)
}

func smtpFailure(err error) *failure {
	if refused, ok := errors.AsType[*gomail.SendError](err); ok {
		reason := "the mail server failed at " + refused.Reason.String()
		if code := refused.ErrorCode(); code != 0 {
			reason += fmt.Sprintf(" with code %d", code)
		}
		return &failure{reason: reason + "; check from and to", down: refused.Reason == gomail.ErrSMTPMailFrom}
	}
	f := noAnswer(err)
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		f.reason = fmt.Sprintf("the mail server answered %d before taking any mail; check the user and password", reply.Code)
	} else if f.unanswered && !errors.As(err, new(net.Error)) {
		f.reason = "the mail server hung up, or offers no STARTTLS or no way to sign in; check the port, or try smtps://"
	}
	return &failure{reason: f.reason, down: true}
}
