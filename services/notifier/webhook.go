package notifier

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.opentelemetry.io/otel/propagation"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// webhookBody is still a CloudEvent: what it adds to the envelope are extension
// attributes, which must be plain values, and the version goes inside the data.
type webhookBody struct {
	events.Event
	Data  map[string]json.RawMessage `json:"data"`
	Title string                     `json:"title"`
	Text  string                     `json:"text"`
	Link  string                     `json:"link"`
}

// webhookVersion is the version that an event is about.
type webhookVersion struct {
	Number   int             `json:"number"`
	Standing api.Standing    `json:"standing"`
	Author   string          `json:"author"`
	Warnings int             `json:"warnings"`
	Manifest events.Manifest `json:"manifest"`
}

// notifierTest is the event that skillbus notify test sends. No log holds one.
type notifierTest struct{}

func (notifierTest) Name() string { return "NotifierTest" }

// webhook sends each event as a Standard Webhook. With no secret it is unsigned.
func webhook(address *url.URL, secret string) (sendFunc, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if secret != "" && err != nil {
		return nil, errors.New(`the variable in secret_env must hold whsec_ and then base64; make one with: echo "whsec_$(openssl rand -base64 32)"`)
	}
	return func(ctx context.Context, m message) error {
		body, err := webhookJSON(m)
		if err != nil {
			return err
		}
		header, now := jsonHeader(), time.Now()
		telemetry.Inject(ctx, propagation.HeaderCarrier(header))
		header.Set(standardwebhooks.HeaderWebhookID, m.id)
		header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		if secret != "" {
			signature, err := signer.Sign(m.id, now, body)
			if err != nil {
				return err
			}
			header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		}
		return post(ctx, address, header, body, attemptTimeout)
	}, nil
}

func webhookJSON(m message) ([]byte, error) {
	n := notice{Event: events.New(m.id, events.Server, 0, time.Now(), notifierTest{})}
	if len(m.about) > 0 {
		n = m.about[0]
	}
	body := webhookBody{Event: n.Event, Title: m.title, Text: m.body(), Link: m.link}
	data, err := json.Marshal(n.Data)
	if err == nil {
		err = json.Unmarshal(data, &body.Data)
	}
	if n.hidesArchive {
		delete(body.Data, "output")
	}
	if err == nil && n.isResult {
		body.Data["output"], err = json.Marshal(m.output)
	}
	if v := n.version; err == nil && v.Digest != "" {
		body.Data["version"], err = json.Marshal(webhookVersion{v.Number, v.Standing, v.Author, len(v.Warnings), v.Manifest})
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(body)
}
