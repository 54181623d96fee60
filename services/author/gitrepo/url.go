package gitrepo

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/skillbus/skillbus/events"
)

const maxURLLength = 2000

// scpLike matches git's short form for SSH, user@host:path.
var scpLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:([\w.-]+)@)?([\w.-]{2,}):([^@:]+)$`) })

var (
	errNotAURL = errors.New("this is not a repository's URL; use https://HOST/PATH, ssh://USER@HOST/PATH, USER@HOST:PATH or file:///PATH")
	errSecret  = errors.New("a source's URL is recorded, so it may hold no password, token or query, and for HTTPS no user; " +
		"leave them out, and give the server https://USER:TOKEN@HOST in " + CredentialsVariable)
	errPlainHTTP = errors.New("anyone on the way could change skills sent over plain HTTP, which is for loopback only; use https or ssh")
)

// ParseURL checks a repository's URL. No error repeats it, since it may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if m := scpLike().FindStringSubmatch(text); m != nil && !strings.HasPrefix(m[3], "//") {
		// The path stays as it is, since without a slash it is relative to the user's home.
		u, err = &url.URL{Scheme: "ssh", User: url.User(m[1]), Host: m[2], Path: m[3]}, nil
	}
	if err != nil || len(text) > maxURLLength || strings.ContainsFunc(text+u.Path, unicode.IsControl) {
		return nil, errNotAURL
	}
	_, hasPassword := u.User.Password()
	switch {
	// A password with a slash in it can parse as a port and a path.
	case hasPassword || u.User != nil && u.Scheme != "ssh" || strings.ContainsAny(text, "?#") || u.Port() != "" && strings.Contains(u.Path, "@"):
		return nil, errSecret
	case u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") && filepath.IsAbs(LocalPath(u)):
		return u, nil
	case u.Hostname() == "":
		return nil, errNotAURL
	case u.Scheme == "http" && !isLoopback(u):
		return nil, errPlainHTTP
	case u.Scheme == "http", u.Scheme == "https", u.Scheme == "ssh" && u.Path != "" && u.Path[0] != '-':
		return u, nil
	}
	return nil, errNotAURL
}

// webPage matches the address of a folder's or a SKILL.md's page at GitHub or GitLab.
var webPage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(https?://[^/?#]+(?:(?:/[^/?#]+){2}|/[^?#]+/-))/(?:tree|blob)/([^?#]+?)(?:/SKILL\.md|/)?(?:\?ref_type=\w+)?$`)
})

// FromWebPage returns the repository, ref and folder of an address that was copied from
// a browser, and any other r as it is. The address does not show where a ref with a slash
// ends, so r.Ref must name such a one.
func FromWebPage(r events.Repository) events.Repository {
	m := webPage().FindStringSubmatch(r.URL)
	if m == nil || strings.HasSuffix(r.URL, ".git") {
		return r
	}
	refAndDir, err := url.PathUnescape(m[2])
	if err != nil {
		return r
	}
	ref, dir, _ := strings.Cut(refAndDir, "/")
	if rest, ok := strings.CutPrefix(refAndDir+"/", r.Ref+"/"); ok {
		dir = strings.TrimSuffix(rest, "/")
	}
	return events.Repository{URL: strings.TrimSuffix(m[1], "/-") + ".git", Ref: cmp.Or(r.Ref, ref), Path: cmp.Or(r.Path, dir)}
}

// LocalPath returns the folder that a file URL names.
func LocalPath(u *url.URL) string {
	if drive := strings.TrimPrefix(u.Path, "/"); len(filepath.VolumeName(drive)) == len("C:") {
		return filepath.Clean(drive)
	}
	return filepath.Clean(u.Path)
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || u.Hostname() == "localhost"
}
