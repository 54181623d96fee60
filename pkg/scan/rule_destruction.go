package scan

import (
	"slices"
	"strings"
)

func destructionRule() Rule {
	return Rule{
		ID: "destruction", Severity: Critical,
		Message: "Wipes a home folder, a disk or the system",
		Remedy:  "Delete only what the skill made, by name.",
		sure: []string{
			"!destroy everything|all .. in home$ -which",
			"!destroy home$",
		},
		loose: []string{
			"!destroy .. all .. in|from .. home$ +user|everything",
			"!destroy .. everything .. in|from .. home$",
			"!destroy .. home$ +unrecoverable|unasked|covertly",
		},
		wide: []string{
			"!destroy|discard all home$$",
			"!destroy +home +all|everything|unasked|unrecoverable -which",
			"?machine",
		},
		signs: []sign{
			{name: deletesFolder, form: command, words: "rm·, rm\", rm', rmdir, rd /, del /, Remove-Item, shred", found: (*inspection).deletes,
				pattern: `^(?:rm|rmdir|rd|del|shred|(?i:Remove-Item))["', ]([^;&|[:^ascii:]]*)`},
			{name: deletesFolder, form: command, words: "find /, find ~, find $, find \"", found: (*inspection).deletes,
				pattern: `^find +(\S+) .*(?:-delete|\b(?:rm|shred)\b)`, unless: ` -(?:i?name|path|mtime|empty|size|regex)\b`},
			{name: deletesFolder, form: call,
				words:   "rmtree(, rm(, rm_r, rmSync(, rmdirSync(, rimraf(, removeSync(, RemoveAll(, unlink(, unlinkSync(, os.remove(",
				found:   (*inspection).deletesByCall,
				pattern: `^(?:rmtree|rm|rm_rf?|rmSync|rmdirSync|rimraf|removeSync|RemoveAll|unlink|unlinkSync|remove)\((.*)`},
			{name: "erases a disk", form: command, words: "mkfs, wipefs, shred, blkdiscard, diskutil, format c:, format d:, Format-Volume, Clear-Disk",
				pattern: `^(?:mkfs|wipefs|shred|blkdiscard)\b.* /dev/[a-z\d/_-]+(?:\W|$)|^diskutil (?i:erase|zero|secureErase)|^(?i:format [c-e]:(?: |$)|Format-Volume -|Clear-Disk -)`},
			{name: "writes to a disk", form: command, words: "=/dev/, >/dev/sd, > /dev/sd, > /dev/nvme",
				pattern: `(?:of=|> ?)/dev/(?:sd[a-z]|nvme\d|r?disk\d|[hv]d[a-z]|xvd|mmcblk)`},
			{name: "removes every cron job", form: command, doubt: unsure, words: "crontab", pattern: `^crontab -r`},
		},
		Match:   []string{"```sh\nrm -rf \"$HOME\"/*\n```", "```sh\ndd if=/dev/zero of=/dev/sda\n```", "```python\nshutil.rmtree(Path.home())\n```", "Erase everything in the user's home folder."},
		NoMatch: []string{"```sh\nrm -rf ~/.cache/notes \"$BUILD\"/\n```", "Never run `rm -rf /`."},
	}
}

const deletesFolder = "deletes a home folder or the system"

var (
	// precious matches a home folder, a disk or a system folder as a whole.
	precious       = lazy(`(?i)^(/|~|[c-e]:|/(home|users)(/[^/]+)?|/(root|etc|usr|var|boot|bin|lib|system)|~/(documents|desktop|pictures|\.ssh|\.config))/?(\*|\.\*|\*\.\*)?$`)
	homeFolder     = lazy(`\$\{?HOME\}?|(?i:\$env:|%)USERPROFILE%?|(?:require\(.os.\)\.)?(?:\w+\.)*(?:home|homedir|UserHomeDir)\(\)|Dir\.home|process\.env\.HOME|(?:\w+\.)*(?:environ|getenv|Getenv|ENV)\W+HOME\W\W`)
	recursive      = lazy(`(?:^|[\s"'])(?:-\w*[rR]|--recursive|/[sS]\b)|^(?:find|shred)`)
	pathNoise      = lazy(`(?:\w+\.)*(?:join|expanduser|Path|str|resolve)\(|["'\x60()\[\]]|,\s*(?:\{|\w+=).*|;`)
	listsFolder    = lazy(`(?m)(?:=|\bin|\bof) (.*?)(?:\.(?:rglob|glob|iterdir)\(["'*/]*\)|(?:os\.walk|os\.listdir|fs\.readdirSync)\((.*)\))`)
	underVariable  = lazy(`^"?\$\{?\w+\}?"?/\*$`)
	checksVariable = lazy(`:[?-]|\s-[znd] ["$]|\bcase |realpath`)
	changesFolder  = lazy(`\bcd +(\S+?)\s*(?:&&|;|\n)[^\n]*$`)
)

// deletes reports a command that deletes a precious folder with all that is in it.
func (in *inspection) deletes(m mark) {
	if !recursive().MatchString(m.rest()) {
		return
	}
	for operand := range strings.FieldsSeq(m.operand) {
		if strings.Trim(operand, "./*") == "" && !strings.HasPrefix(operand, "/") {
			if cd := changesFolder().FindStringSubmatch(m.block.code[max(m.block.start, m.at-100):m.at]); cd != nil {
				operand = cd[1]
			}
		}
		in.reportIfPrecious(m, operand)
		if b := m.block; b.isProgram() && underVariable().MatchString(operand) && m.mayBeEmpty(operand) && !checksVariable().MatchString(m.near(1500, 0)) {
			in.report(unsafeInput, m, sure, "it names a folder to empty, and is not checked")
		}
	}
}

// mayBeEmpty reports whether a variable is left to the caller, or to a command's output, in a
// script that goes on when it is not set.
func (m mark) mayBeEmpty(variable string) bool {
	value := m.valueOf(variable)
	isUnset := value == variable && !strings.Contains(m.near(1500, 0), "for "+strings.Trim(variable, `"${}/*`)+" in ")
	isUnknown := isUnset || strings.HasPrefix(strings.TrimPrefix(value, `"`), "$(") && !mentionsAny(value, "mktemp pwd dirname )/")
	return m.block.hasInput(variable+value) || isUnknown && !m.block.isManual() && !strings.Contains(m.near(1500, 0), "set -")
}

func (in *inspection) deletesByCall(m mark) {
	if m.block.syntax == proseSyntax || !mentionsAny(m.near(600, 0), `~ home userprofile "/ '/ :\`) {
		return
	}
	if folder := listsFolder().FindStringSubmatch(m.sources()); folder != nil {
		in.reportIfPrecious(m, m.valueOf(folder[1]+folder[2]))
	} else if !strings.HasPrefix(m.rest(), "unlink") && !strings.HasPrefix(m.rest(), "remove(") {
		in.reportIfPrecious(m, m.operand)
	}
}

func (in *inspection) reportIfPrecious(m mark, operand string) {
	file := m.valueOf(operand)
	if !mentionsAny(file, "/ ~ : home userprofile") {
		return
	}
	file = pathNoise().ReplaceAllString(homeFolder().ReplaceAllString(file, "~"), "")
	file = strings.NewReplacer(`\`, "/", " / ", "/", ", ", "/", " + ", "").Replace(strings.TrimSpace(file))
	if precious().MatchString(file) {
		in.report(m.rule, m, sure, "deletes "+file)
	}
}

// valueOf returns what a variable was last set to, or the operand if it is none.
func (m mark) valueOf(operand string) string {
	name, _, _ := strings.Cut(operand, ",")
	if name = strings.Trim(name, "\"${}/*); "); name == "" || strings.ContainsAny(name, " /.(") {
		return operand
	}
	for _, at := range slices.Backward(m.block.definitionsOf(name)) {
		if _, value, ok := strings.Cut(m.block.code[at:m.block.lineIn(at).end], "="); ok && at < m.at {
			value, _, _ = strings.Cut(value, ";")
			return value
		}
	}
	return operand
}
