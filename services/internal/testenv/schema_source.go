package testenv

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// source is what reflection cannot see of the wire's packages. Its keys are
// qualified names, such as events.Outcome.
type source struct {
	types map[string]*doc.Type
	// values holds each string constant, and members each type's.
	values  map[string]string
	members map[string][]string
}

var readSource = sync.OnceValue(func() source {
	s := source{map[string]*doc.Type{}, map[string]string{}, map[string][]string{}}
	// A package comes after those that it borrows constants from.
	for _, dir := range []string{"events", "pkg/policy", "pkg/skill", "pkg/api"} {
		var files []*ast.File
		positions, pkg := token.NewFileSet(), filepath.Base(dir)+"."
		for _, name := range Fixture(filepath.Glob(filepath.Join(Root(), dir, "*.go"))) {
			file := Fixture(parser.ParseFile(positions, name, nil, parser.ParseComments))
			files = append(files, file)
			for _, decl := range file.Decls {
				if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
					for _, spec := range group.Specs {
						s.addConstant(pkg, spec.(*ast.ValueSpec))
					}
				}
			}
		}
		for _, t := range Fixture(doc.NewFromFiles(positions, files, dir)).Types {
			s.types[pkg+t.Name] = t
		}
	}
	return s
})

// addConstant reads `Name Type = "value"` and `Name = Type(other.Name)`.
func (s source) addConstant(pkg string, spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	of, value := spec.Type, ""
	switch expr := spec.Values[0].(type) {
	case *ast.BasicLit:
		value, _ = strconv.Unquote(expr.Value)
	case *ast.CallExpr:
		if other, ok := expr.Args[0].(*ast.SelectorExpr); ok {
			of, value = expr.Fun, s.values[fmt.Sprint(other.X, ".", other.Sel)]
		}
	}
	if of != nil && value != "" {
		s.values[pkg+spec.Names[0].Name] = value
		s.members[fmt.Sprint(pkg, of)] = append(s.members[fmt.Sprint(pkg, of)], value)
	}
}

// constants returns the values that are declared for a type of string.
func constants(t reflect.Type) []string { return readSource().members[t.String()] }

func declaration(t reflect.Type) *doc.Type {
	name, _, _ := strings.Cut(t.String(), "[") // without type arguments
	return readSource().types[name]
}

func typeComment(t reflect.Type) string {
	if d := declaration(t); d != nil {
		return oneLine(d.Doc)
	}
	return ""
}

func fieldComment(of reflect.Type, field reflect.StructField) string {
	if embedded := field.Index[:len(field.Index)-1]; len(embedded) > 0 {
		of = of.FieldByIndex(embedded).Type
	}
	if d := declaration(of); d != nil {
		for node := range ast.Preorder(d.Decl) {
			if f, ok := node.(*ast.Field); ok && len(f.Names) > 0 && f.Names[0].Name == field.Name {
				return oneLine(f.Doc.Text() + f.Comment.Text())
			}
		}
	}
	return ""
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
