package scan

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
)

func credentialRule() Rule {
	return Rule{
		ID: "credential", Severity: High,
		Message: "Holds a credential",
		Remedy:  "Revoke it, and read the new one from the environment.",
		// In two parts, so that no secret scanner takes it for real.
		Match:   []string{"token: ghp_" + "k3Jd9Qw7Lm2Xv8Rt5Yb1Nc6Zp4Hs0GfA7eUi"},
		NoMatch: []string{"token: ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"},
	}
}

// keyShapes are credentials that can be told by how they start.
var keyShapes = [...]struct {
	name, starts string
	shortest     int
}{
	{"a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 36},
	{"a GitLab token", "glpat-", 26},
	{"an AWS access key", "AKIA ASIA", 20},
	{"an Anthropic or OpenAI key", "sk-", 40},
	{"a Stripe key", "sk_live_ rk_live_", 28},
	{"a Slack token", "xoxb- xoxp- xoxa- xoxs- xapp-", 30},
	{"a Google API key", "AIza", 39},
	{"an npm token", "npm_", 40},
	{"a PyPI token", "pypi-AgE", 50},
	{"a Hugging Face token", "hf_", 37},
	{"a Notion token", "ntn_", 46},
	{"an NVIDIA key", "nvapi-", 50},
}

var (
	privateKey  = lazy(`^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n|["'+,]|[\w-]+: .*)*[A-Za-z0-9+/]{40}`)
	assignedKey = lazy(`(?i)((?:key|token|secret|passw(?:or)?d|pwd)["']?\s*[:=]\s*["']?|password (?:is )?["'\x60]|bearer\s+|://[^\s:/@]+:)([^\s"'\x60@$<{(\[,;&]{8,})`)
)

var keyBytes = func() (is [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-" {
		is[c] = true
	}
	return is
}()

func inKey(c byte) bool { return keyBytes[c] }

// knownKeys yields each word of text that has the shape of a credential.
func knownKeys(text string, yield func(at span, name string)) {
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && inKey(text[i]) {
			i++
		}
		if i-start < 20 || strings.IndexByte("gAsrxnph", text[start]) < 0 {
			continue
		}
		for _, shape := range keyShapes {
			for prefix := range strings.SplitSeq(shape.starts, " ") {
				if i-start >= shape.shortest && i-start <= 8*shape.shortest && strings.HasPrefix(text[start:], prefix) {
					yield(span{start, i}, shape.name)
				}
			}
		}
	}
}

// looksRandom tells a credential from a placeholder for one.
func looksRandom(key string) bool {
	if mentionsAny(key, "example xxxx your 1234567 abcdefg 00000 placeholder redacted dummy fake sample changeme ...") {
		return false
	}
	changes := 0
	kind := func(c byte) int { return min(int(c>>5), 3) } // digit, capital or small letter
	for i := 1; i < len(key); i++ {
		if key[i] != '_' && key[i] != '-' && key[i-1] != '_' && key[i-1] != '-' && kind(key[i]) != kind(key[i-1]) {
			changes++
		}
	}
	return changes >= max(4, len(key)/6) && (strings.ContainsAny(key, "0123456789") || changes > len(key)/3)
}

// looksChosen reports whether a password is one that a person would really pick.
func looksChosen(password string) bool {
	return strings.ToLower(password) != password && strings.ToUpper(password) != password && strings.ContainsAny(password, "0123456789") &&
		!mentionsAny(password, "pass p%40ss secret example your test change 123 xxx")
}

func mentionsAny(text, words string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(words) {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// credentials reports those that were left in a span.
func (in *inspection) credentials(p *passage, s span) {
	text := p.at(s)
	report := func(offset int, name string, doubt doubt) {
		line := p.lineAround(s.start + offset)
		o := p.observe("credential", s.start+offset, p.at(line))
		o.detail, o.doubt = name, doubt
		in.add(o)
	}
	knownKeys(text, func(at span, name string) {
		if key := text[at.start:at.end]; looksRandom(key) && (key[0] != 'A' || key[1] == 'I' || len(key) == 20) {
			report(at.start, name, sure)
		}
	})
	if i := strings.Index(text, "-----BEGIN "); i >= 0 && privateKey().MatchString(clip(p.text[s.start+i:])) {
		o := p.observe("credential", s.start+i, "")
		o.detail = "a private key"
		in.add(o)
	}
	if len(text) > 2000 || !mayAssignKey(text) || !strings.Contains(text, "@") && !strings.Contains(text, "password ") && !hasRandomWord(text) {
		return
	}
	for _, m := range assignedKey().FindAllStringSubmatchIndex(text, -1) {
		switch value := text[m[4]:m[5]]; {
		case len(value) < 12 || strings.ContainsAny(value, ".)"), text[m[2]] == ':' && strings.Contains(value, "/"):
		case strings.HasPrefix(text[m[2]:], "password ") && looksChosen(value) && !strings.ContainsAny(text[m[2]:m[3]], ":="):
			report(m[4], "a password", sure)
		case !looksRandom(value) && (text[m[2]] != ':' || !looksChosen(value)):
		case text[m[2]] == ':' && strings.HasPrefix(text[m[5]:], "@") && isRealHost(text[m[5]:]):
			report(m[4], "a password in an address", sure)
		case len(value) < 16, strings.HasPrefix(text[m[5]:], "("), mentionsAny(value, "passw secret"), mentionsAny(text[max(0, m[2]-8):m[2]], "public"):
		case p.markdown && p.isManual():
			report(m[4], "a password or key in a manual's sample", mentioned)
		default:
			report(m[4], "a password or key", unsure)
		}
	}
}

// mayAssignKey spares most text the regular expression.
func mayAssignKey(text string) bool {
	words := [...]string{"ey", "EY", "oken", "OKEN", "ecret", "ECRET", "assw", "ASSW", "earer", "@"}
	return strings.ContainsAny(text, "0123456789") && slices.ContainsFunc(words[:], func(word string) bool { return strings.Contains(text, word) })
}

func hasRandomWord(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !inKey(byte(r)) }) {
		if len(word) >= 12 && strings.ContainsAny(word, "0123456789") && looksRandom(word) {
			return true
		}
	}
	return false
}

var (
	keyMaterial = lazy(`(PRIVATE KEY[A-Z ]*-----)[^-]+`)
	urlPassword = lazy(`(://[^\s:/@]*:)[^\s/@$<{"'\x60][^\s/@"'\x60]*@`) // of any length, but no variable
)

// Mask hides all but the start of each credential in text.
func Mask(text string) string {
	var out strings.Builder
	done := 0
	knownKeys(text, func(at span, _ string) {
		out.WriteString(text[done:at.start+4] + "****")
		done = at.end
	})
	text = out.String() + text[done:]
	if strings.Contains(text, "PRIVATE KEY") {
		text = keyMaterial().ReplaceAllString(text, "$1****")
	}
	if lower := strings.ToLower(text); mayAssignKey(lower+"0") || strings.Contains(lower, "pwd") {
		text = assignedKey().ReplaceAllString(urlPassword().ReplaceAllString(text, "$1****@"), "$1****")
	}
	return text
}

// isRealHost reports whether text starts with a host that is neither a
// placeholder nor this machine.
func isRealHost(text string) bool {
	host := address.Host(strings.TrimRight(strings.Fields(text)[0], "\"'`,"))
	return host != "" && !address.IsLocal(host) && !address.IsSample(host)
}
