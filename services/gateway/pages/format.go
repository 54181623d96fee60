package pages

import (
	"fmt"
	"strings"
	"time"
)

// sentence fits a message that was written for a terminal to a page. One that
// opens with a name keeps its case.
func sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	switch first {
	case "a", "another", "give", "no", "not", "now", "only", "the", "there", "this", "your":
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimSuffix(message, ".") + "."
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func size(bytes int) string {
	switch {
	case bytes < 1<<10:
		return count(bytes, "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	default:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return count(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return count(int(age.Hours()), "hour") + " ago"
	default:
		return count(int(age.Hours()/24), "day") + " ago"
	}
}

func duration(from, to time.Time) time.Duration {
	if took := to.Sub(from); took < time.Minute {
		return took.Round(10 * time.Millisecond)
	}
	return to.Sub(from).Round(time.Second)
}

func notUnless(is bool) string {
	if is {
		return ""
	}
	return "not "
}
