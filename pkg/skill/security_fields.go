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
