package policy

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// CoversHost reports whether one of the declared domains is host or, by whole
// labels, a parent of it. "*.example.com" covers the subdomains alone, and an IP
// address covers only itself. Either side may be a URL or carry a port. Only the
// host counts, unless a loopback address is declared with a port and host implies another.
func CoversHost(declared []string, host string) bool {
	host, port := splitTarget(host)
	if host == "" {
		return false
	}
	for _, entry := range declared {
		domain, onlyPort := splitHost(entry)
		if domain == host && (onlyPort == "" || port == "" || port == onlyPort) {
			return true
		}
		parent := strings.TrimPrefix(domain, "*.")
		if parent != "" && !isAddress(host) && strings.HasSuffix(host, "."+parent) && !isPublicSuffix(parent) {
			return true
		}
	}
	return false
}

// isPublicSuffix reports whether anyone can register a name under domain, as
// under com or co.uk. Such a domain covers no subdomain.
func isPublicSuffix(domain string) bool {
	suffix, icann := publicsuffix.PublicSuffix(domain)
	return icann && suffix == domain
}

// splitHost returns the host that text names, in lowercase ASCII, or "" if there is
// none or clients could disagree on it. Only a loopback address keeps its port, since
// there each port is another of the machine's services.
func splitHost(text string) (host, loopbackPort string) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().String(), ""
	}
	host, port := authorityOf(text)
	if address, err := netip.ParseAddr(host); err == nil {
		if !address.IsLoopback() {
			port = ""
		}
		return address.Unmap().String(), port
	}
	// Real hosts break the strict rules, with underscores and doubled hyphens.
	names := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	host, err := names.ToASCII(host)
	host = strings.TrimSuffix(host, ".")
	name := strings.TrimPrefix(host, "*.")
	if err != nil || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" || strings.Contains("."+name+".", "..") {
		return "", ""
	}
	return host, ""
}

// splitTarget is splitHost for what a client connects to, where a URL's scheme implies a port.
func splitTarget(text string) (host, loopbackPort string) {
	host, port := splitHost(text)
	if address, _ := netip.ParseAddr(host); !address.IsLoopback() {
		return host, ""
	}
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "://")
	return host, cmp.Or(port, defaultPorts[scheme])
}

// canonicalHost is the result of splitHost as a grant spells it.
func canonicalHost(text string) string { return joinHost(splitHost(text)) }

func joinHost(host, port string) string {
	if port == "" {
		return host
	}
	return net.JoinHostPort(host, port)
}

func authorityOf(text string) (host, port string) {
	// What follows the host need not be well formed.
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL || strings.ContainsAny(scheme, "./\\?#@:") {
		rest = strings.TrimPrefix(text, "//")
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse("//" + rest)
	if err != nil {
		return "", ""
	}
	return u.Hostname(), u.Port()
}

// isAddress also knows the short and hexadecimal forms of IPv4, such as 127.1:
// no top-level domain starts with a digit.
func isAddress(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return strings.Contains(host, ":") || '0' <= last[0] && last[0] <= '9'
}

// Target returns the narrowest grant that admits a connection to text: its one name or
// address, and on loopback the port. It reports false for anything else, a wildcard included.
func Target(text string) (string, bool) {
	const longestName = 253
	target := joinHost(splitTarget(text))
	return target, target != "" && len(target) <= longestName && !strings.ContainsAny(target, "*%")
}

// HostName is Target without a port.
func HostName(text string) (string, bool) {
	host, _ := splitHost(text)
	_, ok := Target(text)
	return host, ok
}
