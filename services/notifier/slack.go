package notifier

import (
	"context"
	"net/url"
	"strings"
)

// Slack's limits, in characters.
const slackHeaderLimit, slackSectionLimit = 150, 3000

type slackMessage struct {
	// Text is what a phone's notification shows.
	Text        string       `json:"text"`
	Markdown    bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// slack posts to an incoming webhook. Slack's markup cannot be escaped, so a
// skill's text goes in plain_text, where there is none.
func slack(address *url.URL) sendFunc {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	return func(ctx context.Context, m message) error {
		blocks := []slackBlock{
			{"header", slackText{"plain_text", truncate(escape(m.title), slackHeaderLimit)}},
			{"section", slackText{"plain_text", truncate(escape(m.body()), slackSectionLimit)}},
			{"section", slackText{"mrkdwn", "<" + escape(m.link) + "|Open in skillbus>"}},
		}
		m.output = escape(m.output)
		if output := m.outputSection(slackSectionLimit); output != "" {
			blocks = append(blocks, slackBlock{"section", slackText{"plain_text", output}})
		}
		return postJSON(ctx, address, slackMessage{Text: escape(m.title), Blocks: blocks})
	}
}
