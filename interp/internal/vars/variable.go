package vars

import (
	"maps"
	"slices"
	"strconv"
	"unsafe"
)

// Attributes are what declare sets.
type Attributes uint16

// The attributes, in the order of Letters.
const (
	Indexed Attributes = 1 << iota
	Associative
	Integer
	Nameref
	ReadOnly
	Traced
	Exported
	Capitalized
	Lower
	Upper
	// Dynamic marks a variable whose value the shell works out on each use.
	Dynamic
	// Marked is for a variable that was assigned for one command, and has since
	// been exported, made read-only or assigned for a special builtin.
	Marked
)

// AnyArray holds the attributes of the two kinds of array.
const AnyArray = Indexed | Associative

// Letters holds declare's letter for each attribute.
const Letters = "aAinrtxclu"

// String returns the attributes' letters.
func (a Attributes) String() string {
	var letters []byte
	for i := range len(Letters) {
		if a&(1<<i) != 0 {
			letters = append(letters, Letters[i])
		}
	}
	return string(letters)
}

// Variable is a string or an array. The methods that only read accept nil as
// an unset variable.
type Variable struct {
	attributes Attributes
	set        bool
	// borrowed is set while list and dictionary belong to another table.
	borrowed bool
	text     string
	// buffer holds text, with room to append. Bytes in it never change.
	buffer     []byte
	list       list
	dictionary *dictionary
	depth      int
	outer      *Variable
	owner      *Table
}

// Scalar returns a string that is in no table.
func Scalar(text string, attributes Attributes) *Variable {
	return &Variable{attributes: attributes, set: true, text: text}
}

// Declared returns a variable without a value that is in no table.
func Declared(attributes Attributes) *Variable { return &Variable{attributes: attributes} }

// Array returns an indexed array that is in no table.
func Array(values []string) *Variable {
	return &Variable{attributes: Indexed, set: true, list: list{values: values}}
}

// Listing returns an associative array that is in no table, and whose keys come
// in the order of one of bash's own hash tables, of that many buckets.
func Listing(entries map[string]string, buckets uint32) *Variable {
	d := &dictionary{entries: make(map[string]entry, len(entries)), buckets: buckets}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		d.put(key, entries[key])
	}
	return &Variable{attributes: Associative, set: true, dictionary: d}
}

// Attributes returns the variable's attributes.
func (v *Variable) Attributes() Attributes {
	if v == nil {
		return 0
	}
	return v.attributes
}

// Is reports whether the variable has any of the attributes.
func (v *Variable) Is(attributes Attributes) bool { return v.Attributes()&attributes != 0 }

// IsSet reports whether the variable was given a value, even an empty list.
func (v *Variable) IsSet() bool { return v != nil && v.set }

// Depth returns the depth of the variable's scope.
func (v *Variable) Depth() int { return v.depth }

// Outer returns the variable that this one hides, or nil.
func (v *Variable) Outer() *Variable { return v.outer }

// Change adds and removes attributes. A string becomes an array's element 0.
func (v *Variable) Change(add, remove Attributes) {
	convert := add&AnyArray != 0 && !v.Is(AnyArray)
	if v.attributes = v.attributes&^remove | add; v.owner != nil && (add|remove)&Exported != 0 {
		v.owner.environ = nil
	}
	if text := v.text; convert && v.set {
		v.Clear()
		v.Set(text)
	}
}

// Value returns the string, or an array's element 0.
func (v *Variable) Value() (string, bool) {
	switch {
	case v == nil:
		return "", false
	case v.Is(Indexed):
		return v.list.get(0)
	case v.Is(Associative):
		return v.Lookup("0")
	}
	return v.text, v.set
}

// Set sets the string, or an array's element 0.
func (v *Variable) Set(text string) {
	switch {
	case v.Is(Indexed):
		v.SetAt(0, text)
	case v.Is(Associative):
		v.Store("0", text)
	default:
		v.text, v.buffer, v.set = text, nil, true
	}
}

// Append adds to what Value returns, in amortised constant time for a string.
func (v *Variable) Append(text string) {
	if old, _ := v.Value(); v.Is(AnyArray) || len(old) < 64 {
		v.Set(old + text)
		return
	}
	if v.buffer == nil {
		v.buffer = []byte(v.text)
	}
	v.buffer = append(v.buffer, text...)
	v.text = unsafe.String(unsafe.SliceData(v.buffer), len(v.buffer))
}

// Clear leaves an empty string or list.
func (v *Variable) Clear() {
	v.text, v.buffer, v.list, v.dictionary, v.set, v.borrowed = "", nil, list{}, nil, true, false
}

// Unset takes away the value and the attributes.
func (v *Variable) Unset() {
	v.Clear()
	v.set, v.attributes = false, 0
}

// CopyFrom takes the value and attributes of another variable.
func (v *Variable) CopyFrom(other *Variable) {
	v.Change(other.attributes&Exported, 0)
	v.attributes, v.set, v.text, v.buffer = other.attributes, other.set, other.text, nil
	v.list, v.dictionary, v.borrowed = other.list, other.dictionary, true
	v.ownElements()
}

func (v *Variable) ownElements() {
	if v.borrowed {
		v.list = list{slices.Clone(v.list.values), slices.Clone(v.list.indices)}
		v.dictionary, v.borrowed = v.dictionary.clone(), false
	}
}

// Len returns the number of elements. A string has one.
func (v *Variable) Len() int {
	switch {
	case !v.IsSet():
		return 0
	case v.Is(Indexed):
		return len(v.list.values)
	case v.Is(Associative):
		return v.dictionary.len()
	}
	return 1
}

// Values returns the elements, which are valid until the variable changes.
func (v *Variable) Values() []string {
	switch {
	case !v.IsSet():
		return nil
	case v.Is(Indexed):
		return slices.Clip(v.list.values)
	case v.Is(Associative):
		values := v.dictionary.keys()
		for i, key := range values {
			values[i], _ = v.Lookup(key)
		}
		return values
	}
	return []string{v.text}
}

// Keys returns the subscripts, in the order of Values.
func (v *Variable) Keys() []string {
	if v.Is(Associative) {
		return v.dictionary.keys()
	}
	keys := make([]string, v.Len())
	for i := range keys {
		keys[i] = strconv.FormatInt(v.list.index(i), 10)
	}
	return keys
}

// End returns one more than the highest index.
func (v *Variable) End() int64 {
	if v.Len() == 0 {
		return 0
	}
	return v.list.index(v.Len()-1) + 1
}

// Position returns the place in Values of the first element at or after index.
func (v *Variable) Position(index int64) int {
	position, _ := v.list.find(index)
	return position
}

// At returns an element by its index.
func (v *Variable) At(index int64) (string, bool) {
	if v.Is(Indexed) {
		return v.list.get(index)
	}
	if index == 0 {
		return v.Value()
	}
	return "", false
}

// SetAt sets an element, making the variable an indexed array.
func (v *Variable) SetAt(index int64, text string) {
	if !v.Is(Indexed) {
		v.Change(Indexed, Nameref)
	}
	v.ownElements()
	v.list.put(index, text)
	v.set = true
}

// DeleteAt removes an element of an indexed array.
func (v *Variable) DeleteAt(index int64) {
	v.ownElements()
	v.list.delete(index)
}

// Lookup returns an element of an associative array.
func (v *Variable) Lookup(key string) (string, bool) {
	if v.dictionary == nil {
		return "", false
	}
	entry, ok := v.dictionary.entries[key]
	return entry.value, ok
}

// Store sets an element of an associative array.
func (v *Variable) Store(key, text string) {
	if v.ownElements(); v.dictionary == nil {
		v.dictionary = &dictionary{entries: map[string]entry{}, buckets: initialBuckets}
	}
	v.dictionary.put(key, text)
	v.set = true
}

// Delete removes an element of an associative array.
func (v *Variable) Delete(key string) {
	if v.ownElements(); v.dictionary != nil {
		delete(v.dictionary.entries, key)
	}
}
