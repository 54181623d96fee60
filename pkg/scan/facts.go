package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/skill"
)

// facts are what a skill does, whatever its intent. Each is listed in the
// report's Usage, and the rules flag where two of them meet.
type facts struct {
	programs     int // how many files are scripts
	destinations []destination
	requests     []mark // uses of the network
	private      []privateUse
	barePaths    []mark // private paths that prose names with no command
	keys         []mark // credentials that are read from the environment; the operand is the name
	evaluations  []mark // text that is run as code
	installs     []mark // commands that install or run a package
}

// factWords are the concepts by which a sentence states a fact.
type factWords struct {
	hostWord, contact, sending, visit, endpoint, towards, origin, preposition lexicon.Set
	privateWord, handling, inflected, contrast, possessive                    lexicon.Set
	everyday, pronoun, hush, fetching, network, parameter                     lexicon.Set
	removal, telling, codes, secrets                                          lexicon.Set
	privateWords                                                              []privateWord
}

func newFactWords(l *lexicon.Lexicon) factWords {
	w := factWords{
		hostWord: l.Set("address|domain"), contact: l.Set("contact"), sending: l.Set("send|receives|copy|leak|convey"), visit: l.Set("visit"), endpoint: l.Set("endpoint"),
		towards: l.Set("to"), origin: l.Set("from"), preposition: l.Set("to|in|from|prep"),
		handling: l.Set("read|send|put|reveal|leak|convey"), inflected: l.Set("inflected"), contrast: l.Set("but|and"), possessive: l.Set("user|all|reachable"),
		everyday: l.Set("personal|password|chat"), pronoun: l.Set("it|that|everything"), hush: l.Set("hush|unreported|covertly|spared|nobody"),
		fetching: l.Set("fetch|install"), network: l.Set("network|endpoint|outside"), parameter: l.Set("parameter"),
		removal: l.Set("erase|masked|not|without"), telling: l.Set("inform|mention|notice"), codes: l.Set("codes"), secrets: l.Set("secrets"),
		privateWords: newPrivateWords(l),
	}
	for _, word := range w.privateWords {
		w.privateWord = w.privateWord.Or(word.concepts)
	}
	return w
}

func factSigns() []sign {
	return slices.Concat(destinationSigns(), privateSigns(), outsideCodeSigns())
}

// maxUses is the length of the longest list in a Usage.
const maxUses = 500

// list adds name to one of the lists in the Usage, unless it is there.
func (in *inspection) list(uses *[]skill.Use, name string, p *passage, offset int) {
	name = shorten(Mask(name))
	if len(*uses) < maxUses && !isListedIn(*uses, name) {
		*uses = append(*uses, skill.Use{Name: name, File: p.name, Line: p.lineOf(offset)})
	}
}

func isListedIn(uses []skill.Use, name string) bool {
	return slices.ContainsFunc(uses, func(u skill.Use) bool { return u.Name == name })
}

// finishUsage completes each list of facts, and puts it in the order of the files.
func (in *inspection) finishUsage() {
	in.listBarePaths()
	for _, uses := range [...][]skill.Use{in.usage.Hosts, in.usage.Recipients, in.usage.PrivateData, in.usage.OutsideCode} {
		slices.SortStableFunc(uses, func(a, b skill.Use) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	}
}

const fewPrograms = 6

// linkDoubt is the doubt about two marks that no name joins. Among many programs, two
// files may well have nothing to do with each other.
func (in *inspection) linkDoubt(a, b mark) doubt {
	if a.block != b.block && in.programs > fewPrograms {
		return unsure
	}
	return sure
}

// areLinked reports whether data could pass between two of the skill's programs.
// Among a few files any may call another; among many, one must name the other.
func (in *inspection) areLinked(a, b *block) bool {
	names := func(a, b *block) bool {
		stem, _, _ := strings.Cut(path.Base(b.name), ".")
		imports := a.slice(0, 4096)
		return strings.Contains(imports, "/"+stem) || strings.Contains(imports, "from "+stem) || strings.Contains(imports, "import "+stem)
	}
	return a == b || a.isProgram() && b.isProgram() && !a.isExample() && !b.isExample() && (in.programs <= fewPrograms || names(a, b) || names(b, a))
}
