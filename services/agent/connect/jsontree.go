package connect

import (
	"slices"

	"github.com/tailscale/hujson"
)

// These functions read and edit a JSON tree. Each treats nil, or a value of
// another kind, as empty.

func as[T hujson.Object | hujson.Array](v *hujson.Value) *T {
	if v != nil {
		if container, ok := any(v.Value).(*T); ok {
			return container
		}
	}
	return new(T)
}

// member returns the last of that name, which is the one that JavaScript reads.
func member(v *hujson.Value, key string) *hujson.Value {
	members := as[hujson.Object](v).Members
	for i, m := range slices.Backward(members) {
		if isNamed(m, key) {
			return &members[i].Value
		}
	}
	return nil
}

func isNamed(m hujson.ObjectMember, key string) bool {
	return m.Name.Value.(hujson.Literal).String() == key
}

func elements(v *hujson.Value) []hujson.Value { return as[hujson.Array](v).Elements }

func isEmpty(v *hujson.Value) bool {
	return len(as[hujson.Object](v).Members)+len(elements(v)) == 0
}

func removeMember(v *hujson.Value, key string) (removed bool) {
	object := as[hujson.Object](v)
	before := len(object.Members)
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool { return isNamed(m, key) })
	if n := len(object.Members); n == 0 {
		object.AfterExtra = nil
	} else {
		object.Members[n-1].Value.AfterExtra = nil // or a trailing comma would be written
	}
	return len(object.Members) < before
}

func removeElements(v *hujson.Value, unwanted func(hujson.Value) bool) (removed bool) {
	array := as[hujson.Array](v)
	before := len(array.Elements)
	array.Elements = slices.DeleteFunc(array.Elements, unwanted)
	if n := len(array.Elements); n == 0 {
		array.AfterExtra = nil
	} else {
		array.Elements[n-1].AfterExtra = nil // as in removeMember
	}
	return len(array.Elements) < before
}
