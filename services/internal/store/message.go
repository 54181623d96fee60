package store

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
)

const (
	secretHashHeader  = "Skillbus-Secret-Hash"
	knownLossesHeader = "Skillbus-Known-Losses"
)

// lostSubject is the subject of a placeholder for a lost message.
var lostSubject = events.Subject(events.Server, "lost")

var errMissing = errors.New("the event is missing from the log")

// Message is one entry of the log.
type Message struct {
	Position uint64
	Subject  string
	Body     []byte
	// Pending counts the entries that are already waiting behind this one.
	Pending uint64
	Headers Headers

	stored time.Time
	// event is nil unless Body has been decoded ahead of time.
	event *events.Event
	// isStub says that it comes from a tombstone, and stands for an erased event.
	isStub bool
}

// Headers travel in a message's headers, and are no part of its event.
type Headers struct {
	// SecretHash is a credential's. Only events about the server have one, and
	// their readers get the body alone.
	SecretHash  string `json:"secret_hash,omitempty"`
	KnownLosses int    `json:"known_losses,omitempty"`
}

// decodeMessage decodes the event ahead of time, since that costs as much as folding it.
func decodeMessage(msg jetstream.Msg, meta *jetstream.MsgMetadata) Message {
	m := Message{
		Position: meta.Sequence.Stream, Subject: msg.Subject(), Body: msg.Data(), Pending: meta.NumPending,
		Headers: headersOf(msg.Headers()), stored: meta.Timestamp,
	}
	if e, err := m.Decode(); err == nil {
		m.event = &e
	}
	return m
}

func headersOf(header nats.Header) Headers {
	headers := Headers{SecretHash: header.Get(secretHashHeader)}
	if losses := header.Get(knownLossesHeader); losses != "" {
		headers.KnownLosses, _ = strconv.Atoi(losses)
	}
	return headers
}

func (m Message) outgoing() *nats.Msg {
	msg := nats.NewMsg(m.Subject)
	msg.Data = m.Body
	if m.Headers.SecretHash != "" {
		msg.Header.Set(secretHashHeader, m.Headers.SecretHash)
	}
	if m.Headers.KnownLosses != 0 {
		msg.Header.Set(knownLossesHeader, strconv.Itoa(m.Headers.KnownLosses))
	}
	return msg
}

// about is the skill that the message is about, or events.Server.
func (m Message) about() string {
	about, _ := events.SplitSubject(m.Subject)
	return about
}

// Decode returns the message's event, with its Position.
func (m Message) Decode() (events.Event, error) {
	if m.event != nil {
		return *m.event, nil
	}
	if m.Subject == lostSubject {
		return events.Event{}, errMissing
	}
	about, name := events.SplitSubject(m.Subject)
	e, err := events.DecodeAs(name, m.Body)
	if err == nil && e.Subject != about {
		return events.Event{}, fmt.Errorf("the event on %s is about %q", m.Subject, e.Subject)
	}
	e.Position = m.Position
	return e, err
}
