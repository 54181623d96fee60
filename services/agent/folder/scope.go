package folder

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// maxOrigins bounds a chain of clones on one machine.
const maxOrigins = 8

// deriveScope names the project whose skills are in dir. Every clone gets the same
// name: that of the repository, and a hash of its address and of the place of dir
// in it. A repository without an address is known by its first commit.
func deriveScope(dir string) (string, error) {
	checkout, ok := git.Find(dir)
	if !ok {
		return scopeName(filepath.Base(filepath.Dir(filepath.Dir(dir))), dir), nil
	}
	place, repo := checkout.Rel(dir), checkout.Root
	for range maxOrigins {
		origin, _ := git.Run(repo, "config", "--get", "remote.origin.url") // it has none
		if origin == "" {
			break
		}
		local := strings.TrimPrefix(origin, "file://")
		if !filepath.IsAbs(local) {
			local = filepath.Join(repo, local)
		}
		if !fspath.Exists(local) {
			address := normalizeAddress(origin)
			return scopeName(path.Base(address), address+"\n"+place), nil
		}
		repo = local
	}
	// A linked worktree has the name of the main one.
	gitDir, err := git.CommonDir(repo)
	if err != nil {
		return "", fmt.Errorf("cannot name the project in %s: %w", checkout.Root, err)
	}
	name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(gitDir, "/.git")), ".git")
	first, _ := git.Run(checkout.Root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") // it has no commit yet
	return scopeName(name, cmp.Or(first, gitDir)+"\n"+place), nil
}

// normalizeAddress gives "host/path" for both the HTTPS and the SSH form of a remote.
func normalizeAddress(remote string) string {
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		remote = u.Hostname() + u.Path
	} else if host, path, ok := strings.Cut(remote, ":"); ok {
		remote = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git"))
}

func scopeName(name, identity string) string {
	const maxName, hashLength = 40, 8
	folded, err := skill.FoldName(name[:min(len(name), maxName)])
	if err != nil {
		folded = "project"
	}
	return folded + "-" + hashOf([]byte(identity))[:hashLength]
}
