package skill

import (
	"path"
	"slices"
	"strings"
)

// class is what a path in a skill's folder is, unless an approved version has it.
type class int

const (
	// content belongs in a draft.
	content class = iota
	// data is of an inert kind. It is content in a first draft, and a skill's saved
	// state once there is an approved version without it.
	data
	// local is a secret, a dependency, or ignored by git. It stays and is never
	// uploaded.
	local
	// litter is what editors and systems leave behind.
	litter
	// bytecode could run in place of approved source.
	bytecode
	// hidden could be loaded, but is kept out of every draft, so nobody reviews it.
	hidden
)

// classify is the one rule for a file in a skill's folder. ignored says that git
// ignores it.
func classify(file string, executable, ignored bool) class {
	file = strings.ToLower(file)
	dirs := strings.Split(path.Dir(file), "/")
	name, ext := path.Base(file), path.Ext(file)
	switch {
	case ext == ".pyc" || ext == ".pyo":
		return bytecode
	case ext == ".md" && (isSecretName(name) || isLitter(name) && slices.Contains(pluginFolders, dirs[0])):
		return hidden
	case isLitter(name):
		return litter
	case IsLocal(name) || isSecretName(name):
		return local
	case ignored || slices.ContainsFunc(dirs, isSecretName) || slices.Contains(dirs, bytecodeFolder):
		if executable || isLoadable(dirs, name) {
			return hidden
		}
		return local
	case !executable && isInert(name) && !isLoadable(dirs, name):
		return data
	}
	return content
}

func (c class) entersDraft() bool { return c == content || c == data }

const bytecodeFolder = "__pycache__"

// IsLocal reports whether a file or folder of this name belongs to one machine,
// with all that is in it. No version has ever held one. Case is ignored, as on
// macOS and Windows.
func IsLocal(name string) bool {
	return isOneOf(name, "node_modules", ".venv", ".env", ".git", ".DS_Store") || IsBytecodeFolder(name)
}

// IsBytecodeFolder reports whether name is that of Python's cache.
func IsBytecodeFolder(name string) bool { return isOneOf(name, bytecodeFolder) }

func isSecretName(name string) bool {
	return strings.HasPrefix(name, ".env") && !matchesAny(name, templateNames)
}

func isLitter(name string) bool { return matchesAny(name, litterNames) }

func isInert(name string) bool {
	switch ext := path.Ext(name); {
	case matchesAny(name, credentialNames):
		return true
	case slices.Contains(settingsExtensions, ext):
		return hasAny(wordsOf(name), stateWords) || hasAny(wordsOf(name), settingsWords)
	case ext == "" || ext == name:
		return hasAny(wordsOf(name), stateWords)
	default:
		return slices.Contains(textExtensions, ext) || slices.Contains(storeExtensions, ext) || slices.Contains(mediaExtensions, ext)
	}
}

// IsCredential reports whether a file has the name of a key or a sign-in. Unlike
// .env, such a file may be harmless, and a .gitignore can let it into a draft.
func IsCredential(file string) bool {
	file = strings.ToLower(file)
	name := path.Base(file)
	return matchesAny(name, credentialNames) && !isSecretName(name) && !hasAny(wordsOf(file), exampleWords)
}

// looksSaved guesses by its path whether a data file was saved by its skill, where
// no version can tell.
func looksSaved(file string) bool {
	file = strings.ToLower(file)
	words, ext := wordsOf(file), path.Ext(file)
	switch {
	case classify(file, false, false) != data, IsCredential(file): // ignoreRules decide about those
		return false
	case hasAny(words, exampleWords) || hasAny(words, shippedWords) || slices.Contains(mediaExtensions, ext):
		return false
	}
	return slices.Contains(storeExtensions, ext) || hasAny(words, stateWords) || hasAny(words, settingsWords)
}

func wordsOf(file string) []string {
	return strings.FieldsFunc(file, func(r rune) bool { return strings.ContainsRune("/._-", r) })
}

// isLoadable reports whether an agent, an interpreter or a package manager
// takes instructions from such a file.
func isLoadable(dirs []string, name string) bool {
	return slices.Contains(codeExtensions, path.Ext(name)) || matchesAny(name, configNames) ||
		slices.Contains(pluginFolders, dirs[0]) || hasAny(dirs, configFolders)
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func matchesAny(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are constants
		return matched
	})
}

var (
	templateNames = strings.Fields(`*example *sample *template *.dist *.tmpl`)
	litterNames   = strings.Fields(`.*.sw[a-p] *.swp *.swx 4913 *~ #*# .#* .~lock.* *.kate-swp *___jb_*___ .goutputstream-*
		*.tmp *.tmp.[0-9]* *.bak *.orig *.rej .skillbus-writing* ._* .ds_store thumbs.db desktop.ini .directory .nfs* .fuse_hidden* *:zone.identifier`)

	textExtensions  = strings.Fields(`.json .jsonl .ndjson .csv .tsv .txt`)
	storeExtensions = strings.Fields(`.log .pid .db .db-wal .db-shm .db-journal
		.sqlite .sqlite-wal .sqlite-shm .sqlite-journal .sqlite3 .sqlite3-wal .sqlite3-shm .sqlite3-journal`)
	mediaExtensions = strings.Fields(`.parquet .png .jpg .jpeg .gif .webp .pdf .docx .xlsx .pptx .mp3 .wav .mp4`)
	// Many tools take commands from these formats, so they are inert only under a
	// name that has one of stateWords or settingsWords. A file with no extension
	// needs one of stateWords.
	settingsExtensions = strings.Fields(`.yaml .yml .toml .ini`)
	settingsWords      = strings.Fields(`config settings preferences prefs`)
	stateWords         = strings.Fields(`state cache history last seen session cookies token credentials secrets`)
	// exampleWords and shippedWords mark the files and folders that an author ships.
	exampleWords    = strings.Fields(`example examples sample samples template templates fixtures testdata`)
	shippedWords    = strings.Fields(`assets reference references schema schemas default defaults test tests evals`)
	credentialNames = strings.Fields(`*.env *.pem *.key *.p12 *.pfx id_rsa id_ecdsa id_ed25519 .netrc .pgpass .git-credentials
		token .token token.txt token.json cookies.txt cookies.json credentials *credentials.json credentials.y*ml
		secrets.json secrets.y*ml secrets.toml client_secret*.json service?account*.json`)

	codeExtensions = strings.Fields(`.md .mdx .mdc .markdown .sh .bash .zsh .fish .ps1 .psm1 .bat .cmd .py .pyw .pth .ipynb .pkl .pickle
		.js .mjs .cjs .jsx .ts .mts .cts .tsx .rb .pl .pm .php .lua .r .go .rs .java .kt .swift .c .cpp .cs .awk .applescript .scpt
		.so .dylib .dll .pyd .exe .node .wasm .jar .class .whl .egg`)
	configNames = strings.Fields(`package.json npm-shrinkwrap.json package-lock.json tsconfig*.json jsconfig.json deno.json composer.json
		*.config.json .*rc.json .npmrc .yarnrc* bunfig.toml .pre-commit-config.yaml pyproject.toml uv.toml setup.cfg pip.conf requirements*.txt constraints*.txt
		makefile cmakelists.txt dockerfile gemfile cargo.toml go.mod
		mcp.json .mcp.json .lsp.json hooks.json plugin.json marketplace.json opencode.json gemini-extension.json`)
	pluginFolders = strings.Fields(`agents bin commands hooks monitors`)
	configFolders = strings.Fields(`.agents .cargo .claude .claude-plugin .codex .codex-plugin .cursor .devcontainer .gemini .github .vscode`)
)
