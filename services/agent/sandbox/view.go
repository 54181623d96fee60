package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/services/agent/fspath"
)

// A view is all that a command sees of the file system. Whatever it does not
// name is out of reach.
type view struct {
	// writable has each visible path, free of links. The longest that holds a file
	// decides whether it can be written.
	writable map[string]bool
	// hidden has the type of each path that is covered, inside a visible one.
	hidden map[string]fs.FileMode
	// links gives the target of each link that leads to a visible path.
	links map[string]string
	// home is the user's own, free of links.
	home string
}

// view works out what the command sees. temp is its own temporary folder.
func (c Command) view(temp string) (view, error) {
	self, err := os.Executable()
	if err != nil {
		return view{}, err
	}
	v := view{writable: map[string]bool{}, hidden: map[string]fs.FileMode{}, links: map[string]string{}}
	if home, err := os.UserHomeDir(); err == nil {
		v.home = fspath.Resolve(home)
	}
	protected := slices.Concat(tempDirsIn(filepath.Dir(temp)), []string{"/proc", "/sys", "/dev"}, realLocations(c.Protected))
	v.addSystem(protected)
	writable, err := v.addRequested(c.Read, c.Write, protected)
	if err != nil {
		return view{}, err
	}
	needs := slices.Clone(c.Needs)
	for _, name := range slices.Concat([]string{self, c.Args[0]}, c.Programs) {
		needs = append(needs, programFiles(name)...)
	}
	v.addReadOnly(needs, writable, protected)
	if err := v.pin(); err != nil {
		return view{}, err
	}
	v.writable[temp] = true
	v.add(c.Dir, true, nil) // The default lies in temp, and does not exist yet.
	return v, nil
}

// addSystem adds what every command may read. The home may lie in a system's folder.
func (v view) addSystem(protected []string) {
	if v.home != "" {
		protected = append(slices.Clone(protected), v.home)
	}
	for _, path := range systemPaths {
		v.add(path, false, protected)
	}
	for _, path := range systemSecrets() {
		v.hide(path)
	}
	for _, name := range certificateVariables {
		if path := os.Getenv(name); filepath.IsAbs(path) {
			v.add(path, false, protected)
		}
	}
}

// addRequested adds a command's Read and Write, and returns the latter free of links.
func (v view) addRequested(read, write, protected []string) (writable []string, _ error) {
	for _, dir := range write {
		target := fspath.Resolve(dir)
		if isAgentFile(target) {
			return nil, fmt.Errorf("the folder %s holds an agent's settings or skills, which no run may write; take it out of the grant", dir)
		}
		writable = append(writable, target)
	}
	for _, path := range slices.Concat(read, write) {
		if err := v.checkRequested(path, protected); err != nil {
			return nil, err
		}
		target := fspath.Resolve(path)
		v.add(path, withinAny(target, writable) && !isAgentFile(target), protected)
	}
	return writable, nil
}

// addReadOnly adds what steers an agent: what it needs, and the agents' files in the
// writable folders. Those stay read-only, unless one is itself such a folder.
func (v view) addReadOnly(paths, writable, protected []string) {
	for _, dir := range writable {
		for _, path := range AgentFiles(dir) {
			// A link that leads out of the grant must open nothing.
			if target := fspath.Resolve(path); v.canWrite(target) {
				paths = append(paths, target)
			}
		}
	}
	for _, path := range paths {
		v.add(path, false, protected)
	}
	for _, dir := range writable {
		if _, isWhole := v.writable[dir]; isWhole {
			v.writable[dir] = true
		}
	}
}

// pin keeps a command from swapping a visible path for another, which the next
// command would then be given. The folders on the way to each become paths of the
// view, and those cannot be renamed.
func (v view) pin() error {
	for _, path := range v.paths() {
		for dir := filepath.Dir(path); v.canWrite(dir); dir = filepath.Dir(dir) {
			v.writable[dir] = true
		}
	}
	for path := range v.links {
		for link := path; link != filepath.Dir(link); link = filepath.Dir(link) {
			if _, err := os.Readlink(link); err == nil && v.canWrite(fspath.Resolve(filepath.Dir(link))) {
				return fmt.Errorf("a run could replace the link %s, and so %s; grant a folder that does not hold it", link, path)
			}
		}
	}
	return nil
}

func (v view) canWrite(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if writable, visible := v.writable[path]; visible {
			return writable
		}
	}
	return false
}

func (v view) isReadOnly(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, isHidden := v.hidden[path]; isHidden {
			return false
		}
		if writable, visible := v.writable[path]; visible {
			return !writable
		}
	}
	return false
}

// add makes a path visible if it exists, less the protected paths below it.
func (v view) add(path string, writable bool, protected []string) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return
	}
	if target != path {
		v.links[path] = target
	}
	if !slices.ContainsFunc(protected, func(p string) bool { return p != target && Within(p, target) }) {
		v.writable[target] = writable
		maps.DeleteFunc(v.hidden, func(hidden string, _ fs.FileMode) bool { return Within(hidden, target) })
		return
	}
	// The folder's entries are added one by one. Covering the protected ones instead
	// would miss any that is created, or replaced by a rename, while the command runs.
	entries, _ := os.ReadDir(target)
	for _, entry := range entries {
		switch child := filepath.Join(target, entry.Name()); {
		case withinAny(child, protected):
		case entry.Type() == fs.ModeSymlink:
			v.links[child] = fspath.Resolve(child)
		case entry.IsDir() || entry.Type().IsRegular():
			v.add(child, writable, protected)
		}
	}
}

// checkRequested says why a path in Read or Write cannot be opened.
func (v view) checkRequested(path string, protected []string) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("the folder %s is not an absolute path", path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fmt.Errorf("the folder %s cannot be opened (%w); create it, or take it out of the grant", path, errors.Unwrap(err))
	}
	for _, p := range protected {
		if Within(target, p) {
			return fmt.Errorf("the folder %s cannot be granted, since no run may reach %s; take it out of the grant", path, p)
		}
	}
	if link := v.plantableLink(path); link != "" {
		return fmt.Errorf("the folder %s lies behind the link %s, which a run could redirect; grant %s instead", path, link, target)
	}
	return nil
}

// plantableLink returns a link on the way to path that another command could have
// made, or "". Those directly in the home or above it are the user's own.
func (v view) plantableLink(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		parent := fspath.Resolve(filepath.Dir(path))
		if parent != "/" && !Within(v.home, parent) {
			return path
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(parent, target)
		}
		if link := v.plantableLink(target); link != "" {
			return link
		}
	}
	return ""
}

// paths lists the visible paths, each folder before what it holds.
func (v view) paths() []string { return slices.Sorted(maps.Keys(v.writable)) }

// layers is paths with the hidden ones among them. Each costs a mount, so it leaves
// out what is already read-only through a folder above.
func (v view) layers() []string {
	needed := slices.DeleteFunc(v.paths(), func(path string) bool {
		return !v.writable[path] && v.isReadOnly(filepath.Dir(path))
	})
	return slices.Sorted(slices.Values(slices.AppendSeq(needed, maps.Keys(v.hidden))))
}

// looseLinks lists the links that no visible folder or other link already shows.
func (v view) looseLinks() []string {
	links := slices.Sorted(maps.Keys(v.links))
	all := slices.Concat(v.paths(), links)
	return slices.DeleteFunc(links, func(link string) bool {
		return slices.ContainsFunc(all, func(dir string) bool { return dir != link && Within(link, dir) })
	})
}

// makeHome makes the command's home, with a link to each visible part of the
// user's, so that ~/notes means the same inside as outside.
func (v view) makeHome(home string) error {
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	userHome, _ := os.UserHomeDir()
	var linked []string
	for _, path := range slices.Sorted(slices.Values(slices.Concat(v.paths(), v.looseLinks()))) {
		from := v.home
		if !Within(path, from) {
			from = userHome
		}
		name, err := filepath.Rel(from, path)
		link := filepath.Join(home, name)
		if err != nil || !filepath.IsLocal(name) || name == "." || Within(home, path) || withinAny(link, linked) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
			return err
		}
		if err := os.Symlink(path, link); err != nil {
			return err
		}
		linked = append(linked, link)
	}
	return nil
}
