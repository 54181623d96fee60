package notifier

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/events"
)

// clockSkew dates a request back, since Triggerfish takes one that is five
// minutes old and refuses one that is a millisecond ahead of its clock.
const clockSkew = 5 * time.Second

// Triggerfish answers a request only when the session that it starts has ended.
const (
	sessionTimeout     = 30 * time.Minute
	testSessionTimeout = 2 * time.Minute
)

// triggerfishBody becomes, whole, the prompt of a new session. It holds no text
// of the skill's.
type triggerfishBody struct {
	Event string          `json:"event"`
	Data  triggerfishData `json:"data"`
}

type triggerfishData struct {
	Prompt string `json:"prompt"`
	Skill  string `json:"skill,omitempty"`
	Run    string `json:"run,omitempty"`
	*events.TriggerFired
}

// triggerfish posts to a webhook source of a Triggerfish gateway.
func triggerfish(address *url.URL, secret, agent string) (sendFunc, error) {
	if agent == "" {
		return nil, errors.New("say whose skills it runs, by the name of that agent's token, such as agent: agent")
	}
	if secret == "" {
		return nil, errors.New("name the variable with the secret of Triggerfish's webhook source in secret_env")
	}
	return func(ctx context.Context, m message) error {
		wake := triggerfishBody{Event: "skillbus.test", Data: triggerfishData{Prompt: m.title + ". " + m.body()}}
		timeout := testSessionTimeout
		if len(m.about) > 0 {
			timeout = sessionTimeout
			n := m.about[0]
			wake = triggerfishBody{Event: "skillbus.trigger", Data: triggerfishData{
				Prompt: "Your skill " + n.Subject + " is due. Read it and carry it out now.",
				Skill:  n.Subject, Run: n.ID, TriggerFired: n.Data.(*events.TriggerFired),
			}}
		}
		body, err := json.Marshal(wake)
		if err != nil {
			return err
		}
		timestamp := strconv.FormatInt(time.Now().Add(-clockSkew).UnixMilli(), 10)
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", timestamp, body)
		header := jsonHeader()
		// A kept connection may have died unseen, which would cost a run.
		header.Set("Connection", "close")
		header.Set("X-Timestamp", timestamp)
		header.Set("X-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		return post(ctx, address, header, body, timeout)
	}, nil
}
