package pages

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/app"
)

// link builds an address from an escaped path and pairs of key and value, without the
// empty values.
func link(to string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return to + (&url.URL{RawQuery: query.Encode()}).String()
}

// skillPath keeps a full name, slash and all, in one segment.
func skillPath(name string) string { return "/skills/" + url.PathEscape(name) }

// staticURL changes with the file, so that browsers may keep it for good.
func staticURL(name string) (string, error) {
	data, err := assets.ReadFile("static/" + name)
	return link("/static/"+name, "v", app.HashSecret(string(data))[:12]), err
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeFileFS(w, r, assets, "static/"+path.Base(r.PathValue("file")))
}

func versionLink(name, digest string) string { return link(skillPath(name), "digest", digest) }

func runPath(run api.Run) string { return skillPath(run.Skill) + "/runs/" + url.PathEscape(run.ID) }

// localPath keeps a sign-in from leading to another site.
func localPath(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return "/"
	}
	if !strings.HasPrefix(u.Path, "/") || strings.HasPrefix(u.Path, "//") || slices.Contains([]string{"/login", "/login/provider", sso.CallbackPath}, u.Path) {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}).String()
}

// referrer is the page that held the form being posted.
func referrer(r *http.Request) string { return localPath(r.Referer()) }
