package notifier

import (
	"context"
	"net/url"
	"strings"
)

// Discord's limits on an embed, in characters.
const discordTitleLimit, discordDescriptionLimit = 256, 4096

type discordMessage struct {
	Embeds          []discordEmbed  `json:"embeds"`
	AllowedMentions discordMentions `json:"allowed_mentions"`
}

type discordEmbed struct {
	Title       string `json:"title"`
	URL         string `json:"url,omitempty"`
	Description string `json:"description"`
}

// discordMentions allows none if Parse is empty, though not if it is null.
type discordMentions struct {
	Parse []string `json:"parse"`
}

// discord posts to a channel's webhook. A skill's text goes in a code block,
// which it cannot close.
func discord(address *url.URL) sendFunc {
	// Without wait, Discord reports success even for a message that it drops.
	query := address.Query()
	query.Set("wait", "true")
	address.RawQuery = query.Encode()
	return func(ctx context.Context, m message) error {
		embed := discordEmbed{Title: truncate(m.title, discordTitleLimit)}
		opening, closing := "```\n", "\n```"
		if hasDottedHost(m.link) {
			embed.URL = m.link
		} else {
			closing += "\n" + m.link
		}
		text := strings.ReplaceAll(m.bodyAndOutput(discordDescriptionLimit-len(opening+closing)), "`", "'")
		embed.Description = opening + text + closing
		return postJSON(ctx, address, discordMessage{
			Embeds:          []discordEmbed{embed},
			AllowedMentions: discordMentions{Parse: []string{}},
		})
	}
}

// hasDottedHost is false for a host such as localhost, for which Discord refuses
// the whole message.
func hasDottedHost(link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	host := strings.Trim(address.Hostname(), ".")
	return strings.Contains(host, ".") && !strings.Contains(host, ":")
}
