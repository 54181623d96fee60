package pages

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// protect keeps other sites from framing the pages, posting to them, or reading
// them by pointing a name of their own at this address.
func (s *site) protect(hosts []string, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	hosts = slices.Concat(hosts, []string{"localhost", "127.0.0.1", "::1"})
	if public, err := url.Parse(s.gate.PublicURL); err == nil {
		hosts = append(hosts, public.Hostname())
		// A proxy may change the Host that Origin is compared with.
		_ = origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if !isAllowedHost(hosts, address(r).Hostname()) {
			http.Error(w, "These pages do not answer to the name in this request's Host header.\n"+
				"If it is this server's name, set public_url in skillbus.yaml to the address that you opened, and restart.", http.StatusForbidden)
		} else if origins.Check(r) != nil {
			s.renderError(request{w: w, r: r}, api.Refuse(api.Forbidden, "another site sent this request, so nothing was done"))
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func isAllowedHost(hosts []string, host string) bool {
	_, notIP := netip.ParseAddr(host)
	return host != "" && slices.ContainsFunc(hosts, func(known string) bool {
		return strings.EqualFold(known, host) || notIP == nil && (known == "0.0.0.0" || known == "::")
	})
}

// address is the host and port that the browser asked for.
func address(r *http.Request) *url.URL { return &url.URL{Host: r.Host} }
