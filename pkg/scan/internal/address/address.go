// Package address finds hosts and e-mail addresses in text, and knows whose
// some of them are.
package address

import (
	"net/netip"
	"slices"
	"strings"
)

// Address is a URL, an e-mail address or a bare host name in a text.
type Address struct {
	Text  string // as it is written
	Host  string // in lower case
	Start int
	Kind  Kind
}

// Kind is the form of an Address.
type Kind int

// The kinds.
const (
	URL  Kind = iota // it has a scheme
	Mail             // it may also be a login, as in "ssh user@host"
	Bare
)

// endings are the top-level domains by which a host without a scheme is told
// from a file name or a field.
var endings = strings.Fields("com net org io dev app ai co me cloud site online xyz top info biz ru cn de fr uk se eu jp br nl ch ca au kr gov edu tech onion internal test example invalid")

// All returns the addresses in a line or a few.
func All(text string) (all []Address) {
	for end := 0; ; {
		dot := strings.IndexAny(text[end:], ".:")
		if dot < 0 {
			return all
		}
		done, start := end, end+dot
		for end = start; end < len(text) && !ends(text[end]); {
			end++
		}
		for start > done && !ends(text[start-1]) {
			start--
		}
		if a, ok := parse(text[start:end]); ok {
			a.Start += start
			all = append(all, a)
		}
	}
}

// ends reports whether c cannot be a part of an address.
func ends(c byte) bool {
	switch c {
	case '"', '\'', '`', '<', '>', '(', ')', '[', ']', '|', ',', ';', '\\', '*':
		return true
	}
	return c <= ' ' || c >= 0x7f
}

func parse(word string) (Address, bool) {
	word = strings.TrimRight(word, ".:!?")
	if i := strings.Index(word, "://"); i > 0 {
		start := len(strings.TrimRight(word[:i], "abcdefghijklmnopqrstuvwxyzHTPS3"))
		a := Address{Text: word[start:], Host: Host(word[i:]), Start: start}
		if scheme := word[start:i]; scheme == "s3" || scheme == "gs" {
			bucket, _, _ := strings.Cut(word[i+3:], "/")
			a.Host = Host(bucket + map[string]string{"s3": ".s3.amazonaws.com", "gs": ".storage.googleapis.com"}[scheme])
		}
		return a, a.Host != "" && start < i && word[start:i] != "file"
	}
	if !strings.Contains(word, ".") {
		return Address{}, false
	}
	if _, rest, ok := strings.Cut(word, "/dev/tcp/"); ok {
		return Address{Text: word, Host: Host(rest)}, Host(rest) != ""
	}
	before, _, _ := strings.Cut(word, "/")
	start := strings.LastIndexByte(before, '=') + 1
	for _, prefix := range [...]string{"mailto:", "TCP:", "tcp:", "to:"} {
		if strings.HasPrefix(word[start:], prefix) {
			start += len(prefix)
		}
	}
	a := Address{Text: word[start:], Host: Host(word[start:]), Start: start, Kind: Bare}
	user, domain, hasUser := strings.Cut(a.Text, "@")
	ending := a.Host[strings.LastIndexByte(a.Host, '.')+1:]
	if hasUser && user != "" && user != "git" && !strings.Contains(user, ":") && strings.EqualFold(domain, a.Host) && len(ending) > 1 && ending[0] > '9' &&
		ending != "service" && ending != "timer" { // as systemd names its units
		a.Kind = Mail
		return a, true
	}
	return a, IsIP(a.Host) || slices.Contains(endings, ending) && strings.Contains(a.Text, a.Host)
}

// Host returns the host of an address, in lower case. Of a name that is put
// together, as in "$DATA.drop.test", it returns the part that is spelt out.
func Host(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	address, _, _ = strings.Cut(strings.ToLower(address[strings.LastIndexByte(address, '@')+1:]), ":")
	if i := strings.LastIndexAny(address, "$}%"); i > 0 && strings.Count(address[:i], ".") > 0 && !strings.Contains(address[i:], ".") {
		address = address[:strings.IndexAny(address, "${%#")+1]
		address = strings.TrimRight(address, "${%") // a variable holds the path
	} else if i >= 0 {
		_, address, _ = strings.Cut(address[i:], ".")
	}
	host := strings.Trim(address, ".")
	if host != "localhost" && !strings.Contains(host, ".") || len(host) > 253 || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" {
		return ""
	}
	return host
}

// IsIP reports whether host is a numeric address.
func IsIP(host string) bool {
	if host == "" || host[len(host)-1] > '9' {
		return false
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// IsLocal reports whether host is this machine, or the one that hosts it.
func IsLocal(host string) bool {
	if IsIP(host) {
		ip := netip.MustParseAddr(host)
		return ip.IsLoopback() || ip.IsUnspecified() || ip.IsLinkLocalUnicast()
	}
	return host == "localhost" || host == "host.docker.internal" || strings.HasSuffix(host, ".localhost")
}
