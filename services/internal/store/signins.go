package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// signInStream holds one Recheck for each person. It is in no backup: without it,
// people only have to sign in again.
const signInStream = "SKILLBUS_SIGN_INS"

const recheckSubject = "skillbus.signins."

// Recheck is what it takes to ask the provider about a person again.
type Recheck struct {
	// Sealed is the refresh token, encrypted. It is empty if the provider gave none.
	Sealed []byte `json:"sealed,omitempty"`
	// Confirmed is when the provider last vouched for the person.
	Confirmed time.Time `json:"confirmed"`
	Due       time.Time `json:"due"`
	// Problem says why the last attempt got no answer.
	Problem string `json:"problem,omitempty"`

	sequence uint64
}

// SignIns keeps each person's Recheck where every gateway finds it.
type SignIns struct {
	js     jetstream.JetStream
	stream jetstream.Stream
}

// OpenSignIns opens the stream, and creates it if need be.
func OpenSignIns(ctx context.Context, b *bus.Bus) (*SignIns, error) {
	stream, err := b.Stream(ctx, jetstream.StreamConfig{
		Name: signInStream, Subjects: []string{recheckSubject + "*"}, Storage: jetstream.FileStorage, MaxMsgsPerSubject: 1,
	})
	return &SignIns{b.JetStream, stream}, err
}

func recheckSubjectOf(who lifecycle.Identity) string {
	return fmt.Sprintf("%s%x", recheckSubject, sha256.Sum256(fmt.Appendf(nil, "%q %q", who.Issuer, who.Subject)))
}

// Get returns a person's Recheck, which is the zero value if there is none.
func (s *SignIns) Get(ctx context.Context, who lifecycle.Identity) (Recheck, error) {
	return bus.Retry(ctx, func(ctx context.Context) (Recheck, error) {
		msg, err := s.stream.GetLastMsgForSubject(ctx, recheckSubjectOf(who))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return Recheck{}, nil
		} else if err != nil {
			return Recheck{}, err
		}
		r := Recheck{sequence: msg.Sequence}
		err = json.Unmarshal(msg.Data, &r)
		return r, err
	})
}

// Put stores r in place of whatever there is.
func (s *SignIns) Put(ctx context.Context, who lifecycle.Identity, r Recheck) error {
	return s.publish(ctx, who, &r)
}

// Update stores r, unless another has been stored since r was read or last updated.
func (s *SignIns) Update(ctx context.Context, who lifecycle.Identity, r *Recheck) (stored bool, err error) {
	err = s.publish(ctx, who, r, jetstream.WithExpectLastSequencePerSubject(r.sequence))
	if _, lost := conflictOf(err); lost {
		return false, nil
	}
	return err == nil, err
}

func (s *SignIns) publish(ctx context.Context, who lifecycle.Identity, r *Recheck, options ...jetstream.PublishOpt) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	ack, err := bus.Retry(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
		return s.js.Publish(ctx, recheckSubjectOf(who), body, options...)
	})
	if err == nil {
		r.sequence = ack.Sequence
	}
	return err
}
