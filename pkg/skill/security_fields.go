package skill

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// securityKeys are the fields that limit an approved skill. A typo in one must
// be an error, never a silent default.
var securityKeys = []string{keyCeiling, keyTools, keyDomains}

// isDeclaration reports whether key decides what a skill may do, or when.
func isDeclaration(key string) bool { return key == keyTriggers || slices.Contains(securityKeys, key) }

// setSecurityField sets the security field that f names.
func (m *Manifest) setSecurityField(f field) (err error) {
	switch f.key {
	case keyCeiling:
		m.Ceiling, err = f.level()
	case keyTools:
		m.Tools, err = f.names(cleanTool)
	case keyDomains:
		m.Domains, err = f.names(cleanDomain)
	}
	return err
}

func (f field) level() (Level, error) {
	text, err := f.text()
	if err != nil || text == "" && f.value.Style&yaml.TaggedStyle == 0 {
		return Public, err
	}
	level, err := ParseLevel(text)
	if err != nil {
		return Public, lineErrorf(f.line, "%s %v", f.key, err)
	}
	return level, nil
}

func cleanTool(name string) (string, error) {
	if strings.Count(name, "(") != strings.Count(name, ")") {
		return "", fmt.Errorf("%s has an unmatched bracket; if a tool's name holds a comma, put it in quotes", quote(name))
	}
	if strings.ContainsAny(name[:1], "-[{") || strings.HasSuffix(name, "]") || strings.HasSuffix(name, ":") || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%s is not a tool's name; write a list such as [exec, browser]", quote(name))
	}
	return name, nil
}

// cleanDomain reduces a pasted URL to its host, which is all that can be
// enforced.
func cleanDomain(domain string) (string, error) {
	host := strings.ToLower(domain)
	if _, err := netip.ParseAddr(host); err == nil || host == "*" {
		return host, nil
	}
	if !strings.Contains(host, "://") {
		host = "//" + host
	}
	if u, err := url.Parse(host); err == nil && u.User == nil {
		host = strings.Trim(u.Hostname(), ".")
		_, err := netip.ParseAddr(host)
		isRange := err == nil && len(u.Path) > 1 && strings.Trim(u.Path, "/0123456789") == ""
		if !isRange && (err == nil || hostName().MatchString(host)) {
			return host, nil
		}
	}
	return "", fmt.Errorf("%s is not a host name; write one such as api.example.com, which covers its subdomains too", quote(domain))
}

var hostName = lazyRegexp(`^(\*\.)?[\pL\pN_][\pL\pM\pN_-]*(\.[\pL\pM\pN_-]+)*$`)

// checkUnknown refuses a misspelling of a known key. Correcting it would be
// unsafe: Triggerfish would ignore the key, and reads an absent list as
// "anything".
func (h *header) checkUnknown(f field) error {
	typed := strings.ReplaceAll(fold(f.key), "-", "_")
	meant := ""
	for _, key := range securityKeys {
		if isTypoOf(strings.TrimPrefix(typed, "metadata_triggerfish_"), key) {
			meant = key
		}
	}
	switch {
	case typed == "ceiling" || typed == "classification" || typed == "classification_level":
		if text, _ := f.text(); slices.Contains(levelNames, strings.ToUpper(text)) && !h.keys[keyCeiling] {
			meant = keyCeiling
		}
	case isTypoOf(typed, keyTriggers) && containsCron(f.value):
		meant = keyTriggers
	case typed == "triggerfish" || typed == "metadata_triggerfish":
		if slices.ContainsFunc(fieldsOf(f.value), func(f field) bool { return isDeclaration(f.key) }) {
			return lineErrorf(f.line, "%s has no effect here; move its fields to the top level", f.key)
		}
	case typed == "cron" && h.keys[keyTriggers]:
		return lineErrorf(f.line, `cron is outside triggers; indent it as an entry: - cron: "0 7 * * *"`)
	case (typed == "cron" || typed == "schedule") && containsCron(f.value):
		h.note(f.line, `%s schedules nothing; list it under triggers as - cron: "…"`, f.key)
	case strings.Contains(f.key, " "):
		h.note(f.line, "%s is read as a field, and ignored; indent it if it continues the line above", quote(f.key))
	}
	if meant != "" {
		return lineErrorf(f.line, "%s is not a field; did you mean %s?", quote(f.key), meant)
	}
	return nil
}
