package flow

import (
	"slices"
	"strings"
	"sync"
)

// script is the state of one Python or JavaScript program.
type script struct {
	*analysis
	language       Language
	tokens         []token
	globals        map[string]value
	locals         map[string]value  // nil outside a function
	aliases        map[string]string // what imported names stand for
	function       string            // the one being read
	functionIndent int32
	callback       value // what the parameters of an anonymous function would receive
	printed        value
}

// function sums up what a function does.
type function struct {
	returns             value
	sends, runs, passes bool // what becomes of its arguments
	url                 string
}

var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

// script reads a program and returns what it prints.
func (a *analysis) script(language Language, text string) value {
	buffer := tokenBuffers.Get().(*[]token)
	defer tokenBuffers.Put(buffer)
	*buffer = a.tokenise(language, text, *buffer)
	s := &script{analysis: a, language: language, tokens: *buffer, globals: map[string]value{}, aliases: map[string]string{}}
	s.block(0, len(s.tokens))
	return s.printed
}

func (s *script) is(i int, text string) bool {
	return i >= 0 && i < len(s.tokens) && s.tokens[i].text == text && s.tokens[i].kind != quoted
}

// next returns the index after token i and, if it is a bracket, all it holds.
func (s *script) next(i int) int { return max(i, int(s.tokens[i].close)) + 1 }

// find returns the first of the marks or keywords from lo up to hi, outside
// brackets, or hi.
func (s *script) find(lo, hi int, texts ...string) int {
	for ; lo < hi; lo = s.next(lo) {
		if s.tokens[lo].kind != quoted && slices.Contains(texts, s.tokens[lo].text) {
			return lo
		}
	}
	return hi
}

func (s *script) block(lo, hi int) (all value) {
	for lo < hi {
		s.meter.Check()
		end := s.find(lo, hi, "\n", ";")
		for end+1 < hi && end > lo && (strings.HasPrefix(s.tokens[end+1].text, ".") || among(`\ + = => ,`, s.tokens[end-1].text)) {
			end = s.find(end+1, hi, "\n", ";")
		}
		if end > lo {
			all = all.with(s.statement(lo, end).data())
		}
		lo = end + 1
	}
	return all
}

func (s *script) statement(lo, hi int) value {
	if s.language == Python && s.locals != nil && s.tokens[lo].indent <= s.functionIndent && s.is(lo-1, "\n") {
		s.function, s.locals = "", nil
	}
	for lo < hi-1 && s.tokens[lo].kind == name && among("export default async const let var static", s.tokens[lo].text) {
		lo++
	}
	switch first := s.tokens[lo].text; {
	case first == "import" || first == "from":
		s.imports(lo, hi)
		return value{}
	case (first == "def" || first == "function") && s.is(lo+2, "("):
		s.define(s.tokens[lo+1].text, lo+2, hi)
		return value{}
	case first == "return":
		v := s.expression(lo+1, hi)
		s.learn(function{returns: v, passes: v.taint&parameter != 0})
		return v
	case first == "for" && s.is(lo+1, "("):
		s.loop(lo+2, s.next(lo+1)-1)
		return s.expression(s.next(lo+1), hi)
	case first == "for":
		return s.loop(lo+1, hi)
	case s.language == JavaScript && s.is(lo+1, "(") && s.is(s.next(lo+1), "{") && !among("if while switch catch", first):
		s.define(first, lo+1, hi) // a method
		return value{}
	}
	if as := s.find(lo, hi, "as"); as < hi-1 && s.language == Python {
		v := s.expression(lo, as)
		s.bind(as+1, as+2, v)
		return s.expression(as+2, hi)
	}
	equals := s.find(lo, hi, "=", "+=", ":=")
	if equals == hi {
		return s.expression(lo, hi)
	}
	if arrow := s.find(equals, hi, "=>", "function"); arrow < hi && s.find(equals, hi, "(") < hi && s.tokens[lo].kind == name {
		s.define(lastPart(s.tokens[lo].text), s.find(equals, hi, "("), hi)
		return value{}
	}
	v := s.expression(equals+1, hi)
	if target := s.tokens[lo].text; s.is(lo+1, "[") || s.is(equals, "+=") {
		v = s.lookUp(target).with(v.data())
		equals = lo + 1
	} else if s.is(equals+1, "require") && s.tokens[lo].kind == name {
		s.aliases[target] = strings.TrimPrefix(v.text, "node:")
		return value{}
	}
	s.bind(lo, equals, v)
	return v
}

// imports notes "import a as b" and "from a import b".
func (s *script) imports(lo, hi int) {
	module := ""
	if s.is(lo, "from") && lo+2 < hi {
		module, lo = s.tokens[lo+1].text+".", lo+2
	}
	for i := lo + 1; i < hi && s.language == Python; i++ {
		if full := module + s.tokens[i].text; s.is(i+1, "as") && i+2 < hi {
			s.aliases[s.tokens[i+2].text] = full
			i += 2
		} else if module != "" && s.tokens[i].kind == name {
			s.aliases[s.tokens[i].text] = full
		}
	}
}

func (s *script) loop(lo, hi int) value {
	in := s.find(lo, hi, "in", "of")
	if in == hi {
		return s.block(lo, hi)
	}
	v := s.expression(in+1, hi)
	s.bind(lo, in, v)
	return v
}

// define reads a function whose parameters open at token lo. Python's body
// follows as further statements.
func (s *script) define(called string, lo, hi int) {
	outer, outerLocals := s.function, s.locals
	s.function, s.locals, s.functionIndent = called, map[string]value{}, s.tokens[lo].indent
	s.bind(lo, s.next(lo), value{taint: parameter})
	v := s.expression(s.next(lo), hi)
	if s.language == JavaScript {
		if !s.is(hi-1, "}") {
			s.learn(function{returns: v})
		}
		s.function, s.locals = outer, outerLocals
	}
}

// learn adds to what is known of the function being read.
func (s *script) learn(more function) {
	old := s.functions[s.function]
	more.returns.taint &^= parameter
	f := function{old.returns, old.sends || more.sends, old.runs || more.runs, old.passes || more.passes, old.url}
	if more.returns.taint&^old.returns.taint != 0 {
		f.returns = old.returns.with(more.returns.data())
	}
	if f.url == "" {
		f.url = more.url
	}
	if f != old && s.function != "" {
		s.functions[s.function] = f
		if f.sends != old.sends || f.runs != old.runs || f.returns != old.returns {
			s.news = append(s.news, s.function)
		}
	}
}

// bind gives v to each name from lo up to hi.
func (s *script) bind(lo, hi int, v value) {
	s.hold(min(len(v.text), 2*maxText)) // a longer text is part of the source
	for i := lo; i < min(hi, len(s.tokens)); i++ {
		t := s.tokens[i]
		switch {
		case t.kind != name || t.text == "self" || s.is(i-1, ":") && !s.is(lo, "{"):
		case v.taint&environment != 0 && s.is(lo, "{"):
			s.globals[t.text] = variable(t.text)
		case s.locals == nil:
			s.globals[t.text] = v
			exported := value{taint: v.taint & secrets}
			if v.taint&key != 0 && serviceOf(v.key) != nil {
				exported = exported.with(value{taint: key, key: v.key, inHeader: v.inHeader})
			}
			s.remember(s.shared, t.text, exported)
		case strings.Contains(t.text, "."):
			v.taint &^= parameter
			s.globals[t.text] = v
		default:
			s.locals[t.text] = v
		}
	}
}

// lookUp returns the value of a name, or of the object that it belongs to.
func (s *script) lookUp(dotted string) value {
	for part := dotted; ; {
		if v, ok := s.locals[part]; ok {
			return v
		}
		if v, ok := s.globals[part]; ok {
			return v
		}
		dot := strings.LastIndexByte(part, '.')
		if dot < 0 {
			return s.shared[lastPart(dotted)]
		}
		part = part[:dot]
	}
}

func lastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

func (s *script) expression(lo, hi int) (all value) {
	var operand value // the latest, which a method or subscript applies to
	for i := lo; i < hi; i = s.next(i) {
		s.meter.Check()
		t := s.tokens[i]
		switch {
		case t.kind == quoted:
			all, operand = all.with(operand), literal(t.text)
		case s.is(i+1, "=>") && t.kind == name, s.is(s.next(i), "=>"), t.text == "(" && s.is(i-1, "function"):
			s.bind(i, s.next(i), s.callback)
		case t.kind == name && s.is(i+1, "+="): // within an arrow function
			s.rebind(t.text, s.lookUp(t.text).with(s.callback))
		case t.text == "[" && i > lo && (s.tokens[i-1].kind == name || s.is(i-1, ")")) && operand.taint&environment != 0:
			operand = narrow(s.expression(i+1, s.next(i)-1))
		case t.text == "{" && s.language == JavaScript && (s.is(i-1, ")") || s.is(i-1, "=>") || i > 0 && among("try else finally do", s.tokens[i-1].text) || s.is(lo, "class")):
			s.block(i+1, s.next(i)-1)
		case t.close > 0:
			all, operand = all.with(operand), s.items(i)
		case t.kind == name:
			if t.text[0] != '.' || strings.HasPrefix(t.text, "...") {
				all, operand = all.with(operand), value{}
			}
			if operand = s.name(i, operand); s.is(i+1, "(") && !among("function if while switch catch in and or not", t.text) {
				i++
			}
		}
	}
	return all.with(operand)
}

// items returns the value of the list, object or arguments that open at i.
func (s *script) items(i int) (all value) {
	for lo, hi := i+1, s.next(i)-1; lo < hi; {
		for s.is(lo, "\n") {
			lo++
		}
		end := s.find(lo, hi, ",")
		label := ""
		if lo+1 < end && (s.is(lo+1, "=") || s.is(lo+1, ":")) {
			label, lo = strings.ToLower(s.tokens[lo].text), lo+2
		}
		v := s.expression(lo, end)
		switch {
		case label == "env" && s.isProcessOption(i), label == "cwd", label == "encoding", label == "cert", label == "key_filename":
			v = value{}
		case among("headers auth authorization", label) || strings.HasPrefix(label, "x-"):
			v.inHeader, v.text = true, ""
		case label == "shell":
			v = value{}
		}
		all, lo = all.with(v), end+1
	}
	return all
}

// isProcessOption reports whether the bracket at i holds the options of a new
// process, whose environment goes nowhere else.
func (s *script) isProcessOption(i int) bool {
	if s.is(i, "(") {
		return i > 0 && s.tokens[i-1].text != "dict"
	}
	for j := i; j >= 0 && j > i-30; j-- {
		if s.tokens[j].kind == name && isSpawn(s.tokens[j].text) {
			return true
		}
	}
	return false
}

// narrow returns the environment variable that index names.
func narrow(index value) value {
	called, fallback, _ := strings.Cut(index.text, " ")
	return variable(called).with(literal(fallback)).with(value{taint: index.taint & environment})
}
