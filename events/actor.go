package events

import "reflect"

// actorFields finds, for each kind that has one, the field that names who acted.
var actorFields = func() map[reflect.Type][]int {
	fields := map[reflect.Type][]int{}
	for _, kind := range kinds {
		for _, name := range []string{"By", "Author"} {
			if field, ok := kind.FieldByName(name); ok {
				fields[reflect.PointerTo(kind)] = field.Index
			}
		}
	}
	return fields
}()

// ActorOf returns the name of whoever an event says acted: its By or its Author.
// It is "" if the event names nobody.
func ActorOf(data Data) string {
	switch started := data.(type) {
	case *SessionStarted:
		return started.Token
	case *TerminalSignedIn:
		return started.Token
	}
	if index, ok := actorFields[reflect.TypeOf(data)]; ok {
		return reflect.ValueOf(data).Elem().FieldByIndex(index).String()
	}
	return ""
}
